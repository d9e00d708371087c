//! An operation in the legacy default stream that keeps other streams' work apart.
//!
//! Set-up before the streams are used, a join whose data is needed, and timing events are no fault.

use super::missed::Constraint;
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use std::collections::HashSet;
use streamlanes_model::{Awaited, CallKind, Cause, OperationId, OperationKind, Promise};

const RULE: &str = " is in the default stream, which takes turns with every blocking stream.";

fn is_default_stream(cause: Cause) -> bool {
    cause == Cause::Promise(Promise::DefaultStream)
}

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let used = used_records(survey);
    let remedy = |id: OperationId| match analysis.issuers[id as usize].map(|span| analysis.span(span).call) {
        Some(CallKind::Copy { blocking: true }) => Remedy::CopyInAStream,
        _ => Remedy::UseAStream,
    };
    let mut cases = Vec::new();
    for (id, wait, (from, to)) in survey.held(is_default_stream) {
        let Some(barrier) = (if survey.is_in_default_stream(id) { Some(id) } else { wait.on }) else {
            continue;
        };
        let is_fault = match analysis.operation(barrier).kind {
            OperationKind::Kernel { .. } => true,
            OperationKind::Record { .. } if used.contains(&barrier) => splits_a_loop(survey, barrier, id),
            OperationKind::Record { .. } => barrier != id && interrupts(survey, barrier),
            OperationKind::Wait { .. } | OperationKind::Marker => false,
            _ => interrupts(survey, barrier),
        };
        let Some(missed) =
            is_fault.then(|| survey.missed_by_stream(id, (from, to), Constraint::Data)).flatten()
        else {
            continue;
        };
        let waited = format!(" waited {} for ", survey.length(to - from));
        let effect = match wait.on.filter(|_| barrier == id) {
            Some(on) => sentence![" It", waited, on, "."],
            None => sentence![" ", id, waited, "it."],
        };
        let sentence = sentence![barrier, RULE, effect];
        cases.push(missed.case(Item::Operation(barrier), sentence, remedy(barrier)));
    }
    for (index, blocked) in survey.blocking_calls() {
        let copy = analysis.span(index).issued.last().copied();
        let Some(copy) = copy.filter(|&id| remedy(id) == Remedy::CopyInAStream && interrupts(survey, id))
        else {
            continue;
        };
        if let Some(missed) =
            survey.missed(survey.issued_after(index, Constraint::Data), blocked, Constraint::Data)
        {
            let held = format!(" It held the host for {}, so ", survey.length(blocked.1 - blocked.0));
            let sentence = sentence![copy, RULE, held, missed.victim, " was issued late."];
            cases.push(missed.case(Item::Operation(copy), sentence, Remedy::CopyInAStream));
        }
    }
    cases
}

/// Whether it was issued while other streams had work under way.
fn interrupts(survey: &Survey, id: OperationId) -> bool {
    survey.is_in_default_stream(id)
        && survey.analysis.operation(id).waits.iter().any(|wait| is_default_stream(wait.cause))
}

/// The records that the host or a stream waits for, or whose time is read.
fn used_records(survey: &Survey) -> HashSet<OperationId> {
    let trace = &survey.analysis.trace;
    let of_events = trace.host.iter().filter(|span| {
        matches!(
            span.call,
            CallKind::Synchronize(Awaited::Event) | CallKind::Query(Awaited::Event) | CallKind::ElapsedTime
        )
    });
    let by_streams = trace.operations.iter().filter_map(|operation| match operation.kind {
        OperationKind::Wait { record, .. } => record,
        _ => None,
    });
    of_events.flat_map(|span| span.awaited.iter().copied()).chain(by_streams).collect()
}

/// Whether a record stands between two turns of a loop that each have a stream of their own.
fn splits_a_loop(survey: &Survey, record: OperationId, held: OperationId) -> bool {
    let analysis = survey.analysis;
    let held = analysis.operation(held);
    // A turn's stop event and the next turn's start event may both lie between.
    let records = (record.saturating_sub(1)..=record).map(|id| analysis.operation(id));
    let edges = records.filter(|it| it.engine.is_none()).flat_map(|it| &it.after);
    let joined: Vec<_> = edges.filter(|edge| edge.reason == Promise::DefaultStream).collect();
    let [only] = joined[..] else { return false };
    let in_stream = |&id: &OperationId| {
        analysis
            .operation(id)
            .after
            .iter()
            .find(|edge| edge.reason == Promise::StreamOrder)
            .map(|edge| edge.on)
    };
    let turn = std::iter::successors(Some(only.on), in_stream).take(8).map(|id| analysis.operation(id));
    turn.into_iter().any(|earlier| earlier.stack == held.stack && earlier.stream != held.stream)
}
