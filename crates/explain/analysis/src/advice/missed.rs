//! Work that could have run during a wait: it depended on nothing unfinished, and its engine had room.

use super::{Case, Remedy, Survey};
use crate::{Item, Sentence};
use streamlanes_model::{CallKind, Cause, EngineKind, HostSpan, OperationId, Promise, Time};

/// How far to look behind a held operation, and behind a blocking call.
const FOLLOWERS: usize = 8;
const LATER_CALLS: usize = 32;

/// What an operation would still have to wait for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constraint {
    /// All that its streams and events ask for.
    Promises,
    /// Its data, and the order of streams other than the default stream.
    Data,
}

#[derive(Clone, Copy)]
pub(super) struct Missed {
    /// The operation that lost the most.
    pub victim: OperationId,
    pub from: Time,
    pub loss: Time,
}

/// A call that kept an operation from overlapping the earlier one `on`.
pub(super) struct Separation {
    pub call: Item,
    pub held: OperationId,
    pub on: OperationId,
    pub wait: (Time, Time),
    pub missed: Missed,
}

impl Missed {
    pub fn case(self, culprit: Item, sentence: Sentence, remedy: Remedy) -> Case {
        let culprit = Some(culprit);
        let victim = Some(Item::Operation(self.victim));
        Case { sentence, remedy, culprit, victim, stacks: Vec::new(), time: self.from, loss: Some(self.loss) }
    }
}

impl Survey<'_> {
    /// The waits of this cause that cost something, each with the latest call before it that `separates`.
    pub fn separations(
        &self,
        separates: fn(&HostSpan) -> bool,
        cause: fn(Cause) -> bool,
    ) -> impl Iterator<Item = Separation> {
        let note = |latest: &mut Option<u32>, (index, span)| {
            *latest = separates(span).then_some(index).or(*latest);
            Some(*latest)
        };
        let latest: Vec<_> = (0..).zip(&self.analysis.trace.host).scan(None, note).collect();
        self.held(cause).filter_map(move |(held, longest, wait)| {
            let call = Item::HostSpan(latest[self.analysis.issuers[held as usize]? as usize]?);
            // Work that its stream has to wait for in any case, as for a memset that prepares for it, costs nothing.
            let missed = self.missed_by_stream(held, wait, Constraint::Promises)?;
            Some(Separation { call, held, on: longest.on?, wait, missed })
        })
    }

    /// A held operation and those queued behind it in its stream.
    pub fn missed_by_stream(
        &self,
        id: OperationId,
        wait: (Time, Time),
        constraint: Constraint,
    ) -> Option<Missed> {
        let queued = std::iter::successors(Some(id), |&id| self.later_operations[id as usize]);
        let queued = queued.take(FOLLOWERS).take_while(|&id| self.analysis.operation(id).issued < wait.1);
        self.missed(queued, wait, constraint)
    }

    /// The next few spans of the same thread.
    pub fn calls_after(&self, index: u32) -> impl Iterator<Item = &HostSpan> {
        std::iter::successors(self.later_spans[index as usize], |&index| self.later_spans[index as usize])
            .take(LATER_CALLS)
            .map(|index| self.analysis.span(index))
    }

    /// What the host issued after a blocking call, up to the next time that it chose to wait. If the
    /// call may be there for its data, also up to the next time that the host looks at a result.
    pub fn issued_after(&self, index: u32, constraint: Constraint) -> impl Iterator<Item = OperationId> {
        let observed = self.observation_after(self.analysis.span(index).end);
        let horizon = observed.filter(|_| constraint == Constraint::Data).unwrap_or(Time::MAX);
        self.calls_after(index)
            .take_while(move |span| span.start < horizon && !is_synchronize(span))
            .flat_map(|span| span.issued.iter().copied())
            .take(LATER_CALLS)
    }

    /// Moves these operations, which are in issue order, as far back into the wait as they can go.
    pub fn missed(
        &self,
        operations: impl Iterator<Item = OperationId>,
        (from, to): (Time, Time),
        constraint: Constraint,
    ) -> Option<Missed> {
        let analysis = self.analysis;
        let mut moved: Vec<(OperationId, Time)> = Vec::new();
        let mut gains: Vec<Missed> = Vec::new();
        for id in operations.take_while(|_| analysis.profile.copy_engines > 0) {
            let operation = analysis.operation(id);
            let end = |on: OperationId| match moved.binary_search_by_key(&on, |it| it.0) {
                Ok(index) => moved[index].1,
                Err(_) => self.settled[on as usize][usize::from(constraint == Constraint::Data)],
            };
            let is_kept = |reason| match (constraint, reason) {
                (Constraint::Data, Promise::DefaultStream) => false,
                // Blocking copies are in the default stream for want of a choice; kernels may mean their order.
                (Constraint::Data, Promise::StreamOrder) => {
                    !self.is_in_default_stream(id) || is_on_sms(self, id)
                }
                _ => true,
            };
            let promised = operation.after.iter().filter(|edge| is_kept(edge.reason)).map(|edge| edge.on);
            let needed = self.needs[id as usize].filter(|_| constraint == Constraint::Data);
            let ready = promised.chain(needed).map(end).fold(from, Time::max);
            let Some(engine) = operation.engine else {
                moved.push((id, ready));
                continue;
            };
            let length = analysis.length_of(id);
            let loss = self.load.idle_time(engine, analysis.mean_share(id), ready, to).min(length);
            moved.push((id, if loss == length { ready + length } else { analysis.end_of(id) }));
            gains.extend((loss > 0).then_some(Missed { victim: id, from: ready, loss }));
        }
        let worst = gains.iter().rev().max_by_key(|gain| gain.loss)?;
        let from = gains.iter().map(|gain| gain.from).min()?;
        let loss = crate::load::covered(gains.iter().map(|it| (it.from, it.from + it.loss)).collect());
        Some(Missed { victim: worst.victim, from, loss })
    }
}

fn is_on_sms(survey: &Survey, id: OperationId) -> bool {
    survey.analysis.operation(id).engine.is_none_or(|engine| engine.kind == EngineKind::Compute)
}

pub(super) fn is_synchronize(span: &HostSpan) -> bool {
    matches!(span.call, CallKind::Synchronize(_))
}
