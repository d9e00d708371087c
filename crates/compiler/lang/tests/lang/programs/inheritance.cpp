// Virtual functions, several bases, casts between them, and pointers to members.
#include <cstdio>
#include <typeinfo>
struct A { int a = 1; virtual ~A() { puts("~A"); } virtual int f() const { return a; } virtual A *self() { return this; } };
struct B { long b = 2; B() { printf("B sees %d\n", g()); } virtual ~B() { puts("~B"); } virtual int g() { return b; } virtual int h(int) = 0; };
struct C final : A, B {
    int c = 3;
    ~C() override { puts("~C"); }
    int f() const override { return A::f() + 10; }
    int g() override { return c * 100; }
    int h(int x) override { return x + c; }
    C *self() override { return this; }
};
struct Empty {};
struct Small : Empty { char c; };
struct Point { int x, y; int sum() const { return x + y; } static int count; struct Inner; };
int Point::count = 7;
struct Point::Inner { int z = Point::count; };
class Account {
    friend int peek(const Account &a) { return a.balance; }
    friend struct Auditor;
    int balance = 5;
  protected:
    void add(int n) { balance += n; }
};
struct Savings : Account { void save() { add(2); this->add(1); } };
struct Base { void show(int) { puts("int"); } };
struct More : Base { using Base::show; void show(const char *) { puts("text"); } };
template <class D> struct Crtp { int twice() { return 2 * static_cast<D *>(this)->value(); } };
struct Impl : Small, Crtp<Impl> { int value() { return 21; } };
struct Top { int t; Top(int t = 0) : t(t) { printf("Top %d\n", t); } virtual ~Top() { puts("~Top"); } virtual int who() { return 0; } };
struct Left : virtual Top { int who() override { return 1; } };
int main() {
    B *b = new C;
    printf("%d %d\n", b->g(), b->h(4));
    A *a = dynamic_cast<A *>(b);
    printf("%d %d %d\n", a->f(), dynamic_cast<C *>(a)->c, static_cast<C *>(b)->c);
    A plain;
    printf("%d %d %s\n", dynamic_cast<C *>(&plain) == nullptr, typeid(*b) == typeid(C), typeid(*a).name());
    try { dynamic_cast<C &>(plain); } catch (const std::bad_cast &) { puts("bad cast"); }
    int (B::*method)(int) = &B::h;
    printf("%d\n", (b->*method)(1));
    delete b;
    Point p{3, 4};
    int Point::*field = &Point::y;
    auto sum = &Point::sum;
    p.*field += 1;
    printf("%d %d %d\n", (&p)->*field, (p.*sum)(), Point::Inner().z);
    printf("%zu %zu %zu %zu\n", sizeof(Empty), sizeof(Small), sizeof(A), sizeof(B));
    Savings s; s.save();
    printf("%d %d\n", peek(s), Impl().twice());
    More m; m.show(1); m.show("");
    Left l; Top &t = l; printf("%d\n", t.who());
}
