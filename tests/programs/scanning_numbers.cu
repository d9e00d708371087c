// sscanf, strtol and strtod on well-formed and ill-formed text.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static void integer(const char* text, int base) {
  char* end;
  errno = 0;
  long value = std::strtol(text, &end, base);
  std::printf("'%s' base %d: %ld, used %td, %s\n", text, base, value, end - text, std::strerror(errno));
}

static void real(const char* text) {
  char* end;
  errno = 0;
  double value = std::strtod(text, &end);
  int error = errno;
  std::printf("'%s': %.17g as float %.9g, used %td, errno %d\n", text, value, std::strtof(text, nullptr), end - text, error);
}

int main() {
  integer("  +42z", 10); integer("0x", 0); integer("-0x1F", 0); integer("0789", 0); integer("zz", 36); integer(" -", 10);
  integer("9223372036854775808", 10); integer("-9223372036854775808", 10); integer("-99999999999999999999", 10);
  std::printf("%lu\n", std::strtoul("-1", nullptr, 10));
  const char* reals[] = {"1e", ".5e+2x", ".", "-inFinity", "1e400", "1e-400", "0x1.8p3", "0x", "\t7.", "16777217", "0e999"};
  for (const char* text : reals) real(text);

  int a = -1, b = -1, used = -1;
  short small;
  unsigned colour;
  float f;
  double d;
  char word[16], rest[16], letter;
  int got = std::sscanf("12345 0x10", "%3d%hd %i%n", &a, &small, &b, &used);
  std::printf("%d: %d %d %d %d\n", got, a, small, b, used);
  got = std::sscanf("key_1 = a b;#ff80", "%15[a-z_0-9] = %15[^;];%c%x", word, rest, &letter, &colour);
  std::printf("%d: %s|%s|%c|%u\n", got, word, rest, letter, colour);
  got = std::sscanf("skip 2.5,1e-3 50%", "%*s %f,%lf %d%%", &f, &d, &a);
  std::printf("%d: %g %g %d\n", got, f, d, a);
  std::printf("%d %d %d\n", std::sscanf("  ", "%d", &a), std::sscanf("x", "%d", &a), std::sscanf("1", "%d %d", &a, &b));
}
