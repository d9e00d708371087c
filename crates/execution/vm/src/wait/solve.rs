//! Works out from one traced trip how long a loop waits, and its state when it stops.

use streamlanes_ir::{BinaryOp, Type, eval};

use super::Place;
use super::range::Range;
use super::trace::{Cell, NodeId, Source, Trip};
use crate::code::Pure;

/// A wait that would last until this tick counts as endless.
const END_OF_TIME: u64 = 1 << 62;
/// Fewer trips are quicker to run than to skip.
const FEWEST_TRIPS: u64 = 4;
const FEWEST_WORKING_TRIPS: u64 = 1000;

/// How a node's value on trip `n` follows from its value on the traced trip, which is trip 0.
#[derive(Clone, Copy)]
enum Rule {
    Fixed,
    /// It grows by this on each trip.
    Counter(Type, u64),
    /// It is the value that another node had on the trip before.
    Previous(NodeId),
    Pure(Pure, [NodeId; 3]),
}

pub(crate) struct Wait {
    rules: Vec<Rule>,
    values: Vec<u64>,
    outputs: Vec<(Place, NodeId)>,
    /// Memory whose change ends the wait: address, size and value.
    watched: Vec<(u64, u8, u64)>,
    /// Whether some of that is volatile or atomic, and not the thread's own.
    polls: bool,
    /// The memory that it uses and that is not the thread's own: address, size, and whether it changes that.
    pub shared: Vec<(u64, u8, bool)>,
    /// Whether it ends by itself whatever the clock and other threads do, and so is no wait at all:
    /// only a loop whose trips are all alike.
    pub is_work: bool,
    start: u64,
    period: u64,
    /// How many trips are sure to be alike, if not all.
    trips: Option<u64>,
}

impl Wait {
    /// The wait that begins at `start`, with `period` ticks for each trip, if enough can be skipped.
    pub fn new(trip: &Trip, start: u64, period: u64) -> Option<Self> {
        let nodes = &trip.nodes;
        let cells = &trip.cells;
        let mut guards = trip.guards.clone();
        let values: Vec<_> = nodes.iter().map(|node| node.value).collect();
        let mut changes = vec![None; nodes.len()];
        let mut outputs = Vec::new();
        let mut watched = Vec::new();
        for cell in cells {
            let changed = values[cell.output] != cell.initial;
            match (cell.input, cell.place) {
                _ if changed && cell.public => return None,
                (Some(input), _) if changed => changes[input] = Some(cell.output),
                (None, Place::Register(_)) => {}
                (None, _) if changed || !cell.public => {}
                (_, place) => {
                    guards.extend((Some(cell.output) != cell.input).then_some(cell.output));
                    watched.extend(match place {
                        Place::Memory(address, size) => Some((address, size, cell.initial)),
                        Place::Register(_) => None,
                    });
                    continue;
                }
            }
            outputs.push((cell.place, cell.output));
        }

        let mut rules = Vec::with_capacity(nodes.len());
        for (node, change) in nodes.iter().zip(&changes) {
            let varies = |input: &NodeId| !matches!(rules[*input], Rule::Fixed);
            rules.push(match (node.source, *change) {
                (Source::Time, _) => Rule::Counter(Type::I64, period),
                (_, Some(output)) => Rule::Previous(output),
                (Source::Pure(pure, inputs), _) if inputs.iter().any(varies) => Rule::Pure(pure, inputs),
                _ => Rule::Fixed,
            });
        }
        let polls = cells.iter().any(|cell| cell.public);
        let changes =
            |cell: &Cell| values[cell.output] != cell.initial || !matches!(rules[cell.output], Rule::Fixed);
        let shared = cells.iter().filter_map(|cell| match cell.place {
            Place::Memory(address, size) if !cell.private => Some((address, size, changes(cell))),
            _ => None,
        });
        let shared = shared.collect();
        let mut wait = Self {
            rules,
            values,
            outputs,
            watched,
            polls,
            shared,
            is_work: false,
            start,
            period,
            trips: None,
        };
        wait.find_counters();
        let late = wait.spread(|node| matches!(wait.rules[node], Rule::Previous(_)));
        if wait.rules.iter().any(|rule| matches!(rule, Rule::Previous(node) if late[*node])) {
            return None;
        }
        let awaited = wait.spread(|node| match wait.rules[node] {
            Rule::Previous(output) => nodes[output].awaited,
            Rule::Counter(..) => matches!(nodes[node].source, Source::Time),
            Rule::Fixed => nodes[node].awaited,
            Rule::Pure(..) => false,
        });
        let waits = trip.sleeps || guards.iter().any(|&guard| awaited[guard]);
        guards.retain(|&guard| !matches!(wait.rules[guard], Rule::Fixed));
        wait.trips = wait.count_trips(&guards);
        wait.is_work = !waits && wait.trips.is_some();
        let worthwhile = |trips| {
            if wait.is_work { !polls && trips >= FEWEST_WORKING_TRIPS } else { trips >= FEWEST_TRIPS }
        };
        wait.trips.is_none_or(worthwhile).then_some(wait)
    }

    /// When the loop must be run again even if no memory has changed.
    pub fn deadline(&self) -> Option<u64> {
        self.trips.map(|trips| self.start + trips * self.period)
    }

    pub fn polls(&self) -> bool {
        self.polls
    }

    /// The addresses of the memory whose change ends the wait.
    pub fn watched(&self) -> impl Iterator<Item = u64> {
        self.watched.iter().map(|&(address, ..)| address)
    }

    /// `changed` is asked about the address, size and old value of each watched place.
    pub fn is_disturbed(&self, changed: impl Fn(u64, u8, u64) -> bool) -> bool {
        self.watched.iter().any(|&(address, size, value)| changed(address, size, value))
    }

    /// Ends the wait with the first trip that starts at `time` or later. Gives when that starts,
    /// and what the skipped trips have written.
    pub fn end(&self, time: u64) -> (u64, Vec<(Place, u64)>) {
        let elapsed = time.saturating_sub(self.start);
        let trips = if self.period == 0 { self.trips.unwrap_or(0) } else { elapsed.div_ceil(self.period) };
        let trips = trips.min(self.trips.unwrap_or(u64::MAX));
        let Some(last) = trips.checked_sub(1) else { return (self.start, Vec::new()) };
        let mut ranges = Vec::new();
        let mut before = Vec::new();
        self.evaluate_trips(last, last, &mut ranges, &mut before);
        let written = self.outputs.iter().filter_map(|&(place, node)| Some((place, ranges[node].point()?)));
        (self.start.saturating_add(trips.saturating_mul(self.period)), written.collect())
    }

    /// Marks the nodes for which `seed` holds, and those computed from them.
    fn spread(&self, seed: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let mut marked = Vec::with_capacity(self.rules.len());
        for (node, rule) in self.rules.iter().enumerate() {
            marked.push(
                seed(node) || matches!(rule, Rule::Pure(_, inputs) if inputs.iter().any(|&it| marked[it])),
            );
        }
        marked
    }

    fn find_counters(&mut self) {
        for input in 0..self.rules.len() {
            let Rule::Previous(output) = self.rules[input] else { continue };
            let fixed = |node: NodeId| matches!(self.rules[node], Rule::Fixed);
            let mut node = output;
            let mut width = None;
            while let Rule::Pure(Pure::Binary(operator, ty @ (Type::I32 | Type::I64)), [a, b, _]) =
                self.rules[node]
            {
                node = match operator {
                    BinaryOp::Add | BinaryOp::Subtract if fixed(b) => a,
                    BinaryOp::Add if fixed(a) => b,
                    _ => break,
                };
                width = Some(ty);
            }
            if let Some(ty) = width.filter(|_| node == input) {
                let step = eval::wrap(ty, self.values[output].wrapping_sub(self.values[input]));
                self.rules[input] = Rule::Counter(ty, step);
            }
        }
    }

    /// The number of trips that keep every guard as it was on the traced one.
    fn count_trips(&self, guards: &[NodeId]) -> Option<u64> {
        let mut ranges = Vec::new();
        let mut before = Vec::new();
        let mut alike = |first, last| {
            self.evaluate_trips(first, last, &mut ranges, &mut before);
            guards.iter().all(|&guard| ranges[guard].point() == Some(self.values[guard]))
        };
        let most = END_OF_TIME.saturating_sub(self.start) / self.period.max(1);
        if alike(1, most.max(1)) {
            return None;
        }
        // Trips up to `sure` are alike. The stride grows until it overshoots, and then shrinks.
        let mut sure = 0;
        let mut stride = FEWEST_TRIPS;
        let mut growing = true;
        while stride > 0 {
            if sure + stride <= most && alike(sure + 1, sure + stride) {
                sure += stride;
            } else {
                growing = false;
            }
            stride = if growing { stride.saturating_mul(2).min(END_OF_TIME) } else { stride / 2 };
        }
        Some(sure + 1)
    }

    /// Bounds each node's values over the trips `first..=last`, where `first` is 0 only if `last` is.
    fn evaluate_trips(&self, first: u64, last: u64, ranges: &mut Vec<Range>, before: &mut Vec<Range>) {
        before.clear();
        if first > 0 && self.rules.iter().any(|rule| matches!(rule, Rule::Previous(_))) {
            self.evaluate(first - 1, last - 1, before, &[]);
        }
        self.evaluate(first, last, ranges, before);
    }

    fn evaluate(&self, first: u64, last: u64, ranges: &mut Vec<Range>, before: &[Range]) {
        ranges.clear();
        for (&rule, &value) in self.rules.iter().zip(&self.values) {
            ranges.push(match rule {
                Rule::Fixed => Range::Point(value),
                Rule::Counter(ty, step) => Range::progression(ty, value, step, first, last),
                Rule::Previous(node) => before.get(node).copied().unwrap_or(Range::Point(value)),
                Rule::Pure(pure, inputs) => Range::of(pure, inputs.map(|input| ranges[input])),
            });
        }
    }
}
