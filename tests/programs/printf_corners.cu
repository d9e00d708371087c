// Every flag of printf against awkward values.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

int main(void)
{
    static const char *const integer_formats[] = {"%d", "%+.0d", "% 5d", "%-+6d", "%06.3d", "%#o", "%#.0o", "%#8x", "%#08X", "%hhu", "%hd"};
    static const int integers[] = {0, 7, -300, INT_MIN};
    static const char *const real_formats[] = {"%.0f", "%#.0e", "%g", "%#.3g", "%.0g", "%+010.2f", "%-9.1E", "%a", "%.1a", "%.0A", "%.17g"};
    const double reals[] = {0.0, -0.0, 0.5, 2.5, 9.9995, 99999.95, 999999.5, 1e-5, 0.0001, 1e21, DBL_MIN / 4, INFINITY, NAN};
    size_t f, v;

    for (v = 0; v < sizeof integers / sizeof *integers; v++, putchar('\n'))
        for (f = 0; f < sizeof integer_formats / sizeof *integer_formats; f++) printf(integer_formats[f], integers[v]), putchar('|');
    for (v = 0; v < sizeof reals / sizeof *reals; v++, putchar('\n'))
        for (f = 0; f < sizeof real_formats / sizeof *real_formats; f++) printf(real_formats[f], reals[v]), putchar('|');

    char unterminated[3] = {'a', 'b', 'c'};
    printf("[%.3s] [%*s] [%.*s] [%-3c] [%p] [%8p] [%5%]\n", unterminated, -4, "x", -1, "whole", 'q', (void *)0, (void *)0x1f);
    printf("%ld %llu %zd %jd %.40f\n", LONG_MIN, ULLONG_MAX, (long)-1, (long)5, 0.1);
    printf("%f\n", DBL_MAX);
    printf("%d\n", printf("%s", "counted "));
    printf("%d\n", snprintf(NULL, 0, "%05d-%s", 42, "abc"));
    return 0;
}
