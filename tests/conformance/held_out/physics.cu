// Particles, fields and fluids.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

struct Particle { float x, y, z, vx, vy, vz, mass; };

__global__ void advance(Particle *p, float dt) {
    int i = THREAD;
    p[i].vz -= 9.8f * dt;
    p[i].x += p[i].vx * dt;
    p[i].y += p[i].vy * dt;
    p[i].z += p[i].vz * dt;
}

__global__ void lennard_jones(const float4 *at, const int *neighbours, float4 *force, int n, int each) {
    int i = THREAD;
    float4 me = at[i], f = make_float4(0, 0, 0, 0);
    for (int k = 0; k < each; k++) {
        float4 other = at[(i + neighbours[k * n + i]) % n];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z, r2 = dx * dx + dy * dy + dz * dz + 1;
        if (r2 < 6000) {
            float inverse = 1 / r2, sixth = inverse * inverse * inverse, strength = inverse * sixth * (48 * sixth - 24);
            f.x += dx * strength, f.y += dy * strength, f.z += dz * strength;
        }
    }
    force[i] = f;
}

__constant__ float charges[4 * 200];

__global__ void coulomb(float *grid, int n, int atoms) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    float energy = 0;
    for (int k = 0; k < 4 * atoms; k += 4) {
        float dx = 0.1f * x - charges[k], dy = 0.1f * y - charges[k + 1];
        energy += charges[k + 3] * rsqrtf(dx * dx + dy * dy + charges[k + 2] + 1);
    }
    grid[y * n + x] += energy;
}

__global__ void boltzmann(const float *in, float *out, int n) {
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = THREAD, y = blockIdx.y;
    float f[9], density = 1, ux = 0, uy = 0;
    for (int q = 0; q < 9; q++) {
        f[q] = in[q * n * n + (y - ey[q] + n) % n * n + (x - ex[q] + n) % n];
        density += f[q], ux += ex[q] * f[q], uy += ey[q] * f[q];
    }
    ux /= density, uy /= density;
    for (int q = 0; q < 9; q++) {
        float along = 3 * (ex[q] * ux + ey[q] * uy), weight = q == 0 ? 4 / 9.0f : q < 5 ? 1 / 9.0f : 1 / 36.0f;
        out[q * n * n + y * n + x] = f[q] + 0.6f * (weight * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy)) - f[q]);
    }
}

__global__ void electric_field(double *ez, const double *hx, const double *hy, int n) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0) ez[i] += 0.5 * (hy[i] - hy[i - 1] - hx[i] + hx[i - n]);
}

__global__ void ising(signed char *spins, int n, int colour, float beta) {
    int y = blockIdx.y * blockDim.y + threadIdx.y, x = 2 * THREAD + (y + colour) % 2;
    int around = spins[y * n + (x + 1) % n] + spins[y * n + (x + n - 1) % n] + spins[(y + 1) % n * n + x] + spins[(y + n - 1) % n * n + x];
    float change = 2 * (2 * spins[y * n + x] - 1) * (2 * around - 4);
    if (scramble(y * n + x) * 2.3283e-10f < expf(-beta * change)) spins[y * n + x] ^= 1;
}

__global__ void deposit(const float *x, float *density) {
    float at = x[THREAD] * 0.01f;
    int cell = at;
    atomicAdd(&density[cell], cell + 1 - at);
    atomicAdd(&density[cell + 1], at - cell);
}

__global__ void lorenz(double *state, int steps, double dt) {
    int i = THREAD;
    double x = state[3 * i] * 0.1, y = state[3 * i + 1] * 0.1, z = state[3 * i + 2] * 0.1;
    for (int k = 0; k < steps; k++) {
        double mx = x + 0.5 * dt * 10 * (y - x), my = y + 0.5 * dt * (x * (28 - z) - y), mz = z + 0.5 * dt * (x * y - 2.667 * z);
        x += dt * 10 * (my - mx), y += dt * (mx * (28 - mz) - my), z += dt * (mx * my - 2.667 * mz);
    }
    state[3 * i] = x, state[3 * i + 1] = y, state[3 * i + 2] = z;
}

__global__ void seismic(const float *now, const float *speed, float *next, int n) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
    for (int z = 2; z < n - 2; z++) {
        int i = (z * n + y) * n + x;
        float curve = -7.5f * now[i];
        for (int r = 1; r <= 2; r++)
            curve += (r == 1 ? 1.333f : -0.083f) * (now[i - r] + now[i + r] + now[i - r * n] + now[i + r * n] + now[i - r * n * n] + now[i + r * n * n]);
        next[i] = 2 * now[i] - next[i] + speed[i] * curve;
    }
}

__global__ void tridiagonal(const float *lower, float *middle, float *right, int systems, int length) {
    int s = THREAD;
    for (int k = 1; k < length; k++) {
        float factor = lower[k * systems + s] / (middle[(k - 1) * systems + s] + 500);
        middle[k * systems + s] -= 0.01f * factor;
        right[k * systems + s] -= factor * right[(k - 1) * systems + s];
    }
}

int main() {
    const int n = 1 << 20;
    float *a = random_values<float>(9 * n), *b = random_values<float>(9 * n), *c = random_values<float>(2 * n, 400000);
    double *fields = random_values<double>(6 * n);
    int *neighbours = random_values<int>(32 << 15, 512);
    signed char *spins = random_values<signed char>(4 * n, 2);
    float *scratch = empty<float>(9 * n);
    warm_up();
    timed("Lennard-Jones forces", [&] { lennard_jones<<<256, 128>>>((float4 *)a, neighbours, (float4 *)scratch, 1 << 15, 32); });
    timed("Coulomb potential", [&] { coulomb<<<dim3(32, 32), dim3(16, 16)>>>(b, 512, 200); });
    timed("lattice Boltzmann", [&] { boltzmann<<<dim3(1024 / 128, 1024), 128>>>(a, scratch, 1024); });
    timed("electric field", [&] { electric_field<<<dim3(1408 / 32, 1408 / 8), dim3(32, 8)>>>(fields, fields + 2 * n, fields + 4 * n, 1408); });
    timed("Ising sweep", [&] { ising<<<dim3(1024 / 32, 2048 / 8), dim3(32, 8)>>>(spins, 2048, 0, 0.4f); });
    timed("charge deposition", [&] { deposit<<<n / 256, 256>>>(c, b); });
    timed("Lorenz ensemble", [&] { lorenz<<<64, 128>>>(fields, 1000, 0.001); });
    timed("seismic wave", [&] { seismic<<<dim3(4, 16), dim3(32, 8)>>>(a, c, b, 128); });
    timed("tridiagonal systems", [&] { tridiagonal<<<32, 128>>>(c, a, b, 4096, 256); });
    timed("moving particles", [&] { advance<<<n / 256, 256>>>((Particle *)a, 0.01f); });
}
