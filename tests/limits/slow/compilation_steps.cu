// Refusal: more than 150 million steps to compile
template <int Depth, long N> struct Tree { enum { value = Tree<Depth - 1, 2 * N>::value | Tree<Depth - 1, 2 * N + 1>::value }; };
template <long N> struct Tree<0, N> { enum { value = 1 }; };
int main() { return Tree<40, 0>::value; }
