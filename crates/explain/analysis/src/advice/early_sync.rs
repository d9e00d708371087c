//! The host waits for one stream before it gives the next one anything to do.
//!
//! A wait for all streams at the end of a round, or before a result or a timer is read, is no fault.

use super::missed::{Constraint, is_synchronize};
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{CallKind, HostSpanKind, OperationId, Promise, StreamKind, Time};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let stream = |id: OperationId| &analysis.trace.streams[analysis.operation(id).stream as usize];
    // For each thread, when it last returned from a wait.
    let mut rounds: Vec<Time> = vec![0; analysis.trace.threads.len()];
    let mut cases = Vec::new();
    for (index, span) in (0..).zip(&analysis.trace.host) {
        // Where the call before it blocked, a wait finds nothing left to do, and is no less in the way.
        let blocker = match analysis.earlier_spans[index as usize] {
            Some(earlier) if span.blocked.is_none() && is_synchronize(span) => earlier,
            _ => index,
        };
        let Some(blocked) = analysis.span(blocker).blocked else { continue };
        let is_copy = span.call == CallKind::Copy { blocking: true };
        let Some(awaited) = analysis.releaser(blocker).filter(|_| is_copy || is_synchronize(span)) else {
            continue;
        };
        let round = std::mem::replace(&mut rounds[span.thread as usize], span.end);
        let is_elsewhere = |id| {
            let are_created = [id, awaited].iter().all(|&it| stream(it).kind != StreamKind::Legacy);
            let previous =
                analysis.operation(id).after.iter().find(|edge| edge.reason == Promise::StreamOrder);
            let sat_out =
                previous.is_none_or(|edge| !(round..span.end).contains(&analysis.operation(edge.on).issued));
            sat_out && (stream(id).device != stream(awaited).device || are_created && !is_copy)
        };
        // Host code that follows the wait probably uses what it waited for.
        let next = survey.later_spans[index as usize].map(|next| analysis.span(next));
        if next.is_some_and(|next| {
            next.kind == HostSpanKind::Work && (next.end - next.start) * 10 > blocked.1 - blocked.0
        }) {
            continue;
        }
        let mut issued = survey.issued_after(index, Constraint::Data).peekable();
        let Some(first) = issued.peek().copied().filter(|&id| is_elsewhere(id)) else { continue };
        let in_its_stream =
            issued.filter(|&id| analysis.operation(id).stream == analysis.operation(first).stream);
        if let Some(missed) = survey.missed(in_its_stream, blocked, Constraint::Data) {
            let call = Item::HostSpan(index);
            let length = survey.length(blocked.1 - blocked.0);
            let sentence = sentence![
                call,
                " makes the host wait for ",
                awaited,
                format!(". During that wait of {length}, "),
                missed.victim,
                " could have run, but was not issued yet."
            ];
            cases.push(missed.case(
                call,
                sentence,
                if is_copy { Remedy::CopyToAllGpusFirst } else { Remedy::WaitAtTheEnd },
            ));
        }
    }
    cases
}
