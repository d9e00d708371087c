//! Edits of a line or two: events that are used wrongly, and sizes that are counts.

use super::streams;
use crate::api::Verb;
use crate::patch::lifted;
use crate::subject::operations;
use crate::{Proposal, Subject};
use streamlanes_analysis::Advice;
use streamlanes_model::{CallKind, Promise};
use streamlanes_syntax::Node;

pub fn await_event(subject: &Subject) -> Option<Proposal> {
    let mut patch = subject.patch();
    for span in
        subject.trace.host.iter().filter(|span| span.call == CallKind::ElapsedTime && span.status != 0)
    {
        let call = subject.site_at(span.stack)?.call();
        let code = patch.call(call, &format!("cudaEventSynchronize({})", call.argument(2)?.text()));
        patch.before(call.statement()?, &code);
    }
    patch.propose("Wait for the later event")
}

pub fn record_in_working_stream(subject: &Subject, advice: &Advice) -> Option<Proposal> {
    let work = operations(&advice.victims).next()?;
    let timings = subject.trace.host.iter().filter(|span| span.call == CallKind::ElapsedTime);
    let records = { timings }.find_map(|span| match span.awaited[..] {
        [start, stop] if (start..stop).contains(&work) => Some([start, stop]),
        _ => None,
    })?;
    let mut patch = subject.patch();
    for record in records {
        let call = subject.site(record)?.call();
        streams::set_stream(&mut patch, call, &subject.stream_at(work, call)?)?;
    }
    patch.propose("Record the events in the working stream")
}

/// The record goes before the wait, or the wait after the record if that marks later work.
pub fn record_first(subject: &Subject, advice: &Advice) -> Option<Proposal> {
    let wait = operations(&advice.culprits).next()?;
    let record = operations(&advice.victims).next()?;
    let marks_later_work =
        subject.operation(record).after.iter().any(|it| it.reason == Promise::StreamOrder && it.on > wait);
    let (wait, record) = subject.site(wait)?.meeting(subject.site(record)?)?;
    let wait = wait.statement()?;
    let record = record.statement()?;
    let mut patch = subject.patch();
    if marks_later_work {
        patch.remove(wait);
        patch.after(record, &lifted(wait));
        return patch.propose("Move the wait after its record");
    }
    patch.remove(record);
    patch.before(wait, &lifted(record));
    patch.propose("Move the record before its wait")
}

pub fn size_in_bytes(subject: &Subject, advice: &Advice) -> Option<Proposal> {
    let mut patch = subject.patch();
    for site in subject.sites_of(&advice.culprits) {
        let [to, from, count, ..] = site.call().arguments()[..] else { return None };
        let element =
            [to, from].into_iter().find_map(|pointer: Node| pointer.bare().ty().element()?.name())?;
        (Verb::of(site.call()) == Some(Verb::Copy)).then_some(())?;
        patch.replace(count, format!("{} * sizeof({element})", count.factor_text()))?;
    }
    patch.propose("Give the size in bytes")
}
