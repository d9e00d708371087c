// The fixed costs of a launch and of a copy.
namespace calls {

// Few enough to fit a launch queue.
const int COUNT = 200;
// Of an empty kernel's time in a queue. The simulator gives the rest to its one block.
const double STARTING_PART = 0.8;

__global__ void nothing() {}

void measure() {
    cudaStream_t stream;
    char *pinned, *on_gpu;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocHost(&pinned, KB));
    CHECK(cudaMalloc(&on_gpu, KB));
    CHECK(cudaMemset(on_gpu, 1, KB));
    auto launches = [&] {
        for (int i = 0; i < COUNT; i++) nothing<<<1, 1, 0, stream>>>();
    };
    auto downloads = [&] {
        for (int i = 0; i < COUNT; i++) CHECK(cudaMemcpyAsync(pinned, on_gpu, KB, cudaMemcpyDeviceToHost, stream));
    };
    double start = gpu_ns(stream, launches) / COUNT * STARTING_PART;
    double copy = gpu_ns(stream, downloads) / COUNT;
    report("call_cost", host_ns(launches) / COUNT);
    report("start_latency", start);
    report("copy_latency", std::max(copy - start, 0.0));
    CHECK(cudaFree(on_gpu));
    CHECK(cudaFreeHost(pinned));
    CHECK(cudaStreamDestroy(stream));
}

}  // namespace calls
