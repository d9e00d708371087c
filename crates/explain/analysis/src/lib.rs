//! Reads a trace: why each thing waited, what set the total time, and what could be better.
//!
//! Nothing here runs a program, and everything takes time about in proportion to the trace.

mod account;
mod advice;
mod assessment;
mod bound;
mod cause;
mod gain;
mod gap;
mod load;
pub mod manual;
mod order;
mod path;
mod sentence;
mod story;

pub use account::{Account, Bottleneck, HoldUp, Rounds};
pub use advice::{Advice, AdviceKind, Remedy};
pub use assessment::{Assessment, Limit};
pub use bound::{Bound, Chain};
pub use cause::Link;
pub use gain::{Reason, Split};
pub use gap::Gap;
pub use order::Relation;
pub use path::CriticalPath;
pub use sentence::{Piece, Sentence, name};
pub use streamlanes_present::timeline::{Grouping, Item, Track};

use std::sync::{Arc, OnceLock};
use streamlanes_model::{HostSpan, Operation, OperationId, Profile, Time, Trace};
use streamlanes_present::timeline::Clock;

/// A trace with the indexes that questions about it need.
pub struct Analysis {
    pub trace: Arc<Trace>,
    profile: Profile,
    clock: Clock,
    /// For each operation, the host span that issued it.
    issuers: Vec<Option<u32>>,
    /// For each host span, the one before it on its thread.
    earlier_spans: Vec<Option<u32>>,
    /// For each host span, the last one before it in which its thread was kept from issuing.
    hold_ups: Vec<Option<u32>>,
    order: OnceLock<order::Order>,
}

impl Analysis {
    /// `profile` is the GPU that the trace was made on.
    pub fn new(trace: Arc<Trace>, profile: Profile) -> Self {
        let mut issuers = vec![None; trace.operations.len()];
        let mut latest = vec![None; trace.threads.len()];
        let mut earlier_spans = Vec::with_capacity(trace.host.len());
        for (index, span) in (0..).zip(&trace.host) {
            span.issued.iter().for_each(|&id| issuers[id as usize] = Some(index));
            earlier_spans.push(latest[span.thread as usize].replace(index));
        }
        let hold_ups = cause::hold_ups(&trace, &earlier_spans);
        let clock = Clock::new(&trace);
        Self { trace, profile, clock, issuers, earlier_spans, hold_ups, order: OnceLock::new() }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    fn operation(&self, id: OperationId) -> &Operation {
        &self.trace.operations[id as usize]
    }

    fn span(&self, index: u32) -> &HostSpan {
        &self.trace.host[index as usize]
    }

    fn operations(&self) -> impl Iterator<Item = (OperationId, &Operation)> {
        (0..).zip(&self.trace.operations)
    }

    /// The operations that take an engine.
    fn work(&self) -> impl Iterator<Item = (OperationId, &Operation)> {
        self.operations().filter(|(_, operation)| operation.engine.is_some())
    }

    /// What had not ended when the run did counts as ending with it.
    fn end_of(&self, id: OperationId) -> Time {
        self.operation(id).ended.unwrap_or(self.trace.end)
    }

    fn start_of(&self, id: OperationId) -> Time {
        self.operation(id).started.unwrap_or(self.trace.end)
    }

    /// Its length with the GPU to itself.
    fn length_of(&self, id: OperationId) -> Time {
        match self.operation(id).alone {
            0 => self.end_of(id).saturating_sub(self.start_of(id)),
            alone => alone,
        }
    }
}
