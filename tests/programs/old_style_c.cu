/* Bit fields, goto, tables of functions, variadics, static locals and arrays of run-time size. */
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMANDS(X) X(add, +) X(sub, -) X(mul, *)
#define DEFINE(name, op) static long name(long a, long b) { return a op b; }
#define ENTRY(name, op) { #name, name },
#define container_of(p, type, member) ((type *)((char *)(p) - offsetof(type, member)))
COMMANDS(DEFINE)

static struct { const char *name; long (*run)(long, long); } commands[] = { COMMANDS(ENTRY) { NULL, NULL } };

struct link { struct link *next; };
typedef struct { unsigned kind : 3; signed delta : 5; unsigned : 0; unsigned last : 1; struct link link; } node;

static int ticket(void) { static int next = 100; return next++; }

static double mean(int count, ...)
{
    va_list list;
    double sum = 0;
    int i;
    va_start(list, count);
    for (i = 0; i < count; i++) sum += i % 2 ? va_arg(list, int) : va_arg(list, double);
    va_end(list);
    return sum / count;
}

int main(int argc, char **argv)
{
    int i, j, n = argc + 3;
    float **rows = (float **)malloc(n * sizeof(float *));
    int squares[n];
    node nodes[2];
    struct link *at;

    for (i = 0; commands[i].name; i++) printf("%s=%ld ", commands[i].name, (*commands[i].run)(7, 3));
    for (i = 0; i < n; i++) {
        rows[i] = (float *)calloc(n, sizeof(float));
        rows[i][n - 1 - i] = squares[i] = i * i;
    }
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            if (rows[i][j] > 3) goto found;
found:
    printf("found at %d,%d of %d\n", i, j, (int)(sizeof squares / sizeof squares[0]));

    memset(nodes, 0, sizeof nodes);
    nodes[0].kind = 9, nodes[0].delta = -3, nodes[0].link.next = &nodes[1].link;
    nodes[1] = (node){5, 15, 1, {NULL}};
    nodes[1].delta++;
    for (at = &nodes[0].link; at; at = at->next) {
        node *self = container_of(at, node, link);
        switch (self->kind) {
        case 1: printf("first ");
        case 5: printf("%d %u ", self->delta, self->last); break;
        default: abort();
        }
    }
    ticket();
    printf("%d %.2f %d\n", ticket(), mean(3, 1.5, 2, 4.0f), (int)sizeof(node));
    while (n--) free(rows[n]);
    free(rows);
    return 0;
}
