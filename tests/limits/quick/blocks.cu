// Refusal: nested more
int main() «5000 {»«5000 }»
