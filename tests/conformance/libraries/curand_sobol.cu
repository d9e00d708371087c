// Sobol sequences, in kernels and from the host.
#include "../probe.h"
#include <curand.h>
#include <curand_kernel.h>

template <class State, class Word> __global__ void draw(Word *directions, double *out) {
    State state;
    curand_init(directions, 1000 + threadIdx.x, &state);
    out += 6 * threadIdx.x;
    out[0] = curand(&state) >> (8 * sizeof(Word) - 20), out[1] = curand_uniform(&state), out[2] = curand_uniform_double(&state);
    skipahead((Word)77, &state);
    out[3] = curand_normal(&state), out[4] = curand_normal_double(&state), out[5] = curand_log_normal(&state, 0.5f, 2.f);
}

template <class State, class Word> void in_kernel(Word *directions, size_t bytes) {
    Word *copy = (Word *)pinned(bytes);
    double *out = (double *)pinned(96);
    memcpy(copy, directions, bytes);
    draw<State><<<1, 2>>>(copy, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 12; i++) printf(i % 6 < 3 ? "%.10f " : "%.3f ", out[i]);
    puts("");
}

template <class T, class Generate> void print(const char *what, int digits, Generate generate) {
    T *out = (T *)pinned(12 * sizeof(T));
    printf("%s (%d):", what, generate(out));
    cudaDeviceSynchronize();
    for (int i = 0; i < 12; i++) printf(" %.*f", digits, (double)out[i]);
    puts("");
}

int main() {
    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
    curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
    unsigned long long sum = 0;
    for (int dimension = 0; dimension < 256; dimension++)
        for (int bit = 0; bit < 64; bit++) sum = sum * 31 + wide[dimension][bit] + narrow[dimension][bit % 32];
    printf("directions %llx\n", sum);
    in_kernel<curandStateSobol32>(narrow[5], sizeof narrow[5]);
    in_kernel<curandStateSobol64>(wide[200], sizeof wide[200]);

    for (curandRngType type : {CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64}) {
        curandGenerator_t generator;
        curandCreateGenerator(&generator, type);
        curandSetQuasiRandomGeneratorDimensions(generator, 3);
        curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT);
        print<float>("uniform", 10, [&](float *out) { return curandGenerateUniform(generator, out, 12); });
        print<double>("doubles", 12, [&](double *out) { return curandGenerateUniformDouble(generator, out, 12); });
        curandSetGeneratorOffset(generator, 100);
        print<float>("normal", 3, [&](float *out) { return curandGenerateNormal(generator, out, 12, 1, 2); });
        print<double>("log-normal", 3, [&](double *out) { return curandGenerateLogNormalDouble(generator, out, 12, 1, 2); });
        unsigned *bits = (unsigned *)pinned(48);
        int status = curandGenerate(generator, bits, 12);
        cudaDeviceSynchronize();
        printf("bits (%d): %x\n", status, bits[5]);
        printf("a part of a point: %d\n", curandGenerateUniform(generator, (float *)bits, 4));
        printf("a seed: %d\n", curandSetPseudoRandomGeneratorSeed(generator, 1));
        printf("no dimensions: %d\n", curandSetQuasiRandomGeneratorDimensions(generator, 0));
        curandDestroyGenerator(generator);
    }
}
