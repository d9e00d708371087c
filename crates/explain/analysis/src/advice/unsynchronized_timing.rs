//! A timer that is stopped while the work that it was started for is still running.
//!
//! Timing the launches alone is no fault if the work is also timed to its end.

use super::{Case, Remedy, Survey};
use crate::load::merged;
use crate::sentence::sentence;
use crate::{Item, Sentence};
use std::collections::HashMap;
use streamlanes_model::{CallKind, ClockRead, OperationId, OperationKind, StackId, Time};

/// `cudaErrorNotReady`.
const NOT_READY: u32 = 600;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut timed = Vec::new();
    events(survey, &mut cases, &mut timed);
    let timed = merged(timed);
    for thread in 0..survey.analysis.trace.threads.len() as u32 {
        let reads: Vec<_> =
            survey.analysis.trace.clock_reads.iter().filter(|it| it.thread == thread).collect();
        if reads.len() > 1 {
            let work: Vec<_> =
                survey.analysis.work().filter(|(_, it)| it.thread == thread).map(|(id, _)| id).collect();
            // A loop that comes back to an earlier place starts its next measurement there.
            let mut firsts = HashMap::new();
            let firsts: Vec<usize> =
                (0..).zip(&reads).map(|(index, read)| *firsts.entry(read.stack).or_insert(index)).collect();
            let stops = (1..reads.len()).filter(|&stop| firsts[stop] > firsts[stop - 1]);
            cases.extend(stops.filter_map(|stop| host_timer(survey, &reads, stop - 1, &work, &timed)));
        }
    }
    cases
}

fn case(
    sentence: Sentence,
    remedy: Remedy,
    work: Option<OperationId>,
    stacks: Vec<StackId>,
    time: Time,
) -> Case {
    let victim = work.map(Item::Operation);
    Case { sentence, remedy, culprit: None, victim, stacks, time, loss: None }
}

/// Also notes the stretches that events timed.
fn events(survey: &Survey, cases: &mut Vec<Case>, timed: &mut Vec<(Time, Time)>) {
    /// Between events that are further apart, some work is surely timed.
    const MOST_BETWEEN: u32 = 4096;
    let analysis = survey.analysis;
    for (index, span) in
        (0..).zip(&analysis.trace.host).filter(|(_, span)| span.call == CallKind::ElapsedTime)
    {
        if span.status == NOT_READY {
            let sentence = sentence![
                Item::HostSpan(index),
                " is called before its events have happened. It fails with cudaErrorNotReady and gives no time."
            ];
            cases.push(case(sentence, Remedy::SynchronizeEvent, None, vec![span.stack], span.start));
        }
        let [start, stop] = span.awaited[..] else { continue };
        let from = analysis.end_of(start);
        let to = analysis.end_of(stop);
        timed.extend((from <= to).then_some((from, to)));
        let between = (start..stop.min(start + MOST_BETWEEN)).filter(|&id| {
            analysis.operation(id).engine.is_some() && analysis.operation(id).thread == span.thread
        });
        let first_to_end = between.min_by_key(|&id| analysis.end_of(id));
        if let Some(work) = first_to_end.filter(|&id| analysis.end_of(id) > to) {
            let sentence = sentence![
                stop,
                " does not wait for ",
                work,
                format!(
                    ", so the events measure {} and leave that work out.",
                    survey.length(to.saturating_sub(from))
                )
            ];
            let stacks = vec![analysis.operation(stop).stack, span.stack, analysis.operation(start).stack];
            cases.push(case(sentence, Remedy::RecordInWorkingStream, Some(work), stacks, to));
        }
    }
}

/// The timer starts at `reads[first]` and stops at the next; `work` is all that their thread issued.
fn host_timer(
    survey: &Survey,
    reads: &[&ClockRead],
    first: usize,
    work: &[OperationId],
    timed: &[(Time, Time)],
) -> Option<Case> {
    /// How many later readings may still belong to the same measurement.
    const LATER_READS: usize = 8;
    let analysis = survey.analysis;
    let issued_by = |read: &ClockRead| work.partition_point(|&id| id < read.issued);
    let [start, stop, later @ ..] = &reads[first..] else { return None };
    let measured = &work[issued_by(start)..issued_by(stop)];
    // Readings from one place are time stamps, as in a log.
    let last = measured
        .iter()
        .copied()
        .max_by_key(|&id| analysis.end_of(id))
        .filter(|_| start.stack != stop.stack)?;
    let end = analysis.operation(last).ended?;
    let shown = stop.time - start.time;
    let left = end.checked_sub(stop.time).filter(|&left| left * 10 > shown)?;

    let same_work = || later.iter().take(LATER_READS).take_while(|read| issued_by(read) == issued_by(stop));
    let passes_time = stop.repeated || same_work().next().is_some_and(|read| read.repeated);
    // A reading that new work and another reading follow starts the next measurement.
    let is_stop = |index: usize| later.get(index + 1).is_none_or(|next| issued_by(next) == issued_by(stop));
    let by_clock = same_work().enumerate().any(|(index, read)| read.time >= end && is_stop(index));
    let around = timed.get(timed.partition_point(|&(_, to)| to < end));
    let by_events = around.is_some_and(|&(from, _)| from <= analysis.start_of(last));
    // Clearing a buffer between two measurements is not itself measured.
    let only_clears =
        measured.iter().all(|&id| matches!(analysis.operation(id).kind, OperationKind::Memset { .. }));
    let ends_last = reads[..first].last().is_some_and(|last| issued_by(last) < issued_by(start));
    let starts_next = later.first().is_some_and(|next| issued_by(next) > issued_by(stop));
    if passes_time || by_clock || by_events || (only_clears && ends_last && starts_next) {
        return None;
    }
    let sentence = sentence![
        format!("The host reads its timer {} before ", survey.length(left)),
        last,
        format!(
            " ends. It measures {}, while the work takes {}.",
            survey.length(shown),
            survey.length(end - start.time)
        )
    ];
    Some(case(sentence, Remedy::SynchronizeBeforeClock, Some(last), vec![stop.stack, start.stack], stop.time))
}
