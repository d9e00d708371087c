// A sparse product: rows of unequal length, and reads through an index.
#include "speed.h"

const int N = 1 << 16, WIDTH = 16;

__global__ void fill(int *columns, float *x) {
    unsigned i = THREAD;
    columns[i] = (i * 2654435761u >> 8) % N;
    if (i < N) x[i] = i % 9;
}

__global__ void product(float *y, const int *columns, const float *x) {
    int row = THREAD;
    float sum = 0;
    for (int k = 0; k < 8 + row * 7 % 9; k++) sum += x[columns[row * WIDTH + k]];
    y[row] += sum;
}

int main() {
    int *columns = shared_array<int>(N * WIDTH);
    float *x = shared_array<float>(N), *y = shared_array<float>(N);
    LAUNCH(fill, N * WIDTH / 256, 256, columns, x);
    for (int round = 0; round < 200; round++) LAUNCH(product, N / 256, 256, y, columns, x);
    double sum = 0;
    for (int i = 0; i < N; i += 11) sum += y[i];
    printf("%.0f\n", sum);
}
