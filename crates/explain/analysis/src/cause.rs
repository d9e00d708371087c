//! The one thing that decided when each operation or call could go on, and the chain of them.

use crate::{Analysis, Item};
use rustc_hash::FxHashSet;
use streamlanes_model::{Cause, HostSpanKind, OperationId, Promise, Time, Trace, Wait};

/// Host code or a set-up call this long is named as the reason for a late issue.
const NOTABLE: Time = 20_000;

/// One step back along a chain of causes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub effect: Item,
    pub cause: Item,
    /// The cause in a few words: "engine busy".
    pub reason: &'static str,
    /// When the cause let go.
    pub time: Time,
}

/// A wait, traced back through the event records and waits that only passed it on.
pub(crate) struct Traced {
    pub cause: Cause,
    pub on: Option<OperationId>,
    /// The record or marker through which the order came.
    pub through: Option<OperationId>,
}

pub(crate) fn hold_ups(trace: &Trace, earlier_spans: &[Option<u32>]) -> Vec<Option<u32>> {
    let first_issue = trace.operations.iter().find(|it| it.engine.is_some()).map_or(0, |it| it.issued);
    let holds_up = |&index: &u32| {
        let span = &trace.host[index as usize];
        let is_long = span.kind != HostSpanKind::Call && span.end - span.start >= NOTABLE;
        let waited = span.blocked.is_some_and(|(from, to)| to > from) || !span.after.is_empty();
        span.end > first_issue && (is_long || waited || span.status != 0 && span.end - span.start >= NOTABLE)
    };
    let mut hold_ups: Vec<Option<u32>> = Vec::with_capacity(earlier_spans.len());
    for earlier in earlier_spans {
        hold_ups.push(earlier.filter(holds_up).or_else(|| hold_ups[(*earlier)? as usize]));
    }
    hold_ups
}

impl Analysis {
    /// What the item was waiting for last. `None` where the chain begins.
    pub fn cause(&self, effect: Item) -> Option<Link> {
        let link = |cause, reason, time| Some(Link { effect, cause, reason, time });
        let late = |span: u32| {
            let cause = self.hold_ups[span as usize]?;
            let reason = if self.span(cause).blocked.is_some() { "host blocked" } else { "host busy" };
            link(Item::HostSpan(cause), reason, self.span(cause).end)
        };
        match effect {
            Item::Operation(id) => {
                let Some(wait) = self.deciding_wait(id) else { return late(self.issuers[id as usize]?) };
                let traced = self.trace_back(wait);
                link(Item::Operation(traced.on?), reason(traced.cause), wait.to)
            }
            Item::HostSpan(index) => {
                let span = self.span(index);
                let other_thread = span.after.iter().copied().max_by_key(|&other| self.span(other).end);
                let other_thread = other_thread.filter(|&other| self.span(other).end >= span.start);
                match (self.releaser(index), other_thread) {
                    (Some(id), _) => link(Item::Operation(id), "waits for the GPU", self.end_of(id)),
                    (_, Some(other)) => link(Item::HostSpan(other), "another thread", self.span(other).end),
                    _ => late(index),
                }
            }
            Item::Range(_) => None,
        }
    }

    /// The item's cause, that one's cause and so on. A deadlock's cycle is gone round once.
    pub fn chain(&self, item: Item) -> impl Iterator<Item = Link> {
        let mut seen = FxHashSet::from_iter([item]);
        std::iter::successors(self.cause(item), |link| self.cause(link.cause))
            .take_while(move |link| seen.insert(link.cause))
    }

    /// The work whose end let a blocked call return. Polling counts as being blocked.
    pub(crate) fn releaser(&self, index: u32) -> Option<OperationId> {
        let span = self.span(index);
        let polled = || {
            let last = span.awaited.iter().copied().max_by_key(|&id| self.end_of(id))?;
            (self.end_of(last) > span.start).then_some(last)
        };
        let id = span.released_by.filter(|_| span.blocked.is_some()).or_else(polled)?;
        let passed_on = self.deciding_wait(id).filter(|_| self.operation(id).engine.is_none());
        passed_on.and_then(|wait| self.trace_back(wait).on).or(Some(id))
    }

    /// Its last wait for another operation.
    fn deciding_wait(&self, id: OperationId) -> Option<&Wait> {
        self.operation(id)
            .waits
            .iter()
            .rfind(|wait| wait.cause != Cause::Latency)
            .filter(|it| it.on.is_some())
    }

    pub(crate) fn trace_back(&self, wait: &Wait) -> Traced {
        /// Long runs of records stay as they are, or explaining all of them would take quadratic time.
        const MOST_STEPS: usize = 64;
        let in_order = Cause::Promise(Promise::StreamOrder);
        let mut traced = Traced { cause: wait.cause, on: wait.on, through: None };
        for _ in 0..MOST_STEPS {
            let Some(mark) = traced.on.filter(|&on| self.operation(on).engine.is_none()) else { break };
            let Some(earlier) = self.deciding_wait(mark) else { break };
            if traced.cause == in_order {
                traced.cause = earlier.cause;
            } else {
                traced.through.get_or_insert(mark);
            }
            traced.on = earlier.on;
        }
        traced
    }
}

fn reason(cause: Cause) -> &'static str {
    match cause {
        Cause::Promise(Promise::StreamOrder) => "stream order",
        Cause::Promise(Promise::Event) => "event",
        Cause::Promise(Promise::Inferred) => "event (inferred)",
        Cause::Promise(Promise::DefaultStream) => "default stream",
        Cause::Promise(Promise::Graph) => "graph edge",
        Cause::Promise(Promise::PeerCopy) => "peer copy",
        Cause::ImplicitSync => "implicit sync",
        Cause::LazyLoading => "lazy loading",
        Cause::EngineBusy => "engine busy",
        Cause::QueueHead => "stalled queue",
        Cause::DelayedSignal => "delayed signal",
        Cause::NoRoom(_) => "no room",
        Cause::EarlierKernel => "earlier kernel",
        Cause::Priority => "priority",
        Cause::KernelLimit => "kernel limit",
        Cause::Batched => "command buffer",
        Cause::Latency => "launch delay",
        Cause::Schedule => "chosen schedule",
    }
}
