// Stream flags, and parsing with string streams.
#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

enum Colour { red = 3 };

template <class T> std::ostream& operator<<(std::ostream& out, const std::vector<T>& values) {
  std::copy(values.begin(), values.end(), std::ostream_iterator<T>(out, ";"));
  return out;
}

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  std::ios saved(nullptr);
  saved.copyfmt(std::cout);
  std::cout << std::internal << std::setfill('0') << std::setw(6) << -42 << ' ' << std::showbase << std::hex << std::setw(8) << 255
            << ' ' << -1 << ' ' << (short)-1 << ' ' << std::oct << 8 << '\n';
  std::cout.copyfmt(saved);
  std::cout << 1e6 << ' ' << 123456.7 << ' ' << 1e-5f << ' ' << std::showpoint << 2.0 << std::noshowpoint << ' ' << std::hexfloat << 0.75
            << std::defaultfloat << ' ' << (unsigned char)65 << ' ' << red << ' ' << (void*)0 << ' ' << std::quoted("a\"b") << '\n';
  std::cout.setf(std::ios::fixed, std::ios::floatfield);
  std::cout << std::setprecision(1) << 1e70 << ' ' << std::setiosflags(std::ios::left) << std::setw(5) << true << '|' << std::setw(3) << 'c' << "|\n";
  std::cout.copyfmt(saved);

  std::istringstream table("name,size\nsaxpy,1024\n\nscan,64");
  for (std::string line; std::getline(table, line);) {
    std::stringstream row(line);
    std::string cell;
    while (getline(row, cell, ',')) std::cout << '<' << cell << '>';
    std::cout << table.eof() << '\n';
  }

  std::stringstream both;
  both << 3 << ' ' << 4.5 << "x 0x1f 70000 oops";
  int whole, mask, missing = 9;
  short narrow;
  double real;
  char mark;
  both >> whole >> real >> mark >> std::hex >> mask >> std::dec >> narrow;
  std::cout << whole << ' ' << real << ' ' << mark << ' ' << mask << ' ' << narrow << ' ' << both.fail();
  both.clear();
  std::cout << !(both >> missing) << missing << '\n';
  both.clear();
  both.str("5 6 7");
  std::vector<int> numbers{std::istream_iterator<int>(both), std::istream_iterator<int>()};
  std::ostringstream overwritten("abcdef");
  overwritten << numbers.size() << "!";
  std::cout << numbers << ' ' << overwritten.str() << ' ' << static_cast<bool>(std::cin >> whole) << std::endl;
}
