// Neighbouring reads in doubles, with a border that some lanes leave out.
#include "speed.h"

__global__ void fill(double *a) { int i = THREAD; a[i] = i % 13; }

__global__ void relax(double *to, const double *from, int side) {
    int i = THREAD, x = i % side, y = i / side;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
        to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
}

int main() {
    const int side = 992, n = side * side;
    double *a = shared_array<double>(n), *b = shared_array<double>(n), sum = 0;
    LAUNCH(fill, n / 256, 256, a);
    for (int round = 0; round < 60; round++) {
        LAUNCH(relax, n / 256, 256, b, a, side);
        LAUNCH(relax, n / 256, 256, a, b, side);
    }
    for (int i = 0; i < n; i += 101) sum += a[i];
    printf("%.3f\n", sum);
}
