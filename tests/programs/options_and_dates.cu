// getopt_long over a made-up command line, the calendar, and the rarer string functions.
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

int main()
{
    const char *words[] = {"demo", "in.dat", "-vn12", "--streams=4", "out.dat", "--blo", "256", "-x", "--pinned", "-s", "7", "--", "-v"};
    char **argv = const_cast<char **>(words);
    int argc = sizeof(words) / sizeof(words[0]), pinned = 0, letter;
    const struct option options[] = {
        {"streams", required_argument, 0, 's'}, {"block", required_argument, 0, 'b'}, {"pinned", no_argument, &pinned, 1}, {0, 0, 0, 0}};
    opterr = 0;
    while ((letter = getopt_long(argc, argv, "vn:s:", options, NULL)) != -1) {
        switch (letter) {
        case 0: printf("flag %d\n", pinned); break;
        case '?': printf("unknown -%c\n", optopt); break;
        default: printf("-%c %s\n", letter, optarg ? optarg : "(none)");
        }
    }
    for (int i = optind; i < argc; i++) printf("operand %d: %s\n", i, argv[i]);

    time_t moment = 1709210096;
    struct tm date = *gmtime(&moment);
    char text[64];
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %a %b %j", &date);
    printf("%s\n%s", text, asctime(&date));
    date.tm_mon += 13;
    date.tm_mday += 3;
    mktime(&date);
    printf("%d-%d-%d, weekday %d\n", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, date.tm_wday);

    char list[] = ",,a,b,,c", padded[8], joined[16] = "ab", *rest;
    for (char *token = strtok_r(list, ",", &rest); token; token = strtok_r(NULL, ",", &rest)) printf("<%s>", token);
    memset(padded, 'x', sizeof padded);
    strncpy(padded, "hi", 5);
    strncat(joined, "cdefgh", 3);
    printf(" %d %c %s %zu %zu %s\n", padded[4], padded[5], joined, strspn("aabc", "ab"), strcspn("aabc", "c"), strpbrk("key=1", ":="));
    printf("%d %d %d %s\n", strcasecmp("GPU", "gpu"), strncmp("abc", "abd", 2), memcmp("ab", "ac", 2) < 0, (const char *)memchr("x.y", '.', 3));
}
