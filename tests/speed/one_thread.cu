// A kernel of one thread, in which there are no lanes to share an instruction.
#include "speed.h"

__global__ void walk(unsigned *cells, int steps) {
    unsigned state = 1;
    for (int step = 0; step < steps; step++) {
        state = state * 1664525u + 1013904223u + cells[step & 1023];
        cells[state >> 22] ^= state;
    }
}

int main() {
    unsigned *cells = shared_array<unsigned>(1024);
    LAUNCH(walk, 1, 1, cells, 20000000);
    printf("%u\n", cells[7]);
}
