// Refusal: 32 M
__global__ void shout() { for (;;) printf("%100000d\n", 1); }
int main() {
    shout<<<1, 32>>>();
    cudaDeviceSynchronize();
}
