//! Which header a name stands for, and which libraries are known to be missing.

use std::sync::OnceLock;

/// The files under `include/`, sorted by name.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The files under `libraries/`, sorted by name. Each stays compressed until a program includes it.
const LIBRARIES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
static UNPACKED: [OnceLock<String>; LIBRARIES.len()] = [const { OnceLock::new() }; LIBRARIES.len()];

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
    "nvtx3/nvtx3.hpp": "nvtx3.hpp";
    "mutex": "shared_mutex";
    "bits/stream_base.h": "ios" "iosfwd" "streambuf";
    "stddef.h": "stdbool.h" "cstdbool" "stdalign.h" "iso646.h" "ciso646" "features.h" "version";
    "prelude.h": "cuda_runtime.h" "device_launch_parameters.h" "device_functions.h" "builtin_types.h"
        "driver_types.h" "driver_functions.h" "host_defines.h" "vector_types.h" "vector_functions.h"
        "math_functions.h" "common_functions.h" "device_atomic_functions.h" "device_types.h"
        "cuda_device_runtime_api.h" "sm_20_atomic_functions.h" "sm_20_intrinsics.h"
        "sm_30_intrinsics.h" "sm_32_intrinsics.h" "sm_60_atomic_functions.h";
    "cooperative_groups/reduce.h": "cooperative_groups/scan.h";
    "thrust/thrust.h":
        "thrust/adjacent_difference.h" "thrust/advance.h" "thrust/binary_search.h" "thrust/copy.h"
        "thrust/count.h" "thrust/device_allocator.h" "thrust/device_delete.h" "thrust/device_free.h"
        "thrust/device_malloc.h" "thrust/device_malloc_allocator.h" "thrust/device_new.h"
        "thrust/device_ptr.h" "thrust/device_reference.h" "thrust/device_vector.h" "thrust/distance.h"
        "thrust/equal.h" "thrust/execution_policy.h" "thrust/extrema.h" "thrust/fill.h"
        "thrust/find.h" "thrust/for_each.h" "thrust/functional.h" "thrust/gather.h"
        "thrust/generate.h" "thrust/host_vector.h" "thrust/inner_product.h" "thrust/logical.h"
        "thrust/memory.h" "thrust/merge.h" "thrust/mismatch.h" "thrust/pair.h" "thrust/partition.h"
        "thrust/reduce.h" "thrust/remove.h" "thrust/replace.h" "thrust/reverse.h" "thrust/scan.h"
        "thrust/scatter.h" "thrust/sequence.h" "thrust/set_operations.h" "thrust/sort.h"
        "thrust/swap.h" "thrust/system_error.h" "thrust/tabulate.h" "thrust/transform.h"
        "thrust/transform_reduce.h" "thrust/transform_scan.h" "thrust/tuple.h"
        "thrust/uninitialized_copy.h" "thrust/uninitialized_fill.h" "thrust/unique.h"
        "thrust/universal_allocator.h" "thrust/universal_ptr.h" "thrust/universal_vector.h"
        "thrust/version.h" "thrust/zip_function.h" "thrust/detail/config.h"
        "thrust/detail/raw_pointer_cast.h"
        "thrust/detail/raw_reference_cast.h" "thrust/detail/type_traits.h" "thrust/mr/allocator.h"
        "thrust/mr/device_memory_resource.h" "thrust/mr/universal_memory_resource.h"
        "thrust/system/cuda/error.h" "thrust/system/cuda/execution_policy.h"
        "thrust/system/cuda/memory.h" "thrust/system/cuda/memory_resource.h"
        "thrust/system/cuda/vector.h" "thrust/system/cuda/experimental/pinned_allocator.h"
        "thrust/system/cpp/execution_policy.h" "thrust/system/system_error.h"
        "thrust/iterator/iterator_adaptor.h" "thrust/iterator/iterator_facade.h"
        "thrust/iterator/iterator_traits.h" "thrust/iterator/constant_iterator.h"
        "thrust/iterator/counting_iterator.h" "thrust/iterator/discard_iterator.h"
        "thrust/iterator/permutation_iterator.h" "thrust/iterator/reverse_iterator.h"
        "thrust/iterator/tabulate_output_iterator.h" "thrust/iterator/transform_iterator.h"
        "thrust/iterator/transform_input_output_iterator.h"
        "thrust/iterator/transform_output_iterator.h" "thrust/iterator/zip_iterator.h" "cuda/iterator";
    "thrust/random.h":
        "thrust/random/linear_congruential_engine.h" "thrust/random/normal_distribution.h"
        "thrust/random/uniform_int_distribution.h" "thrust/random/uniform_real_distribution.h";
    "cub/cub.cuh":
        "cub/block/block_exchange.cuh" "cub/block/block_histogram.cuh" "cub/block/block_load.cuh"
        "cub/block/block_merge_sort.cuh" "cub/block/block_radix_sort.cuh" "cub/block/block_reduce.cuh"
        "cub/block/block_scan.cuh" "cub/block/block_store.cuh" "cub/warp/warp_reduce.cuh"
        "cub/warp/warp_scan.cuh" "cub/device/device_for.cuh" "cub/device/device_histogram.cuh"
        "cub/device/device_merge_sort.cuh" "cub/device/device_partition.cuh"
        "cub/device/device_radix_sort.cuh" "cub/device/device_reduce.cuh"
        "cub/device/device_run_length_encode.cuh" "cub/device/device_scan.cuh"
        "cub/device/device_segmented_reduce.cuh" "cub/device/device_select.cuh"
        "cub/device/device_transform.cuh" "cub/iterator/constant_input_iterator.cuh"
        "cub/iterator/counting_input_iterator.cuh" "cub/iterator/discard_output_iterator.cuh"
        "cub/iterator/transform_input_iterator.cuh" "cub/thread/thread_operators.cuh"
        "cub/util_allocator.cuh" "cub/util_debug.cuh" "cub/util_type.cuh" "cub/version.cuh";
    "cuda/std/common.h":
        "cuda/std/algorithm" "cuda/std/array" "cuda/std/bitset" "cuda/std/chrono" "cuda/std/complex"
        "cuda/std/functional" "cuda/std/initializer_list" "cuda/std/iterator" "cuda/std/limits"
        "cuda/std/memory" "cuda/std/numeric" "cuda/std/optional" "cuda/std/ratio" "cuda/std/tuple"
        "cuda/std/type_traits" "cuda/std/utility" "cuda/std/cassert" "cuda/std/cfloat"
        "cuda/std/climits" "cuda/std/cmath" "cuda/std/cstddef" "cuda/std/cstdint" "cuda/std/cstdlib"
        "cuda/std/cstring" "cuda/type_traits" "cuda/utility";
    "cuda/atomic": "cuda/std/atomic";
    "cuda/barrier": "cuda/std/barrier" "cuda/latch" "cuda/std/latch" "cuda/semaphore" "cuda/std/semaphore";
    "cuda/std/mdspan": "cuda/mdspan";
    "cuda_pipeline.h": "cuda_pipeline_primitives.h";
    "curand.h": "curand_kernel.h";
    "cublas_v2.h": "cublas_api.h";
};

/// What a missing header belongs to, by the start of its name. The first match counts.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("a part of Thrust", &["thrust/"]),
    ("a part of CUB", &["cub/"]),
    ("cuBLAS's first interface", &["cublas.h"]),
    ("a part of cuBLAS", &["cublas"]),
    ("cuFFT", &["cufft"]),
    ("a part of cuRAND", &["curand"]),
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
    ("numbers of 8 bits or fewer", &["cuda_fp8", "cuda_fp6", "cuda_fp4"]),
    ("tensor core arithmetic", &["mma.h"]),
    ("a part of libcu++", &["cuda/", "cuda_awbarrier"]),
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
    let plain = file.or_else(|| FORWARDS.iter().find(|forward| forward.0 == name)).map(|found| found.1);
    plain.or_else(|| library_header(name))
}

fn library_header(name: &str) -> Option<&'static str> {
    let index = LIBRARIES.binary_search_by_key(&name, |file| file.0).ok()?;
    Some(UNPACKED[index].get_or_init(|| {
        let bytes = miniz_oxide::inflate::decompress_to_vec(LIBRARIES[index].1);
        String::from_utf8(bytes.expect("the build compressed it")).expect("the build read it as text")
    }))
}

/// Every name that [`header`] knows.
pub fn header_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().chain(FORWARDS).map(|entry| entry.0).chain(LIBRARIES.iter().map(|entry| entry.0))
}

/// The library or feature that a missing header belongs to, such as "cuFFT".
pub fn unsupported_header(name: &str) -> Option<&'static str> {
    if header(name).is_some() {
        return None;
    }
    let by_prefix = UNSUPPORTED.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start)));
    let by_name = || MISSING_STANDARD.iter().find(|(_, names)| names.contains(&name));
    by_prefix.or_else(by_name).map(|found| found.0)
}
