// Programmatic dependent launch: when the second kernel starts, and what it waits for. A launch's own priority.
#include "../probe.h"

__device__ void linger(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

__global__ void primary(int *value, bool triggers, long long cycles) {
    linger(cycles);
    if (triggers) cudaTriggerProgrammaticLaunchCompletion();
    linger(2 * cycles);
    if (blockIdx.x + threadIdx.x == 0) *value = *value * 10 + 1;
}

__global__ void secondary(int *value, bool waits, long long cycles) {
    linger(cycles);
    if (!waits) return;
    cudaGridDependencySynchronize();
    if (blockIdx.x + threadIdx.x == 0) *value = *value * 10 + 2;
    linger(cycles);
}

template <class... Parameters, class... Arguments>
void launch(cudaStream_t stream, int blocks, int threads, cudaLaunchAttribute attribute, void (*kernel)(Parameters...), Arguments... arguments) {
    cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), 0, stream, &attribute, 1};
    cudaLaunchKernelEx(&config, kernel, arguments...);
}

int main() {
    cudaStream_t stream = new_stream(), other = new_stream();
    int *value = (int *)on_device(4), host;
    long long ms = cycles_in(1);
    warm_up();
    auto pair = [&](int allowed, bool triggers, bool waits) {
        cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
        attribute.val.programmaticStreamSerializationAllowed = allowed;
        cudaMemsetAsync(value, 0, 4, stream);
        primary<<<8, 64, 0, stream>>>(value, triggers, ms);
        launch(stream, 8, 64, attribute, secondary, value, waits, ms);
    };
    auto report = [&](const char *what, double took) {
        cudaMemcpy(&host, value, 4, cudaMemcpyDeviceToHost);
        printf("~ %s: %.2f ms\nvalue %d\n", what, took, host);
    };
    report("not allowed", wall_ms([&] { pair(0, true, true); }));
    report("allowed", wall_ms([&] { pair(1, true, true); }));
    report("with no trigger", wall_ms([&] { pair(1, false, true); }));
    report("with no wait, and a third kernel", wall_ms([&] { pair(1, true, false), busy(1, stream); }));

    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    pair(1, true, true);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    report("in a graph", wall_ms([&] { cudaGraphLaunch(exec, stream); }));

    for (int priority : {0, -1}) {
        cudaLaunchAttribute attribute = {cudaLaunchAttributePriority};
        attribute.val.priority = priority;
        double start = now_ms();
        busy(1, other, 132 * 2 * 6, 1024);
        launch(stream, 1, 1024, attribute, spin, ms);
        cudaStreamSynchronize(stream);
        printf("~ behind six waves, with priority %d: %.1f ms\n", priority, now_ms() - start);
        cudaDeviceSynchronize();
    }
}
