// Refusal: 8 MiB
//«9000000 x»
int main() {}
