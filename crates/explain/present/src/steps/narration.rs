//! The one sentence of each step, from the causes that the scheduler recorded.

use super::{Happening, Moment, Phrase, Sentence, Step};
use crate::timeline::{Clock, Summary, words};
use streamlanes_model::{
    Cause, EngineKind, HostSpan, HostSpanKind, Operation, OperationId, OperationKind, Promise, StreamKind,
    Trace, Wait,
};

/// A longer list names its first operation and counts the rest.
const MOST_NAMED: usize = 3;

/// Tells the last of `steps`.
pub(super) fn tell(trace: &Trace, steps: &[Step]) -> Sentence {
    let Some((step, earlier)) = steps.split_last() else { return Sentence::default() };
    let mut narrator = Narrator { trace, moment: step.moment, sentence: Sentence::default() };
    match &step.happening {
        Happening::Call(span) => narrator.call(&trace.host[*span as usize]),
        Happening::Events { ended, started } => {
            let before = earlier.iter().rfind(|step| matches!(step.happening, Happening::Events { .. }));
            narrator.events(ended, started, before.map_or(Moment::OPENING, |step| step.moment));
        }
        Happening::Halt => return Sentence::plain(words::ending(&trace.ending).unwrap_or_default()),
    }
    narrator.say(".");
    narrator.sentence
}

struct Narrator<'a> {
    trace: &'a Trace,
    moment: Moment,
    sentence: Sentence,
}

impl<'a> Narrator<'a> {
    fn operation(&self, id: OperationId) -> &'a Operation {
        &self.trace.operations[id as usize]
    }

    fn say(&mut self, text: impl Into<String>) -> &mut Self {
        self.sentence.0.push(Phrase { text: text.into(), operation: None });
        self
    }

    fn label(&mut self, id: OperationId) -> &mut Self {
        self.sentence.0.push(Phrase { text: self.operation(id).label.clone(), operation: Some(id) });
        self
    }

    /// With its stream, where another stream has an operation of the same label.
    fn name(&mut self, id: OperationId) -> &mut Self {
        let Operation { label, stream, .. } = self.operation(id);
        let is_new = self.sentence.0.iter().all(|phrase| phrase.operation != Some(id));
        self.label(id);
        if is_new
            && self.trace.operations.iter().any(|other| other.label == *label && other.stream != *stream)
        {
            self.say(format!(" ({})", words::stream(self.trace, *stream)));
        }
        self
    }

    /// "A, B and C", and then whichever form of the verb agrees with them.
    fn list(&mut self, ids: &[OperationId], [singular, plural]: [&str; 2]) -> &mut Self {
        if ids.len() > MOST_NAMED {
            return self.name(ids[0]).say(format!(" and {} more {plural}", ids.len() - 1));
        }
        for (index, &id) in ids.iter().enumerate() {
            match index {
                0 => self.name(id),
                _ if index + 1 == ids.len() => self.say(" and ").name(id),
                _ => self.say(", ").name(id),
            };
        }
        self.say(format!(" {}", if ids.len() == 1 { singular } else { plural }))
    }

    fn call(&mut self, span: &HostSpan) {
        match &self.trace.threads[..] {
            [_] => self.say("The host"),
            threads => self.say(format!("Host thread “{}”", threads[span.thread as usize].name)),
        };
        let is_work = |&id: &OperationId| self.operation(id).kind != OperationKind::Marker;
        let issued: Vec<_> = span.issued.iter().copied().filter(is_work).collect();
        match issued[..] {
            [] if span.kind == HostSpanKind::Work => {
                self.say(" does work of its own");
                return;
            }
            [] => self.say(format!(" calls {}", span.name)),
            [id] if matches!(self.operation(id).kind, OperationKind::Wait { record: None, .. }) => {
                self.issue(id).say(", but the event has not been recorded, so nothing waits");
                return;
            }
            [id] => self.issue(id),
            _ => self.say(format!(" issues {} operations with one {}", issued.len(), span.name)),
        };
        match (span.blocked, issued.first().and_then(|&id| self.ahead_of(id))) {
            (Some(_), _) => self.say(", and has to wait"),
            (None, _) if issued.is_empty() => self.say(", which does not wait"),
            (None, Some(ahead)) if issued.len() == 1 => self.say(", behind ").label(ahead),
            (None, _) => self.say(", and goes straight on"),
        };
    }

    /// The operation before this one in its stream, if that is still there.
    fn ahead_of(&self, id: OperationId) -> Option<OperationId> {
        let ahead = self.operation(id).after.iter().find(|edge| edge.reason == Promise::StreamOrder)?.on;
        let operation = self.operation(ahead);
        (operation.kind != OperationKind::Marker && !self.moment.has_ended(operation)).then_some(ahead)
    }

    fn issue(&mut self, id: OperationId) -> &mut Self {
        let operation = self.operation(id);
        let stream = match self.trace.streams[operation.stream as usize].kind {
            StreamKind::Legacy => "the default stream".into(),
            _ => words::stream(self.trace, operation.stream),
        };
        match operation.kind {
            OperationKind::Wait { record: Some(_), .. } => {
                self.say(" issues ").label(id).say(format!(", a gate, into {stream}"))
            }
            OperationKind::Copy { pageable: true, .. } => {
                self.say(" issues ").label(id).say(format!(", a pageable copy, into {stream}"))
            }
            _ => self.say(" issues ").label(id).say(format!(" into {stream}")),
        }
    }

    fn events(&mut self, ended: &[OperationId], started: &[OperationId], before: Moment) {
        let with_engine = |&id: &OperationId| self.operation(id).engine.is_some();
        let finished: Vec<_> = ended.iter().copied().filter(with_engine).collect();
        let opened = ended.iter().find_map(|&id| self.opened_gate(id));
        let held = self.most_telling_wait(before);
        // Three clauses are too many for the back row, and an end is the one that can be seen anyway.
        let tells_ends = !finished.is_empty() && (started.is_empty() || held.is_none());
        if tells_ends {
            self.list(&finished, ["ends", "end"]);
        }
        if let Some((record, ref stream)) = opened {
            self.say(if tells_ends { ", " } else { "" }).label(record);
            self.say(format!(" opens the gate in {stream}"));
        }
        if !started.is_empty() {
            let follows = started.iter().all(|&id| self.was_freed_by(id, ended));
            if tells_ends || opened.is_some() {
                self.say(if follows { ", so " } else { ", and " });
            }
            self.starts(started, held.is_none() && opened.is_none());
        } else if self.sentence.0.is_empty() {
            self.list(ended, ["is done", "are done"]);
        }
        match held {
            Some((id, wait)) => self.say("; ").waits(id, wait, before),
            None if started.is_empty() => self.aftermath(ended),
            None => {}
        }
    }

    /// For a wait that held its stream: the record that ended it, and the stream's name.
    fn opened_gate(&self, id: OperationId) -> Option<(OperationId, String)> {
        let gate = self.operation(id);
        let OperationKind::Wait { record: Some(record), .. } = gate.kind else { return None };
        let last = last_wait(gate)?;
        (last.cause == Cause::Promise(Promise::Event))
            .then(|| (record, words::stream(self.trace, gate.stream)))
    }

    fn was_freed_by(&self, id: OperationId, ended: &[OperationId]) -> bool {
        last_wait(self.operation(id)).and_then(|wait| wait.on).is_some_and(|on| ended.contains(&on))
    }

    fn starts(&mut self, started: &[OperationId], in_full: bool) {
        let &[id] = started else {
            let start = |id: &OperationId| self.operation(*id).started;
            let at_once = started.windows(2).all(|pair| start(&pair[0]) == start(&pair[1]));
            self.list(started, ["starts", if at_once { "start together" } else { "start" }]);
            return;
        };
        let operation = self.operation(id);
        self.name(id);
        match last_wait(operation).map(|wait| wait.cause).filter(|_| in_full) {
            Some(Cause::Promise(Promise::StreamOrder)) => self.say(", next in its stream, starts"),
            Some(Cause::EngineBusy) => self.say(format!(" gets {}", engine(operation))),
            Some(Cause::QueueHead) => self.say(" starts at last"),
            Some(Cause::NoRoom(_) | Cause::EarlierKernel) => self.say(" finds room on the SMs"),
            _ => self.say(" starts"),
        };
    }

    /// What an end means when nothing starts.
    fn aftermath(&mut self, ended: &[OperationId]) {
        let trace = self.trace;
        let frees = |span: &&HostSpan| span.released_by.is_some_and(|id| ended.contains(&id));
        if trace.busy_span().is_some() && trace.operations.iter().all(|it| self.is_over(it)) {
            let total = Clock::new(trace).length(Summary::new(trace).total);
            let about = if trace.estimated { "about " } else { "" };
            self.say(format!(", and the GPU's work is done in {about}{total}"));
        } else if let Some(span) = trace.host.iter().find(frees) {
            self.say(format!(", so {} returns to the host", span.name));
        }
    }

    fn is_over(&self, operation: &Operation) -> bool {
        operation.engine.is_none() || self.moment.has_ended(operation)
    }

    /// The least obvious of the waits that have begun since `before`. A stuck operation is always news.
    fn most_telling_wait(&self, before: Moment) -> Option<(OperationId, &'a Wait)> {
        let waits = (0..).zip(&self.trace.operations).filter_map(|(id, operation)| {
            let wait = self.moment.wait(operation).filter(|_| operation.kind != OperationKind::Marker)?;
            let is_new = is_new(operation, wait, before);
            let rank = surprise(wait.cause).filter(|_| is_new || wait.cause == Cause::QueueHead)?;
            Some((rank, id, wait))
        });
        waits.min_by_key(|&(rank, id, _)| (rank, id)).map(|(_, id, wait)| (id, wait))
    }

    fn waits(&mut self, id: OperationId, wait: &Wait, before: Moment) {
        let operation = self.operation(id);
        let (lead, trail) = match wait.cause {
            Cause::QueueHead if !is_new(operation, wait, before) => (" is still stuck behind ".into(), ""),
            Cause::QueueHead => (" is ready, but stuck behind ".into(), ""),
            Cause::EngineBusy => (format!(" is ready, but {} is busy with ", engine(operation)), ""),
            Cause::NoRoom(_) => (" finds no room on the SMs beside ".into(), ""),
            Cause::EarlierKernel => (" waits until ".into(), " has placed all its blocks"),
            Cause::Priority => (" gives way to the more urgent ".into(), ""),
            Cause::KernelLimit => (" waits for ".into(), ", as this GPU runs no more kernels at once"),
            Cause::DelayedSignal => {
                (" waits for ".into(), ", as this GPU signals back-to-back kernels as one")
            }
            Cause::ImplicitSync => (" waits for ".into(), ", as a call between them keeps streams apart"),
            Cause::LazyLoading => (" waits for ".into(), ", as a kernel is loaded at its first launch"),
            Cause::Promise(Promise::DefaultStream) => {
                (" waits for ".into(), ", as the default stream takes turns with the others")
            }
            Cause::Promise(Promise::PeerCopy) => {
                (" waits for ".into(), ", as a peer copy takes turns with both GPUs' work")
            }
            Cause::Promise(Promise::Event) => {
                let stream = words::stream(self.trace, operation.stream);
                self.say(format!("the gate in {stream} stays shut"));
                if let Some(record) = wait.on {
                    self.say(" until ").name(record).say(" is reached");
                }
                return;
            }
            Cause::Batched => {
                self.name(id).say(" lies in a batch that the driver has not yet submitted");
                return;
            }
            _ => (" waits for ".into(), ""),
        };
        self.name(id).say(lead);
        let Some(other) = wait.on else {
            self.say("other work").say(trail);
            return;
        };
        self.name(other).say(trail);
        let blocker = self.moment.wait(self.operation(other)).and_then(|wait| wait.on);
        if let Some(blocker) = blocker.filter(|_| wait.cause == Cause::QueueHead) {
            self.say(", which waits for ").name(blocker);
        }
    }
}

/// Lower is more worth telling. `None` for a wait that needs no words.
fn surprise(cause: Cause) -> Option<u8> {
    match cause {
        Cause::QueueHead => Some(0),
        Cause::DelayedSignal | Cause::ImplicitSync | Cause::LazyLoading | Cause::Batched => Some(1),
        Cause::Promise(Promise::DefaultStream | Promise::PeerCopy) | Cause::Priority => Some(2),
        Cause::NoRoom(_) | Cause::KernelLimit | Cause::EarlierKernel => Some(3),
        Cause::Promise(Promise::Event) => Some(4),
        Cause::EngineBusy => Some(5),
        _ => None,
    }
}

fn is_new(operation: &Operation, wait: &Wait, before: Moment) -> bool {
    before.wait(operation).is_none_or(|earlier| earlier.cause != wait.cause)
}

fn last_wait(operation: &Operation) -> Option<&Wait> {
    operation.waits.iter().rfind(|wait| wait.cause != Cause::Latency)
}

fn engine(operation: &Operation) -> &'static str {
    match operation.engine.map(|engine| engine.kind) {
        Some(EngineKind::Upload) => "the upload engine",
        Some(EngineKind::Download) => "the download engine",
        Some(EngineKind::Copy) => "the only copy engine",
        Some(EngineKind::HostFunctions) => "the thread for host functions",
        Some(EngineKind::Compute) | None => "the GPU",
    }
}
