// Building, searching and converting std::string.
#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>
using namespace std;

static string trimmed(const string &s)
{
    size_t first = s.find_first_not_of(" \t"), last = s.find_last_not_of(" \t");
    return first == string::npos ? "" : s.substr(first, last - first + 1);
}

int main()
{
    string s = trimmed("\t kernel launch  ");
    s.insert(0, "a ").append(2, '!').replace(2, 6, "memcpy") += '?';
    s += s;
    cout << s << ' ' << s.length() << ' ' << s.rfind("launch") << ' ' << s.find('!', 17) << ' ' << (s.find("none") == s.npos) << endl;
    s.erase(remove(s.begin(), s.end(), ' '), s.end());
    s.erase(14);
    transform(s.begin(), s.end(), s.begin(), ::toupper);
    cout << s << ' ' << string(s.rbegin(), s.rend()) << ' ' << s.compare(1, 3, "MEM") << ' ' << ('<' + s + ">") << endl;

    string empty, moved = std::move(s), braces{"abc", 2}, letters{'x', 'y'};
    s = {};
    s.resize(3, '-');
    s.insert(s.begin() + 1, '+');
    s.pop_back();
    cout << '[' << empty.c_str() << "] " << moved.front() << moved.at(1) << braces << letters << s << ' '
         << ("abc" < braces) << (braces != "ab") << (letters >= braces) << endl;

    size_t used;
    cout << stoi(" 42 lanes", &used) + 1 << ' ' << used << ' ' << stoul("ff", nullptr, 16) << ' ' << stod("2.5e3") << ' '
         << to_string(1.5f) + to_string(-7) + to_string(8ul) << endl;
    for (const char *bad : {"lanes", "99999999999"}) {
        try { stoi(bad); }
        catch (const invalid_argument &e) { cout << "invalid: " << e.what() << endl; }
        catch (const out_of_range &e) { cout << "range: " << e.what() << endl; }
    }
    try { braces.substr(5); } catch (exception &e) { cout << e.what() << endl; }

    constexpr string_view path = "samples/streams/async.cu";
    string_view name = path.substr(path.find_last_of('/') + 1);
    name.remove_suffix(3);
    cout << name << ' ' << path.size() << ' ' << (name == "async"sv) << ' ' << string(name) + "!"s << endl;
    return 0;
}
