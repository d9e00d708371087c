#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

__global__ void long_kernel() {}
__global__ void report(int sum) { printf("The sum is %d\n", sum); }

int main() {
    cudaStream_t slow, quick;
    cudaStreamCreate(&slow);
    cudaStreamCreate(&quick);

    UNITS(5);
    long_kernel<<<1, 32, 0, slow>>>();

    thrust::counting_iterator<int> numbers(1);
    int sum = thrust::reduce(thrust::cuda::par.on(quick), numbers, numbers + 100);
    report<<<1, 1, 0, quick>>>(sum);
    cudaDeviceSynchronize();
}
