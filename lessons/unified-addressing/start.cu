#include <stdio.h>
#include <stdlib.h>

void describe(const char *name, void *pointer) {
    cudaPointerAttributes about;
    cudaPointerGetAttributes(&about, pointer);
    bool known = about.type != cudaMemoryTypeUnregistered;
    printf("%s: type %d, device %d\n", name, about.type, about.device);
    printf("%s: a kernel %s\n", name, about.devicePointer == pointer ? "can use the same pointer" : "cannot use it");
    printf("%s: the host %s\n", name, !known || about.hostPointer == pointer ? "can use the same pointer" : "cannot use it");
}

int main() {
    int *pageable = (int *)malloc(sizeof(int)), *pinned, *device;
    cudaSetDevice(1);
    cudaMallocHost(&pinned, sizeof(int));
    cudaMalloc(&device, sizeof(int));
    describe("pageable", pageable);
    describe("pinned", pinned);
    describe("device", device);

    *pageable = 7;
    cudaMemcpy(device, pageable, sizeof(int), cudaMemcpyDefault);
    cudaMemcpy(pinned, device, sizeof(int), cudaMemcpyDefault);
    printf("%d made the round trip\n", *pinned);
}
