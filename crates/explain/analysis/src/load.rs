//! How much room each engine had at each time.

use crate::Analysis;
use std::collections::BTreeMap;
use streamlanes_model::{Engine, OperationId, OperationKind, Time};

/// The part of an engine that is free from `time` on, and the integral of that part until then.
struct Level {
    time: Time,
    free: f64,
    idle_before: f64,
}

pub(crate) struct Load(BTreeMap<Engine, Vec<Level>>);

impl Analysis {
    /// The part of its engine that an operation keeps from others, on average.
    pub(crate) fn mean_share(&self, id: OperationId) -> f64 {
        let length = self.end_of(id).saturating_sub(self.start_of(id));
        match &self.operation(id).kind {
            OperationKind::Kernel { waves, .. } if self.profile.resident_kernels > 1 && length > 0 => {
                let area: f64 = waves.iter().map(|it| (it.end - it.start) as f64 * f64::from(it.share)).sum();
                (area / length as f64).clamp(1e-6, 1.0)
            }
            _ => 1.0,
        }
    }
}

impl Load {
    pub fn new(analysis: &Analysis) -> Self {
        let mut changes = BTreeMap::<Engine, Vec<(Time, f64)>>::new();
        for (id, operation) in analysis.work() {
            let Some(engine) = operation.engine else { continue };
            let share = analysis.mean_share(id);
            changes
                .entry(engine)
                .or_default()
                .extend([(analysis.start_of(id), share), (analysis.end_of(id), -share)]);
        }
        let levels = |mut changes: Vec<(Time, f64)>| {
            changes.sort_by_key(|&(time, _)| time);
            let mut levels = vec![Level { time: 0, free: 1.0, idle_before: 0.0 }];
            let mut used = 0.0;
            for (time, change) in changes {
                used += change;
                let idle_before = levels[levels.len() - 1].idle_until(time);
                // The scraps that a grid's last wave leaves are of no use to another kernel.
                let free = if used > 0.9 { 0.0 } else { 1.0 - used };
                levels.push(Level { time, free, idle_before });
            }
            levels
        };
        Self(changes.into_iter().map(|(engine, changes)| (engine, levels(changes))).collect())
    }

    /// For how long an operation that takes `share` of the engine could have run between these times.
    pub fn idle_time(&self, engine: Engine, share: f64, from: Time, to: Time) -> Time {
        let Some(levels) = self.0.get(&engine).filter(|_| from < to) else { return 0 };
        let until = |time| levels[levels.partition_point(|level| level.time <= time) - 1].idle_until(time);
        (((until(to) - until(from)) / share).round() as Time).min(to - from)
    }
}

impl Level {
    fn idle_until(&self, time: Time) -> f64 {
        self.idle_before + self.free * (time - self.time) as f64
    }
}

/// The stretches of time that at least one of these covers, in order. Those that only touch stay apart.
pub(crate) fn merged(mut stretches: Vec<(Time, Time)>) -> Vec<(Time, Time)> {
    stretches.sort_unstable();
    let mut merged: Vec<(Time, Time)> = Vec::new();
    for (from, to) in stretches {
        match merged.last_mut() {
            Some(last) if from < last.1 => last.1 = last.1.max(to),
            _ => merged.push((from, to)),
        }
    }
    merged
}

pub(crate) fn covered(stretches: Vec<(Time, Time)>) -> Time {
    merged(stretches).iter().map(|(from, to)| to - from).sum()
}
