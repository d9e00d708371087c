//! The cycle that a hang is reported with, and programs that only overlap saves from one.

use crate::*;
use streamlanes_model::Ending;
use streamlanes_model::capitalized;
use streamlanes_present::findings::stall;

const KERNELS: &str = "__global__ void await(volatile int *flag) { while (*flag == 0) {} } \
    __global__ void raise(volatile int *flag) { *flag = 1; } \
    __global__ void meet(int *count) { if (threadIdx.x == 0) { atomicAdd(count, 1); while (atomicAdd(count, 0) < gridDim.x) {} } __syncthreads(); }";

fn with_flags(body: &str) -> Job {
    let flags = "int *flag = (int *)on_device(4), *box = (int *)pinned(8); *box = 0; cudaMemcpy(flag, box, 4, cudaMemcpyDefault); cudaDeviceSynchronize();";
    program(KERNELS, &format!("{flags} {body} cudaDeviceSynchronize();"))
}

fn cycle(job: &Job) -> Vec<String> {
    let trace = play(job, None);
    assert_eq!(trace.ending, Ending::Deadlock);
    let finding = &trace.findings[0];
    let names = names(&trace, &[]);
    let cycle = finding.deadlock().unwrap();
    let operations: Vec<_> = cycle.iter().filter_map(|waiter| waiter.agent.operation()).collect();
    assert_eq!((finding.kind(), &finding.operations), ("deadlock", &operations));
    cycle.iter().map(|it| format!("{} {}", capitalized(&names.agent(it.agent)), stall(it, &names))).collect()
}

#[test]
fn a_kernel_waits_for_a_copy_behind_it() {
    let job =
        with_flags("await<<<1, 1, 0, a>>>(flag); cudaMemcpyAsync(flag, box + 1, 4, cudaMemcpyDefault, a);");
    assert_eq!(
        cycle(&job),
        [
            "The kernel await in stream `a` spins on `flag`, waiting for the copy “Upload box” in stream `a` to change it",
            "The copy “Upload box” in stream `a` waits for the kernel await in stream `a`, which comes before it in that stream",
        ]
    );
}

#[test]
fn a_barrier_is_wider_than_the_gpu() {
    let waits = cycle(&with_flags("meet<<<270, 1024, 0, a>>>(flag);"));
    assert!(waits.len() == 1 && waits[0].contains("6 of its own blocks"), "{waits:?}");
    assert_eq!(check(&with_flags("meet<<<264, 1024, 0, a>>>(flag);")).1, []);
}

#[test]
fn the_host_waits_for_a_kernel_that_waits_for_the_host() {
    let blocked = cycle(&with_flags("await<<<1, 1, 0, a>>>(box); cudaStreamSynchronize(a); *box = 1;"));
    assert!(blocked[0].ends_with("waiting for the host to change it"), "{blocked:?}");
    assert!(blocked[1].starts_with("The host is blocked in cudaStreamSynchronize"), "{blocked:?}");
    let polling = with_flags("await<<<1, 1, 0, a>>>(box); while (cudaStreamQuery(a)) {} *box = 1;");
    assert_eq!((cycle(&polling).len(), outputs(&polling)), (2, vec!["…".into()]));
}

#[test]
fn a_host_that_naps_between_looks_is_part_of_the_cycle() {
    let body = "await<<<1, 1, 0, a>>>(box); while (*(volatile int *)box == 0) usleep(100);";
    let mut job = with_flags(body);
    job.files[0].text.insert_str(0, "#include <unistd.h>\n");
    assert_eq!(cycle(&job).len(), 2);
}

#[test]
fn an_endless_loop_waits_for_nobody() {
    let job = program("__global__ void k() { for (;;) {} }", "k<<<1, 1>>>(); cudaDeviceSynchronize();");
    assert_eq!(cycle(&job), ["The kernel k in the default stream loops for ever"]);
}

#[test]
fn a_gpu_that_runs_one_kernel_at_a_time_hangs_where_another_relies_on_overlap() {
    let mut job = with_flags("await<<<1, 1, 0, a>>>(flag); raise<<<1, 1, 0, b>>>(flag);");
    let hazards = check(&job).1;
    assert_eq!((hazards.len(), &hazards[0].finding.operations), (1, &vec![1, 2]));
    assert_eq!(play(&job, hazards[0].schedule.as_ref()).findings[0].deadlock().unwrap().len(), 2);
    job.settings.device = "c1060".into();
    assert!(cycle(&job)[1].contains("cannot run both at once"));
}

#[test]
fn a_kernel_that_waits_for_one_that_has_yet_to_be_loaded_hangs() {
    let mut job = with_flags("await<<<1, 1, 0, a>>>(flag); raise<<<1, 1, 0, b>>>(flag);");
    job.settings.environment.clear();
    assert!(cycle(&job)[1].contains("before a kernel can be loaded"));
}

#[test]
fn overlap_is_relied_on_even_if_the_flag_came_first_or_by_way_of_the_host() {
    for body in [
        "raise<<<1, 1, 0, b>>>(flag); await<<<1, 1, 0, a>>>(flag);",
        "say<<<1, 1, 0, b>>>('x'); await<<<1, 1, 0, a>>>(box); cudaStreamSynchronize(b); *(volatile int *)box = 1;",
    ] {
        assert_eq!(check(&with_flags(body)).1[0].finding.kind(), "relies-on-overlap", "{body}");
    }
}

#[test]
fn overlap_is_not_relied_on_by_ordered_kernels_or_shared_counters() {
    assert_eq!(check(&with_flags("raise<<<1, 1, 0, a>>>(flag); await<<<1, 1, 0, a>>>(flag);")).1, []);
    assert_eq!(check(&with_flags("await<<<1, 1, 0, a>>>(box); *(volatile int *)box = 1;")).1, []);
    let claim = "__global__ void claim(int *next, int *done) { for (int i; (i = atomicAdd(next, 1)) < 500;) done[i]++; }";
    let body = "int *d = (int *)on_device(4096); cudaMemset(d, 0, 4096); claim<<<1, 32, 0, a>>>(d, d + 1); claim<<<1, 32, 0, b>>>(d, d + 1); cudaDeviceSynchronize();";
    assert_eq!(check(&program(claim, body)).1, []);
}

#[test]
fn two_threads_take_two_locks_in_opposite_orders() {
    let job = job("#include <mutex>\n#include <thread>\n#include <unistd.h>\nstd::mutex m, n;
        void both(std::mutex *x, std::mutex *y) { x->lock(); usleep(1000); y->lock(); y->unlock(); x->unlock(); }
        int main() { std::thread t(both, &m, &n); both(&n, &m); t.join(); }");
    assert_eq!((cycle(&job).len(), outputs(&job)), (2, vec![String::new(), "…".into()]));
}
