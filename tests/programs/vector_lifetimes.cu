// How vector constructs, moves and destroys its elements.
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Tracked {
  static inline int alive = 0, copies = 0;
  int id;
  Tracked(int id = -1) : id(id) { ++alive; }
  Tracked(const Tracked& other) : id(other.id) { ++alive, ++copies; }
  Tracked(Tracked&& other) noexcept : id(other.id) { ++alive; }
  Tracked& operator=(const Tracked&) = default;
  ~Tracked() { --alive; }
};

struct Tree {
  std::string name;
  std::vector<Tree> children;
  int count() const {
    int total = 1;
    for (auto&& child : children) total += child.count();
    return total;
  }
};

template <class T> struct Counting {
  using value_type = T;
  Counting() = default;
  bool operator==(const Counting&) const { return true; }
  template <class U> Counting(const Counting<U>&) {}
  T* allocate(std::size_t n) { std::printf("+%zu ", n); return static_cast<T*>(::operator new(n * sizeof(T))); }
  void deallocate(T* p, std::size_t n) { std::printf("-%zu ", n); ::operator delete(p); }
};

int main() {
  {
    std::vector<Tracked> v;
    for (int i = 0; i < 5; ++i) v.emplace_back(i);
    std::printf("capacity %zu, copies %d\n", v.capacity(), Tracked::copies);
    v.push_back(v[0]);
    v.insert(v.begin() + 1, 2, Tracked(9));
    v.erase(v.end() - 3, v.end() - 1);
    v.emplace(v.begin(), 7);
    v.resize(8);
    for (auto it = v.crbegin(); it != v.crend(); ++it) std::printf("%d ", it->id);
    std::printf("alive %d\n", Tracked::alive);
  }
  std::printf("alive %d\n", Tracked::alive);

  std::vector<std::vector<double>> grid(3, std::vector<double>(100, 0.25));
  auto copy = grid;
  copy[2][99] = 1;
  std::printf("%d %d %g\n", grid == copy, grid < copy, grid[1][98] + copy[2].back());
  std::vector<std::unique_ptr<int>> owners;
  for (int i = 0; i < 3; ++i) owners.push_back(std::make_unique<int>(i * i));
  owners.erase(owners.begin());
  std::vector<bool> seen(5);
  seen[3] = true;
  Tree tree{"root", {{"a", {{"b", {}}}}, {"c", {}}}};
  std::printf("%d %d %d\n", *owners[1], seen[3] && !seen[2], tree.count());
  try { grid.at(3); } catch (const std::out_of_range& e) { std::puts(e.what()); }
  {
    std::vector<int, Counting<int>> counted(3, 7);
    counted.push_back(1);
    counted.shrink_to_fit();
  }
  std::puts("");
}
