// mends: default-stream
#include <chrono>
#include <iostream>

#define gpuErrchk(ans) { gpuAssert((ans), __LINE__); }
inline void gpuAssert(cudaError_t code, int line)
{
	if (code != cudaSuccess) std::cerr << "failed on line " << line << std::endl;
}

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
	for (long long start = clock64(); clock64() - start < 400000;) {}
	x[threadIdx.x] += add;
}

int main()
{
	const int perStream = 1 << 18, nStreams = 3;
	int *hostData = new int[perStream * nStreams]();
	int *devData;
	gpuErrchk( cudaMalloc(&devData, perStream * nStreams * sizeof(int)) );
	cudaStream_t stream[nStreams];
	for (auto &each : stream)
		gpuErrchk( cudaStreamCreate(&each) );
	auto start = std::chrono::steady_clock::now();
	for (int k = 0; k < nStreams; ++k)
	{
		gpuErrchk( cudaMemcpy(devData + k * perStream, hostData + k * perStream, perStream * sizeof(int), cudaMemcpyHostToDevice) );
		slow<<<1, 64, 0, stream[k]>>>(devData + k * perStream, k + 1);
		gpuErrchk( cudaMemcpy(hostData + k * perStream, devData + k * perStream, perStream * sizeof(int), cudaMemcpyDeviceToHost) );
	}
	std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
	std::cout << "took " << took.count() << " s" << std::endl;
	std::cout << hostData[0] << " " << hostData[2 * perStream] << std::endl;
	delete[] hostData;
}
