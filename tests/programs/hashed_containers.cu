// unordered_map and unordered_set, with the order in which they are walked.
#include <cstdio>
#include <string>
#include <unordered_map>
#include <unordered_set>

struct Cell {
  int x, y;
  bool operator==(const Cell& o) const { return x == o.x && y == o.y; }
};

namespace std {
template <> struct hash<Cell> {
  size_t operator()(const Cell& c) const noexcept { return hash<int>{}(c.x) * 31 + hash<int>()(c.y); }
};
}  // namespace std

enum class Engine { Upload, Compute, Download };

auto main() -> int {
  std::unordered_map<std::string, double> ms;
  for (const char* name : {"upload", "kernel", "download", "a rather long name", "kernel", "memset", "peer"}) ms[name] += 1.25;
  for (auto const& entry : ms) std::printf("%s=%g ", entry.first.c_str(), entry.second);
  std::printf("\n%zu\n", std::hash<std::string>()("stream"));

  std::unordered_set<int> ids;
  for (int i = 0; i < 40; ++i) ids.insert(i * i % 97);
  for (int i = 0; i < 97; i += 4) ids.erase(i);
  auto copy = ids;
  for (int id : copy) std::printf("%d ", id);
  std::printf("in %zu buckets, same %d\n", ids.bucket_count(), copy == ids);
  ids.clear();
  ids.emplace(5);

  std::unordered_map<Cell, int> board;
  for (int i = 0; i < 300; ++i) board[Cell{i % 17, i % 5}]++;
  std::unordered_map<Engine, const char*> names{{Engine::Upload, "up"}, {Engine::Compute, "run"}};
  std::printf("%zu %d %s %zu %zu\n", board.size(), board.at({3, 3}), names[Engine::Compute], names.count(Engine::Download), ids.size());
}
