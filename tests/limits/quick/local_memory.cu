// Refusal: a thread may have 524288
__global__ void fill(int at) {
    volatile char bytes[600000];
    bytes[at] = 1;
}
int main() {
    fill<<<1, 1>>>(0);
    return cudaDeviceSynchronize();
}
