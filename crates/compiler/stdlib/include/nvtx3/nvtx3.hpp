// The C++ face of NVTX: a range that lasts as long as an object. Of its attributes, only the message is drawn.
#pragma once
#include <nvToolsExt.h>
#include <string>

namespace nvtx3 {

struct domain { struct global {}; };
struct rgb { constexpr rgb(int, int, int) {} };
struct argb { constexpr argb(int, int, int, int) {} };
struct color { template <class T> constexpr color(T) {} };
struct category { constexpr explicit category(unsigned) {} };
struct payload { template <class T> constexpr explicit payload(T) {} };

struct message {
    std::string text;
    message(const std::string &text = "") : text(text) {}
};

struct event_attributes : message {
    void take(const message &given) { text = given.text; }
    template <class T> void take(const T &given) {
        if constexpr (__is_base_of(message, T)) text = given.text;
        else if constexpr (__is_convertible(T, std::string)) text = given;
    }
    template <class... Parts> event_attributes(const Parts &...parts) { (take(parts), ...); }
};

template <class Domain = domain::global> struct scoped_range_in {
    template <class... Parts> explicit scoped_range_in(const Parts &...parts) {
        nvtxRangePushA(event_attributes(parts...).text.c_str());
    }
    scoped_range_in(const scoped_range_in &) = delete;
    ~scoped_range_in() { nvtxRangePop(); }
};
using scoped_range = scoped_range_in<>;
using thread_range = scoped_range;

using range_handle = nvtxRangeId_t;
template <class... Parts> range_handle start_range(const Parts &...parts) {
    return nvtxRangeStartA(event_attributes(parts...).text.c_str());
}
inline void end_range(range_handle range) { nvtxRangeEnd(range); }
template <class... Parts> void mark(const Parts &...parts) { end_range(nvtx3::start_range(parts...)); }

}

#define NVTX3_FUNC_RANGE() ::nvtx3::scoped_range __sl_function_range(__func__)
#define NVTX3_FUNC_RANGE_IN(Domain) NVTX3_FUNC_RANGE()
