// CUB. Each of its headers brings in all of it.
#pragma once
#include <thrust/thrust.h>

#define CUB_MAJOR_VERSION THRUST_MAJOR_VERSION
#define CUB_MINOR_VERSION THRUST_MINOR_VERSION
#define CUB_SUBMINOR_VERSION THRUST_SUBMINOR_VERSION

#include <cub/parts/utilities.h>
#include <cub/parts/warp.h>
#include <cub/parts/block_totals.h>
#include <cub/parts/block_arrangement.h>
#include <cub/parts/device_totals.h>
#include <cub/parts/device_arrangement.h>
