//! How library calls show in a trace. Their values and waits are checked against recordings.

use crate::harness::{run, try_run};
use streamlanes_model::{BufferRange, Fact, Library, Operation, Settings, Severity, Trace};
use streamlanes_runtime::Effort;

fn kernel<'a>(trace: &'a Trace, label: &str) -> &'a Operation {
    let found = trace.operations.iter().find(|operation| operation.label == label);
    found.unwrap_or_else(|| {
        panic!("no {label} in {:?}", Vec::from_iter(trace.operations.iter().map(|it| &it.label)))
    })
}

#[test]
fn a_call_has_its_name_its_line_and_its_stream() {
    let text = "#include <cub/cub.cuh>
        int main() {
            cudaStream_t own;
            cudaStreamCreate(&own);
            thrust::device_vector<int> keys(100), later;
            later.resize(5);
            thrust::sort(thrust::cuda::par.on(own), keys.begin(), keys.end());
            cub::DeviceFor::Bulk(10, [] __device__(int) {}, own);
        }";
    let trace = run(text, Settings::default());
    for (label, line, is_own, library) in [
        ("thrust::device_vector", 5, false, Library::Thrust),
        ("thrust::sort", 7, true, Library::Thrust),
        ("cub::DeviceFor::Bulk", 8, true, Library::Cub),
    ] {
        let operation = kernel(&trace, label);
        assert_eq!(trace.stacks[operation.stack as usize][0].line, line);
        assert_eq!(trace.streams[operation.stream as usize].name == "own", is_own);
        assert!(trace.library_calls.contains(&(operation.stack, library)));
        assert!(trace.ranges.iter().any(|range| range.name == label));
    }
    let buffers = Vec::from_iter(trace.buffers.iter().map(|buffer| buffer.name.as_str()));
    assert_eq!(buffers, ["keys", "later", "thrust::sort scratch"]);
}

const PRODUCT: &str = "#include <cublas_v2.h>
    int main() {
        float *a, *c, one = 1, zero = 0, on_host[4] = {};
        cudaMallocManaged(&a, 4 * N * N), cudaMallocManaged(&c, 8 * N * N);
        cudaMemset(a, 0x3f, 4 * N * N);
        cublasHandle_t handle;
        cublasCreate(&handle);
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, B, N, &zero, c + 2, N);
        printf(\"%s\\n\", cudaGetErrorName(cudaDeviceSynchronize()));
        printf(\"%.3f\\n\", c[2]);
    }";

fn product(side: u32, second: &str, effort: Effort) -> Trace {
    try_run(&format!("#define N {side}\n#define B {second}\n{PRODUCT}"), Settings::default(), effort).unwrap()
}

#[test]
fn a_product_has_its_true_ranges() {
    let trace = product(2, "a", Effort::Full);
    let operation = kernel(&trace, "cublasSgemm");
    assert_eq!(operation.reads, [BufferRange { buffer: 0, offset: 0, bytes: 16 }]);
    assert_eq!(operation.writes, [BufferRange { buffer: 1, offset: 8, bytes: 16 }]);
    assert_eq!(trace.stdout(), "cudaSuccess\n1.116\n");
}

#[test]
fn a_product_of_host_memory_faults() {
    let trace = product(2, "on_host", Effort::Full);
    assert!(trace.stdout().starts_with("cudaErrorIllegalAddress"));
    let error = trace.findings.iter().find(|finding| finding.severity == Severity::Error).unwrap();
    let Fact::Fault { detail, .. } = &error.fact else { panic!("{error:?}") };
    assert!(detail.contains("cublasSgemm") && detail.contains("pageable host memory"), "{detail}");
}

#[test]
fn an_estimate_prints_nothing_from_a_product_that_it_skipped() {
    let trace = product(4096, "a", Effort::Estimate);
    assert!(trace.estimated && trace.unknown.first_use.is_some());
    assert!(!trace.stdout().contains('.'), "{}", trace.stdout());
}

#[test]
fn a_tile_may_span_several_warps() {
    let text = r#"#include <cooperative_groups/reduce.h>
        namespace cg = cooperative_groups;
        __global__ void add() {
            auto tile = cg::tiled_partition<128>(cg::this_thread_block());
            int sum = cg::reduce(tile, (int)threadIdx.x, cg::plus<int>()), fifth = tile.shfl(threadIdx.x, 5);
            if (threadIdx.x == 200) printf("%d %d\n", sum, fifth);
        }
        int main() { add<<<1, 256>>>(), cudaDeviceSynchronize(); }"#;
    assert_eq!(run(text, Settings::default()).stdout(), format!("{} 133\n", (128..256).sum::<u32>()));
}

#[test]
fn a_kernel_ends_after_all_that_it_has_launched() {
    let text = r#"#include "probe.h"
        struct Step { char digit; };
        __global__ void append(int *number, Step step, int depth, long long cycles) {
            *number = *number * 10 + step.digit;
            for (long long start = clock64(); clock64() - start < cycles;) {}
            if (depth > 0) append<<<1, 1>>>(number, Step{char(step.digit + 1)}, depth - 1, cycles);
        }
        __global__ void parent(int *numbers, long long cycles) {
            cudaStream_t own;
            cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
            append<<<1, 1, 0, cudaStreamTailLaunch>>>(numbers, Step{9}, 0, cycles);
            append<<<1, 1>>>(numbers, Step{1}, 1, cycles);
            append<<<1, 1>>>(numbers, Step{5}, 0, cycles);
            append<<<1, 1, 0, own>>>(numbers + 1, Step{7}, 1, cycles);
            cudaStreamDestroy(own);
        }
        int main() {
            int *numbers = (int *)on_device(8), host[2];
            cudaMemset(numbers, 0, 8);
            parent<<<1, 1>>>(numbers, cycles_in(1));
            cudaMemcpy(host, numbers, 8, cudaMemcpyDeviceToHost);
            printf("%d %d\n", host[0], host[1]);
        }"#;
    let trace = run(text, Settings::default());
    assert_eq!(trace.stdout(), "1259 78\n");
    let parent = kernel(&trace, "parent");
    // Three follow each other in the default stream and one in the tail. The other stream's two run beside them.
    assert_eq!((parent.ended.unwrap() - parent.started.unwrap()) / 100_000, 40);
    let children =
        Vec::from_iter(trace.operations.iter().filter(|it| it.label.starts_with("append (child of ")));
    assert_eq!(children.len(), 6);
    for child in children {
        assert!(parent.started < child.started && child.ended <= parent.ended, "{child:?}");
        assert!(trace.streams[child.stream as usize].name.starts_with("Children of "));
        assert!(matches!(child.writes[..], [BufferRange { buffer: 0, bytes: 4, .. }]), "{child:?}");
    }
}

#[test]
fn each_error_has_its_own_name_and_text() {
    let text = r#"#include <cublas_v2.h>
        __global__ void tell(cudaError_t error) { printf("%s|", cudaGetErrorName(error)); }
        int main() {
            int codes[] = {0, 1, 100, 700, 70, -1};
            for (int code : codes) printf("%s|", cudaGetErrorString((cudaError_t)code));
            tell<<<1, 1>>>(cudaErrorNotReady);
            cudaDeviceSynchronize();
            printf("%s|%s", cublasGetStatusName((cublasStatus_t)16), cublasGetStatusString((cublasStatus_t)2));
        }"#;
    let printed: String = run(text, Settings::default()).output.into_iter().map(|piece| piece.text).collect();
    let expected = [
        "no error",
        "invalid argument",
        "no CUDA-capable device is detected",
        "an illegal memory access was encountered",
        "unrecognized error code",
        "unrecognized error code",
        "cudaErrorNotReady",
        "CUBLAS_STATUS_LICENSE_ERROR",
        "<unknown>",
    ];
    assert_eq!(Vec::from_iter(printed.split('|')), expected);
}
