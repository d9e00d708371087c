__global__ void hello(int id) {
    if (blockIdx.x == 0 && threadIdx.x == 0) printf("Hello from kernel %d\n", id);
}
