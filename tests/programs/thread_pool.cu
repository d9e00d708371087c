// A pool of workers with a condition variable, futures and atomics.
#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <iostream>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

class Pool {
public:
    explicit Pool(size_t size) {
        while (size--) workers.emplace_back(&Pool::work, this);
    }

    ~Pool() {
        {
            std::scoped_lock lock(mutex);
            stopping = true;
        }
        wake.notify_all();
        for (std::thread &worker : workers) worker.join();
    }

    template <class F, class... Args>
    auto submit(F &&f, Args &&...args) -> std::future<std::invoke_result_t<F, Args...>> {
        using Result = std::invoke_result_t<F, Args...>;
        auto task = std::make_shared<std::packaged_task<Result()>>(std::bind(std::forward<F>(f), std::forward<Args>(args)...));
        std::lock_guard<std::mutex> lock(mutex);
        tasks.emplace([task] { (*task)(); });
        wake.notify_one();
        return task->get_future();
    }

private:
    void work() {
        for (;;) {
            std::unique_lock<std::mutex> lock(mutex);
            wake.wait(lock, [this] { return stopping || !tasks.empty(); });
            if (tasks.empty()) return;
            auto task = std::move(tasks.front());
            tasks.pop();
            lock.unlock();
            task();
        }
    }

    std::mutex mutex;
    std::condition_variable wake;
    std::queue<std::function<void()>> tasks;
    std::vector<std::thread> workers;
    bool stopping = false;
};

int main() {
    std::atomic<long> total{0};
    std::once_flag once;
    std::vector<std::future<int>> results;
    Pool pool(3);
    for (int i = 0; i < 6; ++i)
        results.push_back(pool.submit([&](int n) {
            std::call_once(once, [&] { total += 1000; });
            if (n == 4) throw std::domain_error("four");
            total.fetch_add(n, std::memory_order_relaxed);
            return n * n;
        }, i));
    for (auto &result : results) {
        try { std::cout << result.get() << ' '; } catch (const std::exception &e) { std::cout << e.what() << ' '; }
    }

    std::promise<void> go;
    std::atomic_bool done(false);
    auto late = std::async(std::launch::async, [&, start = go.get_future()]() mutable { start.get(); done = true; return std::string("late"); });
    auto lazy = std::async(std::launch::deferred, [](int x) { return x + 1; }, 6);
    std::cout << (late.wait_for(std::chrono::milliseconds(2)) == std::future_status::timeout);
    go.set_value();
    while (!done) std::this_thread::yield();
    std::cout << late.get() << lazy.get() << late.valid() << ' ' << total << '\n';
}
