// What the libraries tell the runtime, and ask it to compute. It reads these structs by their offsets.
#pragma once

// What a container allocates is named after its variable.
enum __sl_library { __sl_thrust, __sl_thrust_container, __sl_cub, __sl_cublas, __sl_curand };

// A matrix, or a batch of them. Steps count elements.
struct __sl_matrix {
    const void *address;
    long type, row_step, column_step, batch_step;
};

// A factor that is given at once, or read from the device when the work runs.
struct __sl_factor {
    double value;
    const void *address;
};

// c = alpha a b + beta c. With `is_indirect`, each address leads to an array with one for each of the batch.
struct __sl_product {
    long rows, columns, depth, batch, is_indirect, factor_type, allows_tf32;
    __sl_factor alpha, beta;
    __sl_matrix a, b, c;
};

// A stable sort of numbers by some of their bits, with values of any size or none.
struct __sl_sorting {
    enum Kind : long { unsigned_keys, signed_keys, real_keys };
    long count, key_bytes;
    Kind kind;
    long first_bit, end_bit, is_descending, value_bytes;
    const void *keys, *sorted_keys, *values, *sorted_values;
};

extern "C" {
void __sl_enter_library(__sl_library library, const char *call);
void __sl_leave_library();
cudaError_t __sl_launch_product(const __sl_product *product, cudaStream_t stream);
cudaError_t __sl_launch_sorting(const __sl_sorting *sorting, cudaStream_t stream);
}

// While one lives, the thread's work is shown under its name. The outermost counts.
struct __sl_library_call {
    __sl_library_call(__sl_library library, const char *name) {
        if constexpr (!__builtin_is_device()) __sl_enter_library(library, name);
    }
    __sl_library_call(const __sl_library_call &) = delete;
    ~__sl_library_call() {
        if constexpr (!__builtin_is_device()) __sl_leave_library();
    }
};
