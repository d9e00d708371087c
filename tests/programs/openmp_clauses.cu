// Work sharing, data clauses, sections and locks.
#include <omp.h>

#include <cstdio>
#include <vector>

int main() {
  const int n = 103;
  std::vector<int> owner(n);
  int offset = 5, scratch = -1, largest = 0, hits = 0, singles = 0, left = 0, right = 0, grid[4][6];
  double product = 1;
  omp_lock_t lock;
  omp_init_lock(&lock);
  omp_set_num_threads(4);

#pragma omp parallel firstprivate(offset) private(scratch) shared(owner)
  {
    scratch = offset += omp_get_thread_num();
#pragma omp for schedule(static) reduction(max : largest) nowait
    for (int i = 0; i < n; ++i) {
      owner[i] = omp_get_thread_num();
      if (i * scratch > largest) largest = i * scratch;
    }
#pragma omp atomic
    hits += 2;
    for (int round = 0; round < 3; ++round) {
#pragma omp single
      ++singles;
    }
    omp_set_lock(&lock);
    product *= scratch;
    omp_unset_lock(&lock);
#pragma omp master
    std::printf("team of %d, in parallel %d\n", omp_get_num_threads(), omp_in_parallel());
  }

#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
    left = 1;
#pragma omp section
    right = 2;
  }
#pragma omp parallel for collapse(2) schedule(dynamic, 2)
  for (int r = 0; r < 4; r++)
    for (int c = 5; c >= 0; c--) grid[r][c] = r * c;

  omp_destroy_lock(&lock);
  std::printf("owners %d %d %d %d\n", owner[25], owner[26], owner[77], owner[78]);
  std::printf("%d %d %d %d %d %g %d %d\n", offset, scratch, largest, hits, singles, product, left + right, grid[3][5]);
}
