#pragma once

struct utsname {
    char sysname[65], nodename[65], release[65], version[65], machine[65];
};

inline int uname(utsname *about) {
    *about = {"Linux", "streamlanes", "6.1.0", "simulated", "x86_64"};
    return 0;
}
