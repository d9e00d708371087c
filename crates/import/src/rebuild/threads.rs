//! The host's threads as steps: calls, the work between them, ranges, and handing over to each other.

use super::Part;
use super::delays::Delays;
use super::host_waits::HostWaits;
use crate::api::plain_name;
use crate::capture::{self, elapsed};
use crate::kernel_name::clipped;
use crate::rows::{Moment, RangeRow};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use streamlanes_model::workload::{Call, CommandId, Request, Step, Thread, Workload};
use streamlanes_model::{CallKind, NamedRange, Profile, ThreadId, Time};

/// A thread that is silent while others make this many calls has handed over to them.
const HANDOVER_CALLS: usize = 3;
/// What a wait costs before it begins to wait, as a part of a launch.
const WAIT_COST_PART: Moment = 4;
const MOST_DEPTH: usize = 8;

#[derive(Default)]
struct Lane {
    thread: Thread,
    /// The recorded moment that its steps so far reach.
    now: Moment,
    /// Indexes the part's calls.
    last_call: Option<usize>,
    /// The starts and ends of its ranges that are still to come.
    edges: VecDeque<(Moment, Step)>,
}

impl Lane {
    fn work_until(&mut self, moment: Moment) {
        if moment > self.now {
            self.thread.steps.push(Step::Work { length: elapsed(self.now, moment), stack: 0 });
            self.now = moment;
        }
    }

    fn pass_edges(&mut self, until: Moment) {
        while let Some((moment, step)) = self.edges.pop_front_if(|(moment, _)| *moment <= until) {
            self.work_until(moment);
            self.thread.steps.push(step);
        }
    }
}

pub fn add(part: &Part, delays: &Delays, profile: &Profile, workload: &mut Workload) {
    let mut ids = FxHashMap::<ThreadId, usize>::default();
    let mut lanes = Vec::<Lane>::new();
    let origin = part.calls.first().map_or(0, |call| call.start);
    for call in &part.calls {
        ids.entry(call.thread).or_insert_with(|| {
            let name = if call.name.is_some() {
                format!("thread {}", lanes.len() + 1)
            } else {
                "not recorded".into()
            };
            lanes.push(Lane { thread: Thread { name, steps: Vec::new() }, now: origin, ..Lane::default() });
            lanes.len() - 1
        });
    }
    workload.ranges = add_ranges(part, &ids, &mut lanes);

    let mut waits = HostWaits::new(part);
    let mut steps = Vec::with_capacity(part.calls.len());
    for (index, call) in part.calls.iter().enumerate() {
        let lane = &mut lanes[ids[&call.thread]];
        for leader in leaders(part, index, lane.last_call) {
            let other = &part.calls[leader];
            lane.pass_edges(other.end);
            lane.thread
                .steps
                .push(Step::Follow { thread: ids[&other.thread] as ThreadId, step: steps[leader] });
            lane.now = lane.now.max(other.end);
        }
        lane.pass_edges(call.start);
        lane.work_until(call.start);
        let step = call_step(part, call, delays.issued[index], &mut waits, profile, &mut lane.now);
        steps.push(lane.thread.steps.len() as u32);
        lane.thread.steps.push(Step::Call(step));
        lane.last_call = Some(index);
    }
    for mut lane in lanes {
        lane.pass_edges(Moment::MAX);
        workload.threads.push(lane.thread);
    }
}

/// The calls of other threads that this one had to follow, in their order: PyTorch runs the backward
/// pass on another thread while the first waits, and threads that share a stream keep their turns.
fn leaders(part: &Part, index: usize, own_last: Option<usize>) -> Vec<usize> {
    let call = &part.calls[index];
    let silent_since = own_last.map_or(0, |last| last + 1);
    let has_handed_over = own_last.is_none() || call.name.is_none() || index - silent_since >= HANDOVER_CALLS;
    let same_gpu = |&other: &usize| {
        let [theirs, ours] =
            [&part.calls[other], call].map(|call| call.issued.clone().next().map(|id| part.device(id)));
        theirs.zip(ours).is_none_or(|(theirs, ours)| theirs == ours)
    };
    let latest = index.checked_sub(1).filter(|_| has_handed_over).filter(same_gpu);
    let in_stream = call.issued.clone().next().and_then(|id| part.previous[id]).map(|id| part.call_of[id]);
    let mut leaders: Vec<usize> = in_stream.into_iter().chain(latest).collect();
    leaders.retain(|&other| other >= silent_since && part.calls[other].end <= call.start);
    leaders.dedup_by(|later, earlier| {
        let is_same_thread = part.calls[*later].thread == part.calls[*earlier].thread;
        *earlier = if is_same_thread { *later } else { *earlier };
        is_same_thread
    });
    leaders
}

/// Moves `now` on to when the replayed call returns, which is when the recorded one did if that can be.
fn call_step(
    part: &Part,
    call: &capture::Call,
    issued: Moment,
    waits: &mut HostWaits,
    profile: &Profile,
    now: &mut Moment,
) -> Call {
    let launch = profile.call_cost as Moment;
    let wait = waits.next(call, launch);
    let requested = match &wait {
        Some(_) if call.issued.is_empty() => issued.min(call.start + launch / WAIT_COST_PART),
        Some(_) => issued.min(call.start + launch),
        None => issued,
    };
    let cost = elapsed(*now, requested);
    *now = requested.max(*now);
    let mut requests: Vec<_> = call.issued.clone().map(|id| Request::Issue(id as CommandId)).collect();
    if let Some((request, awaited)) = wait {
        requests.push(request);
        if part.end(awaited) > *now {
            *now = part.end(awaited) + profile.start_latency as Moment;
        }
    }
    let rest: Time = elapsed(*now, call.end);
    requests.extend((rest > 0).then_some(Request::Sleep(rest)));
    *now = call.end.max(*now);
    let (name, kind) = match call.name {
        Some(name) => (clipped(plain_name(&part.capture.names[name as usize].full)), call.kind),
        None if call.issued.is_empty() => ("Presumed wait".into(), CallKind::Setup),
        None => ("Presumed call".into(), call.kind),
    };
    Call { cost: Some(cost), requests, ..Call::new(name, kind, 0) }
}

fn add_ranges(part: &Part, ids: &FxHashMap<ThreadId, usize>, lanes: &mut [Lane]) -> Vec<NamedRange> {
    let first = part.calls.first().map_or(0, |call| call.start);
    let last = part.calls.iter().map(|call| call.end).max().unwrap_or(first);
    let overlaps = |range: &&RangeRow| range.end > first && range.start < last;
    let mut open = vec![Vec::<(Moment, u32)>::new(); lanes.len()];
    let mut ranges = Vec::new();
    for range in part.capture.ranges.iter().filter(overlaps) {
        let Some(&thread) = ids.get(&range.thread) else { continue };
        let open = &mut open[thread];
        let edges = &mut lanes[thread].edges;
        while let Some((end, index)) = open.pop_if(|(end, _)| *end <= range.start) {
            edges.push_back((end, Step::RangeEnds(index)));
        }
        if open.len() < MOST_DEPTH {
            let name = clipped(&part.capture.names[range.name as usize].full);
            let index = ranges.len() as u32;
            ranges.push(NamedRange {
                thread: thread as ThreadId,
                name,
                start: 0,
                end: 0,
                depth: open.len() as u32,
            });
            edges.push_back((range.start, Step::RangeStarts(index)));
            open.push((range.end.min(open.last().map_or(last, |outer| outer.0)), index));
        }
    }
    for (lane, open) in lanes.iter_mut().zip(open) {
        lane.edges.extend(open.into_iter().rev().map(|(end, index)| (end, Step::RangeEnds(index))));
    }
    ranges
}
