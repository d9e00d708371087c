// Both generators: offsets, far subsequences, doubles, and the order in which the host's calls take numbers.
#include <cstdio>
#include <curand.h>
#include <curand_kernel.h>

template <class State> __global__ void draw() {
    State state;
    curand_init(0x123456789abcULL, 0xfedcba9876543ULL, 1000003, &state);
    printf("%u ", curand(&state));
    skipahead(0xabcdef0123ULL, &state), skipahead_sequence(77, &state);
    printf("%.6f ", curand_uniform(&state));
    printf("%.12f ", curand_uniform_double(&state));
    for (int i = 0; i < 3; i++) printf("%.3f ", curand_normal(&state));
    for (int i = 0; i < 2; i++) printf("%.9f ", curand_normal_double(&state));
    printf("%.3f\n", curand_log_normal(&state, 0.5f, 0.25f));
}

__global__ void fours() {
    curandStatePhilox4_32_10_t state;
    curand_init(5, 6, 7, &state);
    float4 uniform = curand_uniform4(&state), normal = curand_normal4(&state);
    printf("%.6f %.6f %.3f %.3f\n", uniform.x, uniform.w, normal.y, normal.z);
}

int main() {
    draw<curandState><<<1, 1>>>();
    draw<curandStatePhilox4_32_10_t><<<1, 1>>>();
    fours<<<1, 1>>>();
    void *out;
    cudaMallocManaged(&out, 8 * 9000);
    unsigned *bits = (unsigned *)out;
    float *real = (float *)out;
    double *wide = (double *)out;
    for (auto type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        curandGenerator_t generator;
        curandCreateGenerator(&generator, type);
        curandSetPseudoRandomGeneratorSeed(generator, 42);
        curandSetGeneratorOffset(generator, 262142);
        curandGenerate(generator, bits, 9000), cudaDeviceSynchronize();
        printf("%u %u %u\n", bits[0], bits[2], bits[8999]);
        curandGenerateNormal(generator, real, 9000, 1, 2), cudaDeviceSynchronize();
        printf("%.3f %.3f %.3f\n", real[0], real[1], real[8999]);
        curandGenerateUniformDouble(generator, wide, 10), cudaDeviceSynchronize();
        printf("%.12f %.12f\n", wide[0], wide[9]);
        curandGenerateNormalDouble(generator, wide, 10, 0, 1), cudaDeviceSynchronize();
        printf("%.9f %.9f\n", wide[0], wide[9]);
        printf("an odd count: %d\n", curandGenerateNormal(generator, real, 7, 0, 1));
        curandSetPseudoRandomGeneratorSeed(generator, 42);
        curandGenerate(generator, bits, 1), cudaDeviceSynchronize();
        printf("the same seed: %u\n", bits[0]);
        curandSetGeneratorOffset(generator, 262142);
        curandGenerate(generator, bits, 1), cudaDeviceSynchronize();
        printf("the same offset: %u\n", bits[0]);
        curandSetPseudoRandomGeneratorSeed(generator, 43);
        curandGenerate(generator, bits, 1), cudaDeviceSynchronize();
        printf("a new seed: %u\n", bits[0]);
        curandGenerate(generator, bits, 9000);
        curandSetPseudoRandomGeneratorSeed(generator, 44);
        curandGenerate(generator, bits, 1), cudaDeviceSynchronize();
        printf("another, after many draws: %u\n", bits[0]);
        curandDestroyGenerator(generator);
    }
    curandGenerator_t on_host;
    float few[6];
    curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    curandGenerateUniform(on_host, few, 6);
    printf("%.6f %.6f\n", few[0], few[5]);
}
