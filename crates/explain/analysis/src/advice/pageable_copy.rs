//! An asynchronous copy of pageable memory, which holds the host and moves slowly.

use super::missed::{Constraint, Missed, is_synchronize};
use super::{Case, Remedy, Survey};
use crate::sentence::sentence;
use crate::{Item, Sentence};
use streamlanes_model::{CallKind, Direction, HostSpanKind, OperationId, OperationKind, Time};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let case = |(index, (from, to)): (u32, (Time, Time))| {
        let span = analysis.span(index);
        let copy = span.issued.last().copied().filter(|_| span.call == CallKind::Copy { blocking: false })?;
        let slowness = slowness(survey, copy)?;
        let start = sentence![
            copy,
            " copies pageable memory, so ",
            Item::HostSpan(index),
            format!(" held the host for {}.", survey.length(to - from)),
        ];
        let missed =
            survey.missed(survey.issued_after(index, Constraint::Promises), (from, to), Constraint::Promises);
        let host_work = survey.later_spans[index as usize].map(|next| (next, analysis.span(next)));
        let host_work = host_work.filter(|(_, next)| next.kind == HostSpanKind::Work);
        let (effect, loss, victim): (Sentence, _, _) = match (missed, host_work) {
            (Some(Missed { victim, loss, .. }), _) if loss >= slowness => {
                (sentence![" ", victim, " could have run meanwhile, but was not issued yet."], loss, victim)
            }
            (_, Some((next, work))) if work.end - work.start > slowness => {
                let effect = sentence![" ", Item::HostSpan(next), " could have run meanwhile."];
                (effect, (work.end - work.start).min(to - from), copy)
            }
            _ if is_taken_for_async(survey, index) => {
                (" The code after it expects the call to return at once.".into(), to - from, copy)
            }
            _ => (
                format!(" Pinned memory would also move {} sooner.", survey.length(slowness)).into(),
                slowness,
                copy,
            ),
        };
        Some(Missed { victim, from, loss }.case(
            Item::Operation(copy),
            sentence![start, effect],
            Remedy::PinMemory,
        ))
    };
    survey.blocking_calls().filter_map(case).collect()
}

/// Whether the host prints or reads a clock after the call, and only then synchronizes.
fn is_taken_for_async(survey: &Survey, index: u32) -> bool {
    let observed = survey.observation_after(survey.analysis.span(index).end);
    let wait = survey.calls_after(index).find(|span| is_synchronize(span));
    observed.zip(wait).is_some_and(|(observed, wait)| observed < wait.start)
}

/// How much longer it took than with pinned memory. `None` unless it is a pageable transfer.
fn slowness(survey: &Survey, id: OperationId) -> Option<Time> {
    let operation = survey.analysis.operation(id);
    let profile = &survey.analysis.profile;
    let (bytes, speed) = match operation.kind {
        OperationKind::Copy { direction: Direction::Upload, bytes, pageable: true } => {
            (bytes, profile.upload_speed)
        }
        OperationKind::Copy { direction: Direction::Download, bytes, pageable: true } => {
            (bytes, profile.download_speed)
        }
        _ => return None,
    };
    let pinned = profile.copy_latency + (bytes as f64 / speed) as Time;
    Some(if survey.analysis.trace.ideal_units { 0 } else { operation.alone.saturating_sub(pinned) })
}
