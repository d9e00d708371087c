// The few operations in which all algorithms are written: once as loops, and once as kernels in a stream.
// The second kind allocates, waits and copies where Thrust 3.0 does.
#pragma once

namespace thrust::detail {

struct serial {
    static constexpr bool is_parallel = false;

    void *allocate(size_t bytes) const { return malloc(bytes); }
    void release(void *memory, size_t) const { free(memory); }
    void finish() const {}

    template <class Visit> void start_each(long count, Visit visit) const {
        for (long i = 0; i < count; i++) visit(i);
    }
    template <class Visit> void each(long count, Visit visit) const { start_each(count, visit); }

    template <class T, class Load, class Join> T reduce(long count, Load load, T total, Join join) const {
        for (long i = 0; i < count; i++) total = join(total, (T)load(i));
        return total;
    }

    // As __sl_parallel::scan.
    template <class T, class Load, class Join, class Store> void scan(long count, Load load, Join join, Store store) const {
        if (count <= 0) return;
        T before = load(0);
        store(0, before, before);
        for (long i = 1; i < count; i++) {
            T total = join(before, (T)load(i));
            store(i, before, total);
            before = total;
        }
    }

    // The same, with a `store` that gives a count. That of the last element is the result.
    template <class T, class Load, class Join, class Store>
    long counting_scan(long count, Load load, Join join, Store store) const {
        long result = 0;
        scan<T>(count, load, join, [&](long i, T &before, T &total) { result = store(i, before, total); });
        return result;
    }

    template <class T, class Load, class Less, class Store> void sort(long count, Load load, Less less, Store store) const {
        if constexpr (__builtin_is_device()) {
            for (long i = 1; i < count; i++) {
                T value = load(i);
                long place = i;
                for (; place > 0; place--) {
                    T other = load(place - 1);
                    if (!less(value, other)) break;
                    store(place, other);
                }
                store(place, value);
            }
        } else {
            std::vector<T> sorted;
            sorted.reserve(count);
            for (long i = 0; i < count; i++) sorted.push_back(load(i));
            std::stable_sort(sorted.data(), sorted.data() + count, less);
            for (long i = 0; i < count; i++) store(i, sorted[i]);
        }
    }
};

template <class T, class Executor> struct temporary {
    const Executor &executor;
    size_t bytes;
    T *elements;

    temporary(const Executor &executor, size_t count)
        : executor(executor), bytes(count * sizeof(T)), elements((T *)executor.allocate(bytes)) {}
    temporary(const temporary &) = delete;
    ~temporary() { executor.release(elements, bytes); }
};

// Within a kernel, each thread does all of the work by itself.
#define __SL_SERIAL_IN_KERNELS(...) if constexpr (__builtin_is_device()) return serial().__VA_ARGS__; else

struct parallel {
    static constexpr bool is_parallel = true;
    device_policy policy;

    void *allocate(size_t bytes) const {
        __SL_SERIAL_IN_KERNELS(allocate(bytes)) {
            if (policy.source.allocator) return policy.source.allocate(policy.source.allocator, bytes);
            void *memory = nullptr;
            check_allocation(policy.waits ? cudaMalloc(&memory, bytes) : cudaMallocAsync(&memory, bytes, policy.stream));
            return memory;
        }
    }

    void release(void *memory, size_t bytes) const {
        __SL_SERIAL_IN_KERNELS(release(memory, bytes)) {
            if (policy.source.allocator) policy.source.deallocate(policy.source.allocator, memory, bytes);
            else if (policy.waits) cudaFree(memory);
            else cudaFreeAsync(memory, policy.stream);
        }
    }

    __host__ void wait() const {
        detail::check(cudaPeekAtLastError(), "a launch failed");
        detail::check(cudaStreamSynchronize(policy.stream), "failed to synchronize");
    }

    void finish() const {
        __SL_SERIAL_IN_KERNELS(finish()) {
            if (policy.waits) wait();
            else detail::check(cudaPeekAtLastError(), "a launch failed");
        }
    }

    template <class T> __host__ T fetch(const T *result) const {
        __sl_parallel::raw_storage<T, 1> value;
        wait();
        detail::copy_and_wait(value.bytes, result, sizeof(T), policy.stream);
        return value[0];
    }

    template <class Visit> void start_each(long count, Visit visit) const {
        __SL_SERIAL_IN_KERNELS(each(count, visit)) __sl_parallel::each(policy.stream, count, visit);
    }

    template <class Visit> void each(long count, Visit visit) const {
        start_each(count, visit);
        if (count > 0) finish();
    }

    template <class T, class Load, class Join> T reduce(long count, Load load, T start, Join join) const {
        __SL_SERIAL_IN_KERNELS(reduce(count, load, start, join)) {
            if (count <= 0) return start;
            temporary<T, parallel> scratch(*this, 1 + __sl_parallel::reduce_bytes<T>(count) / sizeof(T));
            T *result = scratch.elements;
            auto keep = [=](T &total) mutable { *result = join(start, total); };
            __sl_parallel::reduce<T>(policy.stream, result + 1, count, load, join, keep);
            return fetch(result);
        }
    }

    template <class T, class Load, class Join, class Store> void scan(long count, Load load, Join join, Store store) const {
        __SL_SERIAL_IN_KERNELS(scan<T>(count, load, join, store)) {
            if (count <= 0) return;
            temporary<T, parallel> scratch(*this, __sl_parallel::scan_bytes<T>(count) / sizeof(T));
            __sl_parallel::scan<T>(policy.stream, scratch.elements, count, load, join, store);
            finish();
        }
    }

    template <class T, class Load, class Join, class Store>
    long counting_scan(long count, Load load, Join join, Store store) const {
        __SL_SERIAL_IN_KERNELS(counting_scan<T>(count, load, join, store)) {
            if (count <= 0) return 0;
            constexpr size_t result_bytes = 256;
            temporary<char, parallel> scratch(*this, result_bytes + __sl_parallel::scan_bytes<T>(count));
            long *result = (long *)scratch.elements;
            auto keep = [=](long i, T &before, T &total) mutable {
                long so_far = store(i, before, total);
                if (i == count - 1) *result = so_far;
            };
            __sl_parallel::scan<T>(policy.stream, (T *)(scratch.elements + result_bytes), count, load, join, keep);
            return fetch(result);
        }
    }

    template <class T, class Load, class Less, class Store> void sort(long count, Load load, Less less, Store store) const {
        __SL_SERIAL_IN_KERNELS(sort<T>(count, load, less, store)) {
            if (count <= 0) return;
            {
                temporary<T, parallel> scratch(*this, 2 * count);
                __sl_parallel::merge_sort<T>(policy.stream, scratch.elements, count, load, less, store);
            }
            finish();
        }
    }

    template <class Key>
    __host__ void radix_sort(long count, Key *keys, bool is_descending, long value_bytes, void *values) const {
        if (count <= 0) return;
        {
            // The runtime needs no second copy, but the real sort allocates and frees one.
            temporary<char, parallel> scratch(*this, count * (sizeof(Key) + value_bytes));
            __sl_parallel::radix_sort(policy.stream, count, keys, keys, is_descending, value_bytes, values, values);
        }
        finish();
    }
};

}
