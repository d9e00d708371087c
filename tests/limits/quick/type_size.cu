// Refusal: larger than 64 TiB
char bytes[1L << 30][1L << 30];
int main() {}
