// Refusal: more than 100000 parts
template <class T> using Twice = void (*)(T, T);
«20 Twice<»int«20 >» function;
int main() {}
