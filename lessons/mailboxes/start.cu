#include <stdio.h>

const int EMPTY = -1;

__device__ void makeItem() { __nanosleep(50000); }

__global__ void produce(int own, volatile int *mailbox, int *made) {
    int count = 0;
    for (; count < own; count++) makeItem();
    while (*mailbox == EMPTY) {}
    for (; count < 2 * *mailbox; count++) makeItem();
    *made = count;
}

int main() {
    const int own[3] = {3, 9, 5};
    int *memory;
    cudaHostAlloc(&memory, 6 * sizeof(int), cudaHostAllocMapped);
    volatile int *mailboxes = memory;
    int *made = memory + 3;

    cudaStream_t streams[3];
    for (int k = 0; k < 3; k++) {
        cudaStreamCreate(&streams[k]);
        mailboxes[k] = k == 0 ? 0 : EMPTY;
        produce<<<1, 1, 0, streams[k]>>>(own[k], mailboxes + k, made + k);
    }

    for (int k = 0; k < 3; k++) {
        cudaStreamSynchronize(streams[k]);
        printf("K%d made %d\n", k + 1, made[k]);
        if (k < 2) mailboxes[k + 1] = made[k];
    }
}
