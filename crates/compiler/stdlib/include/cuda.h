// Many runtime programs include this without calling the driver API, which is not simulated.
#pragma once
#include <prelude.h>

#define CUDA_VERSION CUDART_VERSION
