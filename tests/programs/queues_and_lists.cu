// deque, list, queue and stack.
#include <algorithm>
#include <deque>
#include <iostream>
#include <list>
#include <queue>
#include <stack>
#include <string>
using namespace std;

template <template <class...> class Container, class T> void dump(const Container<T> &items)
{
    for (typename Container<T>::const_iterator i = items.begin(); i != items.end(); ++i) cout << *i << " ";
    cout << "(" << items.size() << ")" << endl;
}

int main()
{
    deque<int> window(1, 1000);
    int &anchor = window.front();
    for (int i = 0; i < 300; i++) i % 3 ? window.push_back(i) : window.push_front(-i);
    cout << anchor << " " << window[100] << " " << window.front() << " " << window.back() << endl;
    for (int i = 0; i < 1000; i++) { window.push_back(window.front()); window.pop_front(); }
    window.erase(window.begin() + 4, window.end() - 4);
    window.insert(window.begin() + 2, {7, 8});
    sort(window.begin(), window.end());
    dump(window);

    list<string> steps = {"upload", "kernel", "download"}, extra(2, "wait");
    steps.splice(++steps.begin(), extra);
    steps.push_front("alloc");
    steps.unique();
    dump(steps);
    steps.sort();
    steps.reverse();
    steps.remove("kernel");
    dump(steps);

    int distance[6] = {0, -1, -1, -1, -1, -1};
    queue<int> frontier;
    stack<int> visited;
    for (frontier.push(0); !frontier.empty(); frontier.pop()) {
        int at = frontier.front();
        visited.push(at);
        for (int to : {(at + 2) % 6, (at * 2 + 1) % 6})
            if (distance[to] < 0) distance[to] = distance[at] + 1, frontier.push(to);
    }
    for (; visited.size(); visited.pop()) cout << visited.top() << "@" << distance[visited.top()] << " ";
    cout << endl;
}
