//! What holds for any work on any hardware.

use crate::harness::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use streamlanes_model::{Cause, EngineKind, Operation, OperationId, Profile, StreamId, StreamKind, Time};
use streamlanes_scheduler::Config;

/// The legacy and blocking streams come before these.
const NON_BLOCKING: StreamId = 5;
const URGENT: StreamId = 6;

#[derive(Clone, Debug)]
enum Step {
    Issue { stream: StreamId, task: Task, latency: Time },
    WaitForLastRecord(StreamId),
    Barrier,
    Pause(Time),
}

fn configs() -> impl Strategy<Value = Config> {
    let figures = (0..=2u32, 0..=3u32, 1..=4u32, 0.5..=1.0, any::<bool>(), prop::bool::weighted(0.2));
    figures.prop_map(|(copy_engines, hardware_queues, resident_kernels, duplex, delayed_signal, wddm)| {
        let profile =
            Profile { copy_engines, hardware_queues, resident_kernels, duplex, delayed_signal, ..profile() };
        Config { profile, gpus: 1, wddm }
    })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let length = || 1..20u64;
    let task = prop_oneof![
        2 => length().prop_map(upload),
        2 => length().prop_map(download),
        4 => (1..10u32, 1..=1024u32, length()).prop_map(|(blocks, size, length)| grid(blocks, threads(size), length)),
        1 => (length(), any::<bool>()).prop_map(|(length, needs_sm)| memset(length, needs_sm)),
        1 => length().prop_map(host_function),
        2 => Just(record()),
    ];
    let step = prop_oneof![
        16 => (0..=URGENT, task, 0..3u64).prop_map(|(stream, task, latency)| Step::Issue { stream, task, latency }),
        2 => (0..=URGENT).prop_map(Step::WaitForLastRecord),
        1 => Just(Step::Barrier),
        2 => length().prop_map(Step::Pause),
    ];
    prop::collection::vec(step, 1..40)
}

struct Run {
    operations: Vec<Operation>,
    /// Each record, with a wait for it.
    events: Vec<(OperationId, OperationId)>,
}

fn run(config: Config, steps: Vec<Step>) -> Run {
    let mut gpu = Gpu::with_config(config);
    assert_eq!(gpu.stream(StreamKind::NonBlocking, 0), NON_BLOCKING);
    assert_eq!(gpu.stream(StreamKind::NonBlocking, -1), URGENT);
    let mut last_record = None;
    let mut events = Vec::new();
    for step in steps {
        match step {
            Step::Issue { stream, task, latency } => {
                let is_record = task.kind == record().kind;
                let id = gpu.issue(stream, Task { latency, ..task });
                last_record = is_record.then_some(id).or(last_record);
            }
            Step::WaitForLastRecord(stream) => {
                events.extend(last_record.map(|record| (record, gpu.issue(stream, wait_for(record)))));
            }
            Step::Barrier => gpu.scheduler.implicit_barrier(0),
            Step::Pause(length) => gpu.run_until(gpu.scheduler.now() + length),
        }
    }
    gpu.scheduler.submit();
    gpu.run();
    Run { operations: gpu.scheduler.operations(), events }
}

/// Each operation with each that was issued after it.
fn pairs(operations: &[Operation]) -> impl Iterator<Item = (&Operation, &Operation)> {
    (0..operations.len())
        .flat_map(move |later| operations[..later].iter().map(move |it| (it, &operations[later])))
}

/// The order comes from CUDA's rules, and not from the edges that the scheduler recorded.
fn assert_promises_are_kept(run: &Run) {
    for (earlier, later) in pairs(&run.operations) {
        let streams = [earlier.stream, later.stream];
        let meet_in_legacy = streams.contains(&LEGACY) && streams.iter().all(|&stream| stream < NON_BLOCKING);
        if earlier.stream == later.stream || meet_in_legacy {
            assert!(earlier.ended <= later.started, "{earlier:?}\n{later:?}");
        }
    }
    for &(record, wait) in &run.events {
        assert!(run.operations[record as usize].ended <= run.operations[wait as usize].started);
    }
}

fn assert_engines_do_one_thing_at_a_time(operations: &[Operation], copy_engines: u32) {
    for (a, b) in pairs(operations) {
        let Some(engines) = a.engine.zip(b.engine).map(|(a, b)| [a.kind, b.kind]) else { continue };
        let share_an_engine = engines[0] == engines[1] && engines[0] != EngineKind::Compute;
        let nothing_overlaps = copy_engines == 0 && !engines.contains(&EngineKind::HostFunctions);
        if share_an_engine || nothing_overlaps {
            assert!(a.ended <= b.started || b.ended <= a.started, "{a:?}\n{b:?}");
        }
    }
}

fn assert_causes_tile_the_wait(operation: &Operation, operations: &[Operation]) {
    let mut reached = operation.issued;
    for wait in &operation.waits {
        assert!(wait.from == reached && wait.from < wait.to, "{operation:?}");
        reached = wait.to;
        let Some(on) = wait.on.map(|on| &operations[on as usize]) else {
            assert!(matches!(wait.cause, Cause::Latency | Cause::Batched), "{operation:?}");
            continue;
        };
        assert!(on.ended >= Some(wait.to), "{operation:?}\nblames what had ended: {on:?}");
    }
    assert_eq!(Some(reached), operation.started, "{operation:?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn any_schedule_is_allowed_and_explained(config in configs(), steps in steps()) {
        let copy_engines = config.profile.copy_engines;
        let run = run(config, steps);
        for operation in &run.operations {
            assert!(operation.ended.is_some(), "{operation:?}");
            assert_causes_tile_the_wait(operation, &run.operations);
        }
        assert_promises_are_kept(&run);
        assert_engines_do_one_thing_at_a_time(&run.operations, copy_engines);
    }
}
