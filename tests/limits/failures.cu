// Limits at which a call fails as C prescribes, and the program goes on.
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

void *rest(void *) { sleep(1000); return nullptr; }

int main() {
    int gibibytes = 0, threads = 1, open = 3, mebibytes = 0;
    for (void *volatile block; (block = malloc(1L << 30));) gibibytes++;
    for (pthread_t thread; pthread_create(&thread, nullptr, rest, nullptr) != EAGAIN;) threads++;
    static char mebibyte[1 << 20];
    FILE *file = fopen("a", "w");
    while (fwrite(mebibyte, sizeof mebibyte, 1, file)) mebibytes++;
    fclose(file);
    while (fopen("a", "r")) open++;
    printf("%d GiB allocated, %d threads, %d MiB of files, %d open\n", gibibytes, threads, mebibytes, open);
}
