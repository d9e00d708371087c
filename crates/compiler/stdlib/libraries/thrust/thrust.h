// Thrust. Each of its headers brings in all of it.
#pragma once

#define THRUST_VERSION 300001
#define THRUST_MAJOR_VERSION 3
#define THRUST_MINOR_VERSION 0
#define THRUST_SUBMINOR_VERSION 1
#define THRUST_PATCH_NUMBER 0
#define THRUST_DEVICE_SYSTEM_CUDA 1
#define THRUST_DEVICE_SYSTEM_OMP 2
#define THRUST_DEVICE_SYSTEM_TBB 3
#define THRUST_DEVICE_SYSTEM_CPP 4
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CUDA
#define CUB_VERSION THRUST_VERSION

// Programs rely on what the real headers bring with them.
#include <algorithm>
#include <chrono>
#include <cuda/cmath>
#include <cuda/functional>
#include <functional>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <nv/target>
#include <parallel/sorting.h>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <thrust/parts/functional.h>
#include <thrust/parts/systems.h>
#include <thrust/parts/pointers.h>
#include <thrust/parts/iterators.h>
#include <thrust/parts/facade.h>
#include <thrust/parts/executors.h>
#include <thrust/parts/dispatch.h>
#include <thrust/parts/transforming.h>
#include <thrust/parts/reducing.h>
#include <thrust/parts/scanning.h>
#include <thrust/parts/ordering.h>
#include <thrust/parts/allocators.h>
#include <thrust/parts/vectors.h>
