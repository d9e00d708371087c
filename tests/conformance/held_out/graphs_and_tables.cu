// Graphs, databases and text.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void page_rank(const int *degree, const int *sources, const float *rank, float *next) {
    int v = THREAD;
    float sum = 0;
    for (int e = 16 * v; e <= 16 * v + degree[v]; e++) sum += rank[sources[e]];
    next[v] = 0.15f + 0.85f * sum;
}

__global__ void relax(const int *from, const int *to, const int *length, const int *distance, int *next) {
    int e = THREAD;
    atomicMin(&next[to[e]], distance[from[e]] + length[e]);
}

__global__ void frontier(const int *level, const int *targets, int *seen, int now) {
    int v = THREAD;
    if (level[v] != now) return;
    for (int e = 0; e < 16; e++) {
        int w = targets[16 * v + e];
        if (level[w] > now) seen[w] = now + 1;
    }
}

__global__ void shortest_paths(int *distance, int n, int via) {
    int x = THREAD, y = blockIdx.y;
    distance[y * n + x] = min(distance[y * n + x], distance[y * n + via] + distance[via * n + x]);
}

__global__ void jump_pointers(const int *parent, int *root, int hops) {
    int v = THREAD;
    for (int k = 0; k < hops; k++) v = parent[v];
    root[THREAD] = v;
}

__global__ void select_rows(const int *price, int *chosen, int *count, int below) {
    int i = THREAD;
    if (price[i] < below) chosen[atomicAdd(count, 1)] = i;
}

__global__ void join(const int *keys, const int *table, int *matches, int mask) {
    int key = keys[THREAD], slot = scramble(key) & mask, found = 0;
    while (table[slot] % 3 != 0) {
        found += table[slot] == key;
        slot = (slot + 1) & mask;
    }
    matches[THREAD] = found;
}

__global__ void group_totals(const int *group, const int *amount, unsigned long long *totals) {
    int i = THREAD;
    atomicAdd(&totals[group[i] % 1000], (unsigned long long)amount[i]);
}

__global__ void find_word(const char *text, const char *word, int length, char *found) {
    int i = THREAD, k = 0;
    while (k < length && text[i + k] == word[k]) k++;
    found[i] = k == length;
}

__global__ void edit_distance(const char *left, const char *right, int *out) {
    int i = THREAD, row[33];
    for (int k = 0; k <= 32; k++) row[k] = k;
    for (int a = 1; a <= 32; a++) {
        int corner = row[0];
        row[0] = a;
        for (int b = 1; b <= 32; b++) {
            int best = min(min(row[b], row[b - 1]) + 1, corner + (left[32 * i + a - 1] != right[32 * i + b - 1]));
            corner = row[b];
            row[b] = best;
        }
    }
    out[i] = row[32];
}

int main() {
    const int v = 1 << 18, e = 16 * v;
    int *small = random_values<int>(e, 16), *nodes = random_values<int>(e + 64, v), *out = random_values<int>(e), *count = random_values<int>(1, 1);
    float *rank = random_values<float>(v);
    char *text = random_values<char>(e + 64, 4);
    unsigned long long *totals = random_values<unsigned long long>(1000);
    warm_up();
    timed("PageRank", [&] { page_rank<<<v / 256, 256>>>(small, nodes, rank, (float *)out); });
    timed("relaxing edges", [&] { relax<<<e / 2 / 256, 256>>>(nodes, nodes + e / 2, small, nodes, out); });
    timed("breadth-first frontier", [&] { frontier<<<v / 256, 256>>>(small, nodes, out, 3); });
    timed("pointer jumping", [&] { jump_pointers<<<v / 256, 256>>>(nodes, out, 8); });
    timed("selecting rows", [&] { select_rows<<<e / 256, 256>>>(small, out, count, 2); });
    timed("hash join", [&] { join<<<e / 4 / 256, 256>>>(nodes, nodes, out, e / 2 - 1); });
    timed("totals by group", [&] { group_totals<<<e / 4 / 256, 256>>>(nodes, small, totals); });
    timed("finding a word", [&] { find_word<<<e / 256, 256>>>(text, text + 1000, 8, (char *)out); });
    timed("edit distances", [&] { edit_distance<<<128, 128>>>(text, text + e / 2, out); });
    timed("Floyd-Warshall step", [&] { shortest_paths<<<dim3(2048 / 256, 2048), 256>>>(nodes, 2048, 77); });
}
