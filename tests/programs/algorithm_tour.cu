// The everyday functions of <algorithm> and <numeric>.
#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <vector>

template <typename Range>
void print(const char* label, const Range& range)
{
    std::cout << label;
    std::for_each(std::begin(range), std::end(range), [](const auto& x) { std::cout << ' ' << x; });
    std::cout << '\n';
}

int main()
{
    std::vector<int> v(12), out;
    std::generate(v.begin(), v.end(), [n = 0]() mutable { return (n += 7) % 9; });
    print("generated", v);
    auto [low, high] = std::minmax_element(v.cbegin(), v.cend());
    auto odd = [](int x) { return x % 2 != 0; };
    std::cout << low - v.begin() << ' ' << high - v.begin() << ' ' << std::count_if(v.begin(), v.end(), odd) << ' '
              << std::distance(v.begin(), std::find(v.begin(), v.end(), 8)) << ' ' << std::all_of(v.begin(), v.end(), odd) << '\n';
    std::rotate(v.begin(), v.begin() + 5, v.end());
    std::stable_partition(v.begin(), v.end(), odd);
    print("rearranged", v);
    std::sort(v.begin(), v.end());
    auto range = std::equal_range(v.begin(), v.end(), 5);
    std::cout << range.second - range.first << std::binary_search(v.begin(), v.end(), 9) << '\n';
    v.erase(std::unique(v.begin(), v.end()), v.end());
    std::array<int, 5> other{{-1, 2, 3, 8, 20}};
    std::set_symmetric_difference(v.begin(), v.end(), other.begin(), other.end(), std::back_inserter(out));
    print("in only one", out);
    out.clear();
    std::set_intersection(v.begin(), v.end(), other.begin(), other.end(), std::back_inserter(out));
    do print("order", out);
    while (std::next_permutation(out.begin(), out.end()));

    std::vector<float> x(1001), y(x.size());
    std::iota(x.begin(), x.end(), 0.1f);
    std::transform(x.begin(), x.end(), x.begin(), y.begin(), std::multiplies<float>());
    std::cout.precision(10);
    std::cout << std::accumulate(y.begin(), y.end(), 0.f) << ' ' << std::reduce(y.begin(), y.end()) << ' '
              << std::accumulate(x.begin(), x.end(), 0) << ' ' << std::inner_product(x.begin(), x.end(), x.begin(), 0.0) << '\n';
    std::exclusive_scan(other.begin(), other.end(), other.begin(), 100);
    print("scan", other);
    std::adjacent_difference(other.begin(), other.end(), other.begin());
    print("steps", other);
    std::fill_n(y.begin(), 500, 1.5f);
    std::cout << y[499] + y[0] << ' ' << std::equal(x.begin(), x.end(), y.begin(), [](float a, float b) { return a <= b; }) << ' '
              << std::gcd(12, 18) << ' ' << std::lcm(4, 6) << ' ' << std::clamp(15, 0, 9) << '\n';
}
