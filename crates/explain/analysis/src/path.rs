//! What set the total time.

use crate::{Analysis, Item, Link};
use std::collections::BTreeMap;
use streamlanes_model::{Engine, OperationId, Time};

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

impl Analysis {
    pub fn critical_path(&self) -> Option<CriticalPath> {
        let (start, end) = self.trace.busy_span()?;
        let started = self.work().filter(|(_, operation)| operation.started.is_some());
        let (last, _) = started.max_by_key(|&(id, _)| self.end_of(id))?;
        let links: Vec<Link> = self.chain(Item::Operation(last)).collect();
        let mut engines = BTreeMap::new();
        let mut reached = end;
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
}
