//! What a generated program defines before its kernels. Each program gets only what it uses.

use super::writer::{Writer, emit};
use std::collections::BTreeSet;

/// In the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Sleep,
    Accesses,
    Units,
    Kilobyte,
    Megabyte,
    Gigabyte,
    Check,
    Spin,
    Share,
    HostFunction,
    Fill,
    Print,
    Prefetch,
    Peers,
}

pub fn preamble(helpers: &BTreeSet<Helper>, threads: u32) -> Writer {
    let mut out = Writer::default();
    emit!(out, "#include <cuda_runtime.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>");
    let mut previous = None;
    for &helper in helpers {
        let is_size = |helper| matches!(helper, Helper::Kilobyte | Helper::Megabyte | Helper::Gigabyte);
        if helper != Helper::Sleep && !(is_size(helper) && previous.is_some_and(is_size)) {
            out.blank();
        }
        out.lines(&helper.text().replace("THREADS", &threads.to_string()));
        previous = Some(helper);
    }
    out.blank();
    out
}

impl Helper {
    fn text(self) -> &'static str {
        match self {
            Self::Sleep => "#include <unistd.h>",
            Self::Accesses => {
                "\
// These tell Streamlanes which memory a stand-in kernel uses.
#ifndef __STREAMLANES__
#define READS(pointer, bytes)
#define WRITES(pointer, bytes)
#endif"
            }
            Self::Units => {
                "\
// This tells Streamlanes how many ideal units the next operation lasts.
#ifndef __STREAMLANES__
#define UNITS(count)
#endif"
            }
            Self::Kilobyte => "const size_t KB = 1024;",
            Self::Megabyte => "const size_t MB = 1024 * 1024;",
            Self::Gigabyte => "const size_t GB = 1024 * 1024 * 1024;",
            Self::Check => {
                r#"#define CHECK(call) check(call, __LINE__)
void check(cudaError_t status, int line) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "Line %d: %s\n", line, cudaGetErrorString(status));
    exit(1);
}"#
            }
            Self::Spin => {
                "\
// Stand-in kernels watch the clock in place of real work.
int clockKhz;
long long cyclesIn(double ms) { return (long long)(ms * clockKhz); }
__device__ void spinFor(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}"
            }
            Self::Share => {
                "\
// How many blocks of THREADS threads fill this percentage of the GPU.
int smCount, blocksPerSm;
int blocksFor(int percent) {
    int blocks = smCount * blocksPerSm * percent / 100;
    return blocks > 0 ? blocks : 1;
}"
            }
            Self::HostFunction => {
                "void CUDART_CB hostWork(void *microseconds) { usleep((size_t)microseconds); }"
            }
            Self::Fill => {
                "\
void fillFloats(float *data, size_t bytes, float first, float step) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) data[i] = first + step * i;
}"
            }
            Self::Print => {
                r#"void printFloats(const char *name, const float *data, size_t bytes) {
    size_t n = bytes / sizeof(float);
    printf("%s:", name);
    for (size_t i = 0; i < n && i < 4; i++) printf(" %g", data[i]);
    if (n > 4) printf("%s %g", n > 5 ? " ..." : "", data[n - 1]);
    printf("\n");
}"#
            }
            Self::Prefetch => {
                "\
// CUDA 13 changed how the destination is named.
void prefetch(const void *data, size_t bytes, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
    cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    cudaMemPrefetchAsync(data, bytes, location, 0, stream);
#else
    cudaMemPrefetchAsync(data, bytes, device, stream);
#endif
}"
            }
            Self::Peers => {
                "\
bool canReach(int device, int peer) {
    int possible = 0;
    cudaDeviceCanAccessPeer(&possible, device, peer);
    return possible != 0;
}"
            }
        }
    }
}
