// Refusal: nested more
template <int N> struct Count { enum { value = Count<N + 1>::value }; };
int main() { return Count<0>::value; }
