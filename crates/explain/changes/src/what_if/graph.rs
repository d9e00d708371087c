//! All of it is launched as one graph. With a selection, that is all from its first command to its last.

use super::{Context, NOTHING, issued_by};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use streamlanes_model::workload::{Call, CommandId, Request, Scope, Step, Workload};
use streamlanes_model::{CallKind, Dependency, Promise, StreamId, ThreadId};

pub fn apply(workload: &mut Workload, context: &Context) -> bool {
    let selected = || (0..workload.commands.len() as CommandId).filter(|&id| context.has(id));
    let Some((first, last)) = selected().next().zip(selected().next_back()) else { return false };
    let Some(nodes) = whole_calls(workload, first..=last) else { return false };
    waits_to_edges(workload, &nodes);
    for command in &mut workload.commands[*nodes.start() as usize..=*nodes.end() as usize] {
        let was_in_graph = std::mem::replace(&mut command.in_graph, true);
        if let Some(measured) = command.measured.as_mut().filter(|_| !was_in_graph) {
            measured.transit = 0;
            measured.latency = context.costs.start_latency(true);
        }
    }

    let extents: Vec<_> = workload.threads.iter().map(|thread| extent(&thread.steps, &nodes)).collect();
    let launches = |(thread, extent): (ThreadId, &Option<RangeInclusive<usize>>)| {
        let step = *extent.as_ref()?.start();
        issued_by(&workload.threads[thread as usize].steps[step])
            .any(|id| id == *nodes.start())
            .then_some((thread, step))
    };
    let Some((launcher, launch_step)) = (0..).zip(&extents).find_map(launches) else { return false };
    for ((id, thread), extent) in (0..).zip(&mut workload.threads).zip(extents) {
        let Some(extent) = extent else { continue };
        let first = *extent.start();
        let stack = if let Step::Call(call) = &thread.steps[first] { call.stack } else { 0 };
        for step in &mut thread.steps[extent] {
            if !matches!(step, Step::RangeStarts(_) | Step::RangeEnds(_)) {
                *step = NOTHING;
            }
        }
        thread.steps[first] = if id == launcher {
            let requests = nodes.clone().map(Request::Issue).collect();
            Step::Call(Call { requests, ..Call::new("cudaGraphLaunch", CallKind::GraphLaunch, stack) })
        } else {
            Step::Follow { thread: launcher, step: launch_step as u32 }
        };
    }
    true
}

/// Widened so that no call has only some of its commands in it.
fn whole_calls(workload: &Workload, nodes: RangeInclusive<CommandId>) -> Option<RangeInclusive<CommandId>> {
    let steps = workload.threads.iter().flat_map(|thread| &thread.steps);
    let ids =
        || steps.clone().filter(|step| issued_by(step).any(|id| nodes.contains(&id))).flat_map(issued_by);
    Some(ids().min()?..=ids().max()?)
}

/// From the thread's first step that issues a node to its last.
fn extent(steps: &[Step], nodes: &RangeInclusive<CommandId>) -> Option<RangeInclusive<usize>> {
    let issues = |step| issued_by(step).any(|id| nodes.contains(&id));
    Some(steps.iter().position(issues)?..=steps.iter().rposition(issues)?)
}

/// What the host waited for comes before all that it issued afterwards, in the graph too.
fn waits_to_edges(workload: &mut Workload, nodes: &RangeInclusive<CommandId>) {
    let mut waits = BTreeMap::<CommandId, Vec<Scope>>::new();
    for thread in &workload.threads {
        let mut scopes = Vec::new();
        for step in &thread.steps {
            let Step::Call(call) = step else { continue };
            if let Some(id) = issued_by(step).next().filter(|_| !scopes.is_empty()) {
                waits.insert(id, std::mem::take(&mut scopes));
            }
            scopes.extend(call.requests.iter().filter_map(|request| match request {
                Request::Synchronize(scope) => Some(scope.clone()),
                Request::Issue(id) if call.kind == (CallKind::Copy { blocking: true }) => {
                    Some(Scope::Commands(vec![*id]))
                }
                _ => None,
            }));
        }
    }
    // For each stream: its last node, and the last that the host has waited for.
    let mut last = BTreeMap::<StreamId, CommandId>::new();
    let mut awaited = BTreeMap::<StreamId, CommandId>::new();
    // For each stream, how many waits its nodes follow already.
    let mut wait_count = 0;
    let mut followed = vec![0; workload.streams.len()];
    for id in nodes.clone() {
        for scope in waits.remove(&id).into_iter().flatten() {
            wait_count += 1;
            match scope {
                Scope::Device(device) => awaited.extend(
                    last.iter().filter(|(stream, _)| workload.streams[**stream as usize].device == device),
                ),
                Scope::Stream(stream) => awaited.extend(last.get_key_value(&stream)),
                Scope::Commands(ids) => {
                    awaited.extend(ids.iter().map(|&on| (workload.commands[on as usize].stream, on)))
                }
            }
        }
        let command = &mut workload.commands[id as usize];
        if std::mem::replace(&mut followed[command.stream as usize], wait_count) < wait_count {
            let others = awaited.iter().filter(|&(&stream, &on)| stream != command.stream && on < id);
            command.after.extend(others.map(|(_, &on)| Dependency { on, reason: Promise::Graph }));
        }
        last.insert(command.stream, id);
    }
}
