//! What must hold of every schedule, checked on random programs.

use crate::harness::{job, on, run, with_stack};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use streamlanes_model::{
    Cause, Ending, EngineKind, Operation, OperationKind, Profile, Settings, Time, Trace,
};
use streamlanes_runtime::{Effort, Run};

/// Stream 0 is the default stream, 1 and 2 block, 3 does not, and 4 is an urgent blocking stream.
const STREAMS: usize = 5;
const NON_BLOCKING: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Step {
    Upload(u32),
    Download(u32),
    Memset,
    Kernel { blocks: u32, threads: u32, microseconds: u32 },
    HostFunction,
    Record(usize),
    Wait(usize),
    Synchronize,
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let kernel = (1..400u32, 1..=16u32, 5..300u32);
    let step = prop_oneof![
        3 => (1..2000u32).prop_map(Step::Upload),
        3 => (1..2000u32).prop_map(Step::Download),
        1 => Just(Step::Memset),
        5 => kernel.prop_map(|(blocks, warps, microseconds)| Step::Kernel { blocks, threads: 32 * warps, microseconds }),
        1 => Just(Step::HostFunction),
        2 => (0..3usize).prop_map(Step::Record),
        2 => (0..3usize).prop_map(Step::Wait),
        1 => Just(Step::Synchronize),
    ];
    prop::collection::vec((0..STREAMS, step), 1..30)
}

fn settings() -> impl Strategy<Value = Settings> {
    (prop::sample::select(Profile::all()), prop::bool::weighted(0.2), prop::bool::weighted(0.2))
        .prop_map(|(profile, ideal_units, wddm)| Settings { ideal_units, wddm, ..on(&profile.id) })
}

/// Each stream works on buffers of its own, so nothing races; and no two of its steps commute.
fn program(steps: &[(usize, Step)]) -> String {
    let call = |&(i, step): &(usize, Step)| match step {
        Step::Upload(kb) => {
            format!("cudaMemcpyAsync(dev[{i}], host[{i}], {kb} << 10, cudaMemcpyDefault, s[{i}]);")
        }
        Step::Download(kb) => {
            format!("cudaMemcpyAsync(host[{i}], dev[{i}], {kb} << 10, cudaMemcpyDefault, s[{i}]);")
        }
        Step::Memset => format!("cudaMemsetAsync(dev[{i}], 3, 1 << 20, s[{i}]);"),
        Step::Kernel { blocks, threads, microseconds } => {
            format!("mix<<<{blocks}, {threads}, 0, s[{i}]>>>(dev[{i}], {microseconds} * khz / 1000);")
        }
        Step::HostFunction => format!("cudaLaunchHostFunc(s[{i}], stir, host[{i}]);"),
        Step::Record(event) => format!("cudaEventRecord(e[{event}], s[{i}]);"),
        Step::Wait(event) => format!("cudaStreamWaitEvent(s[{i}], e[{event}]);"),
        Step::Synchronize => format!("cudaStreamSynchronize(s[{i}]);"),
    };
    let calls: Vec<String> = steps.iter().map(call).collect();
    format!(
        "__global__ void mix(unsigned *p, long cycles) {{
            for (long start = clock64(); clock64() - start < cycles;) {{}}
            if (blockIdx.x + threadIdx.x == 0) *p = *p * 31 + gridDim.x;
        }}
        void stir(void *p) {{ *(unsigned *)p = *(unsigned *)p * 17 + 1; }}
        int main() {{
            cudaStream_t s[5] = {{}}; cudaEvent_t e[3]; unsigned *dev[5], *host[5]; int khz;
            cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
            for (int i = 1; i < 5; i++) cudaStreamCreateWithPriority(&s[i], i == 3, -(i == 4));
            for (int i = 0; i < 3; i++) cudaEventCreate(&e[i]);
            for (int i = 0; i < 5; i++) cudaMalloc(&dev[i], 2 << 20), cudaMallocHost(&host[i], 2 << 20), *host[i] = i;
            {}
            cudaDeviceSynchronize();
            for (int i = 0; i < 5; i++) cudaMemcpy(host[i] + 1, dev[i], 4, cudaMemcpyDefault), printf(\"%u %u \", host[i][0], host[i][1]);
        }}",
        calls.join("\n")
    )
}

fn span(operation: &Operation) -> (Time, Time) {
    (operation.started.unwrap(), operation.ended.unwrap())
}

/// Works out CUDA's guarantees afresh from the steps, rather than trusting the trace's own edges.
fn assert_guarantees(steps: &[(usize, Step)], trace: &Trace) {
    let mut operations = trace.operations.iter();
    let mut issued: Vec<(usize, Time)> = Vec::new();
    let mut recorded = [0; 3];
    let mut host_waited = 0;
    for &(stream, step) in steps {
        let latest = |linked: &dyn Fn(usize) -> bool| {
            issued.iter().filter(|(other, _)| linked(*other)).map(|&(_, end)| end).max().unwrap_or(0)
        };
        if let Step::Synchronize = step {
            host_waited =
                host_waited.max(latest(&|other| other == stream || stream == 0 && other != NON_BLOCKING));
            continue;
        }
        let operation = operations.next().unwrap();
        let (start, end) = span(operation);
        let through_default =
            |other| (stream == 0 || other == 0) && stream != NON_BLOCKING && other != NON_BLOCKING;
        assert!(start >= latest(&|other| other == stream || through_default(other)), "{operation:?}");
        assert!(start >= operation.issued && operation.issued >= host_waited, "{operation:?}");
        match step {
            Step::Record(event) => recorded[event] = end,
            Step::Wait(event) => assert!(end >= recorded[event], "{operation:?}"),
            _ => {}
        }
        issued.push((stream, end));
    }
}

fn assert_no_engine_is_overfilled(trace: &Trace, profile: &Profile) {
    for operation in trace.operations.iter().filter(|operation| operation.engine.is_some()) {
        let now = span(operation).0;
        let running = || trace.operations.iter().filter(|other| span(other).0 <= now && now < span(other).1);
        let is_compute = operation.engine.unwrap().kind == EngineKind::Compute;
        let most = if is_compute { profile.resident_kernels as usize } else { 1 };
        assert!(running().filter(|other| other.engine == operation.engine).count() <= most);
        assert!(
            profile.copy_engines > 0
                || running().filter(|other| other.kind != OperationKind::HostFunction).count() <= 1
        );
        let threads = |other: &Operation| match &other.kind {
            OperationKind::Kernel { waves, block, .. } => waves
                .iter()
                .filter(|wave| wave.start <= now && now < wave.end)
                .map(|wave| wave.blocks * block[0])
                .sum(),
            _ => 0,
        };
        assert!(running().map(threads).sum::<u32>() <= profile.sms * profile.threads_per_sm);
    }
}

/// The waits cover the time from issue to start, and what each blames was really in the way.
fn assert_every_wait_has_a_cause(trace: &Trace, profile: &Profile) {
    for (id, operation) in trace.operations.iter().enumerate() {
        // A kernel that is queued behind an event's record also waits for the time to be taken.
        let previous = trace.operations[..id].iter().rfind(|other| other.stream == operation.stream);
        let follows_record = matches!(operation.kind, OperationKind::Kernel { .. })
            && previous.is_some_and(|it| matches!(it.kind, OperationKind::Record { .. }));
        let mut time = operation.issued;
        for wait in &operation.waits {
            assert!(wait.from == time && wait.to > time, "{operation:?}");
            time = wait.to;
            let Some(other) = wait.on.map(|on| &trace.operations[on as usize]) else {
                let longest = profile.start_latency * if follows_record { 2 } else { 1 };
                let is_latency = wait.cause == Cause::Latency && wait.to - wait.from <= longest;
                assert!(is_latency || wait.cause == Cause::Batched, "{operation:?}");
                continue;
            };
            assert!(
                other.issued <= wait.from.max(operation.issued) || span(other).0 <= wait.to,
                "{operation:?}"
            );
            assert!(span(other).1 >= wait.to, "{operation:?} blames {other:?}");
            if matches!(wait.cause, Cause::NoRoom(_) | Cause::KernelLimit) {
                assert!(span(other).0 < wait.to, "{operation:?} blames {other:?}");
            }
        }
        assert_eq!(time, span(operation).0, "{operation:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 100, ..Config::default() })]

    #[test]
    fn schedules_are_legal_and_explained(steps in steps(), settings in settings()) {
        let profile = settings.profile().unwrap();
        let trace = run(&program(&steps), settings);
        assert_eq!(trace.ending, Ending::Exited(0));
        assert_guarantees(&steps, &trace);
        assert_no_engine_is_overfilled(&trace, &profile);
        assert_every_wait_has_a_cause(&trace, &profile);
    }
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn a_race_free_program_gives_the_same_memory_on_every_profile(steps in steps()) {
        let serial: Vec<_> = steps.iter().flat_map(|&(stream, step)| [(stream, step), (stream, Step::Synchronize)]).collect();
        let expected = run(&program(&serial), Settings::default()).stdout();
        for profile in Profile::all() {
            assert_eq!(run(&program(&steps), on(&profile.id)).stdout(), expected, "{}", profile.id);
        }
    }

    #[test]
    fn a_run_repeats_exactly_however_it_is_cut_into_steps(steps in steps(), settings in settings()) {
        let text = program(&steps);
        let stepped = with_stack(|| {
            let mut run = Run::new(&job(&text, settings.clone()), Effort::Full).unwrap();
            while !run.step(1) {}
            run.finish()
        });
        assert_eq!(stepped, run(&text, settings));
    }
}
