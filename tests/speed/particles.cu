// An array of structs, and a loop in which all threads read the same element.
#include "speed.h"

struct Body { float x, y, z, mass; };

__global__ void fill(Body *bodies) {
    int i = THREAD;
    bodies[i] = Body{float(i % 17), float(i % 19), float(i % 23), 1.0f + i % 3};
}

__global__ void attract(Body *next, const Body *bodies, int n) {
    Body me = bodies[THREAD], moved = me;
    for (int j = 0; j < n; j++) {
        Body other = bodies[j];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float square = dx * dx + dy * dy + dz * dz + 1.0f, pull = 0.01f * other.mass / (square * sqrtf(square));
        moved.x += dx * pull, moved.y += dy * pull, moved.z += dz * pull;
    }
    next[THREAD] = moved;
}

int main() {
    const int n = 8192;
    Body *bodies = shared_array<Body>(n), *next = shared_array<Body>(n);
    LAUNCH(fill, n / 128, 128, bodies);
    LAUNCH(attract, n / 128, 128, next, bodies, n);
    double sum = 0;
    for (int i = 0; i < n; i += 7) sum += next[i].x;
    printf("%.0f\n", sum);
}
