//! Which header a name stands for, and which libraries are known to be missing.

/// The files under `include/`, sorted by name.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

macro_rules! forwards {
    ($($target:literal: $($name:literal)+;)*) => {
        &[$($(($name, concat!("#include <", $target, ">\n"))),+),*]
    };
}

/// Headers that only bring in another one. The C headers declare their names in `std` themselves.
const FORWARDS: &[(&str, &str)] = forwards! {
    "assert.h": "cassert";
    "ctype.h": "cctype";
    "errno.h": "cerrno" "sys/errno.h";
    "float.h": "cfloat";
    "inttypes.h": "cinttypes";
    "limits.h": "climits";
    "locale.h": "clocale";
    "signal.h": "csignal";
    "stdarg.h": "cstdarg";
    "stdint.h": "cstdint";
    "stdio.h": "cstdio";
    "stdlib.h": "cstdlib" "malloc.h" "alloca.h";
    "string.h": "cstring" "strings.h" "memory.h";
    "time.h": "ctime";
    "pthread.h": "sched.h";
    "nvToolsExt.h": "nvToolsExtCuda.h" "nvtx3/nvToolsExtCuda.h";
    "mutex": "shared_mutex";
    "bits/stream_base.h": "ios" "iosfwd" "streambuf";
    "stddef.h": "stdbool.h" "cstdbool" "stdalign.h" "iso646.h" "ciso646" "features.h" "version";
    "prelude.h": "cuda_runtime.h" "device_launch_parameters.h" "device_functions.h" "builtin_types.h"
        "driver_types.h" "driver_functions.h" "host_defines.h" "vector_types.h" "vector_functions.h"
        "math_functions.h" "common_functions.h" "device_atomic_functions.h" "device_types.h"
        "cuda_device_runtime_api.h" "sm_20_atomic_functions.h" "sm_20_intrinsics.h"
        "sm_30_intrinsics.h" "sm_32_intrinsics.h" "sm_60_atomic_functions.h";
    "cooperative_groups/reduce.h": "cooperative_groups/scan.h";
};

/// What a missing header belongs to, by the start of its name. The first match counts.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("Thrust", &["thrust/"]),
    ("CUB", &["cub/"]),
    ("cuBLAS", &["cublas"]),
    ("cuFFT", &["cufft"]),
    ("cuRAND", &["curand"]),
    ("cuSPARSE", &["cusparse"]),
    ("cuSOLVER", &["cusolver"]),
    ("cuDNN", &["cudnn"]),
    ("CUTLASS", &["cutlass/", "cute/"]),
    ("CUPTI", &["cupti"]),
    ("NCCL", &["nccl"]),
    ("NPP", &["npp"]),
    ("NVML", &["nvml"]),
    ("NVRTC", &["nvrtc"]),
    ("TensorRT", &["NvInfer", "NvOnnx"]),
    ("PyTorch", &["torch/", "ATen/", "c10/"]),
    ("OpenCV", &["opencv"]),
    ("Boost", &["boost/"]),
    ("MPI", &["mpi.h"]),
    ("OpenACC", &["openacc.h"]),
    ("OpenCL", &["CL/", "OpenCL/"]),
    ("half-precision arithmetic", &["cuda_fp16", "cuda_bf16", "cuda_fp8"]),
    ("tensor core arithmetic", &["mma.h"]),
    ("copying asynchronously within a kernel", &["cuda_pipeline", "cooperative_groups/memcpy_async"]),
    ("libcu++", &["cuda/", "cuda_awbarrier"]),
    ("texture memory", &["texture_", "surface_", "cuda_texture_types", "channel_descriptor"]),
    ("the CUDA driver API", &["helper_cuda_drvapi", "cudaTypedefs"]),
    (
        "graphics",
        &["GL/", "GLES", "GLUT/", "GLFW/", "OpenGL/", "EGL/", "X11/", "d3d", "vulkan/", "SDL", "helper_gl"],
    ),
    ("graphics interoperation", &["cuda_gl_", "cuda_d3d", "cuda_egl_", "cudaGL", "cudaEGL"]),
    ("the Windows API", &["windows.h", "Windows.h", "conio.h", "tchar.h", "process.h", "direct.h"]),
    ("networking", &["sys/socket.h", "sys/un.h", "netinet/", "arpa/", "netdb.h"]),
    ("running other processes", &["sys/wait.h", "spawn.h", "dlfcn.h", "sys/ipc.h", "sys/shm.h"]),
    ("working with folders", &["dirent.h", "filesystem"]),
    ("x86 vector code", &["immintrin.h", "xmmintrin.h", "emmintrin.h", "x86intrin.h"]),
    ("setjmp", &["setjmp.h", "csetjmp"]),
    ("wide text", &["wchar.h", "cwchar", "wctype.h", "cwctype", "codecvt"]),
];

/// Standard headers that are missing. These match in full, since `any.h` may be a user's own.
const MISSING_STANDARD: &[(&str, &[&str])] = &[
    ("C++20", &["ranges", "span", "concepts", "format", "coroutine", "barrier", "latch", "numbers", "bit"]),
    (
        "this part of the C++ library",
        &["regex", "variant", "any", "valarray", "locale", "execution", "forward_list", "charconv"],
    ),
];

/// The text of the built-in header that `#include <name>` finds.
pub fn header(name: &str) -> Option<&'static str> {
    let file = FILES.binary_search_by_key(&name, |file| file.0).ok().map(|index| &FILES[index]);
    file.or_else(|| FORWARDS.iter().find(|forward| forward.0 == name)).map(|found| found.1)
}

/// Every name that [`header`] knows.
pub fn header_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().chain(FORWARDS).map(|entry| entry.0)
}

/// The library or feature that a missing header belongs to, such as "Thrust".
pub fn unsupported_header(name: &str) -> Option<&'static str> {
    let by_prefix = UNSUPPORTED.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start)));
    let by_name = || MISSING_STANDARD.iter().find(|(_, names)| names.contains(&name));
    by_prefix.or_else(by_name).map(|found| found.0)
}
