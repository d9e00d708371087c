// Refusal: 200
#include __FILE__
