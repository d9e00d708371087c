// Image and video processing.
#include "../kernels/timed.h"

#define PIXEL int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void to_gray(const unsigned char *rgb, unsigned char *gray, int w) {
    PIXEL;
    int at = y * w + x;
    gray[at] = 0.299f * rgb[3 * at] + 0.587f * rgb[3 * at + 1] + 0.114f * rgb[3 * at + 2];
}

__global__ void sobel(const unsigned char *in, unsigned char *out, int w, int h) {
    PIXEL;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    const unsigned char *up = in + (y - 1) * w + x, *mid = up + w, *down = mid + w;
    int gx = up[1] + 2 * mid[1] + down[1] - up[-1] - 2 * mid[-1] - down[-1];
    int gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    out[y * w + x] = min(255, (int)sqrtf(gx * gx + gy * gy));
}

__global__ void median(const float *in, float *out, int w, int h) {
    PIXEL;
    float v[9];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) v[3 * j + i] = in[min(max(y + j - 1, 0), h - 1) * w + min(max(x + i - 1, 0), w - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) {
            float low = fminf(v[i], v[j]);
            v[j] = fmaxf(v[i], v[j]);
            v[i] = low;
        }
    out[y * w + x] = v[4];
}

__global__ void bilateral(const float *in, float *out, int w, int h, int radius) {
    PIXEL;
    float centre = in[y * w + x], sum = 0, total = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
            float v = in[min(max(y + j, 0), h - 1) * w + min(max(x + i, 0), w - 1)];
            float weight = expf(-(i * i + j * j) * 0.1f - (v - centre) * (v - centre) * 0.001f);
            sum += weight * v;
            total += weight;
        }
    out[y * w + x] = sum / total;
}

__global__ void rotate(const float *in, float *out, int n, float c, float s) {
    PIXEL;
    float u = c * (x - n / 2) - s * (y - n / 2) + n / 2, v = s * (x - n / 2) + c * (y - n / 2) + n / 2, value = 0;
    if (u >= 0 && v >= 0 && u < n - 1 && v < n - 1) {
        int i = u, j = v;
        float a = u - i, b = v - j;
        value = (1 - b) * ((1 - a) * in[j * n + i] + a * in[j * n + i + 1]) + b * ((1 - a) * in[(j + 1) * n + i] + a * in[(j + 1) * n + i + 1]);
    }
    out[y * n + x] = value;
}

__global__ void blend(const uchar4 *top, const uchar4 *bottom, uchar4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uchar4 a = top[i], b = bottom[i];
    out[i] = make_uchar4((a.x * a.w + b.x * (255 - a.w)) / 255, (a.y * a.w + b.y * (255 - a.w)) / 255, (a.z * a.w + b.z * (255 - a.w)) / 255, 255);
}

__global__ void running_rows(const float *in, float *out, int w) {
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int x = 0; x < w; x++) out[y * w + x] = sum += in[y * w + x];
}

__global__ void match_blocks(const unsigned char *now, const unsigned char *before, int *scores, int w) {
    int left = blockIdx.x * 16 + 8, top = blockIdx.y * 16 + 8, dx = (int)threadIdx.x - 8, dy = (int)threadIdx.y - 8, sum = 0;
    for (int j = 0; j < 16; j++)
        for (int i = 0; i < 16; i++) sum += abs(now[(top + j) * w + left + i] - before[(top + j + dy) * w + left + i + dx]);
    atomicMin(&scores[blockIdx.y * gridDim.x + blockIdx.x], sum);
}

__global__ void hough(const unsigned char *edges, int *votes, int n) {
    PIXEL;
    if (edges[y * n + x] > 4) return;
    for (int angle = 0; angle < 90; angle++) {
        int distance = x * cosf(angle * 0.0349f) + y * sinf(angle * 0.0349f) + 2 * n;
        atomicAdd(&votes[angle * 4 * n + distance], 1);
    }
}

__global__ void cosine_blocks(const float *in, const float *basis, float *out, int w) {
    __shared__ float pixels[8][8], half_done[8][8];
    PIXEL;
    pixels[threadIdx.y][threadIdx.x] = in[y * w + x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += basis[threadIdx.y * 8 + k] * pixels[k][threadIdx.x];
    half_done[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; k++) sum += half_done[threadIdx.y][k] * basis[threadIdx.x * 8 + k];
    out[y * w + x] = sum;
}

int main() {
    const int n = 2048;
    unsigned char *bytes = random_values<unsigned char>(4 * n * n, 256), *result = empty<unsigned char>(4 * n * n);
    float *in = random_values<float>(n * n), *out = empty<float>(n * n), *basis = random_values<float>(64);
    int *votes = random_values<int>(90 * 4 * 512);
    dim3 tile(16, 16);
    warm_up();
    timed("colour to gray", [&] { to_gray<<<dim3(n / 16, n / 16), tile>>>(bytes, result, n); });
    timed("Sobel edges", [&] { sobel<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(bytes, result, n, n); });
    timed("median of nine", [&] { median<<<dim3(n / 16, n / 32), tile>>>(in, out, n, n / 2); });
    timed("bilateral filter", [&] { bilateral<<<dim3(32, 32), tile>>>(in, out, 512, 512, 3); });
    timed("rotation", [&] { rotate<<<dim3(n / 16, n / 16), tile>>>(in, out, n, 0.8f, 0.6f); });
    timed("alpha blending", [&] { blend<<<n * n / 2 / 256, 256>>>((uchar4 *)bytes, (uchar4 *)bytes + n * n / 2, (uchar4 *)result); });
    timed("integral image, rows", [&] { running_rows<<<1024 / 64, 64>>>(in, out, 1024); });
    timed("block matching", [&] { match_blocks<<<dim3(30, 16), tile>>>(bytes, bytes + n * n, votes, 512); });
    timed("Hough votes", [&] { hough<<<dim3(32, 32), tile>>>(bytes, votes, 512); });
    timed("cosine transform of blocks", [&] { cosine_blocks<<<dim3(n / 8, n / 16), dim3(8, 8)>>>(in, basis, out, n); });
}
