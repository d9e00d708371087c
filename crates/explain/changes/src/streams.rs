//! Pinning buffers, and moving steps out of the default stream.

use crate::proposals::listed;
use streamlanes_scenario::{Action, Lane, MemoryKind, Scenario, Step, StepId, StreamKind};

/// Pins the pageable buffers that these steps use.
pub(crate) fn pin(scenario: &mut Scenario, steps: &[StepId]) -> Option<String> {
    let used: Vec<_> =
        steps.iter().filter_map(|&id| scenario.step(id)).flat_map(|it| it.action.buffers()).collect();
    let mut names = Vec::new();
    for buffer in
        scenario.buffers.iter_mut().filter(|it| it.memory == MemoryKind::Pageable && used.contains(&it.id))
    {
        buffer.memory = MemoryKind::Pinned;
        names.push(buffer.name.clone());
    }
    (!names.is_empty()).then(|| format!("Pin {}", listed(&names, "buffers")))
}

/// Whether it is GPU work that goes into the default stream.
pub(crate) fn lacks_stream(scenario: &Scenario, step: &Step) -> bool {
    let is_work = matches!(step.action, Action::Copy { .. } | Action::Memset { .. } | Action::Kernel(_));
    is_work && !has_stream(scenario, step)
}

fn has_stream(scenario: &Scenario, step: &Step) -> bool {
    // Finding the group takes a walk through all steps.
    let group = if step.lane == Lane::Chunk { scenario.group_of(step.id) } else { None };
    let streams = scenario.streams_of(step, group);
    streams.iter().any(|stream| stream.kind != StreamKind::Default)
}

/// Each step joins the stream of the nearest step that uses the same data, or else gets a new one.
pub(crate) fn give_streams(scenario: &mut Scenario, steps: &[StepId]) -> Option<String> {
    let mut names = Vec::new();
    for &id in steps {
        let lane = stream_for(scenario, id)?;
        scenario.step_mut(id)?.lane = lane;
        names.push(scenario.label(scenario.step(id)?));
    }
    let verb = if pin(scenario, steps).is_some() { "Pin, and give" } else { "Give" };
    (!names.is_empty()).then(|| format!("{verb} {} a stream", listed(&names, "steps")))
}

fn stream_for(scenario: &mut Scenario, id: StepId) -> Option<Lane> {
    let step = scenario.step(id)?;
    let group = scenario.group_of(id);
    let is_created = |stream| scenario.stream(stream).is_some_and(|it| it.kind.is_created());
    if group.and_then(Step::chunks).is_some_and(|chunks| chunks.streams.iter().copied().all(is_created)) {
        return Some(Lane::Chunk);
    }
    let siblings = group.map_or(&scenario.steps[..], Step::children);
    let (before, after) = siblings.split_at(siblings.iter().position(|it| it.id == id)?);
    let shares_data = |other: &Step| {
        let extents = scenario.extents(&other.action);
        scenario.extents(&step.action).iter().any(|(own, own_bytes)| {
            extents.iter().any(|(region, bytes)| {
                own.buffer == region.buffer
                    && own.offset.0 < region.offset.0 + bytes
                    && region.offset.0 < own.offset.0 + own_bytes
            })
        })
    };
    // A record marks the work just before it.
    let belongs_with = |other: &&Step| {
        !other.is_group()
            && has_stream(scenario, other)
            && (shares_data(other) || step.action == Action::Record {})
    };
    if let Some(partner) = before.iter().rev().chain(after).find(belongs_with) {
        return Some(partner.lane);
    }
    let of_stream = scenario.streams_of(step, group).first().map(|stream| stream.gpu);
    let buffers = step.action.buffers().into_iter().filter_map(|id| scenario.buffer(id));
    let gpu = of_stream.or(buffers.filter(|buffer| !buffer.is_on_host()).map(|buffer| buffer.gpu).next());
    let stream = scenario.add_stream(StreamKind::Blocking);
    scenario.stream_mut(stream)?.gpu = gpu.unwrap_or(0);
    Some(Lane::Stream(stream))
}
