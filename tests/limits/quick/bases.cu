// Refusal: more than 1000 bases
template <int N, bool = (N < 1024)> struct Tree : Tree<2 * N>, Tree<2 * N + 1> {};
template <int N> struct Tree<N, false> {};
Tree<1> tree;
int main() {}
