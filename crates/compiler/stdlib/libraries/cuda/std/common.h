// The standard library that is supplied works in kernels too, so `cuda::std` is another name for it.
#pragma once
#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <complex>
#include <cuda/cmath>
#include <cuda/functional>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>
