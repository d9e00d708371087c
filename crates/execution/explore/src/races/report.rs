//! The facts of a race: both places, the bytes, and the ordering that is missing.

use super::clusters::{Cluster, Wait};
use super::detector::{Access, RaceGroup};
use streamlanes_model::{
    Agent, Direction, Fact, Finding, MissingOrder, OperationKind, Race, RacingAccess, SourceLocation,
    StreamKind, Trace, Unlinked,
};
use streamlanes_runtime::Run;

pub fn describe(cluster: &Cluster, run: &Run, trace: &Trace) -> Finding {
    let missing = cluster.wait.map_or(MissingOrder::BetweenThreads, |wait| missing_order(wait, trace));
    let race_of = |found: &&RaceGroup| {
        let place = run.place(found.start);
        Race {
            accesses: found.accesses.map(|access| racing_access(&access, run, trace)),
            allocation: place.allocation,
            offset: found.start - place.base,
            bytes: found.end - found.start,
            count: found.count,
            missing,
            waited_first: None,
            orders: None,
            others: Vec::new(),
        }
    };
    let race =
        Race { others: cluster.races[1..].iter().map(race_of).collect(), ..race_of(&cluster.races[0]) };
    let accesses = || race.with_others().flat_map(|race| race.accesses.iter().rev());
    let locations = SourceLocation::distinct(accesses().flat_map(|access| &access.locations));
    let mut operations = Vec::new();
    for id in race.with_others().flat_map(|race| &race.accesses).filter_map(|access| access.agent.operation())
    {
        operations.extend((!operations.contains(&id)).then_some(id));
    }
    let time = race.accesses[1].time;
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

fn missing_order(Wait { after, before }: Wait, trace: &Trace) -> MissingOrder {
    let pair = match (after.agent, before.agent) {
        (Agent::Operation(earlier), Agent::Operation(later)) => [earlier, later],
        (Agent::Operation(operation), _) => {
            return MissingOrder::HostWait { operation, is_staged: before.on_behalf.is_some() };
        }
        _ => return MissingOrder::BetweenThreads,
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
    let [after, before] = pair;
    MissingOrder::Event { why, after, before }
}
