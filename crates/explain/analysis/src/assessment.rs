//! What is said of a run as a whole, as plain data. It takes too long to work out on a page's own thread.

use crate::{Advice, Analysis, Bound};
use serde::{Deserialize, Serialize};
use streamlanes_model::{Engine, OperationId, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// `None` if the GPU had nothing to do.
    pub limit: Option<Limit>,
    pub bound: Option<Bound>,
    pub advice: Vec<Advice>,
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
    /// There is a bound and advice only if the run is `telling` of the GPU's speed: not one that is still
    /// under way, or that follows a chosen schedule.
    pub fn assess(&self, telling: bool) -> Assessment {
        let limit =
            self.critical_path().map(|it| Limit { last: it.last, engines: it.engines, between: it.between });
        if !telling {
            return Assessment { limit, ..Assessment::default() };
        }
        Assessment { limit, bound: self.lower_bound(), advice: self.advice() }
    }
}
