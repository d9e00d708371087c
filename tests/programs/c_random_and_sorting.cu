// glibc's generators, qsort with ties, bsearch, realloc, the environment and exit handlers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item { int key, order; };

static int by_key(const void *a, const void *b) { return ((const struct item *)a)->key - ((const struct item *)b)->key; }
static void first_registered(void) { puts("runs last"); }
static void second_registered(void) { puts("runs first"); }

int main(void)
{
    atexit(first_registered);
    atexit(second_registered);
    unsigned seeds[] = {0, 42, 2006, 4000000000u};
    printf("unseeded %d\n", rand());
    for (int i = 0; i < 4; i++) {
        srand(seeds[i]);
        int first = rand();
        for (int skip = 0; skip < 1000; skip++) rand();
        printf("seed %u: %d ... %d\n", seeds[i], first, rand());
    }
    unsigned state = 9;
    rand_r(&state);
    printf("rand_r %d\n", rand_r(&state));
    srand48(5);
    printf("%.15f", drand48());
    printf(" %ld\n", lrand48());

    struct item *items = NULL;
    int count = 0;
    while (count < 23) {
        items = (struct item *)realloc(items, (count + 1) * sizeof *items);
        items[count].key = rand() % 6;
        items[count].order = count;
        count++;
    }
    qsort(items, count, sizeof *items, by_key);
    for (int i = 0; i < count; i++) printf("%d:%d ", items[i].key, items[i].order);
    struct item wanted = {3, 0}, *found = (struct item *)bsearch(&wanted, items, count, sizeof *items, by_key);
    printf("\nfound at %d\n", found ? (int)(found - items) : -1);
    free(items);

    setenv("LANES", "4", 1);
    setenv("LANES", "8", 0);
    printf("LANES=%s", getenv("LANES"));
    unsetenv("LANES");
    printf(", then %s\n", getenv("LANES") ? "set" : "unset");
    void *aligned;
    int status = posix_memalign(&aligned, 256, 1000);
    printf("aligned %d %d, quotient %d\n", status, (int)((size_t)aligned % 256), div(-7, 2).quot);
    free(aligned);
    exit(0);
}
