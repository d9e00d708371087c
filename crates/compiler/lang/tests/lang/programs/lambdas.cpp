// Captures, generic lambdas, range-for and structured bindings.
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>
struct Counter {
    int n = 1;
    int next() { return n++; }
    auto by_this() { return [this] { return next() + n; }; }
    auto by_copy() { return [*this]() mutable { return ++n; }; }
    int nested() { return [=] { return [&](auto k) { return k * n; }(3); }(); }
};
struct Range {
    struct It { int i; int operator*() const { return i; } void operator++() { i++; } bool operator!=(int end) const { return i < end; } };
    It begin() const { return {1}; }
    int end() const { return 4; }
};
template <class... A> auto later(A... a) { return [a...] { return (a + ...); }; }
auto global = [](int x) { return x + 1; };
int main() {
    int a = 1, b = 2;
    const int k = 3;
    auto f = [a, &b](int x) mutable { a += x; b += x; return a * k; };
    f(1); printf("%d ", f(1)); printf("%d %d\n", a, b);
    auto owner = [p = std::make_unique<int>(5), &r = a] { return *p + r; };
    int (*pointer)(int) = [](int x) { return -x; };
    std::function<int(int)> fib = [&](int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); };
    auto fact = [](auto self, int n) -> long { return n ? n * self(self, n - 1) : 1; };
    auto count = [](auto &&...all) { return sizeof...(all); };
    printf("%d %d %d %ld %zu %d %d\n", owner(), pointer(4), fib(10), fact(fact, 10), count(1, "", 2.0), later(1, 2, 3)(), global(1));
    Counter c;
    printf("%d ", c.by_this()()); printf("%d ", c.by_copy()()); printf("%d\n", c.nested());
    int array[] = {1, 2, 3};
    for (int &x : array) x *= 2;
    for (auto x : {7, 8}) printf("%d ", x);
    for (int x : Range()) printf("%d ", x);
    for (const char *s : {"a", "bc"}) printf("%s ", s);
    for (auto &s : std::vector<std::string>{"d", "e"}) printf("%s ", s.c_str());
    auto [x, y, z] = array;
    struct { int i; double d; } record{1, 2.5};
    auto &[i, d] = record; i = 9;
    auto [t, u] = std::make_tuple(1, std::string("two"));
    printf("%d %d %g %d %s\n", x + y + z, record.i, d, t, u.c_str());
    std::map<std::string, int> map{{"one", 1}, {"two", 2}};
    for (const auto &[key, value] : map) printf("%s=%d ", key.c_str(), value);
    if (auto it = map.find("two"); it != map.end()) printf("%d\n", it->second);
    auto copy = [array] { return array[2]; };
    array[2] = 0;
    printf("%d %zu\n", copy(), sizeof copy);
}
