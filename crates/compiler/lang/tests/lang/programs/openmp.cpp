// The OpenMP directives that are rewritten as plain code.
#include <cstdio>
#include <omp.h>
int main() {
    int owner[10], sum = 0, i, most = -1, scratch = 5, singles = 0, hits = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum) reduction(max : most)
    for (i = 0; i < 10; i++) { owner[i] = omp_get_thread_num(); sum += i; if (i > most) most = i; }
    for (int o : owner) printf("%d", o);
#pragma omp parallel num_threads(2) firstprivate(scratch)
    {
        scratch += omp_get_thread_num();
#pragma omp for schedule(static, 2)
        for (int k = 9; k >= 0; k -= 1) owner[k] = scratch;
#pragma omp single
        singles++;
#pragma omp barrier
#pragma omp critical
        hits += scratch;
#pragma omp atomic
        hits++;
    }
    printf(" %d %d %d %d %d ", sum, most, scratch, singles, hits);
    for (int o : owner) printf("%d", o);
    int a = 0, b = 0;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        a = 1;
#pragma omp section
        b = 2;
    }
#pragma omp parallel if (a > 5)
    printf(" %d %d %d\n", a, b, omp_get_num_threads());
}
