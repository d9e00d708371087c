//! Whether a run reaches a challenge's goal.

use streamlanes_lessons::Goal;
use streamlanes_model::{Ending, Fact, MemoryKind, OperationKind, Trace};
use streamlanes_scenario::Document;

use crate::evidence::{Evidence, all_outputs};
use crate::shortfall::Shortfall;

/// The most characters of a wrong output that a reason quotes.
const QUOTED: usize = 80;

/// It must end as the goal wants, and have no other error.
pub fn check_ending(goal: &Goal, evidence: &Evidence) -> Result<(), Shortfall> {
    if let Some(error) =
        evidence.errors.iter().find(|error| !(goal.deadlock && error.finding.deadlock().is_some()))
    {
        return Err(match error.finding.fact {
            Fact::Race(_) => Shortfall::Race(error.message.clone()),
            Fact::Deadlock(_) => Shortfall::Deadlock(error.message.clone()),
            _ => Shortfall::Fault { kind: error.finding.kind(), message: error.message.clone() },
        });
    }
    match &evidence.trace.ending {
        Ending::Deadlock if goal.deadlock => Ok(()),
        Ending::Deadlock => Err(Shortfall::Hangs),
        Ending::Exited(_) if goal.deadlock => Err(Shortfall::Finishes),
        Ending::Exited(0) => Ok(()),
        Ending::Unknown => Err(Shortfall::TooHeavy),
        Ending::Exited(status) => Err(Shortfall::Exits(*status)),
        Ending::Crashed { reason, .. } | Ending::Stopped { reason } => {
            Err(Shortfall::Unfinished(reason.clone()))
        }
    }
}

/// `Ok` says what was achieved.
pub fn check_targets(
    goal: &Goal,
    answer: &Document,
    evidence: &Evidence,
    unit: &'static str,
) -> Result<String, Shortfall> {
    if let Some(wanted) = &goal.output {
        check_output(wanted, answer, &evidence.trace)?;
    }
    let time = evidence.total_time().unwrap_or_default();
    if let Some(most) = goal.time.filter(|&most| time > most) {
        return Err(Shortfall::TooSlow { time, unit, most });
    }
    let waits = count_waits(&evidence.trace);
    if let Some(most) = goal.waits.filter(|&most| waits > most) {
        return Err(Shortfall::TooManyWaits { waits, most });
    }
    Ok(if goal.deadlock { "It hangs." } else { "It does all the work, meets the goal and has no race." }
        .into())
}

pub fn check_memory(start: &Trace, answer: &Trace) -> Result<(), Shortfall> {
    let allowed = most_device_memory(start);
    let taken = most_device_memory(answer);
    if taken > allowed {
        return Err(Shortfall::TooMuchMemory { taken, allowed });
    }
    Ok(())
}

fn most_device_memory(trace: &Trace) -> i128 {
    let mut changes = Vec::new();
    for buffer in
        trace.buffers.iter().filter(|it| matches!(it.kind, MemoryKind::Device | MemoryKind::Managed))
    {
        changes.push((buffer.allocated, i128::from(buffer.bytes)));
        changes.extend(buffer.freed.map(|time| (time, -i128::from(buffer.bytes))));
    }
    // Within one moment, frees come first.
    changes.sort_unstable();
    let mut held = 0;
    let mut most = 0;
    for (_, bytes) in changes {
        held += bytes;
        most = most.max(held);
    }
    most
}

fn check_output(wanted: &str, answer: &Document, trace: &Trace) -> Result<(), Shortfall> {
    let differs = |text: &str| !text.trim().lines().map(str::trim).eq(wanted.trim().lines().map(str::trim));
    let quote = |text: &str| text.trim().replace('\n', " / ").chars().take(QUOTED).collect::<String>();
    let printed = trace.stdout();
    if differs(&printed) {
        return Err(Shortfall::Prints(quote(&printed)));
    }
    match all_outputs(answer)?
        .outputs
        .iter()
        .find(|other| other.ending == Ending::Deadlock || differs(&other.text))
    {
        Some(other) if other.ending == Ending::Deadlock => Err(Shortfall::MayHang),
        Some(other) => Err(Shortfall::MayPrint(quote(&other.text))),
        None => Ok(()),
    }
}

/// Waiting for the results at the end is free.
fn count_waits(trace: &Trace) -> u32 {
    let in_streams =
        trace.operations.iter().filter(|operation| matches!(operation.kind, OperationKind::Wait { .. }));
    let is_work = |&id: &u32| trace.operations[id as usize].engine.is_some();
    let last_issue = trace.host.iter().rposition(|span| span.issued.iter().any(is_work)).unwrap_or(0);
    let on_host = trace.host[..last_issue].iter().filter(|span| !span.awaited.is_empty());
    (in_streams.count() + on_host.count()) as u32
}
