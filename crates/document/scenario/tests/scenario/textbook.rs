use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use streamlanes_scenario::textbook::{JoinsFirst::*, Policy::*, *};

fn table(policy: Policy, joins_first: JoinsFirst, tasks: &[(&str, u32, u32, u32)]) -> Table {
    let tasks = tasks.iter().map(|&(name, burst, arrival, stream)| Task {
        name: name.into(),
        burst,
        arrival,
        stream,
    });
    Table { tasks: tasks.collect(), policy, joins_first, ..Table::default() }
}

/// Copies and kernels in two streams, as a well-known exercise has them.
fn exercise(policy: Policy, joins_first: JoinsFirst) -> Table {
    table(
        policy,
        joins_first,
        &[("C1", 1, 0, 1), ("K1", 4, 0, 1), ("C2", 2, 2, 1), ("K2", 3, 2, 2), ("C3", 1, 4, 2)],
    )
}

/// The task in each time slot.
fn slots(table: &Table) -> String {
    let mut slots = Vec::new();
    for slice in table.schedule().slices {
        slots.resize(slice.start as usize, "-");
        slots.resize(slice.end as usize, &table.tasks[slice.task].name);
    }
    slots.join(" ")
}

#[test]
fn the_tie_break_decides_between_two_answers_for_each_policy() {
    assert_eq!(slots(&exercise(RoundRobin, Arrival)), "C1 K1 C2 K2 K1 C2 C3 K2 K1 K2 K1");
    assert_eq!(slots(&exercise(RoundRobin, Preempted)), "C1 K1 K1 C2 K2 K1 C2 C3 K2 K1 K2");
    assert_eq!(slots(&exercise(Priority, Arrival)), "C1 K1 C2 K1 C2 K1 K1 K2 C3 K2 K2");
    assert_eq!(slots(&exercise(Priority, Preempted)), "C1 K1 K1 C2 K1 C2 K1 K2 C3 K2 K2");
}

#[test]
fn means_are_those_of_the_exercise() {
    let means = |table: Table| (table.schedule().mean_turnaround(), table.schedule().mean_waiting());
    assert_eq!(means(exercise(RoundRobin, Arrival)), (5.4, 3.2));
    assert_eq!(means(exercise(Priority, Preempted)), (5.2, 3.0));
    assert_eq!(means(Table::default()), (0.0, 0.0));
}

#[test]
fn stream_order_leaves_nothing_to_share_within_a_stream() {
    let ordered = Table { stream_order: true, ..exercise(Priority, Arrival) };
    assert_eq!(slots(&ordered), "C1 K1 K1 K1 K1 C2 C2 K2 K2 K2 C3");
}

#[test]
fn only_a_better_stream_cuts_a_quantum_short() {
    let tasks = [("A", 4, 1, 2), ("B", 2, 2, 1)];
    let with = |policy| slots(&Table { quantum: 3, ..table(policy, Arrival, &tasks) });
    assert_eq!(with(FirstCome), "- A A A A B B");
    assert_eq!(with(RoundRobin), "- A A A B B A");
    assert_eq!(with(Priority), "- A B B A A A");
}

#[test]
fn a_mistake_names_its_field() {
    let mistake = table(FirstCome, Arrival, &[("A", 1, 0, 1), ("B", 0, 0, 1)]).mistake();
    assert_eq!(mistake, Some(("tasks[1].burst".into(), "0 is not from 1 to 100".into())));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_policy_does_all_the_work_and_never_idles_needlessly(
        tasks in prop::collection::vec((Just("T"), 1..6u32, 0..20u32, 1..4u32), 0..8),
        policy in prop::sample::select(&[FirstCome, RoundRobin, Priority][..]),
        joins_first in prop::sample::select(&[Arrival, Preempted][..]),
        quantum in 1..4u32,
        stream_order: bool,
    ) {
        let table = Table { quantum, stream_order, ..table(policy, joins_first, &tasks) };
        let schedule = table.schedule();
        for (index, task) in table.tasks.iter().enumerate() {
            let turns = || schedule.slices.iter().filter(|slice| slice.task == index);
            prop_assert_eq!(turns().map(|turn| turn.end - turn.start).sum::<u32>(), task.burst);
            prop_assert!(turns().all(|turn| turn.start >= task.arrival));
        }
        let mut by_arrival = table.tasks.clone();
        by_arrival.sort_by_key(|task| task.arrival);
        prop_assert_eq!(schedule.end(), by_arrival.iter().fold(0, |end, task| task.arrival.max(end) + task.burst));
    }
}
