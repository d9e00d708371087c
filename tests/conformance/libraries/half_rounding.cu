// The two 16-bit formats, bit for bit, over a spread of values; and single PTX instructions.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ unsigned digests[12];
__device__ __half total[2];

__device__ void note(int which, unsigned bits) { atomicAdd(digests + which, bits * (blockIdx.x * 128 + threadIdx.x + 1)); }

__global__ void formats() {
    unsigned i = blockIdx.x * 128 + threadIdx.x, mixed = i * 2654435761u;
    float value = __uint_as_float((mixed & 0x83fff800) + 0x32000000 + i % 6 * 0x4000000);
    note(0, __half_as_ushort(__float2half(value)) + 3 * __half_as_ushort(__float2half_rz(value)));
    note(1, __half_as_ushort(__float2half_ru(value)) + 3 * __half_as_ushort(__float2half_rd(value)));
    note(2, __bfloat16_as_ushort(__float2bfloat16(value)) + 3 * __bfloat16_as_ushort(__double2bfloat16(value / 3.0)));
    __half a = __ushort_as_half(mixed & 0xdfff), b = __ushort_as_half(mixed >> 16 & 0xdfff), c = __ushort_as_half(i * 5);
    note(3, __float_as_uint(__half2float(a)) >> 13);
    note(4, __half_as_ushort(__hadd_rn(a, b)) + 3 * __half_as_ushort(__hmul_rn(a, b)));
    note(5, __half_as_ushort(__hfma(a, b, c)));
    note(6, (a < b) + 2 * __half2int_rn(a) + __half_as_ushort(__int2half_rn(i * 9)));
    __nv_bfloat162 pair = __floats2bfloat162_rn(a, b);
    note(7, __bfloat16_as_ushort(__high2bfloat16(__hfma2(pair, pair, __lowhigh2highlow(pair)))));
    note(8, __half_as_ushort(__shfl_down_sync(~0u, __hmax(a, b), 1)));
    if (i < 100) atomicAdd(total + 1, __float2half(0.5f));
}

__global__ void assembly(int *memory) {
    unsigned t, below, top, field;
    int loaded, second, old;
    float fused;
    asm("mov.u32 %0, %%tid.x;" : "=r"(t));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    asm("bfind.u32 %0, %1;" : "=r"(top) : "r"(below));
    asm("bfe.u32 %0, %1, 3, 5;" : "=r"(field) : "r"(below));
    asm("fma.rn.f32 %0, %1, %1, 0f3F800000;" : "=f"(fused) : "f"((float)t));
    asm("mad.lo.u32 %0, %0, 3, %1; shl.b32 %0, %0, 2;" : "+r"(field) : "r"(t));
    asm volatile("st.global.wt.s32 [%0], %1;" ::"l"(memory + t), "r"(top + field) : "memory");
    asm volatile("bar.sync 0;");
    asm volatile("ld.global.cv.v2.s32 {%0, %1}, [%2+8];" : "=r"(loaded), "=r"(second) : "l"(memory + t / 4 * 2));
    asm volatile("atom.global.add.s32 %0, [%1], 2;" : "=r"(old) : "l"(memory + 32));
    note(9, loaded + 3 * second), note(10, fused);
}

int main() {
    int *memory;
    cudaMallocManaged(&memory, 4 * 33);
    memory[32] = 0;
    formats<<<32, 128>>>();
    assembly<<<1, 32>>>(memory);
    unsigned all[12];
    __half sums[2];
    cudaMemcpyFromSymbol(all, digests, sizeof all), cudaMemcpyFromSymbol(sums, total, sizeof sums);
    for (int i = 0; i < 11; i++) printf("%d: %u\n", i, all[i]);
    printf("%g %g %d\n", (float)sums[0], (float)sums[1], memory[32]);
}
