// new, virtual calls, malloc and memcpy inside kernels.
#include <stdio.h>

struct Vec {
    float e[3];
    __host__ __device__ Vec(float x = 0, float y = 0, float z = 0) : e{x, y, z} {}
    __host__ __device__ float operator[](int i) const { return e[i]; }
    __host__ __device__ Vec &operator+=(const Vec &o) {
        for (int i = 0; i < 3; ++i) e[i] += o[i];
        return *this;
    }
};

class Field {
public:
    __device__ virtual ~Field() {}
    __device__ virtual Vec at(float t) const = 0;
};

class Uniform : public Field {
    Vec direction;
public:
    __device__ Uniform(Vec d) : direction(d) {}
    __device__ Vec at(float) const override { return direction; }
};

class Ramp : public Field {
public:
    __device__ ~Ramp() { printf("ramp removed\n"); }
    __device__ Vec at(float t) const override { return {t, 2 * t, -t}; }
};

__global__ void create(Field **fields) {
    fields[0] = new Uniform(Vec(0, -1, 0.5f));
    fields[1] = new Ramp;
}

__global__ void integrate(Field **fields, Vec *out) {
    int steps = threadIdx.x + 1;
    float *times = (float *)malloc(steps * sizeof(float));
    memset(times, 0, steps * sizeof(float));
    for (int i = 1; i < steps; i++) times[i] = times[i - 1] + 0.25f;
    Vec sum;
    for (int i = 0; i < steps; i++) sum += fields[(i + threadIdx.x) % 2]->at(times[i]);
    memcpy(out + threadIdx.x, &sum, sizeof sum);
    free(times);
}

__global__ void destroy(Field **fields) {
    delete fields[0];
    delete fields[1];
}

int main() {
    Field **fields;
    Vec *out, host[40];
    cudaMalloc(&fields, 2 * sizeof(Field *));
    cudaMalloc(&out, sizeof host);
    create<<<1, 1>>>(fields);
    integrate<<<1, 40>>>(fields, out);
    destroy<<<1, 1>>>(fields);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 40; i += 13) printf("%d: %.2f %.2f %.2f\n", i, host[i][0], host[i][1], host[i][2]);
    return 0;
}
