// Refusal: nested more than 260 levels deep
int «300 *»pointer;
int main() {}
