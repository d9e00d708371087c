#include <stdio.h>

void open(const char *name, int wanted) {
    cudaStream_t stream;
    int given;
    cudaStreamCreateWithPriority(&stream, cudaStreamDefault, wanted);
    cudaStreamGetPriority(stream, &given);
    printf("%s has priority %d\n", name, given);
    cudaStreamDestroy(stream);
}

int main() {
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    printf("least %d, greatest %d\n", least, greatest);

    open("student", 2);
    open("staff", 1);
    open("faculty", 0);
}
