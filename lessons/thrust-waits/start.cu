#include <thrust/device_malloc.h>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

const int n = 1000;

int main() {
    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]);
    thrust::device_ptr<int> all = thrust::device_malloc<int>(2 * n);

    for (int i = 0; i < 2; i++) {
        auto policy = thrust::cuda::par.on(streams[i]);
        thrust::device_ptr<int> part = all + i * n;
        thrust::sequence(policy, part, part + n);
        thrust::transform(policy, part, part + n, part, thrust::negate<int>());
    }
    cudaDeviceSynchronize();
}
