//! C++ in device code, and the two sides of one program.

use crate::outcome;

#[test]
fn cuda_arch_selects_code_for_each_side_in_templates_and_lambdas() {
    let text = r#"
        __host__ __device__ int side() {
        #ifdef __CUDA_ARCH__
            return __CUDA_ARCH__;
        #else
            return 0;
        #endif
        }
        __device__ int offset = 5;
        template <class F> __global__ void apply(F f) { printf("%d\n", f(side()) + offset); }
        namespace { template <int N> void go(int k) { apply<<<1, 1>>>([=] __device__ (int x) { return x * N + k; }); } }
        int main() {
            int seven = 7;
            cudaMemcpyToSymbol(offset, &seven, sizeof seven);
            go<1>(10); go<2>(20);
            cudaDeviceSynchronize();
            printf("%d\n", side());
        }"#;
    assert_eq!(outcome(text), "917\n1827\n0\n");
}

#[test]
fn classes_work_on_the_device() {
    let text = r#"
        struct Shape { __device__ virtual int area() const = 0; __device__ virtual ~Shape() { printf("gone\n"); } };
        struct Square : Shape { int side; __device__ Square(int s) : side(s) {} __device__ int area() const override { return side * side; } };
        struct Settings { int scale; float bias[2]; };
        __constant__ Settings settings = {3, {0.5f, 1.5f}};
        __device__ int twice(int x) { return 2 * x; }
        __device__ int (*table[])(int) = {twice};
        const int limit = 4;
        constexpr float weight = 2;
        template <class T> struct Shared { __device__ operator T *() { extern __shared__ int raw[]; return (T *)raw; } };
        __global__ void __launch_bounds__(limit * 8) run(Settings own, int extra = 1) {
            static int calls;
            float *scratch = Shared<float>();
            Shape *shape = new Square(own.scale += extra);
            scratch[0] = settings.bias[1] * weight;
            dim3 block = blockDim;
            printf("%d %g %d %d %u\n", shape->area(), scratch[0], table[0](limit), ++calls, block.y);
            delete shape;
        }
        int main() {
            void (*kernel)(Settings, int) = run;
            run << < 1, 1, 16 >> 2 >> > ({2});
            kernel<<<dim3{1}, (2 > 1), sizeof(float)>>>(Settings{}, 5);
            cudaDeviceSynchronize();
        }"#;
    assert_eq!(outcome(text), "9 3 8 1 1\ngone\n25 3 8 2 1\ngone\n");
}

#[test]
fn a_users_function_takes_the_place_of_a_built_in_one() {
    let text = r#"
        int max(int a, int b) { return 42; }
        __device__ double atomicAdd(double *address, double value) { return -1; }
        extern "C" int rand();
        typedef unsigned int uint;
        struct half { int bits; };
        float y1 = 2; int index = 3;
        __global__ void add(double *sum) { printf("%g\n", atomicAdd(sum, 1.0)); }
        int main() {
            add<<<1, 1>>>(nullptr);
            cudaDeviceSynchronize();
            printf("%d %d %g\n", max(1, 2), rand(), y1 + index + half{1}.bits);
        }"#;
    assert_eq!(outcome(text), "-1\n42 1804289383 6\n");
}
