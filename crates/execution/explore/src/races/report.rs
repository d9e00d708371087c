//! Puts a race into words: both places, the bytes, and the ordering that is missing.

use super::detector::{Access, RaceGroup};
use std::cmp::Reverse;
use streamlanes_model::{
    Direction, Finding, Operation, OperationKind, Race, RacingAccess, Severity, SourceLocation, StreamKind,
    Trace, capitalized, describe_thread,
};
use streamlanes_runtime::{Agent, Run};

pub fn describe(found: &RaceGroup, all: &[RaceGroup], run: &Run, trace: &Trace) -> (Finding, Race) {
    let accesses = found.accesses.map(|access| racing_access(&access, run, trace));
    let (place, bytes) = (run.place(found.start), found.end - found.start);
    let offset = found.start - place.base;
    let missing = missing_edge(found, all, trace);

    let [first, second] = accesses.each_ref().map(|access| {
        let line = access.locations.first().map_or(String::new(), |at| format!(" (line {})", at.line));
        (format!("{}{line}", access.who), if access.write { "writes" } else { "reads" })
    });
    let range = match bytes {
        // An offset into a whole stack would mean nothing to the reader.
        _ if place.is_stack => format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" }),
        1 => format!("byte {offset}"),
        _ => format!("bytes {offset} to {}", offset + bytes - 1),
    };
    let repeats =
        if found.count > 1 { format!(" This happens {} times.", found.count) } else { String::new() };
    let finding = Finding {
        kind: "race".into(),
        severity: Severity::Error,
        message: format!(
            "{} {} {range} of {}, and {} {} the same bytes; CUDA allows either order.{repeats} {missing}",
            capitalized(&first.0),
            first.1,
            place.name,
            second.0,
            second.1
        ),
        locations: SourceLocation::distinct(accesses.iter().rev().flat_map(|access| &access.locations)),
        operations: accesses.iter().filter_map(|access| access.operation).collect(),
        time: accesses[1].time,
    };
    let buffer_name = place.name.replace('`', "");
    (
        finding,
        Race {
            accesses,
            buffer: place.buffer,
            buffer_name,
            offset,
            bytes,
            count: found.count,
            missing,
            waited_first: None,
            orders: None,
        },
    )
}

/// The access, then the calls that led to it.
pub fn locations(access: &Access, run: &Run, trace: &Trace) -> Vec<SourceLocation> {
    let stack = access.operation().map_or(0, |id| trace.operations[id as usize].stack);
    SourceLocation::distinct(run.locations(access.site).iter().chain(&trace.stacks[stack as usize]))
}

fn racing_access(access: &Access, run: &Run, trace: &Trace) -> RacingAccess {
    let operation = access.operation().map(|id| &trace.operations[id as usize]);
    let (who, thread) = match (access.agent, operation) {
        (_, Some(operation)) => {
            (operation.describe(&trace.streams[operation.stream as usize]), operation.thread)
        }
        (Agent::Thread(thread), None) => (describe_thread(thread), thread),
        (Agent::Operation(_), None) => unreachable!("an operation's access has that operation"),
    };
    let (operation, write, time) = (access.operation(), access.kind.writes(), access.time);
    RacingAccess { who, operation, thread, write, time, locations: locations(access, run, trace) }
}

/// The operations among a race's two sides, in issue order.
fn operations(found: &RaceGroup) -> Vec<usize> {
    let id = |access: &Access| if let Agent::Operation(id) = access.agent { Some(id as usize) } else { None };
    let mut ids: Vec<_> = found.accesses.iter().filter_map(id).collect();
    ids.sort_unstable();
    ids
}

/// The wait that another race needs between the same streams may mend this one too. Both then ask for it.
fn strongest_wait<'a>(own: [usize; 2], all: &[RaceGroup], trace: &'a Trace) -> [&'a Operation; 2] {
    let streams = |pair: [usize; 2]| pair.map(|id| trace.operations[id].stream);
    all.iter()
        .filter_map(|found| <[usize; 2]>::try_from(operations(found)).ok())
        .filter(|&other| streams(other) == streams(own) && other[0] >= own[0] && other[1] <= own[1])
        .max_by_key(|other| (other[0], Reverse(other[1])))
        .unwrap_or(own)
        .map(|id| &trace.operations[id])
}

fn missing_edge(found: &RaceGroup, all: &[RaceGroup], trace: &Trace) -> String {
    let ids = operations(found);
    let operations: Vec<&Operation> = ids.iter().map(|&id| &trace.operations[id]).collect();
    let stream = |operation: &Operation| &trace.streams[operation.stream as usize];
    let is_staged = found.accesses.iter().any(|access| access.on_behalf.is_some());
    match operations[..] {
        [] => "No join, lock or barrier orders the two threads.".into(),
        [operation] => {
            let why = if is_staged {
                "A copy from pageable memory may read it during the call, and the"
            } else {
                "The"
            };
            let stream = stream(operation).describe();
            format!("{why} host does not wait for “{}”. Synchronize {stream} first.", operation.label)
        }
        [earlier, later, ..] => {
            let kinds = [earlier, later].map(|operation| stream(operation).kind);
            let returns_early = matches!(
                earlier.kind,
                OperationKind::Copy { direction: Direction::Upload, pageable: true, .. }
            );
            let why = match kinds {
                [StreamKind::Graph, StreamKind::Graph] => {
                    return format!(
                        "No edge of a graph leads from “{}” to “{}”. Add one.",
                        earlier.label, later.label
                    );
                }
                [StreamKind::Legacy, _] if returns_early => {
                    "A cudaMemcpy from pageable memory may return before the data has arrived."
                }
                _ if stream(earlier).device != stream(later).device => {
                    "Streams of different GPUs are independent."
                }
                [StreamKind::Legacy, StreamKind::NonBlocking]
                | [StreamKind::NonBlocking, StreamKind::Legacy] => {
                    "The default stream and a non-blocking stream do not wait for each other."
                }
                _ => "Nothing links the two streams.",
            };
            let [earlier, later] = strongest_wait([ids[0], ids[1]], all, trace);
            format!(
                "{why} Record an event in {} after “{}”, and make {} wait for it before “{}”.",
                stream(earlier).describe(),
                earlier.label,
                stream(later).describe(),
                later.label
            )
        }
    }
}
