// libcu++: atomics, barriers, pipelines and views.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/pipeline>
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <nv/target>

namespace cg = cooperative_groups;
const int threads = 64, rounds = 5;

__host__ __device__ int side() { NV_IF_ELSE_TARGET(NV_IS_HOST, (return 1;), (return 2;)) }

__global__ void with_barrier(cuda::std::span<int> in, int *out) {
    __shared__ int tile[threads];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (block.thread_rank() == 0) init(&barrier, block.size());
    block.sync();
    int sum = side();
    for (int round = 0; round < rounds; round++) {
        cuda::memcpy_async(block, tile, in.subspan(round * threads).data(), cuda::aligned_size_t<4>(sizeof tile), barrier);
        barrier.arrive_and_wait();
        sum += tile[threads - 1 - threadIdx.x] * round;
        barrier.wait(barrier.arrive());
    }
    cg::memcpy_async(block, tile, in.data(), sizeof tile);
    cg::wait(block);
    cuda::atomic_ref<int, cuda::thread_scope_device>(out[0]) += sum * tile[threadIdx.x ^ 1];
    cuda::atomic_ref<int, cuda::thread_scope_block>(out[1]).fetch_max(sum);
}

__global__ void with_pipeline(const int *in, cuda::std::atomic<float> *out) {
    __shared__ int tiles[2][threads / 2];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    bool produces = threadIdx.x < threads / 2;
    int lane = threadIdx.x % (threads / 2);
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int round = 0; round < rounds; round++) {
        if (produces) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tiles[round % 2][lane], in + round * 32 + lane, sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            out->fetch_add(tiles[round % 2][31 - lane] * (round + lane));
            pipe.consumer_release();
        }
    }
}

int main() {
    int *in, *out;
    cuda::std::atomic<float> *total;
    cudaMallocManaged(&in, 4 * threads * rounds), cudaMallocManaged(&out, 8), cudaMallocManaged(&total, 4);
    cuda::std::mdspan grid(in, rounds, threads);
    for (size_t row = 0; row < grid.extent(0); row++)
        for (size_t column = 0; column < grid.extent(1); column++) grid(row, column) = row * 7 + column % 9;
    out[0] = out[1] = 0, total->store(0.5f);
    with_barrier<<<1, threads>>>({in, grid.size()}, out);
    with_pipeline<<<1, threads>>>(in, total);
    cudaDeviceSynchronize();
    cuda::std::mdspan<const int, cuda::std::dextents<int, 2>> same(grid);
    cuda::std::mdspan<int, cuda::std::extents<int, 4, cuda::std::dynamic_extent>, cuda::std::layout_left> left(in, 6);
    cuda::std::array<int, 2> few = {side(), cuda::ceil_div(9, 4)};
    printf("%d %d %.1f %d %d %d %d\n", out[0], out[1], total->load(), same(2, 3), left(3, 5), few[0], cuda::std::span(few).back());
}
