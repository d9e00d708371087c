// Where vectors get their memory.
#pragma once

namespace thrust {

namespace detail {

template <template <class> class Pointer, cudaError_t (*Allocate)(void **, size_t), cudaError_t (*Free)(void *)>
struct memory_resource {
    template <class T> using pointer_to = Pointer<T>;
    using pointer = Pointer<void>;

    __host__ pointer allocate(size_t bytes, size_t = 0) {
        void *memory = nullptr;
        check_allocation(Allocate(&memory, bytes));
        return pointer(memory);
    }
    __host__ void deallocate(pointer memory, size_t = 0, size_t = 0) { Free(memory.get()); }
};

inline __host__ cudaError_t allocate_on_device(void **memory, size_t bytes) { return cudaMalloc(memory, bytes); }
inline __host__ cudaError_t allocate_managed(void **memory, size_t bytes) { return cudaMallocManaged(memory, bytes); }
inline __host__ cudaError_t allocate_pinned(void **memory, size_t bytes) { return cudaMallocHost(memory, bytes); }
inline __host__ cudaError_t free_on_device(void *memory) { return cudaFree(memory); }
inline __host__ cudaError_t free_pinned(void *memory) { return cudaFreeHost(memory); }

}

struct device_memory_resource
    : detail::memory_resource<device_ptr, detail::allocate_on_device, detail::free_on_device> {};
struct universal_memory_resource
    : detail::memory_resource<universal_ptr, detail::allocate_managed, detail::free_on_device> {};
struct universal_host_pinned_memory_resource
    : detail::memory_resource<universal_ptr, detail::allocate_pinned, detail::free_pinned> {};

namespace mr {

template <class T, class Resource> struct stateless_resource_allocator {
    using value_type = T;
    using size_type = size_t;
    using difference_type = ptrdiff_t;
    using pointer = typename Resource::template pointer_to<T>;
    using const_pointer = typename Resource::template pointer_to<const T>;
    template <class U> struct rebind { using other = stateless_resource_allocator<U, Resource>; };

    stateless_resource_allocator() {}
    template <class U> stateless_resource_allocator(const stateless_resource_allocator<U, Resource> &) {}
    __host__ pointer allocate(size_t count) { return pointer(Resource().allocate(count * sizeof(T)).get()); }
    __host__ void deallocate(pointer memory, size_t) { Resource().deallocate(typename Resource::pointer(memory.get())); }
    bool operator==(const stateless_resource_allocator &) const { return true; }
    bool operator!=(const stateless_resource_allocator &) const { return false; }
};

}

template <class T> struct device_allocator : mr::stateless_resource_allocator<T, device_memory_resource> {
    device_allocator() {}
    template <class U> device_allocator(const device_allocator<U> &) {}
};
template <class T> struct device_malloc_allocator : device_allocator<T> {};
template <class T> using universal_allocator = mr::stateless_resource_allocator<T, universal_memory_resource>;
template <class T>
using universal_host_pinned_allocator = mr::stateless_resource_allocator<T, universal_host_pinned_memory_resource>;

template <class T = void> __host__ device_ptr<T> device_malloc(size_t count) {
    __sl_library_call call(__sl_thrust_container, "thrust::device_malloc");
    size_t each = sizeof(std::conditional_t<std::is_void<T>::value, char, T>);
    return device_ptr<T>(device_memory_resource().allocate(count * each).get());
}
inline __host__ void device_free(device_ptr<void> memory) {
    __sl_library_call call(__sl_thrust, "thrust::device_free");
    cudaFree(memory.get());
}
template <class T> __host__ device_ptr<T> device_new(size_t count = 1) {
    __sl_library_call call(__sl_thrust, "thrust::device_new");
    device_ptr<T> memory = thrust::device_malloc<T>(count);
    thrust::fill_n(memory, count, T());
    return memory;
}
template <class T> __host__ void device_delete(device_ptr<T> memory, size_t = 1) { thrust::device_free(memory); }

namespace cuda_cub {

using memory_resource = device_memory_resource;
using thrust::universal_memory_resource, thrust::universal_host_pinned_memory_resource;
using thrust::universal_allocator, thrust::universal_host_pinned_allocator;
template <class T> using allocator = device_allocator<T>;
template <class T = void> __host__ device_ptr<T> malloc(size_t count) { return thrust::device_malloc<T>(count); }
inline __host__ void free(device_ptr<void> memory) { thrust::device_free(memory); }

// What older toolkits have for pinned host vectors.
namespace experimental {
template <class T> struct pinned_allocator : std::allocator<T> {
    template <class U> struct rebind { using other = pinned_allocator<U>; };
    __host__ T *allocate(size_t count) { return universal_host_pinned_allocator<T>().allocate(count).get(); }
    __host__ void deallocate(T *memory, size_t) { cudaFreeHost(memory); }
};
}

}

}
