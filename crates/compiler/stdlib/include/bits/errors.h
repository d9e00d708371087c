// The classes of <stdexcept>, which std::string needs before it is defined itself.
#pragma once
#include <exception>
#include <string.h>

namespace std {

// A C string or a std::string.
struct __text_argument {
    const char *text;
    __text_argument(const char *text) : text(text) {}
    template <class String, class = decltype(((String *)nullptr)->c_str())>
    __text_argument(const String &string) : text(string.c_str()) {}
};

class __described_error : public exception {
    char *message;

public:
    explicit __described_error(__text_argument what) : message(strdup(what.text)) {}
    __described_error(const __described_error &other) : message(strdup(other.message)) {}
    ~__described_error() { free(message); }
    const char *what() const noexcept override { return message; }

    __described_error &operator=(const __described_error &other) {
        char *old = message;
        message = strdup(other.message);
        free(old);
        return *this;
    }
};

#define __SL_ERROR(name, Base)                                      \
    class name : public Base {                                      \
    public:                                                         \
        explicit name(__text_argument what) : Base(what) {}         \
    };
__SL_ERROR(logic_error, __described_error)
__SL_ERROR(invalid_argument, logic_error)
__SL_ERROR(domain_error, logic_error)
__SL_ERROR(length_error, logic_error)
__SL_ERROR(out_of_range, logic_error)
__SL_ERROR(runtime_error, __described_error)
__SL_ERROR(range_error, runtime_error)
__SL_ERROR(overflow_error, runtime_error)
__SL_ERROR(underflow_error, runtime_error)

// Programs print these messages, so callers word them as libstdc++ does.
inline void __check_range(bool inside, const char *format, size_t index, size_t size) {
    if (inside) return;
    char message[160];
    snprintf(message, sizeof message, format, index, size);
    throw out_of_range(message);
}

}
