// Refusal: limit of 3 GiB
int main() {
    volatile char *bytes = (char *)malloc(8L << 30);
    for (long at = 0; at < 8L << 30; at += 8192) bytes[at] = 1;
}
