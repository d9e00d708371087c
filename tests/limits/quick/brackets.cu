// Refusal: nested more
int main() { return «5000 (»0«5000 )»; }
