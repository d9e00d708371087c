//! The search for outputs: its reduction, its granularities and its bounds.

use crate::*;
use streamlanes_model::{Ending, Granularity};

fn at(granularity: Granularity, job: &Job) -> Vec<String> {
    texts(&search(job, OutputOptions { granularity, ..OutputOptions::default() }))
}

#[test]
fn silent_kernels_cost_no_runs() {
    let kernel = "__global__ void work(int *own, int *count) { own[threadIdx.x] = 1; atomicAdd(count, 1); }";
    let body = "int *d = (int *)on_device(4096);
        for (int i = 1; i <= 12; i++) work<<<1, 32, 0, new_stream()>>>(d + 32 * i, d);
        say<<<1, 1, 0, a>>>('A'); say<<<1, 1, 0, b>>>('B'); say<<<1, 1, 0, c>>>('C'); cudaDeviceSynchronize();";
    let found = search(&program(kernel, body), OutputOptions::default());
    assert_eq!(texts(&found), ["ABC", "ACB", "BAC", "BCA", "CAB", "CBA"]);
    assert_eq!((found.runs, found.orders_complete), (1, false));
}

#[test]
fn device_prints_are_shown_as_stdout_gets_them_or_as_they_ran() {
    let job = program("", "say<<<1, 1>>>('K'); puts(\"h\"); cudaDeviceSynchronize(); say<<<1, 1>>>('L');");
    assert_eq!(outputs(&job), ["hK"]);
    assert!(why_not(&job, "K h").contains("only when the host synchronizes"));
    let as_run = OutputOptions { print_order: PrintOrder::AsRun, ..OutputOptions::default() };
    assert_eq!(texts(&search(&job, as_run)), ["KhL", "hKL"]);
}

#[test]
fn blocks_and_warps_take_their_own_turns_and_respect_barriers() {
    let kernel = "__global__ void two() { bool leads = threadIdx.x % 32 == 0; int who = blockIdx.x + threadIdx.x / 32; \
        if (leads) printf(\"%c\", 'a' + who); __syncthreads(); if (leads) printf(\"%c\", 'A' + who); }";
    let blocks = program(kernel, "two<<<2, 32>>>(); cudaDeviceSynchronize();");
    // On the GPU itself the two blocks run side by side, which the coarser lists must own up to.
    for (granularity, whole) in
        [(Granularity::Operation, &["aAbB"][..]), (Granularity::Block, &["aAbB", "bBaA"])]
    {
        let found = search(&blocks, OutputOptions { granularity, ..OutputOptions::default() });
        let (scheduled, own): (Vec<_>, Vec<_>) = found.outputs.iter().partition(|it| it.schedule.is_some());
        assert_eq!(Vec::from_iter(scheduled.iter().map(|it| it.text.as_str())), whole);
        assert!(own[0].text == "abAB" && found.bound.is_some());
    }
    assert_eq!(at(Granularity::Warp, &blocks), ["aAbB", "abAB", "abBA", "bBaA", "baAB", "baBA"]);
    let warps = program(kernel, "two<<<1, 64>>>(); cudaDeviceSynchronize();");
    assert_eq!(at(Granularity::Warp, &warps), ["abAB", "abBA", "baAB", "baBA"]);
}

#[test]
fn the_order_of_warps_decides_their_tickets_and_what_they_find_in_shared_memory() {
    let ticket = "__device__ int next, first; __global__ void draw() { if (threadIdx.x % 32 == 0 && atomicAdd(&next, 1) == 0) \
        first = threadIdx.x / 32; } __global__ void tell() { printf(\"%d\", first); }";
    let job = program(ticket, "draw<<<1, 96>>>(); tell<<<1, 1>>>(); cudaDeviceSynchronize();");
    assert_eq!(at(Granularity::Warp, &job), ["0", "1", "2"]);
    let shared = "__global__ void last() { __shared__ int who; who = threadIdx.x / 32; __syncthreads(); \
        if (threadIdx.x == 0) printf(\"%d\", who); }";
    assert_eq!(
        at(Granularity::Warp, &program(shared, "last<<<1, 64>>>(); cudaDeviceSynchronize();")),
        ["0", "1"]
    );
}

#[test]
fn warps_that_print_the_same_are_not_told_apart() {
    assert_eq!(
        at(Granularity::Warp, &program("", "say<<<2, 1024>>>('x'); cudaDeviceSynchronize();")),
        ["x".repeat(2048)]
    );
}

#[test]
fn a_query_may_go_either_way_and_a_loop_of_them_ends() {
    let launch = "cudaEvent_t e = new_event(); say<<<1, 1, 0, a>>>('K'); cudaEventRecord(e, a);";
    let with = |rest: &str| search(&program("", &format!("{launch} {rest}")), OutputOptions::default());
    assert_eq!(texts(&with("printf(\"%d\", cudaEventQuery(e));")), ["0", "600"]);
    assert_eq!(texts(&with("while (cudaStreamQuery(a)) {} cudaDeviceSynchronize();")), ["K"]);
    let counted = with("int n = 0; while (cudaEventQuery(e)) n++; printf(\"%d\", n);");
    assert!(counted.bound.unwrap().contains("polls"));
}

#[test]
fn threads_take_a_lock_in_any_order() {
    let job = job("#include <cstdio>\n#include <mutex>\n#include <thread>\nstd::mutex m; int x;
        int main() { auto add = [](int d) { std::lock_guard<std::mutex> g(m); x = x * 10 + d; };
        std::thread s(add, 1), t(add, 2); add(3); s.join(); t.join(); printf(\"%d\", x); }");
    assert_eq!(outputs(&job), ["123", "132", "213", "231", "312", "321"]);
}

#[test]
fn a_host_function_may_never_run_if_the_program_does_not_wait() {
    let job = program(
        "void CUDART_CB hello(void *) { puts(\"f\"); }",
        "cudaLaunchHostFunc(a, hello, 0); puts(\"h\");",
    );
    assert_eq!(outputs(&job), ["fh", "h", "hf"]);
}

#[test]
fn the_host_and_a_kernel_can_take_turns_without_any_hang() {
    let kernel = "__global__ void echo(volatile int *box) { while (!box[0]) {} box[1] = box[0] + 1; }";
    let body = "volatile int *box = (int *)pinned(8); box[0] = box[1] = 0; echo<<<1, 1, 0, a>>>(box);
        box[0] = 4; while (!box[1]) {} printf(\"%d\", box[1]);";
    assert_eq!(outputs(&program(kernel, body)), ["5"]);
}

#[test]
fn a_crash_is_an_outcome() {
    let body =
        "int **p = (int **)pinned(8), one = 1; *p = &one; cudaMemsetAsync(p, 0, 8, a); printf(\"%d\", **p);";
    let found = search(&program("", body), OutputOptions::default());
    assert_eq!(texts(&found), ["1", ""]);
    assert!(matches!(found.outputs[1].ending, Ending::Crashed { status: 139, .. }));
}

#[test]
fn a_list_that_is_cut_short_says_so() {
    let many = program(
        "",
        "for (int i = 0; i < 9; i++) say<<<1, 1, 0, new_stream()>>>('1' + i); cudaDeviceSynchronize();",
    );
    assert!(search(&many, OutputOptions::default()).summary().starts_with("At least 5040 possible outputs"));
    let large = program("", "say<<<300, 1>>>('x'); cudaDeviceSynchronize();");
    let by_block = OutputOptions { granularity: Granularity::Block, ..OutputOptions::default() };
    assert!(search(&large, by_block).bound.unwrap().contains("too many blocks"));
    assert!(matches!(ask(&large, "y"), Verdict::Unknown { .. }));
}

#[test]
fn a_schedule_for_another_program_still_plays() {
    let first = program("", "say<<<1, 1, 0, a>>>('A'); say<<<1, 1, 0, b>>>('B'); cudaDeviceSynchronize();");
    let found = search(&first, OutputOptions::default());
    let edited = program("", "puts(\"h\"); say<<<1, 1>>>('C'); cudaDeviceSynchronize();");
    assert_eq!(play(&edited, found.outputs[1].schedule.as_ref()).stdout(), "h\nC\n");
}
