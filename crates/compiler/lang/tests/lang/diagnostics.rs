//! What users are told about their mistakes.

use expect_test::{Expect, expect};

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&crate::outcome(text));
}

#[test]
fn several_mistakes_are_reported_at_once_without_echoes() {
    let text = "#include <iostream>
int main() {
    cudaStream stream;
    cudaStreamCreate(&stream);
    CudaDeviceSynchronize();
    int count = 3
    float *data = malloc(count);
    cout << cuont;
    cudaDeviceProp properties; properties.nmae;
    for (int i = 0; i < size; i++) { count += i; }
    std::vector<int> values;
    retrun 0;
}";
    check(
        text,
        expect![[r#"
        3:5 General: `cudaStream` is not declared (did you mean `cudaStream_t`?)
        5:5 General: `CudaDeviceSynchronize` is not declared (did you mean `cudaDeviceSynchronize`?)
        6:17 General: expected `;` after `3`
        7:19 General: a value of type `void *` cannot be converted to `float *` (C++ needs a cast here: `(float *)`)
        8:5 General: `cout` is not declared (did you mean `std::cout`?)
        9:43 General: `cudaDeviceProp` has no member named `nmae` (did you mean `name`?)
        10:25 General: `size` is not declared (did you mean `std::size`?)
        11:10 General: `std` has no member named `vector` (add `#include <vector>`)
        12:5 General: `retrun` is not declared (did you mean `return`?)
    "#]],
    );
}

#[test]
fn mistakes_in_launches_say_how_to_write_them() {
    let text = "__global__ void kernel(float *data, int n) {}
void plain() {}
__global__ int valued() { return 1; }
int main() {
    cudaStream_t stream; float *data;
    kernel(data, 1);
    plain<<<1, 1>>>();
    kernel<<<1>>>(data, 1);
    kernel<<<1, 1, stream>>>(data, 1);
    kernel<<<1, 1>>(data, 1);
    kernel<<<1, 1>>>(data);
    kernel<<<1, 1>>>(*data, 1);
    kernal<<<1, 1>>>(data, 1);
    cudaMemcpy(data, data, 4);
    cudaMalloc(data, 4);
    cudaStreamCreate(stream);
}";
    check(
        text,
        expect![[r#"
        3:16 General: a `__global__` function must return `void`
        6:5 General: `kernel` is a kernel, so it must be launched (write `kernel<<<blocks, threads>>>(...)`)
        7:5 General: `plain` is not a kernel, so it cannot be launched (declare it `__global__`)
        8:14 General: a launch takes two to four values, not 1 (they are the grid, the block, the bytes of shared memory and the stream)
        9:20 General: the third value of a launch is the bytes of shared memory (the stream comes fourth: `<<<grid, block, 0, stream>>>`)
        10:13 General: this launch lacks its closing `>>>`
        11:5 General: `kernel` cannot be called with 1 argument (it is declared as `kernel(float *, int)`)
        12:22 General: in argument 1 of `kernel`, a value of type `float` cannot be converted to `float *` (a `&` may be missing before it)
        13:5 General: `kernal` is not declared (did you mean `kernel`?)
        14:5 General: `cudaMemcpy` cannot be called with 3 arguments (it is declared as `cudaMemcpy(void *, const void *, unsigned long, cudaMemcpyKind)`)
        15:5 General: `cudaMalloc` cannot be called with arguments of type (float *, int) (it is declared as `cudaMalloc(void **, unsigned long)` and `cudaMalloc(T **, unsigned long)`)
        16:22 General: in argument 1 of `cudaStreamCreate`, a value of type `CUstream_st *` cannot be converted to `CUstream_st **` (a `&` may be missing before it)
    "#]],
    );
}

#[test]
fn each_side_can_use_only_its_own_functions_and_variables() {
    let text = "#include <iostream>
int total;
int helper() { return 1; }
__device__ int on_device() { return 2; }
__global__ void kernel() {
    helper();
    total++;
    rand();
    std::cout << 1;
    throw 1;
}
__global__ void unused() { helper(); }
void missing();
int main() {
    kernel<<<1, 1>>>();
    missing();
    __syncthreads();
    return on_device() + threadIdx.x;
}";
    check(
        text,
        expect![[r#"
            16:5 General: `missing()` is declared, but no file defines it (add the file that has its body)
            17:5 General: `__syncthreads` is a device function, so host code cannot call it
            18:12 General: `on_device` is a device function, so host code cannot call it
            18:36 General: thread and block indices exist only in device code (declare this function `__global__` or `__device__`)
            6:5 General: `helper` is a host function, so device code cannot call it (declare it `__host__ __device__`)
            7:5 General: `total` is a host variable, so device code cannot use it (pass it as an argument, or declare it `__device__` or `__constant__`)
            8:5 General: `rand` is a host function, so device code cannot call it
            9:10 General: `std::cout` is a host variable, so device code cannot use it (pass it as an argument, or declare it `__device__` or `__constant__`)
            10:5 General: device code cannot use exceptions or OpenMP
            9:15 General: `std::ostream::operator<<` is a host function, so device code cannot call it
            12:28 General: `helper` is a host function, so device code cannot call it (declare it `__host__ __device__`)
        "#]],
    );
}

#[test]
fn unsupported_features_are_named() {
    let text = r#"texture<float, 1> image;
__global__ void child() {}
__global__ void parent() {
    child<<<1, 1>>>();
    asm volatile("wgmma.fence.sync.aligned;");
    tex1Dfetch(image, 0);
}
int main() {
    cufftHandle plan;
    cuInit(0);
    cudaLibraryUnload(0);
    cudaMemcopy(0);
    thrust::device_vector<int> values;
}"#;
    check(
        text,
        expect![[r#"
            1:1 Unsupported: Streamlanes does not support textures
            5:5 Unsupported: Streamlanes does not support the instruction `wgmma.fence.sync.aligned`
            9:5 Unsupported: Streamlanes does not support cuFFT
            10:5 Unsupported: Streamlanes does not support the CUDA driver API
            11:5 Unsupported: Streamlanes does not support `cudaLibraryUnload`
            12:5 General: `cudaMemcopy` is not declared (did you mean `cudaMemcpy`?)
            13:5 General: `thrust` is not declared (add `#include <thrust/device_vector.h>`)
        "#]],
    );
}

#[test]
fn what_a_library_lacks_is_unsupported() {
    let text = r#"#include <cublas_v2.h>
#include <thrust/sort.h>
int main() {
    cublasZgemm(0);
    thrust::shuffle(0);
}"#;
    check(
        text,
        expect![[r#"
            4:5 Unsupported: Streamlanes does not support `cublasZgemm` (did you mean `cublasDgemm`?)
            5:13 Unsupported: Streamlanes does not support `thrust::shuffle`
        "#]],
    );
}

#[test]
fn an_error_inside_a_built_in_template_is_shown_at_the_users_line() {
    let text = "#include <algorithm>
#include <memory>
#include <vector>
struct Point { int x; };
int main() {
    std::vector<Point> points(3);
    std::sort(points.begin(), points.end());
}";
    check(
        text,
        expect![[r#"
            7:43 General: `<` cannot be applied to values of type `Point` and `Point` (found in <bits/operations.h>, line 19, which this code uses)
        "#]],
    );
}

#[test]
fn rules_of_classes_and_constants_are_checked() {
    let text = "class Box { int secret; public: Box(const Box &) = delete; Box(); void change(); };
struct Shape { virtual void draw() = 0; };
__global__ void kernel(int n) { __shared__ float tile[n]; }
int main() {
    Box box; const Box &fixed = box; Box *pointer = &box;
    box.secret = 1;
    Box copy = box;
    fixed.change();
    pointer.change();
    Shape shape;
    const int limit = 1; limit++;
    int box;
    static_assert(sizeof(int) == 8, \"wide\");
    break;
}";
    check(
        text,
        expect![[r#"
        3:50 General: the size of `tile` must be a constant (for a size chosen at run time, write `extern __shared__` with `[]` and give the bytes at the launch)
        6:9 General: `secret` is a private member of `Box`
        7:16 General: `Box::Box(const Box &)` is deleted, so it cannot be used
        8:11 General: `Box::change` is not a `const` member function, but the object is `const` (it is declared as `Box::change()`)
        9:12 General: a value of type `Box *` has no members (use `->` instead of `.`)
        10:11 General: `Shape` is abstract: it does not define `Shape::draw()`
        11:31 General: this value is `const int`, so it cannot be changed
        12:9 General: `box` is defined twice (the first is on line 5 of main.cu)
        13:5 General: static assertion failed: wide
        14:5 General: this `break` is not inside a loop
    "#]],
    );
}

#[test]
fn text_without_main_is_recognized_as_a_snippet() {
    check(
        "cudaStream_t stream;\ncudaStreamCreate(&stream);\nkernel<<<1, 1, 0, stream>>>();",
        expect![[r#"
        2:1 MissingMain: this statement is outside of any function, and there is no `main` (put the statements in `int main() { }`)
    "#]],
    );
    check(
        "__global__ void kernel() {}",
        expect![[r#"
        0:0 MissingMain: the program has no `main` function
    "#]],
    );
    check(
        "int main() {}\nputs(\"late\");",
        expect![[r#"
        2:1 General: this statement is outside of any function
    "#]],
    );
    check(
        "void first() {\n    if (1) {\n}\nint main() {}",
        expect![[r#"
        1:14 General: this `{` is never closed (a `}` is missing after it)
    "#]],
    );
}
