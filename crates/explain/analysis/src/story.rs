//! Why an operation ran when it did, or a call returned when it did, in sentences with times.

use crate::sentence::sentence;
use crate::{Analysis, Item, Sentence};
use streamlanes_model::{CallKind, Cause, HostSpanKind, OperationId, OperationKind, Promise, Time, Wait};
use streamlanes_present::timeline::words;

/// The last waits decided when it started, so earlier ones beyond this many are summed up.
const MOST_WAITS: usize = 6;
const MOST_ISSUED: usize = 6;
/// Only in a capture does work take this much longer than usual to reach its engine.
const UNUSUAL_DELAY: Time = 20_000;

impl Analysis {
    /// In the order in which things happened.
    pub fn story(&self, item: Item) -> Vec<Sentence> {
        match item {
            Item::Operation(id) => self.operation_story(id),
            Item::HostSpan(index) => self.span_story(index),
            Item::Range(_) => Vec::new(),
        }
    }

    fn operation_story(&self, id: OperationId) -> Vec<Sentence> {
        let operation = self.operation(id);
        let clock = self.clock;
        let issued = format!("The host issued it at {}", clock.moment(operation.issued));
        let mut story = vec![sentence![issued, self.lateness(id, 0), "."]];
        story.extend(self.waits_since(id, 0, || "It".into()));
        let it = if operation.waits.is_empty() { "Nothing held it up: it" } else { "It" };
        story.push(sentence![match (operation.started, operation.ended) {
            (None, _) => "It had not started when the run ended.".into(),
            (Some(start), None) => format!("It started at {} and never ended.", clock.moment(start)),
            (Some(start), Some(end)) if start == end => format!("{it} happened at {}.", clock.moment(end)),
            (Some(start), Some(end)) => {
                format!("{it} ran from {} to {}.", clock.moment(start), clock.moment(end))
            }
        }]);
        story
    }

    /// Goes on from "The host issued it at 5 ms": what kept the host from that after `since`.
    pub(crate) fn lateness(&self, id: OperationId, since: Time) -> Sentence {
        let hold_up = self.issuers[id as usize].and_then(|span| self.hold_ups[span as usize]);
        let Some(index) = hold_up.filter(|&index| self.span(index).end > since) else {
            return Sentence::default();
        };
        let span = self.span(index);
        let item = Item::HostSpan(index);
        match span.blocked {
            Some((from, to)) => {
                sentence![", after being blocked in ", item, " for ", self.clock.length(to - from)]
            }
            None if span.start == span.end => sentence![", after ", item],
            None => sentence![", after spending ", self.clock.length(span.end - span.start), " in ", item],
        }
    }

    /// A sentence for each of the operation's waits, as far as they lie after `since`.
    pub(crate) fn waits_since(
        &self,
        id: OperationId,
        since: Time,
        subject: impl Fn() -> Sentence,
    ) -> Vec<Sentence> {
        let operation = self.operation(id);
        let clipped = operation.waits.iter().map(|wait| Wait { from: wait.from.max(since), ..*wait });
        let mut waits: Vec<Wait> = Vec::new();
        for wait in clipped.filter(|wait| wait.to > wait.from) {
            match waits.last_mut() {
                Some(last) if (last.cause, last.on) == (wait.cause, wait.on) => last.to = wait.to,
                _ => waits.push(wait),
            }
        }
        // Beside a long wait, the delay that every operation has would only distract.
        let total = waits.iter().map(|wait| wait.to - wait.from).sum::<Time>();
        waits.retain(|wait| wait.cause != Cause::Latency || (wait.to - wait.from) * 20 > total);

        let (early, late) = waits.split_at(waits.len().saturating_sub(MOST_WAITS));
        let mut story = Vec::new();
        if let (Some(first), Some(last)) = (early.first(), early.last()) {
            let length = self.clock.length(last.to - first.from);
            let count = early.len() as u64;
            let others = words::counted(count, "earlier operation");
            story.push(sentence![subject(), format!(" waited {length} for {others}.")]);
        }
        for wait in late {
            let start = if story.is_empty() { subject() } else { "Then it".into() };
            let length = self.clock.length(wait.to - wait.from);
            story.push(sentence![start, format!(" waited {length} "), self.reason_for(id, wait)]);
        }
        story
    }

    /// Goes on from "It waited 1.2 ms".
    pub(crate) fn reason_for(&self, id: OperationId, wait: &Wait) -> Sentence {
        let traced = self.trace_back(wait);
        let on = traced.on.map_or("other work".into(), Sentence::from);
        let record =
            traced.through.filter(|&it| matches!(self.operation(it).kind, OperationKind::Record { .. }));
        match (traced.cause, record) {
            (Cause::Promise(Promise::Event), Some(record)) => {
                sentence!["for an event: ", record, " marks the end of ", on, "."]
            }
            (Cause::Promise(Promise::DefaultStream), Some(record)) => sentence![
                "for ",
                record,
                ", which comes after ",
                on,
                ". The default stream takes turns with every blocking stream."
            ],
            (Cause::Latency, _) if wait.to - wait.from > self.profile.start_latency + UNUSUAL_DELAY => {
                "for a reason that the capture does not show.".into()
            }
            (cause, _) => {
                let text = words::cause(self.operation(id), cause);
                text.split_once("{}").map_or(text.into(), |(before, after)| sentence![before, on, after])
            }
        }
    }

    fn span_story(&self, index: u32) -> Vec<Sentence> {
        let span = self.span(index);
        let clock = self.clock;
        let mut story = vec![sentence![format!("It began at {}.", clock.moment(span.start))]];
        story.extend(span.issued.iter().take(MOST_ISSUED).map(|&id| sentence!["It issued ", id, "."]));
        if span.issued.len() > MOST_ISSUED {
            let rest = words::counted((span.issued.len() - MOST_ISSUED) as u64, "more operation");
            story.push(sentence![format!("It issued {rest}.")]);
        }
        let link = self.cause(Item::HostSpan(index)).filter(|link| link.time > span.start);
        let until = match link.map(|link| link.cause) {
            Some(Item::Operation(id)) if self.operation(id).ended.is_none() => {
                sentence![", waiting for ", id]
            }
            Some(Item::Operation(id)) => sentence![", until ", id, " had ended"],
            Some(other) => sentence![", until another thread's ", other],
            None => Sentence::default(),
        };
        if let Some((from, to)) = span.blocked {
            story.push(sentence!["The host was blocked for ", clock.length(to - from), until, "."]);
            story.extend(self.why_blocked(index).map(Sentence::from));
        } else if link.is_some() {
            story.push(sentence!["The host kept asking", until, "."]);
        }
        story.push(sentence![format!("It ended at {}.", clock.moment(span.end))]);
        story
    }

    /// For the calls whose names do not say that they wait.
    fn why_blocked(&self, index: u32) -> Option<&'static str> {
        let span = self.span(index);
        let own = span.issued.last().filter(|&&id| Some(id) == span.released_by);
        Some(match own.map(|&id| &self.operation(id).kind) {
            Some(OperationKind::Copy { pageable: true, .. })
                if span.call == CallKind::Copy { blocking: false } =>
            {
                "An asynchronous copy of pageable memory holds the host, which has to stage the data."
            }
            Some(OperationKind::Copy { .. }) => "A copy without Async holds the host.",
            Some(OperationKind::Kernel { .. }) => {
                "CUDA_LAUNCH_BLOCKING makes every launch wait for its kernel."
            }
            None if !span.issued.is_empty() => "The stream's queue of launches was full.",
            None if span.kind == HostSpanKind::Setup => "This call waits for all work on the GPU.",
            _ => return None,
        })
    }
}
