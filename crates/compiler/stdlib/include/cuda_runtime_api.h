// The CUDA runtime API. Its `extern "C"` functions are carried out by the runtime crate.
// Names that newer toolkits dropped are kept, so that older programs still compile.
#pragma once

#ifndef CUDART_VERSION
#define CUDART_VERSION 13000
#endif
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_CB
#define CUDARTAPI

#include "runtime/errors.h"
#include "runtime/streams.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/launch.h"
#include "runtime/graphs.h"
