//! What each call waited for before it returned.

use super::Part;
use super::order::ROUNDING;
use crate::capture::{Call, PROMPTLY, transfer};
use crate::rows::Moment;
use std::collections::BTreeSet;
use streamlanes_model::workload::{CommandId, Request, Scope, Work};
use streamlanes_model::{Awaited, CallKind, Direction};

/// A thread returns within this long of the end of what it waits for, unless it was put to sleep.
const WAKING: Moment = 100_000;
/// The driver takes a pageable upload up to this size without waiting for its stream.
const STAGED_BYTES: u64 = 2 << 20;
/// No host takes longer to stage that much.
const STAGING: Moment = 1_000_000;
/// With fewer operations under way, a slow launch did not find the queue full.
const DEEP_QUEUE: usize = 256;
/// How many operations that ended just before a call returned are considered as its cause.
const SUSPECTS: usize = 64;

/// Whether the call waited for its own work.
pub fn holds_host(part: &Part, call: &Call) -> bool {
    let Some(operation) = call.issued.clone().last().map(|id| &part.operations[id]) else { return false };
    let outlasts = call.end + ROUNDING >= operation.end;
    // A driver whose staging buffer is smaller, or full, waits until the stream gets to the copy.
    let was_behind = || {
        let ahead = part.previous[call.issued.end - 1].map(|previous| part.end(previous));
        ahead.is_some_and(|end| end - call.start > STAGING && call.end - end < STAGING)
    };
    match (call.kind, &operation.work) {
        (CallKind::Copy { blocking }, work @ &Work::Copy { bytes, .. }) => match transfer(work) {
            // The call returns as its last piece is staged, which is a little before the copy ends.
            Some(Direction::Upload) if work.is_pageable_copy() && bytes > STAGED_BYTES => {
                call.end > operation.start
            }
            Some(Direction::Upload) if work.is_pageable_copy() => {
                (blocking || was_behind()) && call.end + PROMPTLY > operation.start
            }
            Some(_) => outlasts && (blocking || work.is_pageable_copy()),
            None => false,
        },
        // As with `CUDA_LAUNCH_BLOCKING`. A thread that was only slow does not return so promptly.
        (CallKind::Launch, _) => {
            outlasts && call.end - operation.end < PROMPTLY && operation.end - operation.start > PROMPTLY
        }
        _ => false,
    }
}

/// Goes through the calls in their order.
pub struct HostWaits<'a> {
    part: &'a Part<'a>,
    /// All that has been issued, and the last of each stream, by their ends.
    issued: BTreeSet<(Moment, usize)>,
    lasts: BTreeSet<(Moment, usize)>,
    /// What was last in its stream when an event was recorded, by its end; and what has become so since.
    marked: BTreeSet<(Moment, usize)>,
    unmarked: Vec<usize>,
    last_of_stream: Vec<Option<usize>>,
    /// For each stream, the last operation that the host has waited for.
    awaited: Vec<Option<usize>>,
}

/// A request, and the operation whose end answers it.
pub type Wait = (Request, usize);

fn only(id: usize) -> Scope {
    Scope::Commands(vec![id as CommandId])
}

/// Of those that had ended when the call returned, the latest first.
fn ended<'a>(set: &'a BTreeSet<(Moment, usize)>, call: &Call) -> impl Iterator<Item = usize> + use<'a> {
    set.range(..(call.end + ROUNDING, usize::MAX)).rev().take(SUSPECTS).map(|&(_, id)| id)
}

impl<'a> HostWaits<'a> {
    pub fn new(part: &'a Part) -> Self {
        let by_stream = vec![None; part.streams.len()];
        let [issued, lasts, marked] = Default::default();
        Self {
            part,
            issued,
            lasts,
            marked,
            unmarked: Vec::new(),
            last_of_stream: by_stream.clone(),
            awaited: by_stream,
        }
    }

    pub fn next(&mut self, call: &Call, launch_cost: Moment) -> Option<Wait> {
        let wait = match call.kind {
            _ if holds_host(self.part, call) => {
                let own = call.issued.end - 1;
                let is_staging = self.part.operations[own].work.is_pageable_copy();
                Some((
                    if is_staging { Request::Drain(only(own)) } else { Request::Synchronize(only(own)) },
                    own,
                ))
            }
            _ if !call.issued.is_empty() => {
                self.full_queue(call, launch_cost).map(|id| (Request::Drain(only(id)), id))
            }
            CallKind::Synchronize(Awaited::Device) => {
                self.device(call).map(|(scope, id)| (Request::Synchronize(scope), id))
            }
            CallKind::Synchronize(Awaited::Stream) => {
                self.stream(call).map(|id| (Request::Synchronize(only(id)), id))
            }
            CallKind::Synchronize(Awaited::Event) => {
                self.event(call).map(|id| (Request::Synchronize(only(id)), id))
            }
            CallKind::Query(_) => {
                self.releaser(call, PROMPTLY).map(|id| (Request::Synchronize(only(id)), id))
            }
            CallKind::Free => {
                let waited = |&(_, id): &(Scope, usize)| self.part.end(id) > call.start;
                self.device(call).filter(waited).map(|(scope, id)| (Request::Drain(scope), id))
            }
            _ => None,
        };
        if let Some((Request::Synchronize(_), id)) = wait {
            self.awaited[self.part.stream_of[id] as usize] = Some(id);
        }
        self.note(call);
        wait
    }

    fn note(&mut self, call: &Call) {
        let part = self.part;
        for id in call.issued.clone() {
            if let Some(previous) = self.last_of_stream[part.stream_of[id] as usize].replace(id) {
                self.lasts.remove(&(part.end(previous), previous));
            }
            self.lasts.insert((part.end(id), id));
            self.issued.insert((part.end(id), id));
            self.unmarked.push(id);
        }
        if call.kind == CallKind::Record {
            let lasts =
                self.unmarked.drain(..).map(|id| (part.end(id), id)).filter(|it| self.lasts.contains(it));
            self.marked.extend(lasts);
        }
    }

    /// The operation that ended during the call, and at most `within` before it returned.
    fn releaser(&self, call: &Call, within: Moment) -> Option<usize> {
        ended(&self.issued, call).next().filter(|&id| self.part.end(id) > call.start.max(call.end - within))
    }

    fn full_queue(&self, call: &Call, launch_cost: Moment) -> Option<usize> {
        let is_slow = call.end - call.start > 3 * launch_cost;
        let is_deep = || self.issued.range((call.end, 0)..).nth(DEEP_QUEUE).is_some();
        self.releaser(call, WAKING).filter(|_| is_slow && is_deep())
    }

    fn device(&self, call: &Call) -> Option<(Scope, usize)> {
        let last = ended(&self.lasts, call).next()?;
        let device = self.part.device(last);
        let is_here = |id: usize| self.part.device(id) == device;
        // Another thread may have issued more meanwhile.
        let is_idle = !self.lasts.range((call.end + ROUNDING, usize::MAX)..).any(|&(_, id)| is_here(id));
        let lasts = || ended(&self.lasts, call).filter(|&id| is_here(id)).map(|id| id as CommandId).collect();
        Some((if is_idle { Scope::Device(device) } else { Scope::Commands(lasts()) }, last))
    }

    fn stream(&self, call: &Call) -> Option<usize> {
        let part = self.part;
        let has_ended = |&id: &usize| part.end(id) <= call.end + ROUNDING;
        let is_new = |&id: &usize| self.awaited[part.stream_of[id] as usize] != Some(id);
        // PyTorch's blocking copy is an asynchronous one, and then a wait for its stream.
        let own_copy = call.issued.start.checked_sub(1).filter(|&id| {
            let copying = part.call(id);
            copying.thread == call.thread && matches!(copying.kind, CallKind::Copy { .. }) && is_new(&id)
        });
        let likely = match call.subject.stream {
            Some(stream) => self.last_of_stream.get(stream as usize).copied().flatten().filter(has_ended),
            None => own_copy.filter(has_ended).or_else(|| ended(&self.lasts, call).find(is_new)),
        };
        // If that ended long before, the stream was itself waiting for another.
        let is_prompt = |&id: &usize| call.end - part.end(id).max(call.start) <= WAKING;
        likely.filter(is_prompt).or_else(|| self.releaser(call, WAKING)).or(likely)
    }

    fn event(&self, call: &Call) -> Option<usize> {
        let part = self.part;
        let fits = |&id: &usize| {
            call.subject.event_stream.is_none_or(|stream| stream == part.stream_of[id])
                && call.recorded.is_none_or(|recorded| part.call(id).start < recorded)
        };
        let likely = ended(&self.marked, call).find(fits);
        let is_prompt = |&id: &usize| call.end - part.end(id).max(call.start) <= WAKING;
        likely.filter(is_prompt).or_else(|| self.releaser(call, WAKING)).or(likely)
    }
}
