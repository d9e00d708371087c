// Signals, medical imaging, graphics and geography.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void butterflies(const float2 *in, float2 *out, int half, int span) {
    int i = THREAD, k = i & (span - 1);
    float sine, cosine;
    sincosf(-3.14159265f * k / span, &sine, &cosine);
    float2 a = in[i], b = in[i + half], turned = make_float2(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
    out[2 * i - k] = make_float2(a.x + turned.x, a.y + turned.y);
    out[2 * i - k + span] = make_float2(a.x - turned.x, a.y - turned.y);
}

__global__ void reverse_bits(const float2 *in, float2 *out, int bits) { out[__brev(THREAD) >> (32 - bits)] = in[THREAD]; }

__global__ void biquad(const float *__restrict__ in, float *__restrict__ out, int channels, int samples) {
    int channel = THREAD;
    float first = 0, second = 0;
    for (int k = 0; k < samples; k++) {
        float x = in[k * channels + channel], y = 0.2f * x + first;
        first = 0.4f * x + 0.3f * y + second;
        second = 0.2f * x - 0.1f * y;
        out[k * channels + channel] = y;
    }
}

__global__ void haar(const float *in, float *out, int half) {
    int i = THREAD;
    out[i] = (in[2 * i] + in[2 * i + 1]) * 0.7071f;
    out[half + i] = (in[2 * i] - in[2 * i + 1]) * 0.7071f;
}

__global__ void back_project(const float *sinogram, float *image, int n, int angles) {
    int x = THREAD, y = ROW;
    float sum = 0;
    for (int a = 0; a < angles; a++) {
        float angle = a * 3.14159f / angles;
        sum += sinogram[a * 2 * n + (int)((x - n / 2) * __cosf(angle) + (y - n / 2) * __sinf(angle) + n)];
    }
    image[y * n + x] = sum;
}

struct Sphere { float x, y, z, radius, shade; };

__global__ void trace_spheres(const Sphere *spheres, int count, float *image, int n) {
    float x = THREAD * 100.0f / n, y = ROW * 100.0f / n, nearest = -1e9f, shade = 0;
    for (int k = 0; k < count; k++) {
        float dx = x - spheres[k].x, dy = y - spheres[k].y, r = spheres[k].radius * 0.1f;
        if (dx * dx + dy * dy >= r * r) continue;
        float dz = sqrtf(r * r - dx * dx - dy * dy);
        if (dz + spheres[k].z > nearest) nearest = dz + spheres[k].z, shade = spheres[k].shade * dz / r;
    }
    image[ROW * n + THREAD] = shade;
}

__global__ void cast_rays(const unsigned char *volume, float *image, int side) {
    int x = THREAD, y = ROW;
    float light = 0, clear = 1;
    for (int z = 0; z < side && clear > 0.05f; z++) {
        float density = volume[(z * side + (y / 4 + z / 4) % side) * side + x / 4] * 0.0004f;
        light += clear * density;
        clear *= 1 - density;
    }
    image[y * 4 * side + x] = light;
}

__global__ void skin(const float3 *points, const int *bones, const float *matrices, float3 *out) {
    float3 p = points[THREAD];
    const float *m = matrices + 12 * bones[THREAD];
    out[THREAD] = make_float3(m[0] * p.x + m[1] * p.y + m[2] * p.z + m[3], m[4] * p.x + m[5] * p.y + m[6] * p.z + m[7], m[8] * p.x + m[9] * p.y + m[10] * p.z + m[11]);
}

__global__ void haversine(const double *latitude, const double *longitude, double *distance) {
    double north = latitude[THREAD] * 0.01, east = longitude[THREAD] * 0.02;
    double a = sin((north - 0.9) / 2), b = sin((east - 0.2) / 2);
    distance[THREAD] = 12742 * asin(sqrt(a * a + cos(north) * 0.6216 * b * b));
}

__global__ void inside_polygon(const float2 *points, const float2 *corners, int count, int *inside) {
    float2 p = points[THREAD];
    int crossings = 0;
    for (int i = 0, j = count - 1; i < count; j = i++) {
        float2 a = corners[i], b = corners[j];
        if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x) crossings++;
    }
    inside[THREAD] = crossings & 1;
}

int main() {
    const int n = 1 << 23;
    float *in = random_values<float>(n), *out = empty<float>(n);
    double *places = random_values<double>(n / 4);
    int *bones = random_values<int>(n / 8, 64);
    unsigned char *volume = random_values<unsigned char>(128 * 128 * 128, 256);
    dim3 tile(16, 16);
    warm_up();
    timed("Fourier butterflies", [&] { butterflies<<<n / 4 / 256, 256>>>((float2 *)in, (float2 *)out, n / 4, 1024); });
    timed("bit reversal", [&] { reverse_bits<<<n / 8 / 256, 256>>>((float2 *)in, (float2 *)out, 20); });
    timed("biquad filters", [&] { biquad<<<8, 128>>>(in, out, 1024, 2048); });
    timed("Haar wavelet", [&] { haar<<<n / 2 / 256, 256>>>(in, out, n / 2); });
    timed("back projection", [&] { back_project<<<dim3(16, 16), tile>>>(in, out, 256, 180); });
    timed("tracing spheres", [&] { trace_spheres<<<dim3(48, 48), tile>>>((Sphere *)in, 40, out, 768); });
    timed("casting rays", [&] { cast_rays<<<dim3(32, 32), tile>>>(volume, out, 128); });
    timed("skinning", [&] { skin<<<n / 8 / 256, 256>>>((float3 *)in, bones, in, (float3 *)out); });
    timed("great-circle distances", [&] { haversine<<<n / 8 / 256, 256>>>(places, places + n / 8, (double *)out); });
    timed("points in a polygon", [&] { inside_polygon<<<1024, 256>>>((float2 *)in, (float2 *)in + n / 4, 64, (int *)out); });
}
