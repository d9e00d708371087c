//! What each operation waited for in other streams.

use super::Part;
use super::engines::Engines;
use crate::capture::PROMPTLY;
use crate::rows::Moment;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use streamlanes_model::{CallKind, Dependency, Promise, StreamKind};

/// Old captures round their times to this.
pub const ROUNDING: Moment = 1_000;
/// How many operations that ended just before a late start are considered as its cause.
const SUSPECTS: usize = 16;

pub struct Order {
    pub after: Vec<Vec<Dependency>>,
    /// When all had ended that each operation is known to follow, in its own stream too.
    pub ready: Vec<Option<Moment>>,
}

impl Order {
    /// With what the file states, and what the default stream's rules imply.
    pub fn new(part: &mut Part) -> Self {
        let ready = part.previous.iter().map(|previous| previous.map(|id| part.end(id))).collect();
        let mut order = Self { after: vec![Vec::new(); part.operations.len()], ready };
        let turns = default_stream_turns(part);
        if turns.iter().all(|&(earlier, later)| part.end(earlier) <= part.start(later) + ROUNDING) {
            for (earlier, later) in turns {
                order.ready[later] = order.ready[later].max(Some(part.end(earlier)));
            }
        } else {
            let blocking = part.streams.iter_mut().filter(|stream| is_blocking(stream.kind));
            blocking.for_each(|stream| stream.kind = StreamKind::NonBlocking);
        }
        let stated =
            || part.operations.iter().enumerate().filter_map(|(id, it)| Some((id, it.order.as_ref()?)));
        let ids: FxHashMap<i64, usize> = stated().map(|(id, stated)| (stated.id, id)).collect();
        for (id, stated) in stated() {
            for &on in stated.after.iter().filter_map(|on| ids.get(on)) {
                order.add(part, on, id, Promise::Event);
            }
        }
        order
    }

    /// Unless the recording contradicts it.
    pub fn add(&mut self, part: &Part, on: usize, id: usize, reason: Promise) {
        if is_possible(part, on, id) {
            self.after[id].push(Dependency { on: on as u32, reason });
            self.ready[id] = self.ready[id].max(Some(part.end(on)));
        }
    }

    /// Whether it started later than its call, its known waits and its engine account for.
    pub fn is_late(&self, part: &Part, engines: &Engines, id: usize) -> bool {
        let issued = part.call(id).end.min(part.start(id));
        let free = self.ready[id].max(engines.free_at(part, id)).map_or(issued, |moment| moment.max(issued));
        part.start(id) - free > PROMPTLY
    }

    /// An operation that starts late, and just as one in another stream ends, waited for that one.
    pub fn explain_late_starts(&mut self, part: &Part, engines: &Engines) {
        let mut by_end: Vec<usize> = (0..part.operations.len()).collect();
        by_end.sort_by_key(|&id| part.end(id));
        for id in 0..part.operations.len() {
            if !self.is_late(part, engines, id) {
                continue;
            }
            let ended = &by_end[..by_end.partition_point(|&other| part.end(other) <= part.start(id))];
            let mut suspects =
                ended.iter().rev().take(SUSPECTS).filter(|&&other| is_possible(part, other, id));
            if let Some(&cause) =
                suspects.next().filter(|&&other| part.start(id) - part.end(other) <= PROMPTLY)
            {
                self.add(part, cause, id, Promise::Inferred);
            }
        }
        self.join_branches(part);
    }

    /// No file lists a graph's edges, and a join that held nothing up leaves no sign. A branch that stops is
    /// taken to join the node from which it next starts again, or else the graph's last.
    fn join_branches(&mut self, part: &Part) {
        for call in part.calls.iter().filter(|call| call.kind == CallKind::GraphLaunch) {
            let mut last = BTreeMap::new();
            let mut joins = Vec::new();
            for id in call.issued.clone() {
                let fork = self.after[id].first().map(|edge| edge.on as usize);
                joins.extend(last.insert(part.stream_of[id], id).zip(fork));
            }
            joins.extend(last.into_values().map(|end| (end, call.issued.end - 1)));
            for (on, id) in joins {
                if self.after[id].iter().all(|edge| edge.on as usize != on) {
                    self.add(part, on, id, Promise::Inferred);
                }
            }
        }
    }
}

pub fn is_possible(part: &Part, on: usize, id: usize) -> bool {
    on < id && part.stream_of[on] != part.stream_of[id] && part.end(on) <= part.start(id) + ROUNDING
}

fn is_blocking(kind: StreamKind) -> bool {
    matches!(kind, StreamKind::Blocking | StreamKind::PerThread)
}

/// The pairs that the scheduler will order because one is in the legacy default stream.
fn default_stream_turns(part: &Part) -> Vec<(usize, usize)> {
    let mut devices = FxHashMap::<u32, (Option<usize>, Vec<usize>)>::default();
    let mut turns = Vec::new();
    for id in 0..part.operations.len() {
        let (last_legacy, since) = devices.entry(part.device(id)).or_default();
        match part.streams[part.stream_of[id] as usize].kind {
            StreamKind::Legacy => {
                turns.extend(since.drain(..).map(|earlier| (earlier, id)));
                *last_legacy = Some(id);
            }
            kind if is_blocking(kind) => {
                turns.extend(last_legacy.map(|earlier| (earlier, id)));
                since.push(id);
            }
            _ => {}
        }
    }
    turns
}
