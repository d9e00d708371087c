//! A run's workload, simulated, against live runs.

use crate::harness::{on, record, run_main};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use streamlanes_driver::{Hardware, is_exact_on, simulate};
use streamlanes_model::workload::{Dependence, Workload};
use streamlanes_model::{BufferRange, CallKind, Profile, Settings, Trace};
use streamlanes_runtime::Effort;

fn simulated(workload: &Workload, settings: &Settings) -> Trace {
    simulate(workload, Hardware::new(settings.profile().unwrap(), settings)).unwrap()
}

/// Polls become waits, and threads meet at the ends of their calls. Everything else replays exactly.
pub fn can_be_replayed(workload: &Workload) -> bool {
    [Dependence::Poll, Dependence::Threads].iter().all(|it| !workload.dependences.contains(it))
}

/// The harness holds every run of every test to this, the conformance programs among them.
pub fn assert_replays(workload: &Workload, live: &Trace, settings: &Settings) {
    let replayed = simulated(workload, settings);
    if can_be_replayed(workload) {
        assert_same_timeline(&replayed, live);
    } else {
        assert_eq!(replayed.operations.len(), live.operations.len());
        assert!(replayed.operations.iter().all(|operation| operation.ended.is_some()));
    }
}

fn assert_same_timeline(replayed: &Trace, live: &Trace) {
    fn assert_same<T: PartialEq + std::fmt::Debug>(replayed: &[T], live: &[T]) {
        replayed.iter().zip(live).for_each(|(replayed, live)| assert_eq!(replayed, live));
        assert_eq!(replayed.len(), live.len());
    }
    assert_same(&replayed.operations, &live.operations);
    assert_same(&replayed.host, &live.host);
    assert_same(&replayed.buffers, &live.buffers);
    assert_same(&replayed.streams, &live.streams);
    assert_same(&replayed.ranges, &live.ranges);
    assert_same(&replayed.clock_reads, &live.clock_reads);
    assert_eq!(
        (replayed.end, &replayed.engines, &replayed.threads),
        (live.end, &live.engines, &live.threads)
    );
}

/// The line that a stretch of host work shows is a sample, taken wherever the thread happened to stop.
/// That also numbers the stacks, so they are compared by their places.
fn without_samples(mut trace: Trace) -> Trace {
    let mut places: Vec<_> = trace.operations.iter().map(|it| it.stack).collect();
    places.extend(trace.host.iter().filter(|span| span.call != CallKind::Work).map(|span| span.stack));
    let places: Vec<_> = places.iter().map(|&stack| trace.stacks[stack as usize].clone()).collect();
    let number = |stack: &mut u32| {
        *stack = places.iter().position(|place| *place == trace.stacks[*stack as usize]).unwrap_or(0) as u32;
    };
    trace.operations.iter_mut().for_each(|operation| number(&mut operation.stack));
    trace.buffers.iter_mut().for_each(|buffer| number(&mut buffer.stack));
    for span in &mut trace.host {
        number(&mut span.stack);
        span.stack *= u32::from(span.call != CallKind::Work);
    }
    trace
}

/// Says whether the workload claims to hold on the second GPU, in which case it must.
pub fn holds_on(text: &str, workload: &Workload, second: Settings) -> bool {
    let is_exact = is_exact_on(workload, &second.profile().unwrap());
    if is_exact {
        let (live, _) = record(text, second.clone(), Effort::Full).unwrap();
        assert_same_timeline(&without_samples(simulated(workload, &second)), &without_samples(live));
    }
    is_exact
}

const KERNELS: &str = "
    __global__ void scale(float *a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] *= 2; }
    __global__ void uneven(float *a, int n) {
        float x = 0;
        for (int k = 0; k < blockIdx.x % 7 * 5 + threadIdx.x % 2; k++) x = x * 0.5f + a[(k * 97 + threadIdx.x) % n];
        if (x < 0) a[0] = x;
    }
    __global__ void tiles(float *a, int n) {
        __shared__ float tile[256];
        tile[threadIdx.x] = a[(blockIdx.x * 256 + threadIdx.x) % n];
        __syncthreads();
        a[(blockIdx.x * 256 + threadIdx.x) % n] = tile[blockDim.x - 1 - threadIdx.x];
    }
    __global__ void idle(float *a, int n) {}
    void count(void *) {}";

fn calls() -> impl Strategy<Value = String> {
    let kernel = prop::sample::select(vec!["scale", "uneven", "tiles", "idle"]);
    let launch = (kernel, 1..1500u32, 1..=8u32).prop_map(|(name, blocks, warps)| {
        format!("{name}<<<{blocks}, {}, 0, s[@]>>>(dev[@], N);", 32 * warps)
    });
    let copy = (
        prop::sample::select(vec![
            "dev[@], pinned[@]",
            "pinned[@], dev[@]",
            "dev[@], pageable[@]",
            "pageable[@], dev[@]",
        ]),
        1..3000u32,
        any::<bool>(),
    )
        .prop_map(|(ends, kb, is_async)| match is_async {
            true => format!("cudaMemcpyAsync({ends}, {kb} << 10, cudaMemcpyDefault, s[@]);"),
            false => format!("cudaMemcpy({ends}, {kb} << 10, cudaMemcpyDefault);"),
        });
    let others = prop::sample::select(vec![
        "cudaMemsetAsync(dev[@], 0, 1 << 20, s[@]);",
        "cudaLaunchHostFunc(s[@], count, 0);",
        "cudaEventRecord(e, s[@]);",
        "cudaStreamWaitEvent(s[@], e);",
        "cudaEventSynchronize(e);",
        "cudaStreamSynchronize(s[@]);",
        "{ void *p; cudaMalloc(&p, 4096); cudaFree(p); }",
        "{ void *p; cudaMallocAsync(&p, 4096, s[@]); cudaFreeAsync(p, s[@]); }",
        "for (int i = 0; i < 9000; i++) sum += sqrtf(i);",
        "usleep(30);",
    ]);
    let call = prop_oneof![launch, copy, others.prop_map(String::from)];
    let calls = prop::collection::vec((call, 0..4usize), 1..16);
    calls.prop_map(|calls| {
        calls.iter().map(|(call, stream)| call.replace('@', &stream.to_string()) + "\n").collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 20, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_streams_give_on_any_gpu_what_a_live_run_gives(
        calls in calls(),
        second in prop::sample::select(Profile::all()),
        wddm in prop::bool::weighted(0.2),
    ) {
        let text = format!(
            "#include <unistd.h>
            const int N = 1 << 20;{KERNELS}
            int main() {{
                cudaStream_t s[4] = {{}}; cudaEvent_t e; float *dev[4], *pinned[4], *pageable[4], sum = 0;
                for (int i = 1; i < 4; i++) cudaStreamCreateWithPriority(&s[i], i == 2, -(i == 3));
                for (int i = 0; i < 4; i++) cudaMalloc(&dev[i], 4 * N), cudaMallocHost(&pinned[i], 4 * N);
                for (int i = 0; i < 4; i++) pageable[i] = (float *)calloc(N, 4);
                cudaEventCreate(&e);
                {calls}
                cudaDeviceSynchronize();
                return sum < 0;
            }}"
        );
        let (_, workload) = record(&text, Settings::default(), Effort::Full).unwrap();
        let second = Settings { wddm, ..on(&second.id) };
        prop_assert!(holds_on(&text, &workload.unwrap(), second));
    }
}

#[test]
fn a_run_says_what_its_course_depended_on() {
    let cases = [
        ("", "int n; cudaDeviceGetAttribute(&n, cudaDevAttrMultiProcessorCount, 0);", Dependence::Gpu),
        ("", "void *p; cudaMalloc(&p, 1ul << 50);", Dependence::Gpu),
        ("", "cudaStreamQuery(0);", Dependence::Poll),
        ("#include <time.h>", "timespec t; clock_gettime(CLOCK_MONOTONIC, &t);", Dependence::Clock),
        (
            "__device__ long t; __global__ void k() { t = clock64(); }",
            "k<<<1, 1>>>();",
            Dependence::KernelPace,
        ),
        ("#include <thread>", "std::thread([] {}).join();", Dependence::Threads),
    ];
    for (before, body, dependence) in cases {
        let text = format!("{before}\nint main() {{ {body} }}");
        let workload = record(&text, Settings::default(), Effort::Full).unwrap().1.unwrap();
        assert_eq!(Vec::from_iter(workload.dependences), [dependence], "{body}");
    }
}

#[test]
fn a_call_that_some_gpus_refuse_or_read_otherwise_depends_on_the_gpu() {
    for (gpu, calls) in [
        ("k20c", "cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4);"),
        ("h100", "cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 20 << 20);"),
        (
            "h100",
            "cudaGraph_t g; cudaGraphCreate(&g, 0);
            cudaGraphConditionalHandle h; cudaGraphConditionalHandleCreate(&h, g, 0, 0);",
        ),
        ("h100", r#"cudaSetDevice(0); setenv("CUDA_LAUNCH_BLOCKING", "1", 1);"#),
    ] {
        let text =
            format!("__global__ void k() {{}}\nint main() {{ {calls} k<<<1, 1>>>(); k<<<1, 1>>>(); }}");
        let (trace, workload) = record(&text, on(gpu), Effort::Full).unwrap();
        assert!(trace.host.iter().all(|span| span.status == 0), "{calls}");
        assert_eq!(Vec::from_iter(workload.unwrap().dependences), [Dependence::Gpu], "{calls}");
    }
}

#[test]
fn code_that_is_compiled_for_the_gpu_depends_on_it() {
    let dependences = |header: &str, body: &str| {
        let text = format!(
            "{header}\n__device__ unsigned n;\n__global__ void k() {{\n{body}\n}}\nint main() {{ k<<<1, 1>>>(); }}"
        );
        Vec::from_iter(record(&text, Settings::default(), Effort::Full).unwrap().1.unwrap().dependences)
    };
    for (header, body) in [
        ("", "#if __CUDA_ARCH__ >= 800\nn = 1;\n#endif"),
        ("", r#"unsigned sms; asm("mov.u32 %0, %%nsmid;" : "=r"(sms)); n = sms;"#),
        ("", r#"unsigned sm; asm("mov.u32 %0, %%smid;" : "=r"(sm)); n = sm;"#),
        ("#include <nv/target>", "NV_IF_TARGET(NV_PROVIDES_SM_80, (n = 1;))"),
    ] {
        assert_eq!(dependences(header, body), [Dependence::Gpu], "{body}");
    }
    assert_eq!(dependences("", "n = 1; // Whatever __CUDA_ARCH__ is."), []);
}

#[test]
fn a_loop_of_queries_is_simulated_as_a_wait() {
    let text = "int main() {
        void *h, *d; cudaMallocHost(&h, 8 << 20); cudaMalloc(&d, 8 << 20);
        cudaMemcpyAsync(d, h, 8 << 20, cudaMemcpyDefault);
        while (cudaStreamQuery(0) != cudaSuccess) {}
        cudaMemcpyAsync(h, d, 8 << 20, cudaMemcpyDefault);
    }";
    let workload = record(text, on("c2050"), Effort::Full).unwrap().1.unwrap();
    let trace = simulated(&workload, &on("h100"));
    let gap = trace.operations[1].issued - trace.operations[0].ended.unwrap();
    assert!(gap < 10_000, "{gap}");
}

/// The offset and size of what the kernel read and wrote, in floats.
fn accesses(kernel: &str, launch: &str, effort: Effort) -> [Vec<(u64, u64)>; 2] {
    let text = format!(
        "__global__ void k(float *a, float *unused) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {kernel} }}
        int main() {{ float *a, *b; cudaMalloc(&a, 64 << 20); cudaMalloc(&b, 64); k<<<{launch}>>>(a + 100, b); }}"
    );
    let (trace, _) = record(&text, Settings::default(), effort).unwrap();
    assert_eq!(trace.estimated, effort == Effort::Estimate);
    let floats = |ranges: &[BufferRange]| {
        assert!(ranges.iter().all(|range| range.buffer == 0));
        ranges.iter().map(|range| (range.offset / 4, range.bytes / 4)).collect()
    };
    [floats(&trace.operations[0].reads), floats(&trace.operations[0].writes)]
}

#[test]
fn a_kernel_has_the_ranges_that_it_touched() {
    type Ranges = &'static [(u64, u64)];
    let cases: [(&str, &str, Ranges, Ranges); 9] = [
        ("", "4, 64", &[], &[]),
        ("if (i < 1000) a[i] += 1;", "100, 64", &[(100, 1000)], &[(100, 1000)]),
        ("a[5000 + i] = a[i];", "4, 256", &[(100, 1024)], &[(5100, 1024)]),
        ("a[999 - i] = 1;", "10, 100", &[], &[(100, 1000)]),
        ("a[blockIdx.x * 9000 + threadIdx.x] = 1;", "2, 32", &[], &[(100, 32), (9100, 32)]),
        ("a[i * 37 % 256] = 1;", "1, 256", &[], &[(100, 256)]),
        (
            "if (threadIdx.x + threadIdx.y < 8) a[threadIdx.x * 8 + threadIdx.y] = 1;",
            "1, dim3(8, 8)",
            &[],
            &[(100, 57)],
        ),
        ("atomicAdd(&a[7], 1);", "3, 32", &[(107, 1)], &[(107, 1)]),
        (
            "for (int k = 0; k < 300000; k++) a[k + 1] = a[k] * 2;",
            "1, 1",
            &[(100, 300_000)],
            &[(101, 300_000)],
        ),
    ];
    for (kernel, launch, reads, writes) in cases {
        assert_eq!(accesses(kernel, launch, Effort::Full), [reads, writes], "{kernel}");
    }
}

#[test]
fn a_sampled_kernel_has_the_ranges_of_all_its_blocks() {
    let kernel = "float x = a[i]; for (int k = 0; k < 2000; k++) x = x * x + 1; a[i] = x;";
    assert_eq!(accesses(kernel, "4096, 256", Effort::Estimate), [[(100, 1 << 20)], [(100, 1 << 20)]]);
}

#[test]
fn many_scattered_ranges_are_joined_across_their_smallest_gaps() {
    let before = "__global__ void k(char *p) { p[blockIdx.x * 16 + blockIdx.x / 20 * 5000] = 1; }";
    let trace = run_main(before, "char *p; cudaMalloc(&p, 1 << 20); k<<<40, 1>>>(p);", Settings::default());
    let writes = &trace.operations.last().unwrap().writes;
    let covers =
        |offset| writes.iter().any(|range| (range.offset..range.offset + range.bytes).contains(&offset));
    assert!(
        writes.len() <= 8 && (0..40).all(|block| covers(block * 16 + block / 20 * 5000)) && !covers(2000)
    );
}
