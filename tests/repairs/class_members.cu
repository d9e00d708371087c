// mends: pageable-copy default-stream
#include <cstdio>

const int PARTS = 4, PART = 1 << 16;

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

class Worker {
public:
    Worker() : host_(new int[PART]) {
        cudaMalloc(&device_, PART * sizeof(int));
        cudaStreamCreate(&stream_);
    }
    ~Worker() {
        delete[] host_;
        cudaFree(device_);
        cudaStreamDestroy(stream_);
    }
    void fill(int value) {
        for (int i = 0; i < PART; i++) host_[i] = value;
    }
    void start() {
        cudaMemcpyAsync(device_, host_, PART * sizeof(int), cudaMemcpyHostToDevice, stream_);
        slow<<<1, 32>>>(device_, 10);
        cudaMemcpyAsync(host_, device_, PART * sizeof(int), cudaMemcpyDeviceToHost, stream_);
    }
    int result() {
        cudaStreamSynchronize(stream_);
        return host_[0];
    }

private:
    int *host_, *device_;
    cudaStream_t stream_;
};

int main() {
    Worker workers[PARTS];
    for (int k = 0; k < PARTS; k++) workers[k].fill(k);
    for (Worker &worker : workers) worker.start();
    for (Worker &worker : workers) printf("%d\n", worker.result());
}
