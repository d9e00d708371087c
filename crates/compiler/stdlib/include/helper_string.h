// Command-line helpers with the names that NVIDIA's samples use. An option is -name or --name=value.
#pragma once
#include <fstream>
#include <string>

#define STRCASECMP strcasecmp
#define STRNCASECMP strncasecmp
#define STRCPY(to, size, from) strcpy(to, from)
#define FOPEN(file, path, mode) (file = fopen(path, mode))
#define FOPEN_FAIL(result) (result == NULL)
#define SSCANF sscanf
#define SPRINTF sprintf
#define EXIT_WAIVED 2

// The value of the last option of that name: empty if it has none, and null if it is absent.
inline const char *__sl_option_value(int argc, const char **argv, const char *name) {
    size_t length = strlen(name);
    for (int i = argc - 1; i > 0; i--) {
        const char *given = argv[i] + strspn(argv[i], "-");
        if (strcspn(given, "=") == length && !strncasecmp(given, name, length))
            return given + length + (given[length] == '=');
    }
    return nullptr;
}

inline bool checkCmdLineFlag(int argc, const char **argv, const char *name) {
    return __sl_option_value(argc, argv, name);
}

inline bool getCmdLineArgumentString(int argc, const char **argv, const char *name, char **value) {
    return *value = (char *)__sl_option_value(argc, argv, name);
}

inline int getCmdLineArgumentInt(int argc, const char **argv, const char *name) {
    const char *value = __sl_option_value(argc, argv, name);
    return value ? atoi(value) : 0;
}

inline float getCmdLineArgumentFloat(int argc, const char **argv, const char *name) {
    const char *value = __sl_option_value(argc, argv, name);
    return value ? atof(value) : 0;
}

template <class T> bool getCmdLineArgumentValue(int argc, const char **argv, const char *name, T *value) {
    bool given = checkCmdLineFlag(argc, argv, name);
    if (given) *value = (T)getCmdLineArgumentInt(argc, argv, name);
    return given;
}

inline char *sdkFindFilePath(const char *name, const char *) {
    for (std::string path : {std::string(name), std::string("data/") + name})
        if (std::ifstream(path).is_open()) return strdup(path.c_str());
    return nullptr;
}
