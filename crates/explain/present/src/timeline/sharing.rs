//! Why copies of one size can take unequal times.

use crate::timeline::Clock;
use streamlanes_model::{Direction, Operation, OperationKind, Time, Trace};

/// A copy that takes this many times its time alone is visibly longer.
const VISIBLY: f64 = 1.03;

fn span(operation: &Operation) -> Option<(Time, Time)> {
    operation.started.zip(operation.ended)
}

fn direction(operation: &Operation) -> Option<Direction> {
    let OperationKind::Copy { direction, .. } = operation.kind else { return None };
    Some(direction)
}

fn is_slowed(copy: &Operation) -> bool {
    direction(copy)
        .and(span(copy))
        .is_some_and(|(start, end)| (end - start) as f64 > VISIBLY * copy.alone as f64)
}

/// The copy in the other direction that ran beside a slowed copy for longest.
fn rival<'a>(trace: &'a Trace, copy: &Operation) -> Option<&'a Operation> {
    let (start, end) = span(copy).filter(|_| is_slowed(copy))?;
    let opposite = match direction(copy)? {
        Direction::Upload => Direction::Download,
        Direction::Download => Direction::Upload,
        _ => return None,
    };
    let device = |operation: &Operation| operation.engine.map(|engine| engine.device);
    let shared =
        |other: &&Operation| span(other).map_or(0, |(from, to)| to.min(end).saturating_sub(from.max(start)));
    let others =
        trace.operations.iter().filter(|it| direction(it) == Some(opposite) && device(it) == device(copy));
    others.max_by_key(shared).filter(|other| shared(other) > 0)
}

/// Why a copy took longer than it would alone, if that was for sharing its link.
pub fn why_slower(trace: &Trace, copy: &Operation) -> Option<String> {
    let rival = rival(trace, copy)?;
    let alone = Clock::new(trace).length(copy.alone);
    Some(format!(
        "Alone it would take {alone}. It shares the link with {}, which goes the other way.",
        rival.label
    ))
}

/// One sentence for the whole run, if any copy has a [`why_slower`].
pub fn sharing_note(trace: &Trace) -> Option<&'static str> {
    let first_slowed = trace.operations.iter().find(|copy| is_slowed(copy))?;
    rival(trace, first_slowed)
        .map(|_| "Equal copies differ: each is slower while another goes the other way.")
}
