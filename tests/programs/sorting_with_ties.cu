// The order in which the sorts and heaps leave equal keys.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <queue>
#include <vector>

struct Job { int priority, id; };
bool operator<(const Job &a, const Job &b) { return a.priority < b.priority; }

static void show(const char *title, const std::vector<Job> &jobs, size_t count = 60) {
    printf("%s:", title);
    for (size_t i = 0; i < count; i++) printf(" %d", jobs[i].id);
    printf("\n");
}

int main() {
    std::vector<Job> jobs;
    for (int i = 0; i < 60; i++) jobs.push_back({i * 37 % 11, i});

    auto work = jobs;
    std::sort(work.begin(), work.end());
    show("sort", work);
    work = jobs;
    std::stable_sort(work.rbegin(), work.rend());
    show("stable, backwards", work);
    work = jobs;
    std::partial_sort(work.begin(), work.begin() + 9, work.end(), [](const Job &a, const Job &b) { return b < a; });
    show("partial", work, 9);
    work = jobs;
    std::nth_element(work.begin(), work.begin() + 30, work.end());
    show("nth", work);
    work = jobs;
    std::partition(work.begin(), work.end(), [](Job j) { return j.priority % 2; });
    show("partition", work);

    std::priority_queue<Job> waiting(jobs.begin(), jobs.begin() + 20);
    for (int i = 20; i < 60; i++) waiting.push(jobs[i]);
    for (work.clear(); !waiting.empty(); waiting.pop()) work.push_back(waiting.top());
    show("heap", work);

    std::priority_queue<std::pair<float, int>, std::vector<std::pair<float, int>>, std::greater<>> events;
    events.emplace(2.5f, 1);
    events.push({0.5f, 2});
    float plain[] = {3, 1, 2};
    std::sort(plain, plain + 3, std::greater<float>());
    printf("%d %g %d\n", events.top().second, plain[0], std::is_sorted(std::begin(plain), std::end(plain)));
}
