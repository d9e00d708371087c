// GNU getopt: options may follow operands, which end up from argv[optind] on.
#pragma once
#include <stdio.h>
#include <string.h>

#define no_argument 0
#define required_argument 1
#define optional_argument 2

struct option {
    const char *name;
    int has_arg;
    int *flag;
    int val;
};

inline char *optarg = nullptr;
inline int optind = 1, opterr = 1, optopt = '?';

// What is left of a group such as -abc, and the operands passed over so far.
inline char *__sl_option_letters = nullptr;
inline int __sl_operands_start = 1, __sl_operands_end = 1;

struct __sl_option_parser {
    int count;
    char **arguments;
    const char *letters;

    int complain(const char *format, const char *name, bool missing_value) {
        bool silent = letters[letters[0] == '+'] == ':';
        if (opterr && !silent) fprintf(stderr, format, arguments[0], name);
        return silent && missing_value ? ':' : '?';
    }

    // Moves the options just read in front of the operands passed over before them.
    void gather_operands() {
        for (; __sl_operands_end < optind; __sl_operands_start++, __sl_operands_end++) {
            char *moved = arguments[__sl_operands_end];
            for (int i = __sl_operands_end; i > __sl_operands_start; i--) arguments[i] = arguments[i - 1];
            arguments[__sl_operands_start] = moved;
        }
    }

    bool find_option() {
        if (optind == 0) optind = 1;
        if (__sl_operands_end > optind) __sl_operands_start = __sl_operands_end = optind;
        gather_operands();
        for (; optind < count; __sl_operands_end = ++optind) {
            if (!strcmp(arguments[optind], "--")) {
                optind++;
                gather_operands();
                break;
            }
            if (arguments[optind][0] == '-' && arguments[optind][1]) return true;
            if (letters[0] == '+') break;
        }
        optind = __sl_operands_start;
        return false;
    }

    int short_option() {
        char name[2] = {*__sl_option_letters++, 0};
        char *rest = __sl_option_letters;
        const char *known = name[0] == ':' ? nullptr : strchr(letters, name[0]);
        bool takes_value = known && known[1] == ':';
        if (takes_value || !*rest) __sl_option_letters = nullptr, optind++;
        if (takes_value && *rest) optarg = rest;
        bool needs_next = takes_value && !*rest && known[2] != ':';
        if (needs_next && optind < count) optarg = arguments[optind++];
        if (known && (optarg || !needs_next)) return name[0];
        optopt = name[0];
        return complain(known ? "%s: option requires an argument -- '%s'\n" : "%s: invalid option -- '%s'\n", name,
                        known);
    }

    int long_option(const option *options, int *index) {
        char *name = arguments[optind++] + 2;
        size_t length = strcspn(name, "=");
        const option *found = nullptr;
        int matches = 0;
        for (const option *each = options; each->name; each++) {
            if (strncmp(each->name, name, length)) continue;
            found = each;
            matches = each->name[length] ? matches + 1 : 1;
            if (!each->name[length]) break;
        }
        optopt = matches == 1 ? found->val : 0;
        if (matches == 0) return complain("%s: unrecognized option '--%s'\n", name, false);
        if (matches > 1) return complain("%s: option '--%s' is ambiguous\n", name, false);
        if (name[length]) {
            if (found->has_arg == no_argument)
                return complain("%s: option '--%s' doesn't allow an argument\n", found->name, false);
            optarg = name + length + 1;
        } else if (found->has_arg == required_argument) {
            if (optind == count) return complain("%s: option '--%s' requires an argument\n", found->name, true);
            optarg = arguments[optind++];
        }
        if (index) *index = found - options;
        if (found->flag) *found->flag = found->val;
        return found->flag ? 0 : found->val;
    }
};

inline int getopt_long(int argc, char *const *argv, const char *letters, const option *options, int *index) {
    __sl_option_parser parser = {argc, (char **)argv, letters};
    optarg = nullptr;
    if (!__sl_option_letters) {
        if (!parser.find_option()) return -1;
        if (options && argv[optind][1] == '-') return parser.long_option(options, index);
        __sl_option_letters = argv[optind] + 1;
    }
    return parser.short_option();
}

inline int getopt(int argc, char *const *argv, const char *letters) {
    return getopt_long(argc, argv, letters, nullptr, nullptr);
}
