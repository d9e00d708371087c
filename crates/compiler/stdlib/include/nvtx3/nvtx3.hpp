// The C++ face of NVTX: a range that lasts as long as an object.
#pragma once
#include <nvToolsExt.h>

namespace nvtx3 {
struct scoped_range {
    explicit scoped_range(const char *name) { nvtxRangePushA(name); }
    template <class Text> explicit scoped_range(const Text &name) { nvtxRangePushA(name.c_str()); }
    scoped_range(const scoped_range &) = delete;
    ~scoped_range() { nvtxRangePop(); }
};
inline void mark(const char *name) { nvtxMarkA(name); }
}  // namespace nvtx3

#define NVTX3_FUNC_RANGE() ::nvtx3::scoped_range __sl_function_range(__func__)
