#pragma once
#include <bits/errors.h>
#include <utility>

namespace std {

class bad_function_call : public exception {
public:
    const char *what() const noexcept override { return "bad_function_call"; }
};

template <class Result, class... Args> struct __callable {
    virtual ~__callable() {}
    virtual Result call(Args &&...args) = 0;
    virtual __callable *clone() const = 0;
};

// Threads and tasks also keep callables here, and theirs need not be copyable.
template <class F, class Result, class... Args> struct __callable_of : __callable<Result, Args...> {
    F target;
    explicit __callable_of(F target) : target(std::move(target)) {}
    Result call(Args &&...args) override { return (Result)std::invoke(target, std::forward<Args>(args)...); }

    __callable<Result, Args...> *clone() const override {
        if constexpr (__is_constructible(F, const F &)) return new __callable_of(target);
        else throw logic_error("this function object cannot be copied");
    }
};

template <class Signature> class function;

template <class Result, class... Args> class function<Result(Args...)> {
    __callable<Result, Args...> *target = nullptr;

public:
    using result_type = Result;

    function() {}
    function(nullptr_t) {}
    function(const function &other) : target(other.target ? other.target->clone() : nullptr) {}
    function(function &&other) noexcept { swap(other); }
    ~function() { delete target; }

    template <class F, class = enable_if_t<!__is_same(F, function)>, class = invoke_result_t<F &, Args...>>
    function(F f) {
        if constexpr (is_pointer<F>::value) {
            if (!f) return;
        }
        target = new __callable_of<F, Result, Args...>(std::move(f));
    }

    function &operator=(function other) { return swap(other), *this; }
    void swap(function &other) { std::swap(target, other.target); }
    explicit operator bool() const { return target != nullptr; }
    bool operator==(nullptr_t) const { return target == nullptr; }
    bool operator!=(nullptr_t) const { return target != nullptr; }

    Result operator()(Args... args) const {
        if (!target) throw bad_function_call();
        return target->call(std::forward<Args>(args)...);
    }
};

}
