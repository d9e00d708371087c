//! Finds the rounds of the recorded loop: by the ranges that name them, or else by the work repeating.

use crate::capture::Capture;
use crate::kernel_name::clipped;
use crate::rows::{NameId, RangeRow};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The part of all operations that the steps must cover, or that must repeat.
const LEAST_PART: f64 = 0.8;
const MOST_STEPS: usize = 1000;
const PERIODS_TRIED: usize = 32;

pub struct Step {
    pub name: String,
    pub calls: Range<usize>,
    pub operations: Range<usize>,
}

pub fn find(capture: &Capture) -> Vec<Step> {
    by_ranges(capture).or_else(|| by_repetition(capture)).unwrap_or_default()
}

fn step(capture: &Capture, name: String, calls: Range<usize>) -> Option<Step> {
    let within = capture.calls.get(calls.clone())?;
    let operations = within.first()?.issued.start..within.last()?.issued.end;
    (!operations.is_empty()).then_some(Step { name, calls, operations })
}

/// Ranges whose names differ only in a number are of one kind, as `ProfilerStep#7` and `ProfilerStep#8` are.
fn by_ranges(capture: &Capture) -> Option<Vec<Step>> {
    let name = |range: &RangeRow| &*capture.names[range.name as usize].full;
    let mut kinds = FxHashMap::<_, Vec<&RangeRow>>::default();
    for range in capture.ranges.iter().filter(|range| !range.is_operator) {
        let alike =
            kinds.entry(name(range).trim_end_matches(|letter: char| letter.is_ascii_digit())).or_default();
        if alike.last().is_none_or(|last| last.end <= range.start) {
            alike.push(range);
        }
    }
    let steps_of = |(stem, ranges): (&str, Vec<&RangeRow>)| {
        let first_after = |moment| capture.calls.partition_point(|call| call.start < moment);
        let steps = ranges.iter().zip(1..).filter_map(|(range, number)| {
            let title = if name(range) == stem { format!("{stem} {number}") } else { name(range).into() };
            step(capture, clipped(&title), first_after(range.start)..first_after(range.end))
        });
        steps.collect::<Vec<_>>()
    };
    let covered = |steps: &Vec<Step>| steps.iter().map(|step| step.operations.len()).sum::<usize>();
    let best = kinds.into_iter().map(steps_of).filter(|steps| (2..=MOST_STEPS).contains(&steps.len()));
    best.max_by_key(|steps| (covered(steps), usize::MAX - steps.len()))
        .filter(|steps| covered(steps) as f64 >= capture.operations.len() as f64 * LEAST_PART)
}

/// The rarest operation that repeats comes once in a round, or a few times.
fn by_repetition(capture: &Capture) -> Option<Vec<Step>> {
    let names: Vec<NameId> = capture.operations.iter().map(|operation| operation.name).collect();
    let mut places = FxHashMap::<NameId, Vec<usize>>::default();
    for (place, &name) in names.iter().enumerate() {
        places.entry(name).or_default().push(place);
    }
    let mut repeated: Vec<_> = places.into_values().filter(|places| places.len() > 1).collect();
    repeated.sort_by_key(|places| (places.len(), places[0]));
    let distances =
        repeated.iter().flat_map(|places| places[1..].iter().take(4).map(|place| place - places[0]));
    let repeats = |&period: &usize| {
        let same = names.iter().zip(&names[period..]).filter(|(early, late)| early == late).count();
        period > 1 && period <= names.len() / 2 && same as f64 >= (names.len() - period) as f64 * LEAST_PART
    };
    let period = distances.take(PERIODS_TRIED).find(repeats)?;
    let period = period * names.len().div_ceil(period * MOST_STEPS);
    let call_of = |operation| capture.calls.partition_point(|call| call.issued.end <= operation);
    let rounds = (0..names.len()).step_by(period).zip(1..);
    let steps = rounds.filter_map(|(first, number)| {
        step(capture, format!("Step {number}"), call_of(first)..call_of(first + period))
    });
    Some(steps.collect::<Vec<_>>()).filter(|steps| steps.len() > 1)
}
