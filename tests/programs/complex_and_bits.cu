// std::complex and std::bitset.
#include <bitset>
#include <complex>
#include <iomanip>
#include <iostream>
#include <vector>

typedef std::complex<double> Complex;

std::vector<Complex> transform(const std::vector<Complex> &signal)
{
    const size_t n = signal.size();
    if (n == 1) return signal;
    std::vector<Complex> halves[2], result(n);
    for (size_t i = 0; i < n; i++) halves[i & 1].push_back(signal[i]);
    const std::vector<Complex> even = transform(halves[0]), odd = transform(halves[1]);
    for (size_t k = 0; k < n; k++) result[k] = even[k % (n / 2)] + std::polar(1.0, -2 * M_PI * k / n) * odd[k % (n / 2)];
    return result;
}

int main()
{
    std::cout << std::fixed << std::setprecision(3);
    for (const Complex &bin : transform({1, {2, 1}, 0.5, -3})) std::cout << bin << ' ' << std::abs(bin) << '\n';
    Complex z(-3, 4);
    z /= Complex(1, 1);
    std::cout << z << std::sqrt(Complex(-3, 4)) << std::conj(z) * 2.0 << std::abs(-2.5) << '\n';

    std::bitset<70> lanes(0xf0f0);
    lanes[69] = lanes.test(4);
    lanes.flip(0).reset(5);
    std::cout << std::bitset<8>(37) << ' ' << lanes.count() << ' ' << (~lanes).count() << ' ' << (lanes >> 66).to_ulong() << ' '
              << (std::bitset<4>("1010") ^ std::bitset<4>(3)).to_string() << '\n';
}
