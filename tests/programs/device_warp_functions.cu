// Match, reduce, partial masks, narrow shuffles and the counting barriers.
#include <stdio.h>

#define ROWS 12

__global__ void collect(unsigned (*out)[64])
{
    const unsigned all = ~0u;
    int t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % warpSize, same;
    out[0][t] = __match_any_sync(all, t % 5);
    out[1][t] = __match_all_sync(all, t / 32, &same) + same;
    out[2][t] = __reduce_add_sync(all, t) + __reduce_max_sync(all, t * 7 % 11) + __reduce_xor_sync(all, (unsigned)t * t);
    out[3][t] = __shfl_up_sync(all, t, 3, 8);
    out[4][t] = __shfl_down_sync(all, t * 0.5, 5, 16) * 2;
    out[5][t] = __shfl_xor_sync(all, t, 9, 8);
    out[6][t] = __shfl_sync(all, (long long)t << 33, -1, 4) >> 33;
    unsigned chosen = __ballot_sync(all, lane % 3 == 0);
    out[7][t] = lane % 3 == 0 ? __reduce_min_sync(chosen, 100 - t) : 0;
    out[8][t] = __syncthreads_count(t % 7 == 0);
    out[9][t] = 2 * !!__syncthreads_and(t < 63) + !!__syncthreads_or(t == 63);
    out[10][t] = __ffs(chosen >> lane) + __clz(t) + __sad(t, 40, 1);
    out[11][t] = __dp4a(t * 0x01020304, 0x7f80ff01, 5) + __hadd(t, 9) + __funnelshift_r(t, 1, 4);
}

int main()
{
    unsigned host[ROWS][64], (*device)[64];
    cudaMalloc((void **)&device, sizeof host);
    collect<<<1, dim3(16, 4)>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    for (int row = 0; row < ROWS; row++) {
        for (int t = 0; t < 64; t += 7) printf(" %x", host[row][t]);
        printf("\n");
    }
    cudaFree(device);
}
