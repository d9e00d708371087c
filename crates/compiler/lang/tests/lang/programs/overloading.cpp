// Overload resolution, conversions, operators and lookup.
#include <cstdio>
#include <initializer_list>
#include <string>
#define SHOW(...) printf("%s -> %s\n", #__VA_ARGS__, __VA_ARGS__)
const char *f(int) { return "int"; }
const char *f(long) { return "long"; }
const char *f(double) { return "double"; }
const char *f(const char *) { return "text"; }
const char *f(void *) { return "void *"; }
const char *f(bool) { return "bool"; }
const char *f(const std::string &) { return "string"; }
const char *r(int &) { return "&"; }
const char *r(const int &) { return "const &"; }
const char *r(int &&) { return "&&"; }
const char *v(...) { return "..."; }
const char *v(char, int = 1) { return "char"; }
struct A {}; struct B : A {}; struct C : B {};
const char *g(A *) { return "A"; }
const char *g(B *) { return "B"; }
struct L { const char *how; L(int, int) : how("two") {} L(std::initializer_list<int>) : how("list") {} L() : how("none") {} };
struct Meters { double m; Meters(double m) : m(m) {} operator double() const { return m; } };
struct Q { const char *k() & { return "lvalue"; } const char *k() && { return "rvalue"; } const char *c() { return "mutable"; } const char *c() const { return "const"; } };
namespace geo {
struct V { int x, y; V operator-() const { return {-x, -y}; } int &operator[](int i) { return i ? y : x; } V &operator++() { x++; return *this; } V operator++(int) { V old = *this; ++*this; return old; } };
V operator+(V a, const V &b) { return {a.x + b.x, a.y + b.y}; }
V operator*(int k, V a) { return {k * a.x, k * a.y}; }
bool operator==(V a, V b) { return a.x == b.x && a.y == b.y; }
const char *found(V) { return "by argument"; }
inline namespace v2 { int version = 2; }
}
namespace outer::inner { int depth = 2; }
namespace { int hidden = 3; }
enum Flags { One = 1, Two = 2 };
Flags operator|(Flags a, Flags b) { return Flags(int(a) + 10 * b); }
enum class Color : char { Red = 'r', Green = Red + 1 };
struct Ptr { geo::V v{1, 2}; geo::V *operator->() { return &v; } int operator()(int a, int b = 5) { return a + b; } };
constexpr unsigned long long operator""_kb(unsigned long long n) { return n << 10; }
int next() { static int n; return ++n; }
int main() {
    int i = 0; const int ci = 0; short s = 0; C c; Q q; const Q cq{};
    SHOW(f('a')); SHOW(f(s)); SHOW(f(1.f)); SHOW(f(1L)); SHOW(f("x")); SHOW(f(&i)); SHOW(f(One)); SHOW(f(i < 1)); SHOW(f(Meters(1)));
    SHOW(f({'a', 'b'})); SHOW(r(i)); SHOW(r(ci)); SHOW(r(1)); SHOW(r(s)); SHOW(v('a')); SHOW(v("")); SHOW(g(&c));
    SHOW(L(1, 2).how); SHOW(L{1, 2}.how); SHOW(L{}.how); SHOW(q.k()); SHOW(Q().k()); SHOW(q.c()); SHOW(cq.c());
    geo::V a{1, 2}, b = 2 * a + -a;
    SHOW(found(a));
    b[1] += 5; b++; ++b;
    printf("%d %d %d %d\n", b.x, b.y, a == geo::V{1, 2}, geo::version + outer::inner::depth + hidden);
    Meters m = 2; Ptr p;
    printf("%g %d %d %c %d %d %llu\n", m * 2 + m, One | Two, One & 1, (char)Color::Green, p->y, p(1), 2_kb);
    const char *(*chosen)(double) = f;
    puts(chosen(0));
    printf("%d %d\n", next(), next());
}
