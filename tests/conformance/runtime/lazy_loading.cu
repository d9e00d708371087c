// What the loading of a kernel waits for, what waits for it, and which calls load one.
#include "../probe.h"

template <int N> __global__ void fresh() {}

cudaStream_t a, b, c;

// Whether `watched` gets through its work while a long kernel in stream a is still running.
template <typename Work> void overtakes(const char *what, cudaStream_t watched, Work work) {
    busy(50, a);
    double start = now_ms();
    work();
    bool returned = now_ms() - start < 25;
    cudaStreamSynchronize(watched);
    printf("%s: returns at once: %s, overtakes: %s\n", what, yes_no(returned), yes_no(now_ms() - start < 25));
    cudaDeviceSynchronize();
}

int main() {
    setenv("CUDA_MODULE_LOADING", "LAZY", 1);
    for (cudaStream_t *stream : {&a, &b, &c}) *stream = new_stream(cudaStreamNonBlocking);
    char *device = on_device(MB), *host = pinned(MB);
    cudaFuncAttributes attributes;
    warm_up();

    overtakes("first launch", b, [] { fresh<0><<<1, 1, 0, b>>>(); });
    overtakes("second launch", b, [] { fresh<0><<<1, 1, 0, b>>>(); });
    overtakes("loaded kernel after a first launch", c, [] {
        fresh<1><<<1, 1, 0, b>>>();
        fresh<0><<<1, 1, 0, c>>>();
    });
    overtakes("copy after a first launch", c, [&] {
        fresh<2><<<1, 1, 0, b>>>();
        cudaMemcpyAsync(device, host, MB, cudaMemcpyHostToDevice, c);
    });
    overtakes("loaded kernel after asking about another", b, [&] {
        cudaFuncGetAttributes(&attributes, fresh<3>);
        fresh<0><<<1, 1, 0, b>>>();
    });
    overtakes("first launch, attributes asked before", b, [] { fresh<3><<<1, 1, 0, b>>>(); });

    int blocks;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fresh<4>, 32, 0);
    overtakes("first launch, occupancy asked before", b, [] { fresh<4><<<1, 1, 0, b>>>(); });

    cudaGraph_t graph;
    cudaStreamBeginCapture(b, cudaStreamCaptureModeGlobal);
    fresh<5><<<1, 1, 0, b>>>();
    cudaStreamEndCapture(b, &graph);
    overtakes("first launch, captured before", b, [] { fresh<5><<<1, 1, 0, b>>>(); });
}
