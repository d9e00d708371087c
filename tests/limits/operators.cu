// Refusal: nested more
int main(int n, char **) { return «20000 n + »n; }
