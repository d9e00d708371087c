#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// These tell Streamlanes which memory a stand-in kernel uses.
#ifndef __STREAMLANES__
#define READS(pointer, bytes)
#define WRITES(pointer, bytes)
#endif

const size_t KB = 1024;
const size_t MB = 1024 * 1024;

#define CHECK(call) check(call, __LINE__)
void check(cudaError_t status, int line) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "Line %d: %s\n", line, cudaGetErrorString(status));
    exit(1);
}

// Stand-in kernels watch the clock in place of real work.
int clockKhz;
long long cyclesIn(double ms) { return (long long)(ms * clockKhz); }
__device__ void spinFor(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

// How many blocks of 256 threads fill this percentage of the GPU.
int smCount, blocksPerSm;
int blocksFor(int percent) {
    int blocks = smCount * blocksPerSm * percent / 100;
    return blocks > 0 ? blocks : 1;
}

void CUDART_CB hostWork(void *microseconds) { usleep((size_t)microseconds); }

void fillFloats(float *data, size_t bytes, float first, float step) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) data[i] = first + step * i;
}

void printFloats(const char *name, const float *data, size_t bytes) {
    size_t n = bytes / sizeof(float);
    printf("%s:", name);
    for (size_t i = 0; i < n && i < 4; i++) printf(" %g", data[i]);
    if (n > 4) printf("%s %g", n > 5 ? " ..." : "", data[n - 1]);
    printf("\n");
}

// CUDA 13 changed how the destination is named.
void prefetch(const void *data, size_t bytes, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
    cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    cudaMemPrefetchAsync(data, bytes, location, 0, stream);
#else
    cudaMemPrefetchAsync(data, bytes, device, stream);
#endif
}

bool canReach(int device, int peer) {
    int possible = 0;
    cudaDeviceCanAccessPeer(&possible, device, peer);
    return possible != 0;
}

__global__ void scale(float *data, float factor, size_t n) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        data[i] *= factor;
}

__global__ void farAwayKernel(long long cycles, const char *in, size_t inBytes, char *out, size_t outBytes) {
    READS(in, inBytes);
    WRITES(out, outBytes);
    spinFor(cycles);
}

__global__ void total(const float *data, float *result, size_t n) {
    __shared__ float blockSum;
    if (threadIdx.x == 0) blockSum = 0.0f;
    __syncthreads();
    float sum = 0.0f;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += data[i];
    atomicAdd(&blockSum, sum);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(result, blockSum);
}

__global__ void say(int id) { printf("said %d\n", id); }

int main() {
    putenv((char *)"CUDA_MODULE_LOADING=EAGER");  // Load the kernels first.
    cudaStream_t copiesStream, urgentStream, farStream;
    cudaSetDevice(0);
    cudaStreamCreateWithFlags(&copiesStream, cudaStreamNonBlocking);
    cudaStreamCreateWithPriority(&urgentStream, cudaStreamDefault, -1);
    cudaSetDevice(1);
    cudaStreamCreate(&farStream);

    char *h_a, *d_a, *d_a2, *h_plain, *m_shared, *h_flag;
    char *d_scratch = NULL;
    CHECK(cudaMallocHost(&h_a, 40 * KB));
    fillFloats((float *)h_a, 40 * KB, 0, 1);
    cudaSetDevice(0);
    CHECK(cudaMalloc(&d_a, 27312));
    cudaSetDevice(1);
    CHECK(cudaMalloc(&d_a2, 1 * MB));
    h_plain = (char *)malloc(1 * MB);
    memset(h_plain, 0, 1 * MB);
    CHECK(cudaMallocManaged(&m_shared, 4 * KB));
    fillFloats((float *)m_shared, 4 * KB, 1, 0);
    CHECK(cudaHostAlloc(&h_flag, 4, cudaHostAllocMapped));
    memset(h_flag, 0, 4);

    const int chunks = 3;
    cudaStream_t streams[] = {copiesStream, urgentStream};
    cudaEvent_t scaledEvent[chunks];
    for (int i = 0; i < chunks; i++) {
        cudaSetDevice(0);
        cudaEventCreateWithFlags(&scaledEvent[i], cudaEventDisableTiming);
    }
    const size_t chunkBytes = 13656;
    const size_t lastBytes = 40 * KB - (chunks - 1) * chunkBytes;
    cudaDeviceGetAttribute(&clockKhz, cudaDevAttrClockRate, 0);
    cudaDeviceGetAttribute(&smCount, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, farAwayKernel, 256, 0);
    cudaEvent_t forkEvent;
    cudaSetDevice(0);
    cudaEventCreateWithFlags(&forkEvent, cudaEventDisableTiming);
    cudaEvent_t joinEvent;
    cudaEventCreateWithFlags(&joinEvent, cudaEventDisableTiming);

    // Issue the work.
    // Mixed: each chunk up to its last kernel, then the remaining steps.
    // Only 2 chunks can be on the device at a time.
    for (int first = 0; first < chunks; first += 2) {
        for (int i = first; i < first + 2 && i < chunks; i++) {
            cudaStream_t stream = streams[i % 2];
            size_t bytes = i < chunks - 1 ? chunkBytes : lastBytes;
            size_t offset = i * chunkBytes;
            size_t slot = (i % 2) * chunkBytes;
            cudaSetDevice(0);
            cudaMemcpyAsync(d_a + slot, h_a + offset, bytes,
                cudaMemcpyHostToDevice, stream);
            if (i >= 1) cudaStreamWaitEvent(stream, scaledEvent[i - 1], 0);
            scale<<<(bytes / sizeof(float) + 255) / 256, 256, 0, stream>>>(
                (float *)(d_a + slot), 0.5f, bytes / sizeof(float));
            cudaEventRecord(scaledEvent[i], stream);
        }
        for (int i = first; i < first + 2 && i < chunks; i++) {
            cudaStream_t stream = streams[i % 2];
            size_t bytes = i < chunks - 1 ? chunkBytes : lastBytes;
            size_t offset = i * chunkBytes;
            size_t slot = (i % 2) * chunkBytes;
            cudaSetDevice(0);
            cudaMemcpyAsync(h_a + offset, d_a + slot, bytes,
                cudaMemcpyDeviceToHost, stream);
        }
    }
    for (int k = 0; k < chunks; k++) cudaEventSynchronize(scaledEvent[k]);
    cudaSetDevice(0);
    CHECK(cudaMallocAsync(&d_scratch, 1 * MB, copiesStream));
    cudaMemsetAsync(d_scratch + 1 * KB, 255, 1536, copiesStream);
    if (canReach(0, 1)) cudaDeviceEnablePeerAccess(1, 0);
    cudaMemcpyPeerAsync(d_a2, 1, d_scratch, 0, 1 * MB, copiesStream);
    cudaFreeAsync(d_scratch, copiesStream);
    cudaStreamSynchronize(copiesStream);
    if (canReach(0, 1)) cudaDeviceDisablePeerAccess(1);
    cudaSetDevice(1);
    {
        long long arg0 = cyclesIn(1.5);
        char *arg1 = d_a2;
        size_t arg2 = 1 * MB;
        char *arg3 = d_a2;
        size_t arg4 = 1 * MB;
        void *args[] = {&arg0, &arg1, &arg2, &arg3, &arg4};
        CHECK(cudaLaunchCooperativeKernel((void *)farAwayKernel, blocksFor(50), 256, args, 0, farStream));
    }
    cudaSetDevice(1);
    cudaMemcpy(h_plain, d_a2, 1 * MB, cudaMemcpyDeviceToHost);
    cudaSetDevice(0);
    prefetch(m_shared, 4 * KB, 0, cudaStreamPerThread);
    total<<<2, 64, 1 * KB, 0>>>((const float *)m_shared,
        (float *)h_flag, 4 * KB / sizeof(float));
    prefetch(m_shared, 4 * KB, cudaCpuDeviceId, cudaStreamPerThread);
    usleep(200);  // Stands in for work on the host.
    cudaDeviceSynchronize();
    // Capture these steps as a graph; none of them runs yet.
    cudaStreamBeginCapture(urgentStream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(forkEvent, urgentStream);
    cudaStreamWaitEvent(copiesStream, forkEvent, 0);
    cudaLaunchHostFunc(copiesStream, hostWork, (void *)(size_t)1000);
    say<<<1, 1, 0, urgentStream>>>(0);
    cudaEventRecord(joinEvent, copiesStream);
    cudaStreamWaitEvent(urgentStream, joinEvent, 0);
    cudaGraph_t graph;
    CHECK(cudaStreamEndCapture(urgentStream, &graph));
    cudaGraphExec_t graphExec;
    CHECK(cudaGraphInstantiate(&graphExec, graph, 0));
    for (int i = 0; i < 2; i++) cudaGraphLaunch(graphExec, urgentStream);

    // Wait for all of it, and report any launch that failed.
    CHECK(cudaDeviceSynchronize());
    cudaSetDevice(1);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGetLastError());

    for (int i = 0; i < chunks; i++) cudaEventDestroy(scaledEvent[i]);
    cudaEventDestroy(forkEvent);
    cudaEventDestroy(joinEvent);
    cudaGraphExecDestroy(graphExec);
    cudaGraphDestroy(graph);
    printFloats("h_a", (float *)h_a, 40 * KB);
    cudaFreeHost(h_a);
    cudaFree(d_a);
    cudaFree(d_a2);
    free(h_plain);
    printFloats("m_shared", (float *)m_shared, 4 * KB);
    cudaFree(m_shared);
    printFloats("h_flag", (float *)h_flag, 4);
    cudaFreeHost(h_flag);
    cudaStreamDestroy(copiesStream);
    cudaStreamDestroy(urgentStream);
    cudaStreamDestroy(farStream);

    return 0;
}
