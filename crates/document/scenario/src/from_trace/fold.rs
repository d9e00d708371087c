//! Finds the steps that came from a regular loop, and makes them a chunk group.

use crate::{
    Action, Argument, Body, Chunks, Duration, Kernel, Lane, Order, Region, Size, Step, StepId, StreamId,
};
use streamlanes_model::StackId;

/// The lengths of a step's turns may differ by this part.
const ALIKE: f64 = 0.05;

/// `origins` has the call that each step came from.
pub fn fold(steps: &[Step], origins: &[StackId]) -> Vec<Step> {
    let mut folded = Vec::<Step>::new();
    let mut start = 0;
    let mut next_id = steps.len() as u32;
    while start < steps.len() {
        let Some((length, chunks)) = group_at(steps, origins, start) else {
            folded.push(steps[start].clone());
            start += 1;
            continue;
        };
        start += length;
        // Loops of one step each, over the same streams, are one group in another order.
        let is_pass = |group: &Chunks| group.steps.len() == 1 || group.order == Order::BreadthFirst;
        match folded.last_mut().map(|step| &mut step.action) {
            Some(Action::Chunks(last))
                if is_pass(last)
                    && is_pass(&chunks)
                    && (last.count, &last.streams) == (chunks.count, &chunks.streams) =>
            {
                last.order = Order::BreadthFirst;
                last.steps.extend(chunks.steps);
            }
            _ => {
                next_id += 1;
                folded.push(Step::new(StepId(next_id), Lane::Host, Action::Chunks(chunks)));
            }
        }
    }
    folded
}

/// With the number of steps that it stands for.
fn group_at(steps: &[Step], origins: &[StackId], start: usize) -> Option<(usize, Chunks)> {
    let rest = &steps[start..];
    let calls = &origins[start..];
    let period = 1 + calls[1..].iter().position(|&call| call == calls[0])?;
    let count = calls.chunks_exact(period).take_while(|turn| *turn == &calls[..period]).count();
    let (inside, after) = rest.split_at(count * period);
    let is_awaited_later =
        after.iter().filter_map(Step::awaited).any(|record| inside.iter().any(|it| it.id == record));
    // What is left of a loop that could not be folded is no loop of its own.
    let is_remainder = start > 0 && origins[start - 1] == calls[period - 1];
    if count < 2 || is_awaited_later || is_remainder {
        return None;
    }
    let turns_of = |place: usize| inside[place..].iter().step_by(period).collect::<Vec<&Step>>();
    let streams_of = |place: usize| -> Option<Vec<StreamId>> {
        turns_of(place)
            .iter()
            .map(|step| if let Lane::Stream(id) = step.lane { Some(id) } else { None })
            .collect()
    };
    let lanes: Vec<Vec<StreamId>> = (0..period).filter_map(streams_of).collect();
    let taken = lanes.iter().find(|streams| streams.iter().any(|&it| it != streams[0])).or(lanes.first())?;
    let cycle =
        (1..=count).find(|&cycle| taken.iter().zip(&taken[cycle..]).all(|(one, other)| one == other))?;
    let mut chunks = Chunks {
        count: count as u32,
        streams: taken[..cycle].to_vec(),
        device_buffers: None,
        order: Order::DepthFirst,
        steps: Vec::new(),
    };
    for place in 0..period {
        let turns = turns_of(place);
        let lane = match streams_of(place) {
            Some(streams) if streams == *taken => Lane::Chunk,
            _ => turns.iter().all(|it| it.lane == turns[0].lane).then_some(turns[0].lane)?,
        };
        chunks.steps.push(Step {
            lane,
            action: for_all_turns(&turns, &chunks, period as u32)?,
            ..turns[0].clone()
        });
    }
    Some((inside.len(), chunks))
}

/// The action that a group would cut into these.
fn for_all_turns(turns: &[&Step], chunks: &Chunks, period: u32) -> Option<Action> {
    let mut whole = turns[0].action.clone();
    let mut actions: Vec<Action> = turns.iter().map(|step| step.action.clone()).collect();
    // Only a count tells a kernel's own code the size of its region.
    let given = arguments(&mut whole);
    let needs_no_size = !given.is_empty() && !given.contains(&Argument::Count);
    for (place, region) in whole.regions_mut().into_iter().enumerate() {
        let mut parts: Vec<Region> =
            actions.iter().map(|action| action.regions().get(place).map(|it| **it)).collect::<Option<_>>()?;
        let stride = parts[1].offset.0.saturating_sub(parts[0].offset.0);
        if needs_no_size && parts[0].size.is_some_and(|size| size.0 < stride) {
            parts.iter_mut().for_each(|part| part.size = Some(Size(stride)));
        }
        *region = joined(&parts, chunks)?;
        actions.iter_mut().for_each(|action| *action.regions_mut().swap_remove(place) = *region);
    }
    let first_length = length(&mut whole).copied();
    let total = Duration(actions.iter_mut().filter_map(length).map(|it| it.0).sum()).min(Duration::MAX);
    length(&mut whole).into_iter().for_each(|it| *it = total);
    let numbers: Vec<usize> = (0..arguments(&mut whole).len())
        .filter(|&place| {
            (0..)
                .zip(&mut actions)
                .all(|(turn, it)| arguments(it).get(place) == Some(&Argument::Number(turn.into())))
        })
        .collect();
    numbers.iter().for_each(|&place| arguments(&mut whole)[place] = Argument::Chunk);
    for (turn, action) in (0..).zip(&mut actions) {
        numbers.iter().for_each(|&place| arguments(action)[place] = Argument::Chunk);
        if let Some((own, first)) = length(action).zip(first_length) {
            *own =
                if own.0.abs_diff(first.0) as f64 <= ALIKE * first.0 as f64 { total } else { return None };
        }
        // Each turn waits for its own record, or all for one that came before the loop.
        if let Action::Wait { record: Some(record), .. } = action
            && chunks.steps.iter().any(|it| Some(it.id) == turns[0].awaited())
        {
            record.0 = record.0.checked_sub(turn * period)?;
        }
    }
    let is_regular =
        actions.iter().all(|action| *action == whole) && turns.iter().all(|it| it.units == turns[0].units);
    is_regular.then_some(whole)
}

/// The region of which each turn has the next part, or all.
fn joined(parts: &[Region], chunks: &Chunks) -> Option<Region> {
    let first = parts[0];
    if parts.iter().all(|part| *part == first) {
        return Some(Region { uncut: true, ..first });
    }
    let bytes = first.size?.0;
    let last = parts[parts.len() - 1];
    let total = last.offset.0.checked_sub(first.offset.0)? + last.size?.0;
    let is_next = |(turn, part): (u64, &Region)| {
        let own = if *part == last { chunks.last_bytes(total) } else { bytes };
        *part == Region { offset: Size(first.offset.0 + turn * bytes), size: Some(Size(own)), ..first }
    };
    (chunks.chunk_bytes(total) == bytes && (0..).zip(parts).all(is_next))
        .then_some(Region { size: Some(Size(total)), ..first })
}

/// The time that a group divides among its chunks.
fn length(action: &mut Action) -> Option<&mut Duration> {
    match action {
        Action::HostWork { time } => Some(time),
        Action::Kernel(Kernel { body: Body::Timed { time, .. }, .. }) => Some(time),
        _ => None,
    }
}

fn arguments(action: &mut Action) -> &mut [Argument] {
    match action {
        Action::Kernel(Kernel { body: Body::Code { arguments, .. }, .. }) => arguments,
        _ => &mut [],
    }
}
