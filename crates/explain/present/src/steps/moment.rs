//! A point in a run that is finer than a time, since in ideal units many calls share one time.

use crate::views::wait_at;
use streamlanes_model::{Operation, OperationId, Time, Wait};

/// Later moments are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub time: Time,
    /// How many of [`Steps::calls`](super::Steps::calls) have been made.
    pub calls: usize,
    /// Of the operations that are issued at `time`, those with lower ids have been.
    pub(super) issued: OperationId,
    /// What starts at `time` has started. Until then the host is still making that time's calls.
    settled: bool,
}

impl Moment {
    /// Before anything has happened.
    pub const OPENING: Self = Self { time: 0, calls: 0, issued: 0, settled: false };

    pub(super) fn settled(time: Time, calls: usize) -> Self {
        Self { time, calls, issued: OperationId::MAX, settled: true }
    }

    pub fn is_issued(self, id: OperationId, operation: &Operation) -> bool {
        operation.issued < self.time || operation.issued == self.time && id < self.issued
    }

    pub fn has_started(self, operation: &Operation) -> bool {
        operation.started.is_some_and(|time| time < self.time || time == self.time && self.settled)
    }

    pub fn has_ended(self, operation: &Operation) -> bool {
        let counts_now = self.settled || takes_time(operation);
        operation.ended.is_some_and(|time| time < self.time || time == self.time && counts_now)
    }

    /// What holds an operation. A wait that begins at this very time counts once the time has settled.
    pub fn wait(self, operation: &Operation) -> Option<&Wait> {
        wait_at(operation, self.time).filter(|wait| self.settled || wait.from < self.time)
    }
}

/// Whether it ends later than it enters its engine or, if it needs none, its stream.
pub(super) fn takes_time(operation: &Operation) -> bool {
    let since = if operation.engine.is_some() { operation.started } else { Some(operation.issued) };
    since < operation.ended
}
