// Single functions that are not simulated, so that using one says so. The front end knows whole
// families, such as textures, by the beginnings of their names.
#pragma once

#define __SL_UNAVAILABLE(what) __attribute__((unavailable(what)))

__SL_UNAVAILABLE("arithmetic with directed rounding") int __fadd_rd(...), __fadd_ru(...), __fadd_rz(...),
    __fmul_rd(...), __fmul_ru(...), __fmul_rz(...), __dadd_rd(...), __dadd_ru(...), __dmul_rd(...), __dmul_ru(...);
__SL_UNAVAILABLE("running other processes") int popen(...);
