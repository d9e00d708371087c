//! Work that repeats is not done again, and nothing can tell.

use crate::harness::{job, on, with_stack};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use streamlanes_model::{Agent, Finding, Settings, Trace};
use streamlanes_runtime::{Effort, Entry, Prepared};
use streamlanes_vm::AccessKind;

/// Buffers 0 to 2 are on the device, 3 is managed and 4 is pinned. Stream 3 is urgent. A grid takes several waves.
const PROGRAM: &str = r#"
    #include <cstdio>
    #include <cstring>
    const int BLOCKS = 90, THREADS = 64, N = BLOCKS * THREADS, SHARED = 40000;
    #define EACH int i = blockIdx.x * THREADS + threadIdx.x
    struct Pair { int *to; const int *from; };
    __global__ void map(int *to, const int *from) { EACH; to[i] = from[i] / 2 + i % 7; }
    __global__ void mirror(int *to, const int *from) { EACH; to[i] = from[N - 1 - i]; }
    __global__ void sparse(int *to, const int *from) { EACH; if (from[i] % 3) to[i] = from[i]; }
    __global__ void add(int *to, const int *from) { EACH; to[i] += from[i]; }
    __global__ void sum(int *to, const int *from) { EACH; atomicAdd(to + i % 5, from[i]); }
    __global__ void claim(int *to, const int *from) { EACH; if (threadIdx.x == 0) to[1 + blockIdx.x] = atomicAdd(to, 1); }
    __global__ void tell(int *to, const int *from) { EACH; to[i] = 1; if (i == N - 1 && from[i] % 2) printf("%d ", from[i]); }
    __global__ void overrun(int *to, const int *from) { EACH; to[i + 1] = from[i]; }
    __global__ void paired(Pair pair) { EACH; pair.to[i] = pair.from[i] + 1; }
    int main() {
        int *p[5], *copy = new int[N]();
        cudaStream_t s[4] = {};
        for (int i = 1; i < 4; i++) cudaStreamCreateWithPriority(&s[i], cudaStreamNonBlocking, -(i == 3));
        for (int i = 0; i < 3; i++) cudaMalloc(&p[i], 4 * N);
        cudaMallocManaged(&p[3], 4 * N), cudaMallocHost(&p[4], 4 * N);
        for (int i = 0; i < N; i += 9) p[4][i] = copy[i] = i;
        for (int i : {0, 1, 3}) cudaMemcpy(p[i], copy, 4 * N, cudaMemcpyDefault);
        for (int round = 0; round < 6; round++) { STEPS }
        cudaDeviceSynchronize();
        for (int i = 0; i < 5; i++) {
            unsigned hash = 0;
            cudaMemcpy(copy, p[i], 4 * N, cudaMemcpyDefault);
            for (int k = 0; k < N; k++) hash = hash * 31 + copy[k];
            printf("%x ", hash);
        }
    }"#;

fn step() -> impl Strategy<Value = String> {
    let kernels =
        vec!["map", "map", "map", "mirror", "sparse", "add", "sum", "claim", "tell", "overrun", "paired"];
    let stream = prop_oneof![2 => Just(1), 1 => 0..4];
    let buffer = || prop_oneof![3 => 0..3, 1 => 3..5];
    (0..16, prop::sample::select(kernels), stream, buffer(), buffer()).prop_map(
        |(kind, kernel, s, to, from)| match kind {
            0 => format!("cudaMemsetAsync(p[{to}], 1, 4 * N, s[{s}]);"),
            1 => format!("cudaMemsetAsync(p[{to}] + 800 * round, round, 4, s[{s}]);"),
            2 | 3 => format!("cudaMemcpyAsync(p[{to}], p[4], 4 * N, cudaMemcpyDefault, s[{s}]);"),
            4 => {
                format!("cudaMemcpyAsync(p[{to}] + 1, p[{from}] + N / 2, 2 * N, cudaMemcpyDefault, s[{s}]);")
            }
            5 => format!("cudaStreamSynchronize(s[{s}]);"),
            6 => "cudaDeviceSynchronize();".into(),
            7 => format!("if (round > 3) usleep({from} * 3), p[3 + {to} % 2][N - 5] += p[3][5];"),
            _ if kernel == "paired" => {
                format!("paired<<<BLOCKS, THREADS, SHARED, s[{s}]>>>({{p[{to}], p[{from}]}});")
            }
            _ => format!("{kernel}<<<BLOCKS, THREADS, SHARED, s[{s}]>>>(p[{to}], p[{from}]);"),
        },
    )
}

#[derive(Debug, PartialEq)]
struct Outcome {
    trace: Trace,
    defects: Vec<Finding>,
    /// All that the check for races is told of each operation.
    touched: Vec<Touched>,
}

/// An operation, whether it writes, and its ranges.
type Touched = (u32, bool, Vec<(u64, u64)>);

/// Also gives the fuel that it took.
fn outcome(text: &str, settings: &Settings, repeats: bool) -> (Outcome, u64) {
    with_stack(|| {
        let mut run =
            Prepared::new(&job(text, settings.clone())).unwrap().record(Effort::Full, None).unwrap();
        run.look_for_defects(true);
        if !repeats {
            run.execute_repeats();
        }
        run.step(u64::MAX);
        let (mut agents, mut touched) =
            (Vec::new(), std::collections::BTreeMap::<_, rangemap::RangeSet<u64>>::new());
        for entry in run.take_journal() {
            match entry {
                Entry::Step { agent, .. } => agents.push(agent),
                Entry::Touches { step, touches, .. } => {
                    let Agent::Operation(id) = agents[step as usize] else { continue };
                    for touch in touches {
                        let spans = touch.spans.iter().filter(|span| run.place(span.start).buffer.is_some());
                        let set = touched.entry((id, AccessKind::writes(touch.kind))).or_default();
                        spans.for_each(|span| set.insert(span.start..span.end));
                    }
                }
                _ => {}
            }
        }
        let ranges =
            |set: rangemap::RangeSet<u64>| set.into_iter().map(|range| (range.start, range.end)).collect();
        let touched = touched.into_iter().map(|((id, writes), set)| (id, writes, ranges(set))).collect();
        let defects = run.defects().to_vec();
        let fuel = run.fuel_used();
        (Outcome { trace: run.finish(), defects, touched }, fuel)
    })
}

/// The part of the fuel that is left with repeats, which must change nothing else.
fn assert_same(text: &str, settings: &Settings) -> f64 {
    let [(repeated, less), (executed, more)] = [true, false].map(|repeats| outcome(text, settings, repeats));
    assert_eq!(repeated.trace.stdout(), executed.trace.stdout());
    repeated.trace.operations.iter().zip(&executed.trace.operations).for_each(|(a, b)| assert_eq!(a, b));
    assert!(repeated == executed, "{:#?}", [repeated, executed].map(|it| (it.defects, it.trace.findings)));
    less as f64 / more as f64
}

fn program(steps: &str) -> String {
    format!("#include <unistd.h>\n{}", PROGRAM.replace("STEPS", steps))
}

proptest! {
    #![proptest_config(Config { cases: 20, rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 40, ..Config::default() })]

    #[test]
    fn repeating_gives_what_executing_gives(steps in prop::collection::vec(step(), 1..6), device in prop::sample::select(vec!["t4", "k40m"])) {
        assert_same(&program(&steps.join("\n")), &on(device));
    }
}

#[test]
fn timing_loops_are_done_a_few_times_only() {
    let launch = |kernel, to, from| format!("{kernel}<<<BLOCKS, THREADS, SHARED>>>(p[{to}], p[{from}]);");
    let loops = [
        launch("map", 2, 0),
        launch("mirror", 1, 0) + &launch("mirror", 0, 1),
        "cudaMemcpy(p[2], copy, 4 * N, cudaMemcpyDefault);".to_owned()
            + &launch("add", 2, 0)
            + &launch("add", 2, 0),
        "cudaMemset(p[2], 0, 20);".to_owned()
            + &launch("sum", 2, 0)
            + "cudaMemcpy(copy, p[2], 20, cudaMemcpyDefault);",
        launch("map", 3, 0) + "cudaDeviceSynchronize();",
        "paired<<<BLOCKS, THREADS>>>({p[2], p[0]});".into(),
    ];
    for body in loops {
        let heavy =
            program(&format!("for (int k = 0; k < 3; k++) {{ {body} }}")).replace("#define EACH", HEAVY);
        let part = assert_same(&heavy, &on("t4"));
        assert!(part < 0.3, "{part} for {body}");
    }
}

/// Makes every thread do some work that cannot be left out.
const HEAVY: &str =
    "#define EACH unsigned x = threadIdx.x; for (int k = 0; k < 40; k++) x = x * x + 1; if (x == 7) return;";

#[test]
fn library_routines_and_unaligned_copies_are_done_a_few_times_only() {
    let text = |body: &str| {
        format!(
            r#"#include <cublas_v2.h>
            int main() {{
                const int N = 96, M = 1 << 18;
                float *a, *c, one = 1, zero = 0;
                cudaMallocManaged(&a, 4 * M), cudaMallocManaged(&c, 8 * M);
                for (int i = 0; i < M; i += 97) a[i] = i % 5;
                cublasHandle_t handle;
                cublasCreate(&handle);
                for (int round = 0; round < 40; round++) {{
                    {body}
                    cudaDeviceSynchronize();
                    printf("%g ", c[1]);
                    if (round == 20) a[0] = a[1] = 3;
                }}
            }}"#
        )
    };
    for body in [
        "cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, a, N, &zero, c, N);",
        "cudaMemcpy(c + 1, a, 4 * M, cudaMemcpyDefault);",
    ] {
        let part = assert_same(&text(body), &on("t4"));
        assert!(part < 0.5, "{part} for {body}");
    }
}
