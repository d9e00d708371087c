// Memsets and device copies beside a kernel that fills the SMs, and streams that reuse idle queues.
#include "../probe.h"

int main() {
    cudaStream_t streams[32];
    for (auto &stream : streams) stream = new_stream();
    char *dev = on_device(64 * MB), *dev2 = on_device(64 * MB);
    cudaEvent_t start = new_event(), done = new_event();
    warm_up();
    auto probe = [&](const char *what, auto work) {
        wall_ms([&] { cudaEventRecord(start, streams[0]); busy(5, streams[0], 264, 1024); work(); cudaEventRecord(done, streams[1]); });
        printf("%s waits for room: %s\n", what, yes_no(between(start, done) > 4));
    };
    probe("a small memset", [&] { cudaMemsetAsync(dev, 0, 4, streams[1]); });
    probe("a large memset", [&] { cudaMemsetAsync(dev, 0, 64 * MB, streams[1]); });
    probe("a small device copy", [&] { cudaMemcpyAsync(dev2, dev, 4, cudaMemcpyDeviceToDevice, streams[1]); });
    probe("a large device copy", [&] { cudaMemcpyAsync(dev2, dev, 64 * MB, cudaMemcpyDeviceToDevice, streams[1]); });
    printf("~ every eighth stream, three kernels each: %.3f ms\n", wall_ms([&] {
        for (int i = 0; i < 32; i += 8) for (int k = 0; k < 3; k++) busy(5, streams[i]);
    }));
}
