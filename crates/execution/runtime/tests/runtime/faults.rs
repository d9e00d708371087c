//! Programs that go wrong, run away or are too heavy.

use crate::harness::{job, on, run, run_main, total, try_run, with_stack};
use streamlanes_model::{Ending, Names, Settings, Trace};
use streamlanes_present::findings;
use streamlanes_runtime::{Effort, Run};

#[track_caller]
fn assert_finding(trace: &Trace, kind: &str, line: u32, words: &[&str]) {
    let finding = trace.findings.iter().find(|finding| finding.kind() == kind);
    let finding = finding.unwrap_or_else(|| panic!("no {kind} in {:?}", trace.findings));
    assert!(finding.locations.iter().any(|location| location.line == line), "{finding:?}");
    let message = findings::message(finding, &Names::new(trace, None, [finding]));
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// The kernel is on line 2 and `body` on line 4.
fn launch(kernel: &str, body: &str) -> Trace {
    let body = format!(r#"int *data; cudaMalloc(&data, 400); {body} printf("%d", cudaDeviceSynchronize());"#);
    run_main(&format!("__global__ void kernel(int *p) {{ {kernel} }}"), &body, on("h100"))
}

#[test]
fn a_small_overrun_is_reported_and_the_run_goes_on() {
    let trace = launch("p[threadIdx.x] = 1;", "kernel<<<1, 101>>>(data);");
    assert_finding(&trace, "out-of-bounds", 2, &["100", "`data`", "400"]);
    assert_eq!(trace.stdout(), "0");
}

#[test]
fn a_kernel_touching_pageable_memory_faults() {
    let trace = launch("*p = 1;", "kernel<<<1, 1>>>((int *)malloc(4));");
    assert_finding(&trace, "wrong-memory-space", 2, &[]);
    assert_eq!(trace.stdout(), "700");
}

#[test]
fn the_host_touching_device_memory_crashes() {
    let trace = launch("", "*data = 1;");
    assert_finding(&trace, "wrong-memory-space", 4, &["`data`"]);
    assert!(matches!(trace.ending, Ending::Crashed { status: 139, .. }));
}

#[test]
fn use_after_free_names_the_buffer() {
    assert_finding(
        &launch("*p = 1;", "cudaFree(data); kernel<<<1, 1>>>(data);"),
        "use-after-free",
        2,
        &["`data`"],
    );
}

#[test]
fn a_divergent_barrier_is_reported() {
    let trace = launch(
        "if (threadIdx.x < 5) __syncthreads(); else { *p = 1; __syncthreads(); }",
        "kernel<<<1, 64>>>(data);",
    );
    assert_finding(&trace, "barrier-divergence", 2, &[]);
}

#[test]
fn a_failed_device_assertion_gives_its_error() {
    assert_eq!(launch("assert(*p == 1);", "kernel<<<1, 1>>>(data);").stdout(), "710");
}

#[test]
fn a_kernel_waiting_for_a_copy_behind_it_is_a_deadlock() {
    let body = "kernel<<<1, 1, 0, a>>>(data); cudaMemcpyAsync(data, pinned(4), 4, cudaMemcpyDefault, a);";
    let trace = launch("while (*(volatile int *)p == 0) {}", body);
    assert_eq!(trace.ending, Ending::Deadlock);
    assert_finding(&trace, "deadlock", 4, &["spins on `data`", "Upload"]);
    assert_eq!(
        launch("while (*(volatile int *)p == 0) {}", &body.replace("Default, a", "Default, b")).stdout(),
        "0"
    );
}

#[test]
fn polling_for_a_kernel_that_never_ends_is_a_deadlock() {
    let trace = launch(
        "while (*(volatile int *)p == 0) {}",
        "kernel<<<1, 1, 0, a>>>(data); while (cudaStreamQuery(a)) {}",
    );
    assert_eq!(trace.ending, Ending::Deadlock);
}

#[test]
fn prints_that_are_never_flushed_are_explained() {
    let trace = run(
        "__global__ void hello() { printf(\"hi\"); }\nint main() { hello<<<1, 1>>>(); }",
        Settings::default(),
    );
    assert_eq!(trace.stdout(), "");
    assert_finding(&trace, "lost-output", 2, &["cudaDeviceSynchronize"]);
}

#[test]
fn a_runaway_program_keeps_its_timeline_and_output() {
    let text = "#include \"probe.h\"\nint main() { busy(1, 0); puts(\"begun\"); for (unsigned x = 1; x; x = x * 3 + rand() * 2) {} }";
    let trace = with_stack(|| {
        let mut run = Run::new(&job(text, Settings::default()), Effort::Full).unwrap();
        assert!(!run.step(50_000_000));
        run.stop("stopped");
        run.finish()
    });
    assert_eq!((trace.stdout().as_str(), trace.operations.len()), ("begun\n", 1));
    assert_eq!(trace.ending, Ending::Stopped { reason: "stopped".into() });
}

#[test]
fn an_estimate_says_so_and_is_close_to_the_full_run() {
    let text = "__global__ void kernel(float *p) {
            float *mine = p + blockIdx.x * 256 + threadIdx.x;
            for (int i = 0; i < 100; i++) *mine = *mine * 0.5f + i;
        }
        int main() { float *p; cudaMalloc(&p, 4096 * 1024); kernel<<<4096, 256>>>(p); cudaDeviceSynchronize(); }";
    let [full, estimate] =
        [Effort::Full, Effort::Estimate].map(|effort| try_run(text, on("t4"), effort).unwrap());
    assert!(estimate.estimated && !full.estimated);
    assert!((total(&estimate) / total(&full) - 1.0).abs() < 0.1);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let refusal = |settings| try_run("int main() {}", settings, Effort::Full).unwrap_err();
    assert!(refusal(on("h101")).contains("no GPU called `h101`"));
    assert!(refusal(Settings { gpus: 9, ..Settings::default() }).contains("from 1 to 8"));
}

#[test]
fn a_handle_stored_just_past_a_small_block_is_reported_and_still_works() {
    let body = "int **two = (int **)malloc(8); cudaMalloc(&two[1], 4); kernel<<<1, 1>>>(two[1]);";
    let trace = launch("*p = 1;", body);
    assert_finding(&trace, "out-of-bounds", 4, &["offset 8"]);
    assert_eq!(trace.stdout(), "0");
}

#[test]
fn a_cancelled_thread_ends_and_can_be_joined() {
    let body = r#"pthread_t thread; void *result;
        pthread_create(&thread, 0, [](void *) -> void * { sleep(100); puts("woke"); return 0; }, 0);
        pthread_cancel(thread); pthread_join(thread, &result); printf("%ld", (long)result);"#;
    assert_eq!(run_main("#include <pthread.h>\n#include <unistd.h>", body, on("h100")).stdout(), "-1");
}

#[test]
fn what_nvcc_refuses_is_refused() {
    let errors = |kernel: &str| {
        let text = format!("{kernel}\nint main() {{ k<<<1, 1>>>(0); }}");
        crate::harness::try_run(&text, Settings::default(), streamlanes_runtime::Effort::Full).err()
    };
    let constant = "__constant__ char c[SIZE]; __global__ void k(int *p) { *p = c[*p]; }";
    assert_eq!(errors(&constant.replace("SIZE", "65536")), None);
    assert!(errors(&constant.replace("SIZE", "65537")).unwrap().contains("take 65537 bytes"));
    let least = "__global__ void k(int *p) { *p = SPACE::min(p[1], p[2]); }";
    assert!(errors(&least.replace("SPACE", "std")).unwrap().contains("`std::min` is a host function"));
    assert_eq!(
        errors(&format!("#include <cuda/std/utility>\n{}", least.replace("SPACE", "cuda::std"))),
        None
    );
    let shared = "__global__ void k(int *p) { __shared__ char c[SIZE]; c[p[1]] = 1; *p = c[*p]; }";
    assert_eq!(errors(&shared.replace("SIZE", "49152")), None);
    assert!(errors(&shared.replace("SIZE", "49153")).unwrap().contains("of `k` take 49153 bytes"));
    assert_eq!(errors("__global__ void k(long long *p) { atomicMax(p, 1LL); }"), None);
    assert!(errors("__global__ void k(long long *p) { atomicAdd(p, 1LL); }").unwrap().contains("atomicAdd"));
}

#[test]
fn a_device_variables_name_is_no_pointer_in_host_code() {
    let kinds = |body| {
        let trace = run_main(
            "__device__ int table[4]; __global__ void k(int *p) { *p = 1; }",
            body,
            Settings::default(),
        );
        trace.findings.iter().map(|finding| finding.kind()).collect::<Vec<_>>()
    };
    assert_eq!(kinds("k<<<1, 1>>>(table);"), ["wrong-memory-space"]);
    assert_eq!(kinds("if (cudaMemset(table, 0, 4)) puts(\"\");"), ["failed-call"]);
    assert!(
        kinds("int *p; cudaGetSymbolAddress((void **)&p, table); k<<<1, 1>>>(p); cudaMemset(p, 0, 4);")
            .is_empty()
    );
}

#[test]
fn a_sleep_is_no_processor_time_while_a_kernel_polls() {
    let waiter = "#include <unistd.h>\n__global__ void await(volatile char *flag) { while (*flag) {} }";
    let body = "char *flag = pinned(1); await<<<1, 1>>>(flag); usleep(1000);
        clock_t start = clock(); usleep(50000); printf(\"%ld\", (clock() - start) / 1000); *flag = 0;";
    assert_eq!(run_main(waiter, body, Settings::default()).stdout(), "0");
}
