//! The rate and latency of work that repeats, as chunks or frames do.
//!
//! Like operations form a stage, and the first round is the first of each stage. So the order of issue does not matter.

use crate::Analysis;
use crate::load::merged;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::mem::discriminant;
use streamlanes_model::{Engine, Operation, OperationId, OperationKind, Time};
use streamlanes_present::timeline::{Clock, words};

const LEAST_ROUNDS: usize = 3;
/// The part of the GPU's work that the rounds must hold.
const LEAST_PART: f64 = 0.8;
/// Rounds whose ends lie within one part in this many of their whole time run side by side, and have no rate.
const LEAST_SPREAD_PART: Time = 4;
/// A loop that takes less than one part in this many of the total says nothing of the run.
const LEAST_TOTAL_PART: Time = 10;
/// Operations that only look alike are one stage if none takes more than this many times as long as another.
const MOST_UNEVENNESS: Time = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rounds {
    pub count: u32,
    /// From one round's end to the next one's, on average.
    pub period: Time,
    /// The median time from a round's first start to its last end.
    pub latency: Time,
    /// What a round costs the busiest host thread, and the busiest engine.
    pub host: Time,
    pub engine: Time,
}

type Stage = Vec<OperationId>;

impl Rounds {
    pub(super) fn sentence(self, clock: Clock) -> String {
        let rate = 1e9 / self.period as f64;
        let third_digit = 10f64.powf(rate.log10().floor() - 2.0);
        let rate = match (rate / third_digit).round() * third_digit {
            _ if clock.ideal_units => String::new(),
            rate @ 100.0.. => format!(" ({} a second)", words::counted(rate as u64, "round")),
            rate => format!(" ({} rounds a second)", words::decimal(rate, 3)),
        };
        format!(
            "{}: one ends every {}{rate}, and each takes {} from start to end.",
            words::counted(self.count.into(), "round"),
            clock.length(self.period),
            clock.length(self.latency)
        )
    }
}

impl Analysis {
    pub(super) fn rounds(&self, busiest: Engine) -> Option<Rounds> {
        let sort = |operation: &Operation| match operation.kind {
            OperationKind::Copy { direction, .. } => Err(discriminant(&direction)),
            ref other => Ok(discriminant(other)),
        };
        // A loop's work comes from the same lines, and a capture's has the same names. A blackboard's has neither.
        let by_origin = self.stages(|it| (sort(it), it.stack, (it.stack == 0).then_some(&it.label)));
        self.rounds_of(by_origin, busiest).or_else(|| {
            let by_sort = self.stages(sort);
            let is_pipeline = by_sort.len() > 1 && by_sort.iter().all(|stage| self.is_even(stage));
            self.rounds_of(Some(by_sort).filter(|_| is_pipeline)?, busiest)
        })
    }

    fn stages<'a, K: Hash + Eq>(&'a self, key: impl Fn(&'a Operation) -> K) -> Vec<Stage> {
        let mut stages = FxHashMap::<K, Stage>::default();
        self.work().for_each(|(id, operation)| stages.entry(key(operation)).or_default().push(id));
        stages.into_values().collect()
    }

    fn is_even(&self, stage: &Stage) -> bool {
        let lengths = || stage.iter().map(|&id| self.length_of(id));
        lengths().max() <= lengths().min().map(|least| least * MOST_UNEVENNESS)
    }

    /// The greatest number of rounds among which nearly all of the work can be shared evenly.
    fn round_count(&self, stages: &[Stage]) -> Option<usize> {
        let mut times = FxHashMap::<usize, Time>::default();
        for stage in stages {
            *times.entry(stage.len()).or_default() +=
                stage.iter().map(|&id| self.length_of(id)).sum::<Time>();
        }
        let held = |count: usize| -> Time {
            times.iter().filter(|(size, _)| size.is_multiple_of(count)).map(|(_, time)| time).sum()
        };
        let counts = times.keys().copied().filter(|&count| count >= LEAST_ROUNDS);
        counts.filter(|&count| held(count) as f64 >= held(1) as f64 * LEAST_PART).max()
    }

    fn rounds_of(&self, mut stages: Vec<Stage>, busiest: Engine) -> Option<Rounds> {
        let count = self.round_count(&stages)?;
        stages.retain(|stage| stage.len().is_multiple_of(count));
        let extent = |ids: &[OperationId]| {
            let widen =
                |(from, to): (Time, Time), &id| (from.min(self.start_of(id)), to.max(self.end_of(id)));
            ids.iter().fold((Time::MAX, 0), widen)
        };
        // Stages that never meet are loops of their own.
        if merged(stages.iter().map(|stage| extent(stage)).collect()).len() > 1 {
            return None;
        }
        let mut rounds = vec![Vec::new(); count];
        for stage in &stages {
            rounds
                .iter_mut()
                .zip(stage.chunks(stage.len() / count))
                .for_each(|(round, ids)| round.extend(ids));
        }
        let extents: Vec<(Time, Time)> = rounds.iter().map(|round| extent(round)).collect();
        let (start, first_end) =
            extents.iter().fold((Time::MAX, Time::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)));
        let last_end = extents.iter().map(|&(_, end)| end).max()?;
        let gaps = count as Time - 1;
        let period = (last_end - first_end) / gaps;
        let are_side_by_side = period == 0 || (last_end - first_end) * LEAST_SPREAD_PART < last_end - start;
        if are_side_by_side || (last_end - start) * LEAST_TOTAL_PART < self.trace.total() {
            return None;
        }
        let mut latencies: Vec<Time> = extents.iter().map(|(from, to)| to - from).collect();
        let on_busiest = stages.iter().flatten().filter(|&&id| self.operation(id).engine == Some(busiest));
        let work: f64 = on_busiest.map(|&id| self.length_of(id) as f64 * self.mean_share(id)).sum();
        let issue = |round: &Stage| round.iter().map(|&id| self.operation(id).issued).min();
        Some(Rounds {
            count: count as u32,
            period,
            latency: *latencies.select_nth_unstable(count / 2).1,
            host: self.busiest_thread((issue(&rounds[0])?, issue(&rounds[count - 1])?)) / gaps,
            engine: (work / count as f64).round() as Time,
        })
    }

    fn busiest_thread(&self, window: (Time, Time)) -> Time {
        let mut times = vec![0; self.trace.threads.len()];
        for (index, span) in (0..).zip(&self.trace.host) {
            times[span.thread as usize] += self.host_time(index, window).length;
        }
        times.into_iter().max().unwrap_or(0)
    }
}
