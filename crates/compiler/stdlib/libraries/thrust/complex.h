#pragma once
#include <complex>
#include <thrust/thrust.h>

namespace thrust {
using std::complex, std::abs, std::arg, std::norm, std::conj, std::polar, std::exp, std::sqrt;
}
