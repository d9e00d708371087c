//! A run as a teacher goes through it: one host call at a time, and then from event to event.

mod moment;
mod narration;
mod sentence;

pub use moment::Moment;
pub use sentence::{Phrase, Sentence};

use std::collections::BTreeSet;
use streamlanes_model::{Ending, HostSpan, HostSpanKind, OperationId, OperationKind, Time, Trace};

/// Outside ideal units, events within one part in this many of the GPU's work are one step, so that
/// an end and the start that it allows are told together.
const RESOLUTION: Time = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub moment: Moment,
    pub happening: Happening,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// Indexes [`Trace::host`].
    Call(u32),
    Events {
        ended: Vec<OperationId>,
        started: Vec<OperationId>,
    },
    /// The run hangs, crashes or is stopped.
    Halt,
}

/// A host call that is worth a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    pub time: Time,
    /// Indexes [`Trace::host`].
    pub span: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steps {
    pub list: Vec<Step>,
    pub calls: Vec<Call>,
}

/// In the order in which things of one time are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    End(OperationId),
    Call(u32),
    Start(OperationId),
    /// The end of what took no time.
    Pass(OperationId),
}

impl Steps {
    pub fn new(trace: &Trace) -> Self {
        let calls = calls(trace);
        let tolerance = if trace.ideal_units { 0 } else { work_length(trace) / RESOLUTION };
        let mut list = Vec::new();
        let mut reached = Moment::OPENING;
        let issue_times: BTreeSet<Time> = trace.operations.iter().map(|operation| operation.issued).collect();
        let mut rest = &events(trace, &calls, &issue_times)[..];
        while let [(time, first), ..] = *rest {
            let (told, later) = rest.split_at(told_together(trace, rest, time + tolerance));
            rest = later;
            reached.time = told[told.len() - 1].0;
            let is_issuing = issue_times.contains(&reached.time);
            let step = if let Event::Call(span) = first {
                let last_issued = trace.host[span as usize].issued.iter().max();
                reached.issued = reached.issued.max(last_issued.map_or(0, |id| id + 1));
                reached.calls += 1;
                let moment = if is_issuing { reached } else { Moment::settled(reached.time, reached.calls) };
                Step { moment, happening: Happening::Call(span) }
            } else {
                let calls_follow = matches!(later, [(time, Event::Call(_)), ..] if *time == reached.time);
                let moment = if calls_follow && is_issuing {
                    reached
                } else {
                    Moment::settled(reached.time, reached.calls)
                };
                Step { moment, happening: happening_of(told) }
            };
            list.push(step);
        }
        if !list.is_empty() && !matches!(trace.ending, Ending::Exited(_)) {
            let moment = Moment::settled(trace.end.max(reached.time), calls.len());
            list.push(Step { moment, happening: Happening::Halt });
        }
        Self { list, calls }
    }

    /// The moment at which everything up to and at `time` has happened.
    pub fn moment_at(&self, time: Time) -> Moment {
        Moment::settled(time, self.calls.partition_point(|call| call.time <= time))
    }

    /// The last step that is not after `time`.
    pub fn index_at(&self, time: Time) -> Option<usize> {
        self.list.partition_point(|step| step.moment.time <= time).checked_sub(1)
    }

    /// What happens in a step, and why. It tells nothing of what comes later.
    pub fn sentence(&self, trace: &Trace, index: usize) -> Sentence {
        narration::tell(trace, &self.list[..=index])
    }
}

fn work_length(trace: &Trace) -> Time {
    trace.busy_span().map_or(0, |(from, to)| to - from)
}

/// Set-up before the first operation and tidying after the last are left out.
fn calls(trace: &Trace) -> Vec<Call> {
    let Some(first) = trace.host.iter().position(|span| !span.issued.is_empty()) else { return Vec::new() };
    let last = trace.host.iter().rposition(|span| !span.issued.is_empty()).unwrap_or(first);
    let work_end = trace.operations.iter().map(|it| it.ended.unwrap_or(Time::MAX)).max().unwrap_or(0);
    let least_work = work_length(trace) / RESOLUTION;
    let matters = |span: &HostSpan| match span.kind {
        _ if !span.issued.is_empty() => true,
        HostSpanKind::Call => true,
        HostSpanKind::Work => span.end.saturating_sub(span.start) > least_work,
        HostSpanKind::Setup | HostSpanKind::Threads => span.blocked.is_some(),
    };
    let mut calls = Vec::new();
    for (index, span) in trace.host.iter().enumerate().skip(first) {
        if matters(span) && (index <= last || span.start < work_end) {
            let time = span.issued.first().map_or(span.start, |&id| trace.operations[id as usize].issued);
            calls.push(Call { time, span: index as u32 });
        }
    }
    calls.sort_by_key(|call| (call.time, call.span));
    calls
}

/// A call comes before the starts of its time only if work is issued then, and so may be what starts.
fn events(trace: &Trace, calls: &[Call], issue_times: &BTreeSet<Time>) -> Vec<(Time, Event)> {
    let mut events: Vec<_> = calls.iter().map(|call| (call.time, Event::Call(call.span))).collect();
    for (id, operation) in (0..).zip(&trace.operations) {
        if operation.kind == OperationKind::Marker {
            continue;
        }
        let start = operation.started.filter(|_| operation.engine.is_some());
        events.extend(start.map(|time| (time, Event::Start(id))));
        let end = if moment::takes_time(operation) { Event::End(id) } else { Event::Pass(id) };
        events.extend(operation.ended.map(|time| (time, end)));
    }
    let comes_last = |time, event| matches!(event, Event::Call(_)) && !issue_times.contains(&time);
    events.sort_unstable_by_key(|&(time, event)| (time, comes_last(time, event), event));
    events
}

/// How many of the events make the next step. A call stands alone, and no work both starts and ends
/// in one step, or it would never be seen in its engine.
fn told_together(trace: &Trace, events: &[(Time, Event)], until: Time) -> usize {
    let (from, first) = events[0];
    if matches!(first, Event::Call(_)) {
        return 1;
    }
    let belongs = |&&(time, event): &&(Time, Event)| match event {
        _ if time > until => false,
        Event::Call(_) => false,
        Event::End(id) => {
            let operation = &trace.operations[id as usize];
            operation.engine.is_none() || operation.started < Some(from)
        }
        Event::Start(_) | Event::Pass(_) => true,
    };
    events.iter().take_while(belongs).count()
}

fn happening_of(events: &[(Time, Event)]) -> Happening {
    let mut ended = Vec::new();
    let mut started = Vec::new();
    for &(_, event) in events {
        match event {
            Event::End(id) | Event::Pass(id) => ended.push(id),
            Event::Start(id) => started.push(id),
            Event::Call(_) => {}
        }
    }
    Happening::Events { ended, started }
}
