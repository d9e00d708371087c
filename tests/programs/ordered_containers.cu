// map, set and their multi forms.
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

using std::cout;
using std::string;

struct ByLength {
    bool operator()(const string &a, const string &b) const { return a.size() < b.size(); }
};

int main() {
    std::istringstream text("copy launch copy wait record wait copy free");
    std::map<string, int> counts;
    for (string word; text >> word;) ++counts[word];
    std::multimap<int, string, std::greater<int>> ranking;
    for (const auto &[word, count] : counts) ranking.insert(std::make_pair(count, word));
    for (std::multimap<int, string, std::greater<int>>::const_iterator it = ranking.begin(); it != ranking.end(); it++)
        cout << it->first << ":" << (*it).second << " ";
    cout << ranking.count(1) << "\n";

    if (auto [where, fresh] = counts.insert({"copy", 0}); !fresh) cout << "kept " << where->second << "\n";
    counts.insert_or_assign("sync", 5);
    counts.erase("free");
    for (auto it = counts.begin(); it != counts.end();) it = it->second == 1 ? counts.erase(it) : std::next(it);
    const auto frozen = counts;
    cout << frozen.size() << frozen.rbegin()->first << frozen.at("wait") << (frozen == counts) << (frozen.find("x") == frozen.end()) << "\n";
    try { frozen.at("none"); } catch (std::out_of_range &e) { cout << e.what() << "\n"; }

    std::set<int> numbers;
    for (int i = 0; i < 2000; i++) numbers.insert(i * 7919 % 1009);
    for (int i = 0; i < 1009; i += 3) numbers.erase(i);
    long sum = 0;
    for (int n : numbers) sum = (sum * 31 + n) % 1000003;
    cout << numbers.size() << " " << sum << " " << *numbers.lower_bound(300) << " " << *numbers.upper_bound(301) << " " << *--numbers.end() << "\n";

    std::multiset<string, ByLength> words{"ccc", "a", "bb", "aaa", "b"};
    for (auto &word : words) cout << word << " ";
    std::map<std::pair<int, int>, std::vector<int>> cells = {{{1, 2}, {3, 4}}, {{0, 9}, {}}};
    cells[{1, 2}].push_back(5);
    std::map<int, std::unique_ptr<string>> owned;
    owned[2] = std::make_unique<string>("two");
    owned.emplace(1, std::make_unique<string>("one"));
    auto taken = std::move(owned);
    cout << cells.begin()->first.second << cells[{1, 2}].size() << *taken.begin()->second << owned.empty() << "\n";
}
