// Unwinding, matching handlers, and throwing again.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>
struct Noisy { int id; Noisy(int id) : id(id) { if (id < 0) throw id; } ~Noisy() { printf("-%d ", id); } };
struct Parts { Noisy a, b; Parts() : a(1), b(-2) {} ~Parts() { printf("never"); } };
struct Tag { int tag = 4; virtual ~Tag() {} };
struct Mine : Tag, std::runtime_error { Mine() : std::runtime_error("mine") {} };
struct Careful { ~Careful() { try { throw 1; } catch (int) { printf("inner "); } } };
int deep(int n) { Noisy guard(n); if (!n) throw std::out_of_range("bottom"); return deep(n - 1) + 1; }
int checked(int n) { return n > 0 ? n : throw std::invalid_argument("not positive"); }
void whole() try { throw 2.5; } catch (double d) { printf("%g\n", d); }
int early() { for (;;) try { Noisy n(5); return 6; } catch (...) {} }
Noisy made(bool fail) { Noisy n(7); if (fail) throw 'x'; return n; }
int main() {
    try { deep(2); } catch (const std::logic_error &e) { puts(e.what()); }
    try { Parts p; } catch (long) { puts("long"); } catch (int n) { printf("%d\n", n); }
    try { try { throw Mine(); } catch (Tag &t) { t.tag++; throw; } } catch (std::exception &e) { printf("%s %d\n", e.what(), dynamic_cast<Tag &>(e).tag); }
    try { Careful c; throw "text"; } catch (const char *s) { puts(s); }
    try { try { checked(0); } catch (int) { puts("wrong"); } } catch (...) { puts("any"); }
    try { try { throw 1; } catch (int) { Noisy n(3); throw std::string("second"); } } catch (std::string s) { puts(s.c_str()); }
    whole();
    printf("%d\n", early());
    try { made(true); } catch (char c) { printf("%c\n", c); }
    try { std::vector<int>(2).at(5); } catch (std::out_of_range &) { puts("range"); }
    try { [](auto f) { f(); }([] { Noisy(8), throw 9; }); } catch (int n) { printf("%d\n", n); }
}
