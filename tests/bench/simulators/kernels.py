"""saxpy.cu and tiled_matmul.cu of tests/speed, for Numba's CUDA simulator.

Takes the kernel's name and its size, and prints the processor seconds that the launch took.
"""

import sys
import time

import numpy
from numba import cuda, float32


@cuda.jit
def saxpy(y, x, a, n):
    i = cuda.grid(1)
    if i < n:
        y[i] += a * x[i]


@cuda.jit
def matmul(c, a, b, n):
    tile_a = cuda.shared.array((16, 16), float32)
    tile_b = cuda.shared.array((16, 16), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    col, row = cuda.grid(2)
    total = 0.0
    for t in range(0, n, 16):
        tile_a[y, x] = a[row, t + x]
        tile_b[y, x] = b[t + y, col]
        cuda.syncthreads()
        for k in range(16):
            total += tile_a[y, k] * tile_b[k, x]
        cuda.syncthreads()
    c[row, col] = total


name, size = sys.argv[1], int(sys.argv[2])
start = time.process_time()
if name == "saxpy":
    saxpy[size // 256, 256](numpy.ones(size, "f"), numpy.ones(size, "f"), 2.0, size)
else:
    matmul[(size // 16, size // 16), (16, 16)](*numpy.ones((3, size, size), "f"), size)
print(time.process_time() - start)
