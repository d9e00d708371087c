use streamlanes_vm::ThreadStop;

use crate::machine::{Machine, Outcome};

#[track_caller]
fn assert_close(what: &str, estimated: u64, full: u64) {
    assert!(estimated.abs_diff(full) <= full / 10, "{what}: estimated {estimated}, but it is {full}");
}

fn launch(source: &str, blocks: u32, argument: u64, estimate: bool) -> (Outcome, u64) {
    let mut machine = Machine::new(source);
    machine.estimate = estimate;
    let data = machine.buffer(1 << 28);
    (machine.launch(blocks, 256, &[data, argument]), machine.fuel_used)
}

#[test]
fn an_estimated_kernel_has_the_counts_of_a_full_run() {
    let kernels = [
        (40_000, 200, "float v = y[i]; for (int k = 0; k < n; k++) v = 1 - v * v * 1.9f; y[i] = v;"),
        (4000, 1, "float v = y[i]; for (int k = 0; k < blockIdx.x / n; k++) v = 1 - v * v * 1.9f; y[i] = v;"),
        (2, 1_000_000, "float v = 0; for (int k = 0; k < n; k++) v += y[k * 256 + threadIdx.x]; y[i] = v;"),
        (
            1,
            5000,
            "float v = y[i]; for (int a = 0; a < n; a++) for (int b = 0; b < a; b++) v = 1 - v * v * 1.9f; y[i] = v;",
        ),
    ];
    for (blocks, argument, body) in kernels {
        let source = format!(
            "__global__ void kernel(float *y, int n) {{ int i = blockIdx.x * 256 + threadIdx.x; {body} }}"
        );
        let [(full, full_fuel), (estimated, fuel)] =
            [false, true].map(|it| launch(&source, blocks, argument, it));
        assert!(
            estimated.skipped_work && !full.skipped_work && fuel < full_fuel / 2,
            "{fuel} of {full_fuel}: {body}"
        );
        assert_eq!(
            estimated.finished.iter().map(|it| it.blocks.end - it.blocks.start).sum::<u64>(),
            blocks.into()
        );
        assert_close(body, estimated.end, full.end);
        assert_close(body, estimated.total(|it| it.issue), full.total(|it| it.issue));
        assert_close(body, estimated.total(|it| it.new_sectors), full.total(|it| it.new_sectors));
    }
}

#[test]
fn a_million_million_trips_take_little_fuel_and_a_small_kernel_runs_in_full() {
    let source = "__global__ void kernel(float *y, int n) {
        float v = y[blockIdx.x];
        for (int k = 0; k < n; k++) v = 1 - v * v * 1.9f;
        y[blockIdx.x] = v;
    }";
    let (heavy, fuel) = launch(source, 4000, 1_000_000, true);
    assert!(fuel < 100_000_000, "{fuel}");
    let (light, _) = launch(source, 4, 10_000, true);
    assert!(!light.skipped_work);
    assert_close("issue", heavy.total(|it| it.issue), light.total(|it| it.issue) * 100_000);
}

#[test]
fn an_estimated_host_loop_takes_the_time_of_a_full_run() {
    let source = "void work(int *data, int n) { for (int a = 0; a < n; a++) for (int b = a; b < n; b++) data[b] += rand(); }";
    let [(full, full_fuel), (estimated, fuel)] = [false, true].map(|estimate| {
        let mut machine = Machine::new(source);
        machine.estimate = estimate;
        let data = machine.buffer(4000);
        let (_, thread) = machine.call(&[data, 4000]);
        assert_eq!(thread.skipped_work(), estimate);
        (thread.now(), machine.fuel_used)
    });
    assert_close("time", estimated, full);
    assert!(fuel < full_fuel / 2);
}

#[test]
fn an_estimate_skips_no_call_of_the_runtime() {
    let mut machine = Machine::new(
        "#include <sched.h>
        void work(int *data) { for (int i = 0; i < 20000000; i++) { data[i & 7] += i; if (i % 1000000 == 999) sched_yield(); } }",
    );
    machine.estimate = true;
    let data = machine.buffer(8);
    let mut thread = machine.thread(&[data]);
    let calls = std::iter::repeat_with(|| machine.run_thread(&mut thread, u64::MAX));
    assert_eq!(calls.take_while(|stop| matches!(stop, ThreadStop::Extern { .. })).count(), 20);
}

#[test]
fn later_launches_need_fewer_samples_only_if_the_blocks_are_even() {
    for (trips, is_even) in [("n", true), ("n * blockIdx.x / 8", false)] {
        let mut machine = Machine::new(&format!(
            "__global__ void kernel(float *y, int n) {{
                float v = y[blockIdx.x];
                for (float k = 0; k < {trips}; k++) {{ v = 1 - v * v * 1.9f; __syncthreads(); }}
                y[blockIdx.x] = v;
            }}"
        ));
        let data = machine.buffer(64);
        let full = machine.launch(16, 1024, &[data, 800_000]);
        let full_fuel = machine.fuel_used;
        // A launch of another kind in between must not make it forget.
        machine.launch(16, 1024, &[data, 8]);
        machine.fuel_used = 0;
        machine.estimate = true;
        let again = machine.launch(16, 1024, &[data, 800_000]);
        assert_eq!(machine.fuel_used < full_fuel / 3, is_even, "{} of {full_fuel}", machine.fuel_used);
        assert_close(trips, again.end, full.end);
        assert_close(trips, again.total(|it| it.issue), full.total(|it| it.issue));
    }
}

#[test]
fn a_generator_gives_the_values_and_the_time_of_an_ordinary_call() {
    let source =
        "int work(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += rand() % 5; return sum; }";
    let [ordinary, drawn] = [false, true].map(|is_generator| {
        let mut machine = Machine::new(source);
        let rand = machine.executable.program().externs.iter().position(|it| it.name == "rand").unwrap();
        if is_generator {
            machine.executable.set_generator(streamlanes_ir::ExternId(rand as u32));
        }
        let (stop, thread) = machine.call(&[100_000]);
        (stop, thread.now(), machine.fuel_used)
    });
    assert_eq!((&drawn.0, drawn.1), (&ThreadStop::Finished(200_000), ordinary.1));
    assert!(drawn.2 < ordinary.2);
}
