//! What each `cudaStreamWaitEvent` made wait for what, which most captures do not say.
//!
//! A wait orders the last operation of one stream, when the event was recorded, before the next operation
//! of another. In a loop the same wait comes round again between the same two streams. So a pair of streams
//! is ruled out if its operations overlapped in other rounds, and is likely if one started as the other ended.
//! A wait that held nothing up matters too: after a change it may.

use super::Part;
use super::engines::Engines;
use super::order::{Order, is_possible};
use crate::capture::PROMPTLY;
use crate::rows::{Moment, NameId};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use streamlanes_model::{CallKind, Promise, StreamId};

/// How many of the streams that had work last, or have it next, are considered.
const NEARBY: usize = 6;
/// A pair of streams is ruled out if it fails in more than one of this many rounds.
const ROUNDS_PER_FAILURE: u32 = 20;

/// Tells a wait's place in the program: the stream and name of the operations around it.
type Site = [Option<(StreamId, NameId)>; 2];

struct Wait {
    site: Site,
    /// Whether the file says which streams it concerns, and which record.
    is_stated: bool,
    /// The nearest first.
    sources: Vec<usize>,
    targets: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Evidence {
    rounds: u32,
    impossible: u32,
    /// In these the target was late, and started just as the source ended.
    prompt: u32,
}

impl Wait {
    /// Each with how near its target and its source are.
    fn pairs(&self) -> impl Iterator<Item = ([usize; 2], usize, usize)> {
        let sources = || self.sources.iter().enumerate();
        let targets = self.targets.iter().enumerate();
        targets.flat_map(move |(ahead, &id)| sources().map(move |(behind, &on)| ([ahead, behind], on, id)))
    }
}

pub fn infer(part: &Part, engines: &Engines, order: &mut Order) {
    if part.streams.len() < 2 || part.operations.iter().any(|operation| operation.order.is_some()) {
        return;
    }
    let waits = waits(part);
    let key = |wait: &Wait, on: usize, id: usize| (wait.site, part.stream_of[on], part.stream_of[id]);
    let mut evidence = FxHashMap::<_, Evidence>::default();
    for wait in &waits {
        for (_, on, id) in wait.pairs() {
            let is_prompt = part.start(id) - part.end(on) <= PROMPTLY && order.is_late(part, engines, id);
            let seen = evidence.entry(key(wait, on, id)).or_default();
            seen.rounds += 1;
            seen.impossible += u32::from(!is_possible(part, on, id));
            seen.prompt += u32::from(is_possible(part, on, id) && is_prompt);
        }
    }
    let main = main_stream(part);
    let mut known = Known::default();
    for wait in &waits {
        let open =
            wait.pairs().filter(|&(_, on, id)| is_possible(part, on, id) && !known.implies(part, on, id));
        let ranked = open.filter_map(|([ahead, behind], on, id)| {
            let seen = evidence[&key(wait, on, id)];
            let is_often_prompt = seen.prompt * 2 >= seen.rounds;
            let has_main = [on, id].iter().any(|&it| part.stream_of[it] == main);
            // Failing other signs, the stream that waits is the next to get work.
            let rank = (Reverse(is_often_prompt), ahead, Reverse(has_main), behind);
            (wait.is_stated || seen.impossible * ROUNDS_PER_FAILURE <= seen.rounds).then_some((rank, on, id))
        });
        if let Some((_, on, id)) = ranked.min() {
            order.add(part, on, id, if wait.is_stated { Promise::Event } else { Promise::Inferred });
            known.add(part, on, id);
        }
    }
}

/// Side streams fork from it and join it. Its number, and so its name, is the least.
fn main_stream(part: &Part) -> StreamId {
    let streams = (0..).zip(&part.streams);
    streams.min_by_key(|(_, stream)| (stream.name.len(), &stream.name)).map_or(0, |(id, _)| id)
}

/// For each stream, the last operation of each other stream that it is known to follow.
#[derive(Default)]
struct Known(FxHashMap<StreamId, FxHashMap<StreamId, usize>>);

impl Known {
    fn implies(&self, part: &Part, on: usize, id: usize) -> bool {
        self.0.get(&part.stream_of[id]).and_then(|follows| follows.get(&part.stream_of[on])) >= Some(&on)
    }

    fn add(&mut self, part: &Part, on: usize, id: usize) {
        // What the source's stream follows by now holds for the source only if it was issued before.
        let inherited = self.0.get(&part.stream_of[on]).into_iter().flatten().map(|(_, &it)| it);
        let inherited: Vec<_> =
            inherited.filter(|&it| it < on && part.end(it) <= part.start(on)).take(NEARBY).collect();
        let follows = self.0.entry(part.stream_of[id]).or_default();
        for earlier in inherited.into_iter().chain([on]) {
            let last = follows.entry(part.stream_of[earlier]).or_default();
            *last = earlier.max(*last);
        }
    }
}

/// The latest operation of each of the streams that were used last, the latest first.
#[derive(Clone, Default)]
struct Nearby(Vec<usize>);

impl Nearby {
    fn meet(&mut self, part: &Part, id: usize) {
        self.0.retain(|&other| part.stream_of[other] != part.stream_of[id]);
        self.0.insert(0, id);
        self.0.truncate(NEARBY);
    }
}

fn waits(part: &Part) -> Vec<Wait> {
    let mut by_stream = vec![Vec::new(); part.streams.len()];
    part.stream_of.iter().enumerate().for_each(|(id, &stream)| by_stream[stream as usize].push(id));
    // A stream's last operation before a moment, and its first from then on.
    let around = |stream: StreamId, moment: Moment| {
        let ids = by_stream.get(stream as usize).map_or(&[][..], Vec::as_slice);
        let (before, after) = ids.split_at(ids.partition_point(|&id| part.call(id).start < moment));
        (before.last().copied(), after.first().copied())
    };

    let mut nearby = Nearby::default();
    let mut targets = Vec::new();
    for call in part.calls.iter().rev() {
        call.issued.clone().rev().for_each(|id| nearby.meet(part, id));
        if call.kind == CallKind::StreamWait {
            let stated = call.subject.stream.map(|stream| Vec::from_iter(around(stream, call.end).1));
            targets.push(stated.unwrap_or_else(|| nearby.0.clone()));
        }
    }

    let mut nearby = Nearby::default();
    let mut last_records = FxHashMap::<_, (Moment, Nearby)>::default();
    let mut waits = Vec::new();
    let identity =
        |id: Option<usize>| id.and_then(|id| Some((*part.stream_of.get(id)?, part.operations[id].name)));
    for call in &part.calls {
        call.issued.clone().for_each(|id| nearby.meet(part, id));
        if call.kind == CallKind::Record {
            last_records.insert(call.thread, (call.start, nearby.clone()));
        }
        if call.kind != CallKind::StreamWait {
            continue;
        }
        // For a while, Kineto left out the calls that record.
        let (recorded, nearby) =
            last_records.get(&call.thread).map_or((call.start, &nearby), |(at, it)| (*at, it));
        let sources = match call.subject.event_stream {
            Some(stream) => Vec::from_iter(around(stream, call.recorded.unwrap_or(recorded)).0),
            None => nearby.0.clone(),
        };
        waits.push(Wait {
            site: [call.issued.start.checked_sub(1), Some(call.issued.start)].map(identity),
            is_stated: call.subject.stream.is_some()
                && call.subject.event_stream.is_some()
                && call.recorded.is_some(),
            sources,
            targets: targets.pop().unwrap_or_default(),
        });
    }
    waits
}
