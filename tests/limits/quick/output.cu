// Refusal: 32 M
int main() { for (;;) printf("%100000d\n", 1); }
