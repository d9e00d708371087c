// Interfaces, factories and containers of polymorphic objects.
#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <vector>
struct Task {
    virtual ~Task() = default;
    virtual void run(std::ostream &out) const = 0;
    friend std::ostream &operator<<(std::ostream &out, const Task &task) { task.run(out); return out; }
};
template <class T> class Holder;
template <class T> std::ostream &operator<<(std::ostream &, const Holder<T> &);
template <class T> class Holder : public Task {
    T value;
    friend std::ostream &operator<< <>(std::ostream &, const Holder &);
    friend bool operator==(const Holder &a, const Holder &b) { return a.value == b.value; }
  public:
    explicit Holder(T v) : value(std::move(v)) {}
    template <class U> Holder(const Holder<U> &other) : value(other.get()) {}
    template <class U> operator std::vector<U>() const { return std::vector<U>(2, value); }
    const T &get() const { return value; }
    void run(std::ostream &out) const override { out << "<" << value << ">"; }
};
template <class T> std::ostream &operator<<(std::ostream &out, const Holder<T> &h) { return out << "[" << h.value << "]"; }
template <class T> struct Twice : Holder<T> {
    using Base = Holder<T>;
    Twice(T v) : Base(v + v) {}
    void run(std::ostream &out) const final { Base::run(out); out << this->get(); }
    template <class F> auto map(F f) const { return f(this->get()); }
};
template <class C> typename C::value_type last(const C &c) { typename C::const_iterator it = c.end(); return *--it; }
template <class T> auto length(const T &t) { return t.template map<size_t (*)(const std::string &)>([](const std::string &s) { return s.size(); }); }
class Registry {
    Registry() = default;
    std::map<std::string, std::unique_ptr<Task> (*)()> makers;
  public:
    static Registry &get() { static Registry only; return only; }
    template <class T, auto... A> void add(const std::string &name) { makers[name] = []() -> std::unique_ptr<Task> { return std::make_unique<T>(A...); }; }
    auto make(const std::string &name) { return makers.at(name)(); }
};
int main() {
    Registry::get().add<Holder<int>, 1>("one");
    Registry::get().add<Twice<char>, '!'>("two");
    std::vector<std::unique_ptr<Task>> tasks;
    for (auto name : {"two", "one"}) tasks.push_back(Registry::get().make(name));
    tasks.emplace_back(new Twice<std::string>("ab"));
    std::for_each(tasks.rbegin(), tasks.rend(), [](auto &task) { std::cout << *task << ' '; });
    Holder<double> wide = Holder<int>(3);
    std::vector<long> many = wide;
    std::cout << wide << (wide == Holder<double>(3)) << last(many) << length(Twice<std::string>("xyz")) << std::endl;
}
