//! The short times between a call and its work, and between one operation and the next.

use super::Part;
use super::engines::Engines;
use super::order::Order;
use crate::capture::{PROMPTLY, elapsed, median, transfer};
use crate::rows::Moment;
use streamlanes_model::{CallKind, Profile, Time};

/// A delay this long has a cause that the capture does not show.
const SUSPICIOUS: Moment = 100_000;

pub struct Typical {
    /// What a launch costs the host.
    pub launch: Moment,
    /// Between operations that wait in one stream, and between them where one is a copy over the link.
    gap: Moment,
    copy_gap: Moment,
}

impl Typical {
    pub fn new(part: &Part, profile: &Profile) -> Self {
        let is_launch = |call: &&crate::capture::Call| call.kind == CallKind::Launch && call.name.is_some();
        let launch = median(part.calls.iter().filter(is_launch).map(|call| call.end - call.start));
        let gap = |with_copy: bool| {
            let pairs = part.previous.iter().enumerate().filter_map(|(id, &previous)| Some((previous?, id)));
            let queued = pairs.filter(|&(previous, id)| {
                let call = part.call(id);
                let was_queued = call.end + profile.start_latency as Moment <= part.end(previous);
                was_queued && call.kind != CallKind::GraphLaunch && involves_copy(part, id) == with_copy
            });
            median(
                queued
                    .map(|(previous, id)| part.start(id) - part.end(previous))
                    .filter(|gap| (0..PROMPTLY).contains(gap)),
            )
        };
        Self {
            launch: launch.unwrap_or(profile.call_cost as Moment).min(SUSPICIOUS),
            gap: gap(false).unwrap_or(USUAL_GAP),
            copy_gap: gap(true).unwrap_or(USUAL_COPY_GAP),
        }
    }

    pub fn calibrate(&self, profile: &mut Profile) {
        profile.call_cost = self.launch as Time;
        profile.start_latency = self.gap as Time;
    }

    fn gap_before(&self, part: &Part, id: usize) -> Moment {
        if involves_copy(part, id) { self.copy_gap } else { self.gap }
    }
}

/// As recorded on an H100, for a capture in which no work waited in its stream.
const USUAL_GAP: Moment = 1_100;
const USUAL_COPY_GAP: Moment = 3_000;

fn involves_copy(part: &Part, id: usize) -> bool {
    part.previous[id].into_iter().chain([id]).any(|id| transfer(&part.operations[id].work).is_some())
}

pub struct Delays {
    /// For each call, when it handed its work to the driver.
    pub issued: Vec<Moment>,
    /// For each operation, as in `Measured`.
    pub transit: Vec<Time>,
    pub latency: Vec<Time>,
    /// The recorded one, or a little earlier for a copy that takes over its engine.
    pub start: Vec<Moment>,
    pub unexplained: Time,
}

impl Delays {
    pub fn new(part: &Part, order: &Order, engines: &mut Engines, typical: &Typical) -> Self {
        let issued = issue_moments(part, typical);
        let count = part.operations.len();
        let mut transit = vec![0; count];
        let mut latency = vec![0; count];
        let mut start: Vec<Moment> = (0..count).map(|id| part.start(id)).collect();
        let mut arrivals = start.clone();
        let mut unexplained = 0;
        let mut counted_until = Moment::MIN;
        for index in 0..count {
            let id = engines.by_start[index];
            let issued = issued[part.call_of[id]];
            let free = order.ready[id].map_or(issued, |ready| ready.max(issued));
            let gap = typical.gap_before(part, id);
            let turn = engines.ahead[id].zip(engines.free_at(part, id));
            let mut arrival = start[id];
            if let Some((ahead, turn)) =
                turn.filter(|&(_, turn)| turn > free + gap && start[id] - turn <= PROMPTLY)
            {
                // It waited for its engine, which serves in the order of arrival.
                arrival = (free + gap).max(arrivals[ahead] + 1).min(start[id]);
                if transfer(&part.operations[id].work).is_some() {
                    start[id] = turn.min(start[id]);
                } else {
                    engines.holds[ahead] += elapsed(turn, start[id]);
                }
            }
            arrivals[id] = arrival;
            // Work that found its stream idle shows how long it takes to get there, and not the gap.
            if free - issued < gap * 4 && arrival - free > gap {
                transit[id] = elapsed(issued, arrival);
                latency[id] = gap as Time;
            } else {
                latency[id] = elapsed(free, arrival);
            }
            if arrival - free > SUSPICIOUS && index > 0 && !part.operations[id].work.is_pageable_copy() {
                unexplained += elapsed(free.max(counted_until).max(part.start(engines.by_start[0])), arrival);
                counted_until = counted_until.max(arrival);
            }
        }
        Self { issued, transit, latency, start, unexplained }
    }
}

/// A call that did not wait hands over its work as it returns, or just before that work starts.
fn issue_moments(part: &Part, typical: &Typical) -> Vec<Moment> {
    let moments = part.calls.iter().map(|call| {
        let Some(first) = call.issued.clone().next() else { return call.end };
        let latest =
            if super::host_waits::holds_host(part, call) { call.start + typical.launch } else { call.end };
        latest.min(call.end).min(part.start(first) - typical.gap_before(part, first)).max(call.start)
    });
    moments.collect()
}
