// std::function, bind, tuples, optional and pointers to members.
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <tuple>

struct Account {
    int balance = 10;
    int add(int amount) { return balance += amount; }
};

static int scale(int value, int factor) { return value * factor; }
static std::tuple<int, double, std::string> measure() { return {4, 2.5, "ms"}; }

static std::optional<int> divisor_of(int n)
{
    for (int d = 2; d < n; ++d)
        if (n % d == 0) return d;
    return std::nullopt;
}

int main()
{
    using namespace std::placeholders;
    Account account;
    std::vector<std::function<int(int)>> steps;
    steps.push_back(std::bind(scale, _1, 3));
    steps.emplace_back(std::bind(&Account::add, &account, _1));
    steps.push_back([calls = 0](int x) mutable { return x + ++calls; });
    steps.push_back(std::negate<int>());
    int value = 2;
    for (int round = 0; round < 2; ++round)
        for (auto &step : steps) std::cout << (value = step(value)) << ' ';
    std::function<long(int)> factorial = [&](int n) { return n < 2 ? 1 : n * factorial(n - 1); };
    std::cout << factorial(15) << ' ' << std::invoke(&Account::balance, account) << ' ' << std::mem_fn(&Account::add)(std::ref(account), 1) << '\n';
    std::function<void()> nothing;
    try { nothing(); } catch (const std::bad_function_call &e) { std::cout << e.what() << !nothing << '\n'; }

    auto [count, time, unit] = measure();
    std::string label;
    std::tie(value, std::ignore, label) = measure();
    auto joined = std::tuple_cat(std::make_tuple(count, 'x'), std::tuple(time));
    std::get<0>(joined)++;
    std::apply([](auto &&...parts) { ((std::cout << parts << ','), ...); }, joined);
    std::cout << unit << label << std::get<double>(joined) << std::tuple_size<decltype(joined)>::value
              << (std::tie(value, label) < std::make_tuple(4, std::string("s"))) << '\n';

    std::optional<std::string> name;
    std::cout << name.value_or("unnamed") << ' ' << *divisor_of(91) << divisor_of(13).has_value() << (divisor_of(4) == 2);
    name = "lane";
    std::cout << name->size() << (name != std::nullopt) << '\n';
}
