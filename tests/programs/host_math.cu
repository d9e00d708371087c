// Overloads of the math functions, classification and numeric_limits.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>

template <typename T> void limits(const char* name) {
  using L = std::numeric_limits<T>;
  std::cout << name << ' ' << +L::lowest() << ' ' << +L::min() << ' ' << +L::max() << ' ' << +L::epsilon() << ' '
            << L::digits << ' ' << L::digits10 << ' ' << L::is_signed << '\n';
}

int main() {
  limits<bool>("bool"); limits<int8_t>("int8"); limits<uint16_t>("uint16"); limits<int>("int");
  limits<uint64_t>("uint64"); limits<long long>("long long"); limits<float>("float"); limits<double>("double");
  std::cout << sizeof(std::sqrt(2.f)) << sizeof(std::sqrt(2)) << sizeof(std::pow(2.f, 2)) << sizeof(std::pow(2.f, 2.f))
            << sizeof(std::abs(-1L)) << sizeof(std::floor(1u)) << '\n';
  int exponent;
  double whole, mantissa = std::frexp(48.0, &exponent), part = std::modf(-3.25, &whole);
  std::cout << mantissa << ' ' << exponent << ' ' << whole << ' ' << part << ' ' << std::ldexp(3.0, -1074) << ' '
            << std::ldexp(1.0, 2000) << ' ' << std::ilogb(DBL_MIN / 8) << '\n';
  std::cout << std::round(-2.5) << ' ' << std::nearbyint(2.5) << ' ' << std::lround(0.5) << ' ' << std::fmod(-7, 3) << ' '
            << std::remainder(7.0, 4.0) << ' ' << std::fdim(1.0, 3.0) << ' ' << std::hypot(3, 4) << ' ' << std::log2(1024) << '\n';
  const float huge = std::numeric_limits<float>::infinity();
  std::cout << std::isinf(huge) << std::isnan(huge - huge) << std::isfinite(FLT_MAX) << std::signbit(-0.0)
            << std::isnormal(FLT_MIN / 2) << (std::fpclassify(0.f) == FP_ZERO) << ' ' << std::max({3, 9, 4}) << ' '
            << std::tgamma(5) << ' ' << std::erf(0.5) << ' ' << std::nextafter(1.f, 2.f) - 1 << std::endl;
}
