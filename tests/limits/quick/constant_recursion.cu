// Refusal: nested more
constexpr int next(int n) { return next(n + 1); }
int array[next(0)];
int main() {}
