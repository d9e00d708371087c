// Engines and distributions give the values that they give with libstdc++.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <random>

template <class Distribution, class Engine>
void draw(Distribution distribution, Engine &engine) {
    for (int i = 0; i < 3; i++) std::cout << ' ' << distribution(engine);
}

template <class Engine>
void sample(const char *name, Engine engine) {
    engine.discard(700);
    std::cout << name << ' ' << engine();
    draw(std::uniform_int_distribution<int>(-5, 1000), engine);
    draw(std::uniform_int_distribution<unsigned long long>(0, 1ull << 50), engine);
    draw(std::uniform_int_distribution<unsigned>(), engine);
    draw(std::uniform_real_distribution<float>(-1.f, 1.f), engine);
    draw(std::uniform_real_distribution<>(0, 100), engine);
    draw(std::normal_distribution<float>(0, 2), engine);
    draw(std::normal_distribution<double>{10, 1}, engine);
    draw(std::bernoulli_distribution(0.4), engine);
    draw(std::exponential_distribution<>(3), engine);
    draw(std::poisson_distribution<>(4), engine);
    draw(std::discrete_distribution<>{1, 5, 2}, engine);
    for (int size : {8, 9}) {
        std::vector<int> order(size);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), engine);
        std::cout << ' ';
        for (int i : order) std::cout << i;
    }
    std::cout << '\n';
}

int main() {
    std::cout << std::setprecision(5);
    std::seed_seq seeds{1, 2, 3};
    sample("default", std::default_random_engine());
    sample("minstd", std::minstd_rand(77));
    sample("mt19937", std::mt19937(42));
    sample("mt19937_64", std::mt19937_64{2024});
    sample("sequence", std::mt19937(seeds));
    std::random_device device;
    std::mt19937 unpredictable(device());
    std::cout << (std::uniform_int_distribution<>(1, 6)(unpredictable) <= 6) << '\n';
}
