// Refusal: 1000000 operations
__global__ void nothing() {}
int main() { for (;;) nothing<<<1, 1>>>(); }
