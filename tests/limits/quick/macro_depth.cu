// Refusal: limit of 128
#define SAME(x) x
int main() { return «500 SAME(»0«500 )»; }
