// How long launches from kernels take. It needs -rdc=true.
#include "../probe.h"

__global__ void nothing() {}
__global__ void in_a_row(int count) { for (int i = 0; i < count; i++) nothing<<<1, 32>>>(); }
__global__ void chain(int depth) { if (depth > 0) chain<<<1, 1>>>(depth - 1); }
__global__ void side_by_side(long long cycles) { spin<<<1, 32, 0, cudaStreamFireAndForget>>>(cycles); }
__global__ void in_one_stream(long long cycles) { spin<<<1, 32>>>(cycles); }

int main() {
    warm_up();
    printf("~~ each of a row: %.1f us\n", wall_ms([] { in_a_row<<<1, 1>>>(100); }) * 1000 / 100);
    printf("~~ each of a chain: %.1f us\n", wall_ms([] { chain<<<1, 1>>>(20); }) * 1000 / 20);
    printf("~ eight side by side: %.2f ms\n", wall_ms([] { side_by_side<<<1, 8>>>(cycles_in(2)); }));
    printf("~ eight in one stream: %.2f ms\n", wall_ms([] { in_one_stream<<<1, 8>>>(cycles_in(2)); }));
}
