// Where an algorithm runs: the systems of iterators, execution policies, and the errors of the device.
#pragma once

namespace thrust {

struct use_default {};
struct host_system_tag {};
struct device_system_tag {};
// Of iterators that lead to no memory.
struct any_system_tag {};
using random_access_traversal_tag = std::random_access_iterator_tag;
using std::iterator_traits;

template <class It, class = void> struct iterator_system { using type = host_system_tag; };
template <class It> struct iterator_system<It, std::void_t<typename It::__system>> { using type = typename It::__system; };
template <class It> struct iterator_system<std::reverse_iterator<It>, void> : iterator_system<It> {};
template <class It> struct iterator_value { using type = typename std::iterator_traits<It>::value_type; };
template <class It> struct iterator_reference { using type = typename std::iterator_traits<It>::reference; };
template <class It> struct iterator_difference { using type = ptrdiff_t; };
template <class It> using iterator_system_t = typename iterator_system<It>::type;
template <class It> using iterator_value_t = typename iterator_value<It>::type;
template <class It> using iterator_reference_t = typename iterator_reference<It>::type;

class error_code {
    int number;

public:
    error_code(int number = 0) : number(number) {}
    int value() const { return number; }
    std::string message() const {
        return std::string(cudaGetErrorName((cudaError_t)number)) + ": " + cudaGetErrorString((cudaError_t)number);
    }
};

struct error_category {};
inline error_category cuda_category() { return {}; }

class system_error : public std::runtime_error {
    error_code error;

public:
    system_error(int number, error_category, const std::string &what = "")
        : std::runtime_error(what + (what.empty() ? "" : ": ") + error_code(number).message()), error(number) {}
    const error_code &code() const { return error; }
};

namespace detail {

template <class It> constexpr bool is_on_device = __is_same(iterator_system_t<It>, device_system_tag);
template <class It> constexpr bool is_on_host = __is_same(iterator_system_t<It>, host_system_tag);
template <class... Its>
using common_system = std::conditional_t<(is_on_device<Its> || ...), device_system_tag,
                                         std::conditional_t<(is_on_host<Its> || ...), host_system_tag, any_system_tag>>;

inline __host__ void check(cudaError_t status, const char *what) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw system_error(status, cuda_category(), what);
}

inline __host__ void check_allocation(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw std::bad_alloc();
}

// Every copy to or from the host is of this kind.
inline __host__ void copy_and_wait(void *to, const void *from, size_t bytes, cudaStream_t stream = 0) {
    if (bytes == 0) return;
    detail::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy failed");
    detail::check(cudaStreamSynchronize(stream), "copy: failed to synchronize");
}

struct policy {};

struct serial_policy : policy {
    template <class Allocator> serial_policy operator()(Allocator &&) const { return *this; }
};

// The user's source of temporary memory, whatever its type.
struct scratch_source {
    void *allocator = nullptr;
    void *(*allocate)(void *allocator, size_t bytes) = nullptr;
    void (*deallocate)(void *allocator, void *memory, size_t bytes) = nullptr;
};

struct device_policy : policy {
    cudaStream_t stream = 0;
    bool waits = true;
    scratch_source source;

    constexpr device_policy(bool waits = true) : waits(waits) {}

    device_policy on(cudaStream_t chosen) const {
        device_policy changed = *this;
        changed.stream = chosen;
        return changed;
    }

    template <class Given> device_policy operator()(Given &&given) const {
        using Allocator = std::__plain<Given>;
        using Pointer = decltype(std::declval<Allocator &>().allocate(1));
        using Element = typename Allocator::value_type;
        device_policy changed = *this;
        changed.source.allocator = (void *)&given;
        changed.source.allocate = [](void *allocator, size_t bytes) {
            Pointer memory = ((Allocator *)allocator)->allocate(__sl_parallel::parts(bytes, sizeof(Element)));
            return (void *)thrust::raw_pointer_cast(memory);
        };
        changed.source.deallocate = [](void *allocator, void *memory, size_t bytes) {
            size_t count = __sl_parallel::parts(bytes, sizeof(Element));
            ((Allocator *)allocator)->deallocate(Pointer((Element *)memory), count);
        };
        return changed;
    }
};

}

inline constexpr detail::serial_policy host{}, seq{};
inline constexpr detail::device_policy device{};

namespace cuda_cub {
inline constexpr detail::device_policy par{}, par_nosync{false};
using tag = device_system_tag;
using par_t = detail::device_policy;
using execute_on_stream = detail::device_policy;
}

namespace system {
using thrust::system_error, thrust::error_code, thrust::cuda_category;
namespace cuda { using namespace thrust::cuda_cub; }
namespace cpp { inline constexpr thrust::detail::serial_policy par{}; }
}
namespace cuda { using namespace thrust::system::cuda; }
namespace cpp { using namespace thrust::system::cpp; }

}
