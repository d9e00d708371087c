// What may not be done while a stream is being captured, and how the capture then ends.
#include "../probe.h"

cudaStream_t a, b;
void CUDART_CB nothing(cudaStream_t, cudaError_t, void *) {}

template <typename Call> void probe(const char *what, Call call, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    cudaStreamBeginCapture(a, mode);
    busy(0.01, a);
    int error = call();
    cudaStreamIsCapturing(a, &status);
    int ending = cudaStreamEndCapture(a, &graph);
    printf("%s: %d, status %d, ends with %d\n", what, error, (int)status, ending);
    cudaGetLastError();
}

int main() {
    a = new_stream(), b = new_stream();
    char *dev = on_device(KB), *pin = pinned(KB), *p;
    cudaEvent_t outside = new_event(), inside = new_event();
    cudaGraph_t graph;
    warm_up();
    cudaEventRecord(outside, b);
    probe("begin again", [&] { return cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal); });
    probe("query the stream", [&] { return cudaStreamQuery(a); });
    probe("synchronize the device", [&] { return cudaDeviceSynchronize(); });
    probe("blocking copy", [&] { return cudaMemcpy(dev, pin, KB, cudaMemcpyHostToDevice); });
    probe("launch in the default stream", [&] { busy(0.01, 0); return cudaGetLastError(); });
    probe("launch in another stream", [&] { busy(0.01, b); return cudaGetLastError(); });
    probe("cudaMalloc", [&] { return cudaMalloc(&p, KB); });
    probe("cudaMalloc, relaxed", [&] { return cudaMalloc(&p, KB); }, cudaStreamCaptureModeRelaxed);
    probe("stream-ordered allocation", [&] { cudaMallocAsync(&p, KB, a); return cudaFreeAsync(p, a); });
    probe("callback", [&] { return cudaStreamAddCallback(a, nothing, nullptr, 0); });
    probe("wait for uncaptured work", [&] { return cudaStreamWaitEvent(a, outside, 0); });
    probe("query a captured event", [&] { cudaEventRecord(inside, a); return cudaEventQuery(inside); });
    probe("end in a joined stream", [&] {
        cudaEventRecord(inside, a);
        cudaStreamWaitEvent(b, inside, 0);
        return cudaStreamEndCapture(b, &graph);
    });
    probe("work after an error", [&] { cudaStreamQuery(a); return cudaMemsetAsync(dev, 0, KB, a); });
    show("end without a beginning", cudaStreamEndCapture(a, &graph));
}
