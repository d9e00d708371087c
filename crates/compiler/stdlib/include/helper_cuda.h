// Error checks and the choice of a GPU, with the names and the output that NVIDIA's samples have.
#pragma once
#include <helper_string.h>
#include <prelude.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define checkCudaErrors(call) check((call), #call, __FILE__, __LINE__)
#define getLastCudaError(message) __getLastCudaError(message, __FILE__, __LINE__)
#define printLastCudaError(message) __printLastCudaError(message, __FILE__, __LINE__)

inline const char *_cudaGetErrorEnum(cudaError_t error) { return cudaGetErrorName(error); }

template <class T> void check(T result, const char *call, const char *file, int line) {
    if (!result) return;
    fprintf(stderr, "CUDA error at %s:%d code=%d(%s) \"%s\" \n", file, line, (int)result,
            _cudaGetErrorEnum((cudaError_t)result), call);
    exit(EXIT_FAILURE);
}

inline bool __printLastCudaError(const char *message, const char *file, int line) {
    cudaError_t error = cudaGetLastError();
    if (error)
        fprintf(stderr, "%s(%d) : getLastCudaError() CUDA error : %s : (%d) %s.\n", file, line, message, (int)error,
                cudaGetErrorString(error));
    return error;
}

inline void __getLastCudaError(const char *message, const char *file, int line) {
    if (__printLastCudaError(message, file, line)) exit(EXIT_FAILURE);
}

inline int ftoi(float value) { return lroundf(value); }

// Single-precision lanes in each SM.
inline int _ConvertSMVer2Cores(int major, int minor) {
    if (major <= 3) return major == 1 ? 8 : major == 3 ? 192 : minor == 0 ? 32 : 48;
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

inline const char *_ConvertSMVer2ArchName(int major, int minor) {
    if (major == 7) return minor == 5 ? "Turing" : "Volta";
    if (major == 8) return minor == 9 ? "Ada" : "Ampere";
    return major == 1   ? "Tesla"
           : major == 2 ? "Fermi"
           : major == 3 ? "Kepler"
           : major == 5 ? "Maxwell"
           : major == 6 ? "Pascal"
                        : "Hopper";
}

inline int __sl_device_attribute(cudaDeviceAttr attribute, int device) {
    int value = 0;
    checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

inline int gpuDeviceInit(int device) {
    int count = 0;
    checkCudaErrors(cudaGetDeviceCount(&count));
    if (device < 0) device = 0;
    if (device >= count) {
        fprintf(stderr, "There is no GPU %d: this machine has %d.\n", device, count);
        return -device;
    }
    checkCudaErrors(cudaSetDevice(device));
    int major = __sl_device_attribute(cudaDevAttrComputeCapabilityMajor, device);
    int minor = __sl_device_attribute(cudaDevAttrComputeCapabilityMinor, device);
    printf("gpuDeviceInit() CUDA Device [%d]: \"%s\n", device, _ConvertSMVer2ArchName(major, minor));
    return device;
}

// All the simulated GPUs are alike.
inline int gpuGetMaxGflopsDeviceId() { return 0; }

inline int findCudaDevice(int argc, const char **argv) {
    if (checkCmdLineFlag(argc, argv, "device")) {
        int device = getCmdLineArgumentInt(argc, argv, "device");
        if (device < 0 || gpuDeviceInit(device) < 0) exit(EXIT_FAILURE);
        return device;
    }
    checkCudaErrors(cudaSetDevice(0));
    int major = __sl_device_attribute(cudaDevAttrComputeCapabilityMajor, 0);
    int minor = __sl_device_attribute(cudaDevAttrComputeCapabilityMinor, 0);
    printf("GPU Device 0: \"%s\" with compute capability %d.%d\n\n", _ConvertSMVer2ArchName(major, minor), major,
           minor);
    return 0;
}

inline bool checkCudaCapabilities(int least_major, int least_minor) {
    int device = 0;
    checkCudaErrors(cudaGetDevice(&device));
    int major = __sl_device_attribute(cudaDevAttrComputeCapabilityMajor, device);
    int minor = __sl_device_attribute(cudaDevAttrComputeCapabilityMinor, device);
    bool enough = major > least_major || (major == least_major && minor >= least_minor);
    if (enough)
        printf("  Device %d: <%16s >, Compute SM %d.%d detected\n", device, _ConvertSMVer2ArchName(major, minor), major,
               minor);
    else printf("  This GPU is below compute capability %d.%d.\n", least_major, least_minor);
    return enough;
}
