// Refusal: stack
int next(int n) { return next(n + 1) + rand(); }
int main() { return next(0); }
