/* What C has and C++ lacks, and the corners that they share. */
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct node { int class; struct node *new; } node;
struct bits { unsigned a : 3, b : 6; int c : 4; unsigned : 0; unsigned char d : 1; long e : 40; };
#pragma pack(push, 2)
struct packed { char c; long l; };
#pragma pack(pop)
struct __attribute__((packed)) tight { char c; int i; };
struct flexible { int n; short items[]; };
struct shape { int kind; union { struct { int w, h; }; float r; }; struct { int x, y; } at; };
enum color { RED, GREEN = 5, BLUE };
int tentative; int tentative;
static int total(int n, ...) { va_list l; int s = 0; va_start(l, n); while (n--) s += va_arg(l, int); s += (int)va_arg(l, double); va_end(l); return s; }
static int add(int a, int b) { return a + b; }
static int (*choose(int which))(int, int) { return which ? add : NULL; }
static int corner(int (*m)[3]) { return m[1][2]; }
static void duff(char *to, const char *from, int n) { int k = (n + 1) / 2; switch (n % 2) { case 0: do { *to++ = *from++; case 1: *to++ = *from++; } while (--k > 0); } *to = 0; }
int main(void) {
    node *restrict n = malloc(sizeof *n);
    *n = (node){.class = 4};
    struct bits b = {9, 33, -3, 1, -5};
    b.a += 7; b.c--; b.b++;
    printf("%d %d %d %d %d %d %ld %zu\n", n->class, n->new == 0, b.a, b.b, b.c, b.a - 1 < 0, (long)b.e, sizeof b);
    printf("%zu %zu %zu %zu\n", sizeof(struct packed), sizeof(struct tight), sizeof(struct flexible), offsetof(struct shape, at.y));
    struct shape s = {.at.x = 1, .at.y = 2, .w = 3, .h = 4}, copy = s;
    int sparse[] = {[3] = 1, 2, [0] = 7}, flat[2][3] = {1, 2, 3, 4, 5, 6};
    enum color c = 6; c++;
    printf("%d %d %zu %d %d %d\n", copy.at.y, copy.w * copy.h, sizeof sparse, sparse[4] + sparse[1], corner(flat), c);
    for (int size = 2; size < 4; size++) {
        int grid[size][size];
        for (int i = 0; i < size * size; i++) grid[i / size][i % size] = i;
        printf("%zu %d\n", sizeof grid, grid[size - 1][1]);
    }
    int *literal = (int[]){4, 5, 6};
    char text[8] = "ab";
    duff(text + 2, "cdefg", 5);
    printf("%d %d %d %s %d\n", total(2, 1, 2, 3.5), choose(1)(2, 3), 2[literal], text, ({ int t = tentative; t + 1; }));
    unsigned char u = 250; u += 10;
    signed char sc = (signed char)200;
    printf("%d %d %d %d %u %ld %d\n", u, sc >> 1, -7 / 2, -7 % 2, 1u - 2, (long)(unsigned)-1, -1 < 0u);
    free(n);
    return 0;
}
