use streamlanes_vm::{GridStop, ThreadStop};

use crate::machine::Machine;

/// Far less than running any of these waits would take.
const LITTLE_FUEL: u64 = 200_000;

#[test]
fn a_spin_on_the_clock_ends_on_time_and_costs_nothing() {
    const CYCLES: u64 = 3_000_000_000;
    let bodies = [
        "long long start = clock64(); while (clock64() - start < cycles) {}",
        "long long end = clock64() + cycles; do {} while (clock64() < end);",
        "unsigned start = clock(), passed = 0; while (passed < cycles) passed = (unsigned)clock() - start;",
        "long long start = clock64(); while (!is_over(start, cycles)) {}",
        "long long start = clock64(); while ((clock64() - start) / 1e6 < cycles / 1e6) {}",
        "long long start = clock64(); while (clock64() - start < cycles) { __nanosleep(20); __syncthreads(); }",
    ];
    for body in bodies {
        let source = format!(
            "__device__ __noinline__ bool is_over(long long start, long long cycles) {{ return clock64() - start >= cycles; }}
            __global__ void kernel(long long cycles) {{ {body} }}"
        );
        for mut machine in Machine::both_ways(&source) {
            let outcome = machine.launch(5000, 1024, &[CYCLES]);
            assert!(
                outcome.waited && (CYCLES..CYCLES + 5000).contains(&outcome.end),
                "{body}: {}",
                outcome.end
            );
            assert_eq!(
                outcome.finished.iter().map(|it| it.blocks.clone()).collect::<Vec<_>>(),
                vec![0..5000; 1]
            );
            assert!(machine.fuel_used < LITTLE_FUEL, "{body}: {}", machine.fuel_used);
        }
    }
}

#[test]
fn the_narrow_clock_wraps_during_a_spin() {
    let mut machine = Machine::new(
        "__global__ void kernel() {
            while (clock64() < 4000000000) {}
            unsigned start = clock();
            while ((unsigned)clock() - start < 1000000000) {}
        }",
    );
    assert!((5_000_000_000..5_000_001_000).contains(&machine.launch(1, 32, &[]).end));
}

#[test]
fn a_loop_that_counts_its_polls_gets_the_count_of_all_trips() {
    let mut machine = Machine::new(
        "__global__ void kernel(unsigned *data, long long cycles) {
            unsigned polls = threadIdx.x;
            for (long long start = clock64(); clock64() - start < cycles;) polls += 2;
            data[threadIdx.x] = polls;
        }",
    );
    let data = machine.buffer(2);
    let [short, long] = [10_000, 1_000_000_000].map(|cycles| {
        machine.launch(1, 2, &[data, cycles]);
        machine.words(data, 2)
    });
    assert_eq!(long[1], long[0] + 1);
    assert!((long[0] / short[0]).abs_diff(100_000) < 1000, "{short:?} {long:?}");
}

#[test]
fn a_poller_is_parked_until_memory_changes() {
    for poll in ["*(volatile int *)flag == 0", "atomicAdd(flag, 0) == 0", "atomicCAS(flag, 1, 2) != 1"] {
        for mut machine in
            Machine::both_ways(&format!("__global__ void kernel(int *flag) {{ while ({poll}) {{}} }}"))
        {
            let flag = machine.buffer(1);
            let mut grid = machine.grid(1, [1, 1, 1], &[flag]);
            let parked = GridStop::Waiting { wake: None, polling: true };
            assert_eq!(machine.run_grid(&mut grid, 0, u64::MAX), parked);
            let version = machine.memory.version();
            assert_eq!(machine.run_grid(&mut grid, 500_000, u64::MAX), parked);
            assert_eq!(machine.memory.version(), version);
            assert!(!grid.waiting_at().is_empty());
            machine.memory.write(flag, &[1]).unwrap();
            assert!((1_000_000..1_010_000).contains(&machine.finish(grid, 1_000_000).end));
        }
    }
}

#[test]
fn a_store_that_others_await_is_not_made_early() {
    let mut machine = Machine::new(
        "__global__ void kernel(volatile int *flag) { while (clock64() < 70000) {} *flag = 1; }",
    );
    let flag = machine.buffer(1);
    let mut grid = machine.grid(1, [1, 1, 1], &[flag]);
    let GridStop::Waiting { wake: Some(wake @ 70_000..71_000), polling: false } =
        machine.run_grid(&mut grid, 0, 500)
    else {
        panic!("the kernel ran past the horizon");
    };
    assert_eq!(machine.words(flag, 1), [0]);
    assert_eq!(machine.run_grid(&mut grid, wake, wake), GridStop::Idle);
    assert_eq!(machine.words(flag, 1), [1]);
}

#[test]
fn bounded_loops_end_with_the_values_of_a_full_run() {
    let source = "__host__ __device__ void count(volatile unsigned *data) {
            unsigned i = 0, sum = 0;
            for (; i != 3000000 && data[0] == 0; i += 3) if (i == 999999) data[1] = 5;
            for (int k = 0; k < 20000; k++) sum += k + data[0];
            data[2] = i, data[3] = sum;
        }
        __global__ void kernel(unsigned *data) { count(data); }
        void work(unsigned *data) { count(data); }";
    for mut machine in Machine::both_ways(source) {
        let on_host = machine.buffer(4);
        let on_device = machine.buffer(4);
        assert!(matches!(machine.call(&[on_host]).0, ThreadStop::Finished(_)));
        assert!(!machine.launch(1, 1, &[on_device]).deadlocked);
        for data in [on_host, on_device] {
            assert_eq!(machine.words(data, 4), [0, 5, 3_000_000, 199_990_000]);
        }
    }
}

#[test]
fn a_host_thread_is_parked_until_its_timeout_or_its_flag() {
    let clocks = [
        "std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count()",
        "(double)clock() / CLOCKS_PER_SEC",
    ];
    for clock in clocks {
        let source = format!(
            "#include <chrono>
            static double seconds() {{ return {clock}; }}
            long work(volatile int *flag) {{
                long polls = 0;
                for (double start = seconds(); *flag == 0 && seconds() - start < 2.5;) polls++;
                return polls;
            }}"
        );
        for mut machine in Machine::both_ways(&source) {
            let flag = machine.buffer(1);
            let (ThreadStop::Finished(all_polls), thread) = machine.call(&[flag]) else {
                panic!("no timeout")
            };
            assert!((2_500_000_000..2_500_002_000).contains(&thread.now()), "{}", thread.now());
            let mut thread = machine.thread(&[flag]);
            assert!(matches!(
                machine.run_thread(&mut thread, 10_000),
                ThreadStop::Parked { deadline: Some(_) }
            ));
            machine.memory.write(flag, &[1]).unwrap();
            thread.advance_to(250_000_000);
            let ThreadStop::Finished(polls) = machine.run_thread(&mut thread, u64::MAX) else {
                panic!("not woken")
            };
            assert!(polls.abs_diff(all_polls / 10) < 100);
            assert!(machine.fuel_used < LITTLE_FUEL, "{clock}: {}", machine.fuel_used);
        }
    }
}

#[test]
fn a_loop_that_nothing_can_end_waits_for_ever() {
    let mut machine =
        Machine::new("void work(int *flags) { for (;;) for (int i = 0; i < 4; i++) if (flags[i]) return; }");
    let flags = machine.buffer(4);
    assert_eq!(machine.call(&[flags]).0, ThreadStop::Parked { deadline: None });
}

#[test]
fn a_delay_loop_is_skipped_as_work_and_takes_its_full_time() {
    for body in [
        "for (volatile int i = 0; i < n; i++) {}",
        "for (int i = 0; i < n; i++) data[threadIdx.x] = data[64] + 7;",
    ] {
        let mut machine = Machine::new(&format!("__global__ void kernel(int *data, int n) {{ {body} }}"));
        let data = machine.buffer(65);
        let [short, long] = [900, 900_000_000].map(|trips| machine.launch(1, 64, &[data, trips]));
        assert!(!long.waited && !long.skipped_work && machine.fuel_used < 100 * LITTLE_FUEL);
        let issue = [&short, &long].map(|outcome| outcome.total(|counts| counts.issue));
        for [short, long] in [[short.end, long.end], issue] {
            assert!((long / 1_000_000).abs_diff(short) < short / 10, "{body}: {short} and {long}");
        }
    }
}

#[test]
fn a_kernel_keeps_in_step_only_if_someone_can_see_its_pace() {
    let watcher = "void work(volatile int *p) { while (*p < 9) {} }";
    for (body, others, shows) in [
        ("atomicAdd(p, 1);", "", false),
        ("atomicAdd(p, 1);", watcher, true),
        ("p[atomicAdd(p, 1)] = 1;", "", true),
        ("*(volatile int *)p = 1;", "", true),
        ("__shared__ volatile int s[2]; s[0] = *p; *p = s[1];", watcher, false),
        ("__shared__ volatile int s[2]; while (s[1] == 0) s[0] = *p;", "", true),
    ] {
        let machine = Machine::new(&format!("__global__ void kernel(int *p) {{ {body} }} {others}"));
        assert_eq!(machine.executable.shows_pace(machine.function("kernel")), shows, "{body} {others}");
    }
}
