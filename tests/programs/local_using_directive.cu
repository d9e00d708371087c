// A `using namespace` in a function hides nothing that is declared outside the function.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

using namespace std::string_literals;

int fill(int value) { return 2 * value; }
namespace outer {
int level = 1;
namespace inner { int depth = 2; }
int sum() { using namespace inner; return level + depth; }
}  // namespace outer

int main() {
    using namespace std;
    using namespace std::chrono_literals;
    int values[3];
    fill(values, values + 3, fill(4));
    printf("%d %d %s %ld\n", values[2], outer::sum(), ("a"s + "b").c_str(), (long)(2s).count());
}
