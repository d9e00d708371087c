// The order in which objects are made, copied, moved and destroyed.
#include <cstdio>
#include <utility>
struct T {
    int id;
    T(int id = 0) : id(id) { printf("+%d ", id); }
    T(const T &o) : id(o.id + 100) { printf("c%d ", id); }
    T(T &&o) noexcept : id(o.id + 200) { printf("m%d ", id); }
    T &operator=(const T &o) { printf("=%d ", o.id); return *this; }
    T &operator=(T &&o) { printf("=m%d ", o.id); return *this; }
    ~T() { printf("-%d ", id); }
    explicit operator bool() const { return id != 0; }
};
T named() { T t(1); t.id++; return t; }
T either(bool first) { T a(3), b(4); if (first) return a; return b; }
T pass(T t) { return t; }
struct Holder { T a{5}, b[2]; T c; Holder() : c(6) {} };
struct Derived : Holder { T d = 7; using Holder::Holder; };
struct Delegating { T t; Delegating(int n) : t(n) {} Delegating() : Delegating(8) { printf("body "); } };
T global(9);
int counter() { static T once(10); static int n; return ++n; }
void line() { puts(""); }
int main() {
    { T t = named(); } line();
    { T t = either(false); } line();
    { T t = pass(T(11)); } line();
    { Derived d; Derived e = d; e = d; e = std::move(d); Derived f(std::move(e)); } line();
    { Delegating d; } line();
    { const T &r = T(12); T &&s = T(13); const int &i = T(14).id; printf("%d %d %d ", r.id, s.id, i); } line();
    for (int i = 0; i < 3; i++) { T t(20 + i); if (i == 0) continue; if (i == 1) break; } line();
    for (int i = 0; i < 2; i++) if (T(i) && T(30)) printf("yes "); else printf("no "); line();
    { int n = 0; again: T t(40 + n); { T u(50); if (n++ == 0) goto again; goto out; } out: printf("out "); } line();
    { T *p = new T[3]{T(1), 2}; delete[] p; p = new T(4); delete p; p = nullptr; delete p; } line();
    { bool b = true; T t = b ? T(60) : T(61); T u = !b ? t : T(62); } line();
    counter(); printf("%d ", counter()); line();
    switch (T t(70); t.id) { case 70: { T u(71); break; } default: printf("never"); } line();
    int k = 2; while (T t{k--}) printf("trip "); line();
    T(80), T(81); line();
}
