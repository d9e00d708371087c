// Refusal: 10000 levels
int main(int n, char **) { return «20000 n + »n; }
