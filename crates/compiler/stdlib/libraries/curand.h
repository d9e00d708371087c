// cuRAND, in kernels and from the host. XORWOW, Philox and Sobol give the real sequences.
#pragma once

#define CURAND_H_
#define CURAND_KERNEL_H_
#define CURAND_VERSION 10400

#include <curand/generators.h>
#include <curand/distributions.h>
#include <curand/sobol.h>
#include <curand/host.h>
