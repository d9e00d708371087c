// A chunked pipeline in modern C++: a pinned allocator, owned handles and a queue of callbacks.
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#define CUDA_TRY(call)                                                  \
  do {                                                                  \
    if (cudaError_t const status = (call); status != cudaSuccess) {     \
      std::ostringstream message;                                       \
      message << #call << ": " << cudaGetErrorName(status);             \
      throw std::runtime_error{message.str()};                          \
    }                                                                   \
  } while (0)

namespace gpu {

template <typename T>
struct pinned_allocator {
  using value_type = T;
  pinned_allocator() noexcept = default;
  template <typename U> pinned_allocator(pinned_allocator<U> const&) noexcept {}
  [[nodiscard]] T* allocate(std::size_t n) {
    T* p{};
    CUDA_TRY(cudaMallocHost(&p, n * sizeof(T)));
    return p;
  }
  void deallocate(T* p, std::size_t) noexcept { cudaFreeHost(p); }
};

struct stream_deleter {
  void operator()(cudaStream_t s) const { cudaStreamDestroy(s); }
};
using stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, stream_deleter>;

inline stream make_stream() {
  cudaStream_t s;
  CUDA_TRY(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  return stream{s};
}

inline void then(stream const& s, std::function<void()> work) {
  auto run = [](void* p) { (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(p)))(); };
  CUDA_TRY(cudaLaunchHostFunc(s.get(), run, new auto(std::move(work))));
}

template <typename T, typename Op>
__global__ void apply(T* __restrict__ data, std::size_t n, Op op) {
  for (auto i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] = op(data[i]);
}

}  // namespace gpu

struct affine {
  int a, b;
  __device__ int operator()(int x) const { return a * x + b; }
};

int main() try {
  constexpr std::size_t chunk = 1'000, chunks = 5;
  std::vector<int, gpu::pinned_allocator<int>> host(chunk * chunks);
  std::generate(host.begin(), host.end(), [rng = std::mt19937{7}]() mutable { return rng() % 100; });
  int* raw = nullptr;
  CUDA_TRY(cudaMalloc(&raw, host.size() * sizeof(int)));
  std::shared_ptr<int> device(raw, cudaFree);
  std::vector<gpu::stream> streams;
  std::generate_n(std::back_inserter(streams), 2, gpu::make_stream);

  std::vector<long> sums(chunks);
  for (std::size_t c = 0; c < chunks; ++c) {
    auto const& s = streams[c % streams.size()];
    int *h = &host[c * chunk], *d = device.get() + c * chunk;
    CUDA_TRY(cudaMemcpyAsync(d, h, chunk * sizeof(int), cudaMemcpyDefault, s.get()));
    gpu::apply<<<2, 128, 0, s.get()>>>(d, chunk, affine{static_cast<int>(c), 1});
    CUDA_TRY(cudaMemcpyAsync(h, d, chunk * sizeof(int), cudaMemcpyDefault, s.get()));
    gpu::then(s, [h, &sum = sums[c]] { sum = std::accumulate(h, h + chunk, 0L); });
  }
  CUDA_TRY(cudaDeviceSynchronize());
  for (long sum : sums) std::cout << sum << '\n';
  CUDA_TRY(cudaSetDevice(-1));
} catch (std::exception const& e) {
  std::cout << e.what() << '\n';
}
