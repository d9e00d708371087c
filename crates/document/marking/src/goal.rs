//! Whether a run reaches a challenge's goal.

use streamlanes_lessons::Goal;
use streamlanes_model::{Ending, Fact, MemoryKind, OperationKind, Trace};
use streamlanes_scenario::{Document, counted};

use crate::evidence::{Evidence, all_outputs};

/// The most characters of a wrong output that a reason quotes.
const QUOTED: usize = 80;

/// It must end as the goal wants, and have no other error.
pub fn check_ending(goal: &Goal, evidence: &Evidence) -> Result<(), String> {
    if let Some(error) =
        evidence.errors.iter().find(|error| !(goal.deadlock && error.finding.deadlock().is_some()))
    {
        return Err(match error.finding.fact {
            Fact::Race(_) => format!("It has a race: {}", error.message),
            Fact::Deadlock(_) => format!("It hangs: {}", error.message),
            _ => format!("It has an error ({}): {}", error.finding.kind(), error.message),
        });
    }
    match &evidence.trace.ending {
        Ending::Deadlock if goal.deadlock => Ok(()),
        Ending::Deadlock => Err("It hangs.".into()),
        Ending::Exited(_) if goal.deadlock => Err("It finishes, and was meant to hang.".into()),
        Ending::Exited(0) => Ok(()),
        Ending::Unknown => Err("It is too heavy to be computed in full.".into()),
        Ending::Exited(status) => Err(format!("It exits with status {status}.")),
        Ending::Crashed { reason, .. } | Ending::Stopped { reason } => {
            Err(format!("It does not finish: {reason}"))
        }
    }
}

/// `Ok` says what was achieved.
pub fn check_targets(
    goal: &Goal,
    answer: &Document,
    evidence: &Evidence,
    time_unit: &str,
) -> Result<String, String> {
    if let Some(wanted) = &goal.output {
        check_output(wanted, answer, &evidence.trace)?;
    }
    let time = evidence.total_time().unwrap_or_default();
    if let Some(most) = goal.time.filter(|&most| time > most) {
        return Err(format!("It takes {time} {time_unit}, and the target is {most}."));
    }
    let waits = count_waits(&evidence.trace);
    if let Some(most) = goal.waits.filter(|&most| waits > most) {
        return Err(format!("It uses {}, and the limit is {most}.", counted(waits, "wait")));
    }
    Ok(if goal.deadlock { "It hangs." } else { "It does all the work, meets the goal and has no race." }
        .into())
}

pub fn check_memory(start: &Trace, answer: &Trace) -> Result<(), String> {
    let allowed = most_device_memory(start);
    let taken = most_device_memory(answer);
    if taken > allowed {
        return Err(format!(
            "It takes {taken} bytes of device memory at once, and there is room for {allowed}."
        ));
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

fn check_output(wanted: &str, answer: &Document, trace: &Trace) -> Result<(), String> {
    let differs = |text: &str| !text.trim().lines().map(str::trim).eq(wanted.trim().lines().map(str::trim));
    let quote = |text: &str| text.trim().replace('\n', " / ").chars().take(QUOTED).collect::<String>();
    let printed = trace.stdout();
    if differs(&printed) {
        return Err(format!("It prints “{}”.", quote(&printed)));
    }
    match all_outputs(answer)?
        .outputs
        .iter()
        .find(|other| other.ending == Ending::Deadlock || differs(&other.text))
    {
        Some(other) if other.ending == Ending::Deadlock => {
            Err("This run is right, but CUDA also allows it to hang.".into())
        }
        Some(other) => {
            Err(format!("This run is right, but CUDA also allows it to print “{}”.", quote(&other.text)))
        }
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
