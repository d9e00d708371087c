//! What is said of a run as a whole, as plain data. It takes too long to work out on a page's own thread.

use crate::{Account, Advice, Analysis};
use serde::{Deserialize, Serialize};
use streamlanes_model::{Engine, OperationId, Time};
use streamlanes_present::timeline::{Grouping, Layout};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// `None` if the GPU had nothing to do.
    pub limit: Option<Limit>,
    pub account: Option<Account>,
    pub advice: Vec<Advice>,
    /// Only of a long run.
    pub layouts: Vec<(Grouping, Layout)>,
}

/// A run with no more operations and calls than this is laid out in a millisecond or two.
const SHORT_RUN: usize = 5000;

impl Assessment {
    pub fn layout(&self, grouping: Grouping) -> Option<&Layout> {
        self.layouts.iter().find(|(own, _)| *own == grouping).map(|(_, layout)| layout)
    }
}

/// What set the total time: a [`CriticalPath`](crate::CriticalPath) without its links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    pub last: OperationId,
    pub engines: Vec<(Engine, Time)>,
    pub between: Time,
}

impl Limit {
    pub fn total(&self) -> Time {
        self.between + self.engines.iter().map(|(_, time)| time).sum::<Time>()
    }
}

impl Analysis {
    /// There is an account and advice only if the run is `telling` of the GPU's speed: not one that is still
    /// under way, or that follows a chosen schedule. A long run is laid out in each of the `groupings`.
    pub fn assess(&self, telling: bool, groupings: &[Grouping]) -> Assessment {
        let trace = &*self.trace;
        let path = self.critical_path();
        let is_long = trace.operations.len() + trace.host.len() > SHORT_RUN;
        Assessment {
            account: path.as_ref().filter(|_| telling).and_then(|path| self.account_along(path)),
            limit: path.map(|it| Limit { last: it.last, engines: it.engines, between: it.between }),
            advice: if telling { self.advice() } else { Vec::new() },
            layouts: groupings.iter().filter(|_| is_long).map(|&it| (it, Layout::new(trace, it))).collect(),
        }
    }
}
