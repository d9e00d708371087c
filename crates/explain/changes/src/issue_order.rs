//! The same steps in the same streams, issued in another order.

use crate::proposals::{Change, change};
use std::collections::HashMap;
use streamlanes_scenario::{Action, Lane, Order, Scenario, Step, StreamKind};

/// What decides which stream's next step is issued first.
#[derive(Clone, Copy)]
enum Rule {
    /// Stay with one stream for as long as it has steps.
    StreamByStream,
    /// Take a step from each stream in turn.
    InTurn,
    /// The stream with the most steps left goes last, as its first steps stall nothing.
    ShortestFirst,
    /// By when each step could start, in ideal units.
    EarliestFirst,
}

pub(crate) fn changes(scenario: &Scenario) -> Vec<Option<Change>> {
    let of_chunks = [Order::DepthFirst, Order::BreadthFirst, Order::Mixed].map(|order| {
        change(scenario, |it| {
            for step in &mut it.steps {
                if let Action::Chunks(chunks) = &mut step.action {
                    chunks.order = order;
                }
            }
            Some(format!("Issue the chunks in {} order", order.label().to_lowercase()))
        })
    });
    let of_steps = [
        (Rule::InTurn, "Issue to each stream in turn"),
        (Rule::StreamByStream, "Issue one stream after another"),
        (Rule::EarliestFirst, "Issue steps in the order they can run"),
        (Rule::ShortestFirst, "Issue the shortest stream first"),
    ];
    let of_steps = of_steps.map(|(rule, label)| {
        change(scenario, |it| {
            let movable = |a: &Step, b: &Step| is_movable(scenario, a) && is_movable(scenario, b);
            it.steps = scenario.steps.chunk_by(movable).flat_map(|steps| reordered(steps, rule)).collect();
            Some(label.into())
        })
    });
    of_chunks.into_iter().chain(of_steps).collect()
}

/// Steps on the host or in the default stream order what is around them, so nothing moves past one.
fn is_movable(scenario: &Scenario, step: &Step) -> bool {
    let in_own_stream =
        scenario.streams_of(step, None).iter().any(|stream| stream.kind != StreamKind::Default);
    in_own_stream && !step.is_group() && !matches!(step.action, Action::Synchronize { .. })
}

/// Keeps each stream's order, and each wait after its record.
fn reordered(steps: &[Step], rule: Rule) -> Vec<Step> {
    let mut lanes = HashMap::<Lane, Progress>::new();
    let mut sizes = HashMap::<Lane, u32>::new();
    for step in steps {
        *sizes.entry(step.lane).or_default() += 1;
    }
    let mut ends = HashMap::new();
    let mut keys: Vec<(u32, usize)> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let rank = lanes.len() as u32;
        let size = sizes[&step.lane];
        let lane = lanes.entry(step.lane).or_insert(Progress { rank, ..Progress::default() });
        let (awaited_key, awaited_end) =
            step.awaited().and_then(|record| ends.get(&record).copied()).unwrap_or_default();
        lane.time = lane.time.max(awaited_end);
        let key = match rule {
            Rule::StreamByStream => lane.rank,
            Rule::InTurn => lane.count,
            Rule::ShortestFirst => size,
            Rule::EarliestFirst => lane.time,
        };
        lane.key = lane.key.max(key).max(awaited_key);
        lane.count += u32::from(step.action.takes_time());
        lane.time += if step.action.takes_time() { step.units.unwrap_or(1) } else { 0 };
        ends.insert(step.id, (lane.key, lane.time));
        keys.push((lane.key, index));
    }
    keys.sort_unstable();
    keys.into_iter().map(|(_, index)| steps[index].clone()).collect()
}

/// How far one stream has come.
#[derive(Default)]
struct Progress {
    rank: u32,
    count: u32,
    time: u32,
    key: u32,
}
