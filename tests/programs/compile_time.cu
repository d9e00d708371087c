// Traits, SFINAE, constexpr tables and static polymorphism.
#include <array>
#include <cstdint>
#include <cstdio>
#include <type_traits>
#include <utility>
#include <vector>

template <typename T, typename = void> struct has_size : std::false_type {};
template <typename T> struct has_size<T, std::void_t<decltype(std::declval<T>().size())>> : std::true_type {};

template <typename T> typename std::enable_if<std::is_integral<T>::value, const char*>::type kind(T) { return "integer"; }
template <typename T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0> const char* kind(T) { return "real"; }
const char* kind(...) { return "other"; }

template <std::size_t N> constexpr std::array<std::uint32_t, N> powers(std::uint32_t base) {
  std::array<std::uint32_t, N> table{};
  for (std::size_t i = 0; i < N; ++i) table[i] = i ? table[i - 1] * base : 1;
  return table;
}

template <std::size_t... I> constexpr std::size_t sum_of_squares(std::index_sequence<I...>) { return (0 + ... + (I * I)); }
template <unsigned N> struct Log2 { enum { value = 1 + Log2<N / 2>::value }; };
template <> struct Log2<1> { enum { value = 0 }; };

template <class Derived> struct Shape {
  double doubled() const { return 2 * static_cast<const Derived&>(*this).area(); }
};
struct Square : Shape<Square> {
  double side = 3;
  double area() const { return side * side; }
};

enum class Flags : std::uint8_t { None = 0, Pinned = 1 << 0, Mapped = 1 << 2 };
constexpr Flags operator|(Flags a, Flags b) {
  using Bits = std::underlying_type_t<Flags>;
  return Flags(Bits(a) | Bits(b));
}
constexpr std::size_t operator""_KiB(unsigned long long n) { return n << 10; }

static_assert(std::is_same_v<std::decay_t<const int (&)[3]>, const int*>);
static_assert(std::is_same<std::common_type_t<char, long, float>, float>::value, "the widest wins");
static_assert(std::is_same_v<std::make_unsigned_t<long>, unsigned long> && std::is_pointer_v<std::decay_t<void(int)>>);
static_assert(std::is_trivially_copyable<Square>::value && !std::is_trivially_copyable_v<std::vector<int>>);
static_assert(std::is_base_of_v<Shape<Square>, Square> && std::is_convertible_v<int, double> && !std::is_convertible_v<Flags, int>);

int main() {
  constexpr auto table = powers<6>(3);
  char buffer[table[3] + Log2<64>::value];
  std::printf("%s %s %s %d%d\n", kind('c'), kind(1.f), kind(&table), has_size<std::vector<int>>::value, has_size<int>::value);
  std::printf("%u %zu %zu %g %d %zu\n", table.back(), sizeof buffer, sum_of_squares(std::make_index_sequence<5>{}), Square().doubled(),
              static_cast<int>(Flags::Pinned | Flags::Mapped), 48_KiB);
}
