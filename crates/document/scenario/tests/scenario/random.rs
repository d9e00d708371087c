//! Scenarios made by random edits, as a restless user would make them.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use streamlanes_scenario::{
    Action, LibraryKernel, MemoryKind, Order, Scenario, Shape, Size, Source, StepId, StreamKind, Template,
};

pub fn check<S: Strategy>(strategy: S, property: impl Fn(S::Value)) {
    check_cases(200, strategy, property);
}

pub fn check_cases<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap();
}

pub fn scenarios() -> impl Strategy<Value = Scenario> {
    proptest::collection::vec([0..1000usize, 0..1000, 0..1000, 0..1000], 1..40).prop_map(|edits| {
        let mut scenario = crate::scenario("empty");
        edits.into_iter().for_each(|edit| apply(&mut scenario, edit));
        scenario
    })
}

fn pick<T: Copy>(items: &[T], number: usize) -> T {
    items[number % items.len()]
}

fn apply(scenario: &mut Scenario, [kind, a, b, c]: [usize; 4]) {
    // One id that leads nowhere is among them, as a stale selection would hold.
    let steps: Vec<StepId> = scenario.all_steps().map(|step| step.id).chain([StepId(999)]).collect();
    let step = pick(&steps, a);
    let other = pick(&steps, b);
    let spot = pick(&scenario.spots(&[]), b);
    match kind % 28 {
        0 => scenario.move_steps(&[step, pick(&steps, c)], spot, c as isize % 5 - 2),
        1 => scenario.nudge_steps(&[step], b % 2 == 0),
        2 => scenario.shift_steps(&[step, other], c as isize % 3 - 1),
        3 => scenario.remove_steps(&[step]),
        4 => _ = scenario.duplicate(&[step, other]),
        5 | 6 => _ = scenario.connect(step, other),
        7 | 8 => _ = scenario.group(&[step, other], pick(&[Template::Chunks, Template::Graph], c)),
        9 => _ = scenario.ungroup(step),
        10 => _ = scenario.unroll(step),
        11 => {
            _ = scenario
                .add_stream(pick(&[StreamKind::Default, StreamKind::PerThread, StreamKind::NonBlocking], a))
        }
        12 => scenario.set_chunk_streams(step, b % 4),
        13 => scenario.set_kernel_source(step, Some(Source::Library(pick(&LibraryKernel::ALL, b)))),
        14 => scenario.resize_step(step, Size(b as u64 * 100 + 1)),
        15 if !scenario.streams.is_empty() => {
            let index = a % scenario.streams.len();
            if b % 2 == 0 {
                scenario.remove_stream(scenario.streams[index].id)
            } else {
                scenario.streams[index].gpu = 1
            }
        }
        16 if !scenario.buffers.is_empty() => {
            let buffer = scenario.buffers[a % scenario.buffers.len()].id;
            let memory = pick(&[MemoryKind::Pageable, MemoryKind::Mapped, MemoryKind::Managed], c);
            if b % 4 == 0 { scenario.remove_buffer(buffer) } else { scenario.set_memory(buffer, memory) }
        }
        17 | 18 => match scenario.step_mut(step).map(|step| &mut step.action) {
            Some(Action::Chunks(chunks)) => {
                chunks.count = b as u32 % 6 + 1;
                chunks.order = pick(&Order::ALL, c);
                chunks.device_buffers = pick(&[None, Some(1), Some(2)], c / 3);
            }
            Some(Action::Kernel(kernel)) => {
                kernel.shape = pick(
                    &[Shape::Share(50), Shape::Grid { grid: [2, 2, 1], block: [32, 1, 1], shared: Size(64) }],
                    b,
                );
                kernel.cooperative = c % 2 == 0;
            }
            _ => {}
        },
        19 | 20 => _ = scenario.add(Template::Kernel, spot, pick(&scenario.lanes(), c)),
        _ => _ = scenario.add(pick(&Template::ALL, a), spot, pick(&scenario.lanes(), c)),
    }
}
