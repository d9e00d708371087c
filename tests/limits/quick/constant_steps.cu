// Refusal: more than 10 million steps
constexpr int endless() { for (;;) {} }
int array[endless()];
int main() {}
