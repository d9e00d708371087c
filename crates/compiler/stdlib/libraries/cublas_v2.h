// cuBLAS for real numbers: level 1, and the general products of levels 2 and 3.
#pragma once

#define CUBLAS_V2_H_
#define CUBLAS_API_H_
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130000

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <parallel/kernels.h>

#include <cublas/handle.h>
#include <cublas/vectors.h>
#include <cublas/matrices.h>
