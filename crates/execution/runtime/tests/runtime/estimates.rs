//! An estimate prints and reports nothing that rests on work it skipped.

use crate::harness::{fixtures, job, on, try_run, with_stack};
use streamlanes_model::{Ending, Trace};
use streamlanes_runtime::{Effort, Run};

const KERNELS: &str = "#include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <iostream>
    const int N = 1 << 22;
    __device__ float churn(float x) { for (int k = 0; k < 500; k++) x = x * 0.999f + 1; return x; }
    __global__ void heavy(float *out, const float *in) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = churn(in[i] + i);
    }
    __global__ void first(float *to, const float *from) { *to = *from; }";

/// `out` has just been left unknown, and `in` is known.
fn after_heavy(definitions: &str, body: &str) -> Trace {
    let trace = estimate(&format!(
        "{KERNELS}\n{definitions}\nint main() {{
            float *in, *out, *pinned, x = 0;
            cudaMallocManaged(&in, N * 4); cudaMalloc(&out, N * 4); cudaMallocHost(&pinned, N * 4);
            puts(\"begun\");
            heavy<<<N / 256, 256>>>(out, in);
            cudaDeviceSynchronize();
            {body}
        }}"
    ));
    assert!(trace.estimated);
    trace
}

fn estimate(text: &str) -> Trace {
    try_run(text, on("t4"), Effort::Estimate).unwrap()
}

fn estimate_file(name: &str) -> Trace {
    estimate(&std::fs::read_to_string(fixtures().join("verdicts").join(name)).unwrap())
}

const DOWNLOAD: &str = "cudaMemcpy(pinned, out, N * 4, cudaMemcpyDeviceToHost);";

#[test]
fn no_value_fault_or_deadlock_is_invented() {
    for name in ["estimate_jacobi.cu", "estimate_invents_fault.cu", "estimate_false_deadlock.cu"] {
        let trace = estimate_file(name);
        assert_eq!((trace.stdout().as_str(), &trace.ending), ("", &Ending::Unknown), "{name}");
        assert!(trace.findings.is_empty(), "{name}: {:?}", trace.findings);
        assert!(trace.host.iter().all(|span| span.status == 0), "{name}");
        assert!(trace.unknown.total && !trace.is_whole(), "{name}");
    }
}

#[test]
fn a_program_that_prints_only_times_keeps_its_output_and_status() {
    let trace = after_heavy(
        "",
        &format!(
            "cudaEvent_t a, b; cudaEventCreate(&a); cudaEventCreate(&b);
            for (int round = 0; round < 2; round++) {{
                cudaEventRecord(a); heavy<<<N / 256, 256>>>(out, out); {DOWNLOAD} cudaEventRecord(b);
                cudaEventSynchronize(b); cudaEventElapsedTime(&x, a, b);
                memcpy(malloc(N * 4), pinned, N * 4);
                std::cout << (x > 0.1f ? \"timed\" : \"no time\") << std::endl;
            }}
            return 3;"
        ),
    );
    assert_eq!((trace.stdout().as_str(), &trace.ending), ("begun\ntimed\ntimed\n", &Ending::Exited(3)));
    assert_eq!(trace.unknown, Default::default());
}

#[test]
fn output_is_withheld_from_the_first_use_however_the_value_travels() {
    let indirect = "struct Table { float *row; };
        __global__ void through(float *to, Table *table) { *to = *table->row; }
        __device__ float kept;
        __global__ void keep(const float *from) { kept = *from; }";
    let uses = [
        format!("{DOWNLOAD} x = pinned[77];"),
        format!("{DOWNLOAD} float *c = (float *)malloc(4096); memcpy(c, pinned, 4096); x = c[9];"),
        format!("{DOWNLOAD} x = memcmp(pinned, in, 4096);"),
        format!("{DOWNLOAD} printf(\"%s\", (char *)pinned);"),
        "cudaMemcpy(&x, out, 4, cudaMemcpyDeviceToHost);".into(),
        "first<<<1, 1>>>(in, out); cudaDeviceSynchronize(); x = *in;".into(),
        "Table *t; cudaMallocManaged(&t, 8); t->row = out; through<<<1, 1>>>(pinned, t);
        cudaDeviceSynchronize(); x = *pinned;"
            .into(),
        "keep<<<1, 1>>>(out); cudaMemcpyFromSymbol(&x, kept, 4);".into(),
        "for (int i = 0; i < 100000000; i++) x = x * 0.5f + i;".into(),
    ];
    for body in uses {
        let trace =
            after_heavy(indirect, &format!("{body} printf(\"%f\\n\", x); puts(\"end\"); return x > 0;"));
        assert_eq!((trace.stdout().as_str(), &trace.ending), ("begun\n", &Ending::Unknown), "{body}");
        assert!(trace.unknown.first_use.is_some() && trace.is_whole(), "{body}");
    }
}

#[test]
fn inputs_and_bytes_written_again_are_known() {
    let trace = after_heavy(
        "",
        &format!(
            "{DOWNLOAD} pinned[5] = 2; cudaMemset(out, 0, 4); cudaMemcpy(&x, out, 4, cudaMemcpyDeviceToHost);
            printf(\"%g %g %g\\n\", in[3], *(volatile float *)&pinned[5], x);"
        ),
    );
    assert_eq!((trace.stdout().as_str(), &trace.ending), ("begun\n0 2 0\n", &Ending::Exited(0)));
}

#[test]
fn the_total_is_unknown_where_values_may_steer_the_work() {
    let count =
        "__global__ void count(float *to, const float *n) { for (int i = 0; i < *n; i++) to[i % 4] += 1; }";
    let check = format!("{DOWNLOAD} if (pinned[N - 1] != 1) exit(1); heavy<<<N / 256, 256>>>(out, in);");
    assert!(after_heavy("", &check).unknown.total);
    assert!(after_heavy(count, "count<<<1, 1>>>(pinned, out);").unknown.total);
    assert!(!after_heavy(count, "count<<<1, 1>>>(out, in);").unknown.total);
}

#[test]
fn a_kernel_is_heard_only_if_its_data_is_known() {
    let show = "__global__ void show(const float *p, int at) { printf(\"%g\\n\", p[at]); }";
    let trace = after_heavy(
        show,
        "show<<<1, 1>>>(out, N); show<<<1, 1>>>(in, 0); cudaDeviceSynchronize(); puts(\"end\");",
    );
    assert_eq!(trace.stdout(), "begun\n0\nend\n");
    assert!(trace.unknown.kernel_prints && trace.findings.is_empty());
    assert_eq!(after_heavy(show, "show<<<1, 1>>>(in, N); cudaDeviceSynchronize();").findings.len(), 1);
}

#[test]
fn a_spin_that_counts_in_memory_is_skipped_exactly() {
    let text = "__global__ void burn(long long *cells, long long cycles) {
            for (long long from = clock64(); clock64() - from < cycles;) cells[threadIdx.x] += threadIdx.x;
        }
        int main() {
            long long *cells;
            cudaMallocManaged(&cells, 512);
            burn<<<1, 64>>>(cells, 1LL << 40), cudaDeviceSynchronize();
            printf(\"%d %d\", cells[1] > 1 << 29, cells[63] == 63 * cells[1]);
        }";
    assert_eq!(try_run(text, on("t4"), Effort::Full).unwrap().stdout(), "1 1");
    assert_eq!(estimate_file("spin_with_store.cu").stdout(), "cudaSuccess\n");
}

#[test]
fn a_spin_that_works_keeps_its_length_and_loses_its_values() {
    for work in ["cells[i] += 0.25f", "cells[round++ % 64] += 1", "atomicAdd(cells, 1)"] {
        let trace = estimate(&format!(
            "__global__ void burn(float *cells, long long cycles) {{
                int i = threadIdx.x, round = i;
                for (long long from = clock64(); clock64() - from < cycles;) {work};
            }}
            int main() {{
                float *cells;
                int khz;
                cudaMallocManaged(&cells, 256), cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
                burn<<<4, 64>>>(cells, 100000LL * khz), cudaDeviceSynchronize();
                printf(\"%f\", *cells);
            }}"
        ));
        assert_eq!((trace.end / 1_000_000_000, trace.stdout().as_str()), (100, ""), "{work}");
        assert!(trace.estimated && !trace.unknown.total, "{work}");
    }
}

#[test]
fn like_launches_on_unknown_values_borrow_their_counts() {
    let run = |launches: u32| {
        let text = format!(
            "{KERNELS} int main() {{
                float *a, *b;
                cudaMalloc(&a, N * 4), cudaMalloc(&b, N * 4);
                heavy<<<N / 256, 256>>>(a, b);
                for (int i = 0; i < {launches}; i++) heavy<<<2, 256>>>(b, a), std::swap(a, b);
            }}"
        );
        with_stack(|| {
            let mut run = Run::new(&job(&text, on("t4")), Effort::Estimate).unwrap();
            run.step(u64::MAX);
            (run.fuel_used(), run.finish())
        })
    };
    let [(none, _), (few, _), (many, trace)] = [0, 2, 400].map(run);
    assert!(many - none < 25 * (few - none), "{none} {few} {many}");
    let length = |id: usize| trace.operations[id].ended.unwrap() - trace.operations[id].started.unwrap();
    assert!(length(400).abs_diff(length(3)) <= length(3) / 50);
    assert_eq!(trace.operations[400].writes, trace.operations[2].writes);
}

/// The trace of an estimate, whose total must be that of the full run.
fn estimate_beside_full(text: &str) -> Trace {
    let [full, estimated] =
        [Effort::Full, Effort::Estimate].map(|effort| try_run(text, on("t4"), effort).unwrap());
    assert!(
        estimated.estimated && estimated.end.abs_diff(full.end) < full.end / 50,
        "{} for {}",
        estimated.end,
        full.end
    );
    estimated
}

#[test]
fn replays_of_a_graph_become_one_operation_each() {
    let replays = |change: &str| {
        estimate_beside_full(&format!(
            "__global__ void work(int *to, const int *from) {{
                int x = from[threadIdx.x];
                for (int k = 0; k < 300; k++) x = x * x + k;
                to[threadIdx.x] {change} x;
            }}
            int main() {{
                int *a, *b;
                cudaStream_t s; cudaGraph_t graph; cudaGraphExec_t exec;
                cudaMallocHost(&a, 128), cudaMallocHost(&b, 128), cudaStreamCreate(&s);
                cudaStreamBeginCapture(s);
                for (int k = 0; k < 4; k++) work<<<1, 32, 0, s>>>(b, a);
                cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&exec, graph);
                for (int round = 0; round < 200; round++) cudaGraphLaunch(exec, s), cudaStreamSynchronize(s);
                printf(\"%d\", *b != 0);
            }}"
        ))
    };
    let same = replays("=");
    let growing = replays("+=");
    assert_eq!(same.operations.iter().filter(|it| it.label == "Graph of 4 kernels").count(), 136);
    assert_eq!((same.stdout().as_str(), &same.ending), ("1", &Ending::Exited(0)));
    assert_eq!((growing.stdout().as_str(), &growing.ending), ("", &Ending::Unknown));
}

#[test]
fn the_waves_of_like_launches_are_taken_in_one_leap() {
    let trace = estimate_beside_full(
        "__global__ void number(int *to) { if (threadIdx.x == 0) to[blockIdx.x] = blockIdx.x; }
        int main() {
            int *to;
            cudaMalloc(&to, 8000), cudaFuncSetAttribute(number, cudaFuncAttributeMaxDynamicSharedMemorySize, 40000);
            for (int round = 0; round < 20; round++) number<<<1000, 32, 40000>>>(to);
        }",
    );
    assert!(trace.operations.iter().all(|it| it.writes == trace.operations[0].writes));
}

#[test]
fn a_kernel_that_cannot_end_within_the_budget_is_sampled_early() {
    let text =
        format!("{KERNELS} int main() {{ float *a; cudaMalloc(&a, N * 256); heavy<<<N / 4, 256>>>(a, a); }}");
    with_stack(|| {
        let mut run = Run::new(&job(&text, on("t4")), Effort::Automatic).unwrap();
        assert!(run.step(300_000_000) && run.finish().estimated);
    });
}
