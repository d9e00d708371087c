// Reductions, scans and partitions of cooperative groups, and a grid-wide barrier.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstdio>

using namespace cooperative_groups;

__device__ int tree_sum(thread_group group, int* scratch, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    scratch[rank] = value;
    group.sync();
    if (rank < half) value += scratch[rank + half];
    group.sync();
  }
  return value;
}

__global__ void partitions(int* out) {
  extern __shared__ int scratch[];
  auto block = this_thread_block();
  const int t = block.thread_rank();
  auto tile = tiled_partition<16>(block);
  out[t] = tree_sum(block, scratch, t);
  out[64 + t] = tree_sum(tiled_partition(block, 8), scratch + t / 8 * 8, t);
  out[128 + t] = reduce(tile, t * 5 % 13, greater<int>()) + 100 * reduce(tile, t, plus<int>());
  out[192 + t] = inclusive_scan(tile, t) * 1000 + exclusive_scan(tile, 1);
  auto side = binary_partition(tiled_partition<32>(block), t % 3 == 0);
  out[256 + t] = side.size() * 10000 + side.shfl(t, 1) * 100 + side.thread_rank();
  out[320 + t] = reduce(side, t, plus<int>()) + tile.shfl_xor(make_int2(t, -t), 1).y;
}

__global__ void rotate(int* values, int rounds) {
  grid_group grid = this_grid();
  for (int round = 0; round < rounds; ++round) {
    int next = values[(grid.thread_rank() + 33) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next + 1;
    sync(grid);
  }
}

int main() {
  int *out, rounds = 5;
  cudaMallocManaged(&out, 384 * sizeof(int));
  partitions<<<1, 64, 64 * sizeof(int)>>>(out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 384; i += 8) std::printf("%d%c", out[i], i % 64 == 56 ? '\n' : ' ');
  for (int i = 0; i < 128; ++i) out[i] = i;
  void* arguments[] = {&out, &rounds};
  cudaError_t status = cudaLaunchCooperativeKernel((void*)rotate, 4, 32, arguments);
  cudaDeviceSynchronize();
  std::printf("%s: %d %d\n", cudaGetErrorName(status), out[0], out[127]);
}
