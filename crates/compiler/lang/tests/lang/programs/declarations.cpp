// Declarations that are easy to misread.
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>
using namespace std;
typedef int Row[3], (*Binary)(int, int), Function(int);
typedef struct { int x; } Plain, *PlainPointer;
typedef enum { Off, On } Switch;
struct stat_like { int size; };
int stat_like(struct stat_like *s) { return s->size; }
Function declared;
int declared(int x) { return x; }
int (parenthesized)(int (x), int (*(*table)[2])(int)) { return (*table)[1](x); }
const int unsigned static long oddly = 4;
int defaults(int a, int b = 2);
int defaults(int a = 1, int b) { return a * 10 + b; }
struct Timer { int n; Timer(int n = 0) : n(n) {} Timer(const string &s) : n(s.size()) {} void show() { printf("%d ", n); } };
class Matrix {
  public:
    enum Order { Rows, Columns } order = Columns;
    using Index = unsigned;
    Matrix(Index n, Order = Rows);
    Index size() const;
    static Matrix identity(Index n) { return Matrix(n); }
    static const int Most = 8;
    static Matrix shared;
    operator int() const;
    Matrix &operator=(const Matrix &) = default;
    friend bool operator<(const Matrix &, const Matrix &);
    int later() { return helper() + Cell{2}.v; }
  private:
    struct Cell { int v; };
    int helper() const { return ++calls; }
    mutable int calls = 0;
    Index n;
    vector<vector<int>> cells{2, vector<int>(3, 7)};
};
const int Matrix::Most;
Matrix Matrix::shared(Most);
Matrix::Matrix(Index n, Order) : n{n} {}
auto Matrix::size() const -> Index { return n + cells[1][2]; }
Matrix::operator int() const { return n; }
bool operator<(const Matrix &a, const Matrix &b) { return a.n < b.n; }
namespace config { extern int level; int get(); struct Later; }
int config::level = 3;
int config::get() { return level; }
struct config::Later { int v = level; };
namespace alias = config;
struct alignas(32) Wide { char c; };
union Number { int i; float f; Number() : f(1) {} };
struct Pool { static void *operator new(size_t n) { printf("new %zu ", n); return malloc(n); } static void operator delete(void *p) { printf("delete "); free(p); } int v[3]; };
[[nodiscard]] static inline int attributed([[maybe_unused]] int unused) noexcept { return 1; }
int main(int, char *[]) {
    int n = 2, a = 1, b = 5, size = 3, *p = &n, (*row)[3] = new Row[n]();
    Timer(4).show(); Timer{5}.show();
    Timer first(n), second(Timer(6)), third(string("abc")), fourth((int(n))), fifth(a * b), sixth(int(2.5) + 1);
    first.show(); second.show(); third.show(); fourth.show(); fifth.show(); sixth.show();
    vector<int> values(size_t(n) + 1, -1), empty;
    int (*table[2])(int) = {nullptr, declared};
    struct stat_like status = {7};
    printf("%d %d %d %d %lu\n", row[1][2], parenthesized(8, &table), stat_like(&status), defaults(), oddly);
    printf("%d %d %d %d %zu\n", a < b > 0, (a) - b, (int)-a * *p, a ? b : a ? 1 : 2, values.size() + (size < b));
    Matrix m = Matrix::identity(2);
    printf("%u %d %d %d %d %d\n", m.size(), m.later(), m < Matrix::shared, m + 1, alias::get() + alias::Later().v, m.order);
    union { int whole; char bytes[4]; };
    whole = 0x41;
    Wide wide[2];
    delete new Pool;
    (a < b ? a : b) = 9;
    printf("%c %zu %d %x %d %d\n", bytes[0], sizeof wide, (size_t)wide % 32 == 0, Number().i, a, attributed(0));
    for (unsigned i = 0, j = 3; i < j; ++i, --j) printf("%s ", __func__);
    extern int declared(int);
    struct Local { static int twice(int v) { return 2 * v; } };
    decltype(n) copy = Local::twice(n);
    decltype((n)) same = n;
    same = sizeof(int[4]) + sizeof(int (*)[4]) + sizeof -a + alignof(double);
    char grid[][4] = {"ab", "cde"};
    printf("%d %d %s %zu\n", copy, n, grid[1], sizeof grid);
    delete[] row;
}
