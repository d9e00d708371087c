// Generators that the host asks to fill arrays.
#pragma once
#include <parallel/kernels.h>

enum curandStatus {
    CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED, CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE, CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
    CURAND_STATUS_INTERNAL_ERROR = 999
};
// The other generators are left out, so that naming one is refused.
enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
    CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64 = 203
};
enum curandDirectionVectorSet { CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101, CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103 };
enum curandOrdering {
    CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_LEGACY = 103,
    CURAND_ORDERING_QUASI_DEFAULT = 201
};
typedef curandDirectionVectorSet curandDirectionVectorSet_t;
typedef curandStatus curandStatus_t;
typedef curandRngType curandRngType_t;
typedef curandOrdering curandOrdering_t;

// The output takes turns among many subsequences: one draw from each of XORWOW's, or four from each of Philox's.
struct curandGenerator_st {
    static constexpr int xorwow_sequences = 4096, philox_sequences = 65536, block = 64;
    bool is_philox, is_on_host, is_seeded;
    unsigned long long seed, offset, given;
    cudaStream_t stream;
    // For each subsequence: its state, or for Philox how many of its words are used. For Sobol, each dimension's directions.
    void *states;
    // The bits in a point of a Sobol sequence, or 0 for the other generators.
    int sobol_bits, dimensions;
};
typedef curandGenerator_st *curandGenerator_t;

template <class Visit> __global__ void __sl_each_sequence(Visit visit) { visit(blockIdx.x * blockDim.x + threadIdx.x); }

template <class Visit> void __sl_for_sequences(curandGenerator_t generator, long count, Visit visit) {
    if (generator->is_on_host) {
        for (long i = 0; i < count; i++) visit(i);
    } else if (count > 0) {
        long blocks = __sl_parallel::parts(count, generator->block);
        __sl_each_sequence<<<blocks, generator->block, 0, generator->stream>>>(visit);
    }
}

template <class Word, class Table> curandStatus_t __sl_direction_table(Table **table, bool is_known_set) {
    static Table the_256_dimensions_that_are_supported[__sl_sobol_dimensions];
    if (!is_known_set) return CURAND_STATUS_OUT_OF_RANGE;
    *table = the_256_dimensions_that_are_supported;
    if ((*table)[0][0] == 0)
        for (int dimension = 0; dimension < __sl_sobol_dimensions; dimension++) __sl_sobol_directions<Word>(dimension, (*table)[dimension]);
    return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t **table, curandDirectionVectorSet set) {
    return __sl_direction_table<unsigned>(table, set == CURAND_DIRECTION_VECTORS_32_JOEKUO6);
}
inline curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t **table, curandDirectionVectorSet set) {
    return __sl_direction_table<unsigned long long>(table, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}

// All the points' first coordinates come first, then their second ones, and so on. A narrow point is the top of a wide one.
template <class T, class Convert>
curandStatus_t __sl_generate_sobol(const char *name, curandGenerator_t generator, T *out, size_t count, Convert convert) {
    if (count % generator->dimensions) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    __sl_library_call call(__sl_curand, name);
    if (!generator->is_seeded) {
        size_t bytes = __sl_sobol_dimensions * sizeof(curandDirectionVectors64_t);
        auto *table = (curandDirectionVectors64_t *)calloc(bytes, 1);
        for (int dimension = 0; dimension < generator->dimensions; dimension++) __sl_sobol_directions(dimension, table[dimension]);
        if (generator->is_on_host) {
            free(generator->states);
            generator->states = table;
        } else {
            if (!generator->states && cudaMalloc(&generator->states, bytes)) return CURAND_STATUS_ALLOCATION_FAILED;
            cudaMemcpy(generator->states, table, bytes, cudaMemcpyHostToDevice);
            cudaStreamSynchronize(0);
            free(table);
        }
        generator->is_seeded = true;
    }
    long points = count / generator->dimensions, first = generator->offset, is_wide = generator->sobol_bits == 64;
    generator->offset += points;
    __sl_for_sequences(generator, count, [=, table = (curandDirectionVectors64_t *)generator->states](long i) {
        if (i >= count) return;
        unsigned long long index = first + i % points, point = 0;
        for (unsigned long long gray = index ^ index >> 1, bit = 0; gray; gray /= 2, bit++)
            if (gray % 2) point ^= table[i / points][bit];
        out[i] = is_wide ? convert(point) : convert((unsigned)(point >> 32));
    });
    return CURAND_STATUS_SUCCESS;
}

// The real one waits for the whole device too.
inline curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
    if (generator->sobol_bits) return CURAND_STATUS_SUCCESS;
    __sl_library_call call(__sl_curand, "curandGenerateSeeds");
    long sequences = generator->is_philox ? generator->philox_sequences : generator->xorwow_sequences;
    size_t bytes = sequences * (generator->is_philox ? sizeof(unsigned long long) : sizeof(curandState));
    void *&states = generator->states;
    if (generator->is_on_host) {
        if (!states) states = malloc(bytes);
    } else {
        if (!states && cudaMalloc(&states, bytes)) return CURAND_STATUS_ALLOCATION_FAILED;
        cudaDeviceSynchronize();
    }
    unsigned long long seed = generator->seed, turns = generator->offset / (generator->is_philox ? 4 : 1);
    auto turns_had = [=](long i) { return turns / sequences + (i < turns % sequences); };
    if (generator->is_philox)
        __sl_for_sequences(generator, sequences, [=](long i) { ((unsigned long long *)states)[i] = 4 * turns_had(i); });
    else __sl_for_sequences(generator, sequences, [=](long i) { curand_init(seed, i, turns_had(i), (curandState *)states + i); });
    generator->is_seeded = true;
    generator->given = generator->offset;
    return CURAND_STATUS_SUCCESS;
}

// `draw(state, to)` writes `Together` numbers, each from as many words as it is long. `convert` makes one of a Sobol point.
template <int Together, class T, class Draw, class Convert>
curandStatus_t __sl_generate(const char *name, curandGenerator_t generator, T *out, size_t count, Draw draw, Convert convert) {
    if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
    if (generator->sobol_bits) return __sl_generate_sobol(name, generator, out, count, convert);
    if (count % Together && !generator->is_philox) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    __sl_library_call call(__sl_curand, name);
    if (!generator->is_seeded)
        if (curandStatus_t status = curandGenerateSeeds(generator)) return status;
    unsigned long long first = generator->given, seed = generator->seed;
    // A new seed goes on from here, and not from the offset that was set.
    generator->offset += count / (generator->is_philox ? 4 : Together);
    if (generator->is_philox) {
        constexpr long sequences = curandGenerator_st::philox_sequences;
        long end = count, busy = min(__sl_parallel::parts(first % 4 + count, 4), sequences);
        generator->given += count;
        __sl_for_sequences(generator, busy, [=, used = (unsigned long long *)generator->states](long i) {
            long sequence = (first / 4 + i) % sequences;
            for (long start = 4 * i - first % 4; start < end; start += 4 * sequences) {
                curandStatePhilox4_32_10 state;
                curand_init(seed, sequence, used[sequence], &state);
                T four[4];
                for (int k = 0; k < 4; k += Together) draw(&state, four + k);
                for (int k = 0; k < 4; k++)
                    if (start + k >= 0 && start + k < end) out[start + k] = four[k];
                if (start + 4 <= end) used[sequence] += sizeof four / sizeof(unsigned);
            }
        });
    } else {
        constexpr int sequences = curandGenerator_st::xorwow_sequences;
        generator->given += count / Together;
        __sl_for_sequences(generator, sequences, [=, states = (curandState *)generator->states](long i) {
            curandState state = states[i];
            for (size_t at = (i - first) % sequences * Together; at < count; at += sequences * Together)
                draw(&state, out + at);
            states[i] = state;
        });
    }
    return generator->is_on_host || !cudaPeekAtLastError() ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

inline curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *out, size_t count) {
    if (generator && generator->sobol_bits == 64) return CURAND_STATUS_TYPE_ERROR;
    return __sl_generate<1>(__func__, generator, out, count, [](auto *state, unsigned *to) { *to = curand(state); },
                            [](unsigned point) { return point; });
}
inline curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *out, size_t count) {
    return __sl_generate<1>(__func__, generator, out, count, [](auto *state, float *to) { *to = curand_uniform(state); },
                            [](auto point) { return __sl_sobol_float(point); });
}
inline curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *out, size_t count) {
    return __sl_generate<1>(__func__, generator, out, count, [](auto *state, double *to) { *to = __sl_long_fraction(state); },
                            [](auto point) { return __sl_sobol_double(point); });
}

#define __SL_GENERATE_PAIRS(name, T, draw, finish)                                                             \
    inline curandStatus_t name(curandGenerator_t generator, T *out, size_t count, T mean, T deviation) {       \
        return __sl_generate<2>(#name, generator, out, count, [=](auto *state, T *to) {                        \
            T##2 both = draw(state);                                                                           \
            to[0] = finish(mean + deviation * both.x);                                                         \
            to[1] = finish(mean + deviation * both.y);                                                         \
        }, [=](auto point) { return finish(mean + deviation * (T)__sl_sobol_normal(point)); });                \
    }
__SL_GENERATE_PAIRS(curandGenerateNormal, float, curand_normal2, )
__SL_GENERATE_PAIRS(curandGenerateNormalDouble, double, curand_normal2_double, )
__SL_GENERATE_PAIRS(curandGenerateLogNormal, float, curand_normal2, expf)
__SL_GENERATE_PAIRS(curandGenerateLogNormalDouble, double, curand_normal2_double, exp)

inline curandStatus_t __sl_create_generator(curandGenerator_t *generator, curandRngType_t type, bool is_on_host) {
    bool is_philox = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
    int sobol_bits = type == CURAND_RNG_QUASI_SOBOL64 ? 64 : type == CURAND_RNG_QUASI_SOBOL32 || type == CURAND_RNG_QUASI_DEFAULT ? 32 : 0;
    if (!is_philox && !sobol_bits && type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW) return CURAND_STATUS_TYPE_ERROR;
    *generator = new curandGenerator_st{is_philox, is_on_host};
    (*generator)->sobol_bits = sobol_bits, (*generator)->dimensions = 1;
    return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
    return __sl_create_generator(generator, type, false);
}
inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
    return __sl_create_generator(generator, type, true);
}

inline curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
    __sl_library_call call(__sl_curand, __func__);
    if (generator->is_on_host) free(generator->states);
    else if (generator->states) cudaFree(generator->states);
    delete generator;
    return CURAND_STATUS_SUCCESS;
}

#define __SL_GENERATOR_SETTING(name, T, change)                                 \
    inline curandStatus_t name(curandGenerator_t generator, T value) {          \
        if (!generator) return CURAND_STATUS_NOT_INITIALIZED;                   \
        change;                                                                 \
        return CURAND_STATUS_SUCCESS;                                           \
    }
__SL_GENERATOR_SETTING(curandSetStream, cudaStream_t, generator->stream = value)
// The same seed again does not start the sequence anew.
__SL_GENERATOR_SETTING(curandSetPseudoRandomGeneratorSeed, unsigned long long,
                       if (generator->sobol_bits) return CURAND_STATUS_TYPE_ERROR;
                       generator->is_seeded &= generator->seed == value; generator->seed = value)
__SL_GENERATOR_SETTING(curandSetGeneratorOffset, unsigned long long,
                       generator->offset = value; generator->is_seeded = false)
__SL_GENERATOR_SETTING(curandSetGeneratorOrdering, curandOrdering_t, generator->is_seeded = false)
__SL_GENERATOR_SETTING(curandSetQuasiRandomGeneratorDimensions, unsigned,
                       if (!generator->sobol_bits) return CURAND_STATUS_TYPE_ERROR;
                       if (value > __sl_sobol_dimensions) fputs("Streamlanes supports Sobol sequences of 256 dimensions at most\n", stderr);
                       if (value < 1 || value > __sl_sobol_dimensions) return CURAND_STATUS_OUT_OF_RANGE;
                       generator->dimensions = value; generator->is_seeded = false)

inline curandStatus_t curandGetVersion(int *version) { return *version = CURAND_VERSION, CURAND_STATUS_SUCCESS; }
