//! The facts of a race: both places, the bytes, and the ordering that is missing.

use super::detector::{Access, RaceGroup};
use std::cmp::Reverse;
use streamlanes_model::{
    Agent, Direction, Fact, Finding, MissingOrder, OperationId, OperationKind, Race, RacingAccess,
    SourceLocation, StreamKind, Trace, Unlinked,
};
use streamlanes_runtime::Run;

pub fn describe(found: &RaceGroup, all: &[RaceGroup], run: &Run, trace: &Trace) -> Finding {
    let accesses = found.accesses.map(|access| racing_access(&access, run, trace));
    let locations = SourceLocation::distinct(accesses.iter().rev().flat_map(|access| &access.locations));
    let operations = accesses.iter().filter_map(|access| access.agent.operation()).collect();
    let time = accesses[1].time;
    let place = run.place(found.start);
    let race = Race {
        accesses,
        allocation: place.allocation,
        offset: found.start - place.base,
        bytes: found.end - found.start,
        count: found.count,
        missing: missing_order(found, all, trace),
        waited_first: None,
        orders: None,
    };
    Finding::new(Fact::Race(Box::new(race)), locations, operations, time)
}

/// The access, then the calls that led to it.
pub fn locations(access: &Access, run: &Run, trace: &Trace) -> Vec<SourceLocation> {
    let stack = access.operation().map_or(0, |id| trace.operations[id as usize].stack);
    SourceLocation::distinct(run.locations(access.site).iter().chain(&trace.stacks[stack as usize]))
}

fn racing_access(access: &Access, run: &Run, trace: &Trace) -> RacingAccess {
    RacingAccess {
        agent: access.operation().map_or(access.agent, Agent::Operation),
        write: access.kind.writes(),
        time: access.time,
        locations: locations(access, run, trace),
    }
}

/// The operations among a race's two sides, in issue order.
fn operations(found: &RaceGroup) -> Vec<OperationId> {
    let mut ids: Vec<_> = found.accesses.iter().filter_map(|access| access.agent.operation()).collect();
    ids.sort_unstable();
    ids
}

/// The wait that another race needs between the same streams may mend this one too. Both then ask for it.
fn strongest_wait(own: [OperationId; 2], all: &[RaceGroup], trace: &Trace) -> [OperationId; 2] {
    let streams = |pair: [OperationId; 2]| pair.map(|id| trace.operations[id as usize].stream);
    all.iter()
        .filter_map(|found| <[OperationId; 2]>::try_from(operations(found)).ok())
        .filter(|&other| streams(other) == streams(own) && other[0] >= own[0] && other[1] <= own[1])
        .max_by_key(|other| (other[0], Reverse(other[1])))
        .unwrap_or(own)
}

fn missing_order(found: &RaceGroup, all: &[RaceGroup], trace: &Trace) -> MissingOrder {
    let is_staged = found.accesses.iter().any(|access| access.on_behalf.is_some());
    let pair = match operations(found)[..] {
        [] => return MissingOrder::BetweenThreads,
        [operation] => return MissingOrder::HostWait { operation, is_staged },
        [earlier, later, ..] => [earlier, later],
    };
    let [earlier, later] = pair.map(|id| &trace.operations[id as usize]);
    let streams = [earlier, later].map(|operation| &trace.streams[operation.stream as usize]);
    let returns_early =
        matches!(earlier.kind, OperationKind::Copy { direction: Direction::Upload, pageable: true, .. });
    let why = match streams.map(|stream| stream.kind) {
        [StreamKind::Graph, StreamKind::Graph] => {
            return MissingOrder::GraphEdge { from: pair[0], to: pair[1] };
        }
        [StreamKind::Legacy, _] if returns_early => Unlinked::EarlyReturn,
        _ if streams[0].device != streams[1].device => Unlinked::Gpus,
        [StreamKind::Legacy, StreamKind::NonBlocking] | [StreamKind::NonBlocking, StreamKind::Legacy] => {
            Unlinked::NonBlocking
        }
        _ => Unlinked::Streams,
    };
    let [after, before] = strongest_wait(pair, all, trace);
    MissingOrder::Event { why, after, before }
}
