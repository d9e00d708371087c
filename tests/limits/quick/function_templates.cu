// Refusal: levels deep
template <int N> void next() { next<N + 1>(); }
int main() { next<0>(); }
