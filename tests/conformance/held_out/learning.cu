// Machine learning and statistics.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void adam(float *weights, const float *gradient, float *mean, float *spread, float rate) {
    int i = THREAD;
    float g = gradient[i], m = 0.9f * mean[i] + 0.1f * g, v = 0.999f * spread[i] + 0.001f * g * g;
    mean[i] = m, spread[i] = v;
    weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
}

__global__ void gelu(const float *in, float *out, int n) {
    int i = THREAD;
    if (i >= n) return;
    float x = in[i] * 0.05f - 2;
    out[i] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}

__global__ void layer_norm(const float *in, const float *gain, float *out, int width) {
    int row = THREAD / 32, lane = threadIdx.x % 32;
    float sum = 0, squares = 0;
    for (int k = lane; k < width; k += 32) {
        float v = in[row * width + k];
        sum += v, squares += v * v;
    }
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap), squares += __shfl_xor_sync(~0u, squares, gap);
    float mean = sum / width, scale = rsqrtf(squares / width - mean * mean + 1e-5f);
    for (int k = lane; k < width; k += 32) out[row * width + k] = (in[row * width + k] - mean) * scale * gain[k];
}

__global__ void embed(const int *tokens, const float *table, float *out, int width) {
    for (int k = threadIdx.x; k < width; k += blockDim.x) out[blockIdx.x * width + k] = table[tokens[blockIdx.x] * width + k];
}

__global__ void max_pool(const float *in, float *out, int side, int count) {
    int i = THREAD;
    if (i >= count) return;
    int half = side / 2, x = i % half, y = i / half % half, plane = i / half / half;
    const float *corner = in + (plane * side + 2 * y) * side + 2 * x;
    out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[side], corner[side + 1]));
}

__global__ void convolution_layer(const float *in, const float *filters, float *out, int side, int channels) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, filter = blockIdx.z;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) sum += in[(c * (side + 2) + y + j) * (side + 2) + x + i] * filters[(filter * channels + c) * 9 + 3 * j + i];
    out[(filter * side + y) * side + x] = fmaxf(sum, 0);
}

__global__ void nearest_centre(const float *points, const float *centres, int *labels, int dimensions, int count) {
    int i = THREAD, best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float gap = points[i * dimensions + d] - centres[c * dimensions + d];
            distance += gap * gap;
        }
        if (distance < least) least = distance, best = c;
    }
    labels[i] = best;
}

__global__ void forest(const float *samples, const int *feature, const float *threshold, float *out, int trees) {
    int i = THREAD;
    float sum = 0;
    for (int t = 0; t < trees; t++) {
        int node = 1;
        while (node < 256) node = 2 * node + (samples[i * 16 + feature[t * 512 + node] % 16] > threshold[t * 512 + node]);
        sum += threshold[t * 512 + node];
    }
    out[i] = sum / trees;
}

__global__ void softmax_rows(const float *in, float *out, int width) {
    __shared__ float part[256];
    const float *row = in + blockIdx.x * width;
    float sum = 0;
    for (int k = threadIdx.x; k < width; k += 256) sum += expf(row[k] * 0.01f);
    part[threadIdx.x] = sum;
    for (int half = 128; half > 0; half >>= 1) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    __syncthreads();
    for (int k = threadIdx.x; k < width; k += 256) out[blockIdx.x * width + k] = expf(row[k] * 0.01f) / part[0];
}

__global__ void embedding_gradient(const int *tokens, const float *gradient, float *table, int width) {
    int i = THREAD;
    atomicAdd(&table[tokens[i / width] * width + i % width], gradient[i]);
}

int main() {
    const int n = 1 << 22;
    float *a = random_values<float>(n), *b = random_values<float>(n), *c = random_values<float>(n), *d = random_values<float>(n);
    int *tokens = random_values<int>(1 << 16, 8192), *labels = empty<int>(1 << 16);
    warm_up();
    timed("GELU", [&] { gelu<<<n / 512, 512>>>(a, d, n); });
    timed("layer normalization", [&] { layer_norm<<<4096 / 4, 128>>>(a, b, d, 768); });
    timed("embedding lookup", [&] { embed<<<8192, 128>>>(tokens, a, d, 512); });
    timed("max pooling", [&] { max_pool<<<n / 4 / 256, 256>>>(a, d, 64, n / 4); });
    timed("convolution layer", [&] { convolution_layer<<<dim3(4, 4, 32), dim3(16, 16)>>>(a, b, d, 64, 16); });
    timed("nearest centre", [&] { nearest_centre<<<256, 256>>>(a, b, labels, 16, 16); });
    timed("decision forest", [&] { forest<<<256, 128>>>(a, tokens, b, d, 16); });
    timed("softmax", [&] { softmax_rows<<<2048, 256>>>(a, d, 2048); });
    timed("embedding gradient", [&] { embedding_gradient<<<n / 2 / 256, 256>>>(tokens, a, d, 256); });
    timed("Adam step", [&] { adam<<<n / 256, 256>>>(a, b, c, d, 0.001f); });
}
