// Specialization, deduction, packs, SFINAE and members defined outside their templates.
#include <cstdio>
#include <type_traits>
#include <utility>
template <int N> struct Factorial { static const long value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const long value = 1; };
template <class T> struct Name { static const char *get() { return "other"; } };
template <class T> struct Name<T *> { static const char *get() { return "pointer"; } };
template <class T> struct Name<const T *> { static const char *get() { return "const pointer"; } };
template <class T, size_t N> struct Name<T[N]> { static const char *get() { return "array"; } };
template <class R, class... A> struct Name<R(A...)> { static const char *get() { return sizeof...(A) == 2 ? "binary" : "function"; } };
template <> const char *Name<int>::get() { return "int"; }
template <class T, int N = 2> class Stack {
  public:
    typedef T Value;
    struct Node;
    Stack();
    ~Stack();
    void push(const Value &v);
    Value top() const;
    template <class U> U as() const;
    Stack &operator+=(T v);
    static int made;
    template <class U, int M> friend int depth(const Stack<U, M> &);
  private:
    T items[N];
    int size;
};
template <class T, int N> struct Stack<T, N>::Node { T item; };
template <class T, int N> int Stack<T, N>::made = N;
template <class T, int N> Stack<T, N>::Stack() : items{}, size(0) { made++; }
template <class T, int N> Stack<T, N>::~Stack() {}
template <class E, int M> void Stack<E, M>::push(const Value &v) { items[size++] = v; }
template <class T, int N> typename Stack<T, N>::Value Stack<T, N>::top() const { return items[size - 1]; }
template <class T, int N> template <class U> U Stack<T, N>::as() const { return U(top()); }
template <class T, int N> Stack<T, N> &Stack<T, N>::operator+=(T v) { push(v); return *this; }
template <class U, int M> int depth(const Stack<U, M> &s) { return s.size; }
template <class T> int pick(T) { return 1; }
template <class T> int pick(T *) { return 2; }
template <> int pick<char>(char) { return 3; }
int pick(long) { return 4; }
template int pick<short>(short);
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> char kind(T) { return 'i'; }
template <class T, std::enable_if_t<!std::is_integral_v<T>, int> = 0> char kind(T) { return 'f'; }
template <class T, class = void> struct HasSize : std::false_type {};
template <class T> struct HasSize<T, std::void_t<decltype(std::declval<T>().size())>> : std::true_type {};
struct Sized { int size() { return 0; } };
template <class... T> auto sum(T... v) { return (v + ... + 0); }
template <class... T> int minus(T... v) { return (... - v); }
template <class... T> constexpr bool all_small = ((sizeof(T) <= 4) && ...);
void print() { puts(""); }
template <class H, class... R> void print(H h, R &&...r) { printf("%g ", double(h)); print(std::forward<R>(r)...); }
template <size_t... I> void indices(std::index_sequence<I...>) { int a[] = {int(I * I)...}; (printf("%d ", a[I]), ...); print(); }
template <template <class, int> class C, class T, int N> int capacity(const C<T, N> &) { return N; }
template <class T, size_t N> constexpr size_t length(T (&)[N]) { return N; }
template <class T> constexpr T pi = T(3.14159);
template <class A, class B> auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class A, class B> struct Pair { A a; B b; Pair(A a, B b) : a(a), b(b) {} };
template <class... F> struct Overloaded : F... { using F::operator()...; };
template <class... F> Overloaded(F...) -> Overloaded<F...>;
int square(int x) { return x * x; }
template <int (*F)(int)> int apply(int x) { return F(x); }
template <auto V> auto value() { return V; }
template <class T> int rank() { if constexpr (std::is_pointer<T>::value) return 1 + rank<std::remove_pointer_t<T>>(); else return 0; }
template <unsigned N, bool B = (N > 4)> struct Big { enum { yes = B, half = N >> 1 }; };
int main() {
    printf("%ld %s, %s, %s, %s, %s, %s\n", Factorial<15>::value, Name<int>::get(), Name<char>::get(), Name<int *>::get(),
           Name<const int *>::get(), Name<int[3]>::get(), Name<void(int, int)>::get());
    Stack<float, 3> s; s.push(1.5f); s += 2.5f;
    Stack<float, 3>::Node node{4};
    printf("%g %d %d %d %d %g\n", s.top(), s.as<int>(), Stack<float, 3>::made, depth(s), capacity(s), node.item);
    int n = 0, list[5];
    printf("%d %d %d %d %c %c\n", pick(n), pick(&n), pick('c'), pick(1L), kind(1), kind(1.0));
    printf("%d %d %g %d %d %d\n", HasSize<Sized>::value, HasSize<int>::value, sum(1, 2.5, 3), minus(10, 3, 2), all_small<int, char>, all_small<long>);
    print(1, 2.5f, 'a');
    indices(std::make_index_sequence<4>{});
    Pair p(1, 2.5);
    Overloaded o{[](int) { return 1; }, [](const char *) { return 2; }};
    printf("%zu %d %g %g %d %d\n", length(list), pi<int>, add(1, 0.5), p.b, o(1), o(""));
    printf("%d %c %d %d %d\n", apply<square>(5), value<'x'>(), rank<int **>(), Big<8>::yes, Big<(16 >> 2)>::half);
}
