// Refusal: limit of 4096 bytes
int «5000 x»;
int main() {}
