//! What set the total time, and how short it could be.

use crate::{Analysis, Item, Link};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use streamlanes_model::{Engine, EngineKind, OperationId, Time};

/// The chain of causes of the operation that ended last.
#[derive(Clone, Debug, PartialEq)]
pub struct CriticalPath {
    pub last: OperationId,
    /// From the end of the run back to its start.
    pub links: Vec<Link>,
    /// The time that it spends in each engine.
    pub engines: Vec<(Engine, Time)>,
    /// The rest of the total: host code, calls and launch delays.
    pub between: Time,
}

/// No schedule of this work can be shorter than either figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The engine with the most to do, and how long that takes it.
    pub busiest: (Engine, Time),
    /// The longest line of work that streams, events and host waits put in order.
    pub chain: Time,
}

impl Bound {
    pub fn time(self) -> Time {
        self.chain.max(self.busiest.1)
    }
}

impl Analysis {
    pub fn critical_path(&self) -> Option<CriticalPath> {
        let (start, end) = self.trace.busy_span()?;
        let started = self.work().filter(|(_, operation)| operation.started.is_some());
        let (last, _) = started.max_by_key(|&(id, _)| self.end_of(id))?;
        let links: Vec<Link> = self.chain(Item::Operation(last)).collect();
        let (mut engines, mut reached) = (BTreeMap::new(), end);
        for item in std::iter::once(Item::Operation(last)).chain(links.iter().map(|link| link.cause)) {
            if let Item::Operation(id) = item
                && let Some(engine) = self.operation(id).engine
            {
                let from = self.start_of(id).min(reached);
                *engines.entry(engine).or_default() += self.end_of(id).min(reached) - from;
                reached = from;
            }
        }
        engines.retain(|_, time| *time > 0);
        let between = end - start - engines.values().sum::<Time>();
        Some(CriticalPath { last, links, engines: engines.into_iter().collect(), between })
    }

    /// `None` unless the program ran to its end.
    pub fn lower_bound(&self) -> Option<Bound> {
        let (start, end) = self.trace.busy_span().filter(|_| self.trace.is_whole())?;
        let mut sums = BTreeMap::<Engine, f64>::new();
        for (id, operation) in self.work() {
            let Some(engine) = operation.engine else { continue };
            let share = if engine.kind == EngineKind::Compute { self.mean_share(id) } else { 1.0 };
            *sums.entry(engine).or_default() += self.length_of(id) as f64 * share;
        }
        // Kernels that need different resources of an SM can add up to more than the whole.
        let times = sums.into_iter().map(|(engine, sum)| (engine, (sum.round() as Time).min(end - start)));
        Some(Bound {
            busiest: times.max_by_key(|&(_, time)| time)?,
            chain: self.longest_chain().min(end - start),
        })
    }
}
