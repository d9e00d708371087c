// Constant evaluation and the initial values of globals.
#include <array>
#include <cmath>
#include <cstdio>
constexpr int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
constexpr int collatz(long n) { int steps = 0; while (n != 1) { n = n % 2 ? 3 * n + 1 : n / 2; ++steps; } return steps; }
constexpr unsigned hash(const char *s) { unsigned h = 5381; for (; *s; s++) h = h * 33 ^ *s; return h; }
constexpr int days(int month) { switch (month) { case 2: return 28; case 4: case 6: break; default: return 31; } return 30; }
struct Table { int v[5]; constexpr Table() : v{} { for (int i = 0; i < 5; i++) v[i] = i * i; } constexpr int at(int i) const { return v[i]; } };
constexpr Table table;
constexpr std::array<int, 3> primes{2, 3, 5};
static_assert(fib(15) == 610 && collatz(27) == 111 && days(4) == 30 && table.at(4) == 16 && primes[2] == 5, "constants");
struct Limits { static constexpr int most = 4; static constexpr double scale = 0.5; static inline int uses = 0; static constexpr const char *names[] = {"a", "b"}; };
int target[4] = {1, 2};
int *inside = &target[1], &alias = target[0];
const char *words[] = {"zero", "one" + 1};
struct Entry { const char *name; int (*function)(int); } entries[] = {{"fib", fib}, {"days", &days}};
const double root = std::sqrt(2.0);
int first() { puts("first"); return 1; }
int dynamic = first(), after = dynamic + 1;
extern int later;
int *to_later = &later;
int later = 6;
int main() {
    int array[fib(5) + Limits::most];
    constexpr auto twice = [](int x) { return 2 * x; };
    static_assert(twice(2) == 4);
    switch (hash("b")) { case hash("a"): puts("a"); break; case hash("b"): puts("b"); }
    int i = 3;
    printf("%zu %d %g %d %s\n", sizeof array, table.at(i), Limits::scale, ++Limits::uses, Limits::names[1]);
    printf("%d %d %s %d %.4f %d %d\n", *inside, alias, words[1], entries[0].function(7), root, after, *to_later);
    printf("%d %u %ld %g %g %d %d\n", 0b101 + 017 + 0xF, 1'000u, sizeof(2147483648), 0x1.8p1, 1e-3f, '\x41' + '\101', 'ab');
    printf("%s %zu %zu\n", R"x(a\n")x" "\tb", sizeof(L"ab"), sizeof("\u00e9"));
}
