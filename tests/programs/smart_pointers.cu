// Shared, weak and unique ownership of a class hierarchy.
#include <iostream>
#include <memory>
#include <string>
#include <vector>

class Stage : public std::enable_shared_from_this<Stage> {
 public:
  explicit Stage(std::string name) : name_{std::move(name)} {}
  virtual ~Stage() { std::cout << "~" << name_ << "\n"; }
  virtual double cost() const = 0;
  void follow(const std::shared_ptr<Stage>& earlier) { earlier->next_ = shared_from_this(); }
  std::string next() const {
    if (auto stage = next_.lock()) return stage->name_;
    return "nothing";
  }

 private:
  std::string name_;
  std::weak_ptr<Stage> next_;
};

struct Copy final : Stage {
  using Stage::Stage;
  double cost() const override { return 2; }
};

struct Compute : Stage {
  int blocks;
  Compute(int blocks) : Stage("compute"), blocks(blocks) {}
  double cost() const override { return blocks * 0.5; }
};

int main() {
  std::vector<std::shared_ptr<Stage>> stages{std::make_shared<Copy>("upload"), std::make_shared<Compute>(6)};
  stages[1]->follow(stages[0]);
  for (const auto& stage : stages) {
    auto compute = std::dynamic_pointer_cast<Compute>(stage);
    std::cout << stage->cost() << " then " << stage->next() << ", owners " << stage.use_count() << (compute != nullptr) << "\n";
  }
  stages.pop_back();
  std::cout << stages[0]->next() << "\n";

  std::unique_ptr<Stage> single = std::make_unique<Copy>("download");
  single = std::make_unique<Compute>(1);
  std::shared_ptr<Stage> promoted = std::move(single);
  std::cout << (single == nullptr) << promoted.use_count() << "\n";
  promoted = nullptr;

  std::shared_ptr<void> block(malloc(64), [](void* p) { std::cout << "freed\n"; free(p); });
  std::unique_ptr<char, decltype(&free)> text(static_cast<char*>(calloc(4, 1)), &free);
  std::shared_ptr<float[]> values(new float[4]{1, 2});
  std::cout << values[1] + values[3] << int(*text) << "\n";
}
