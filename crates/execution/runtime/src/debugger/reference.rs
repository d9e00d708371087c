//! The ordinary run that a stepped one keeps time with. It is played only as far as that needs it.

use super::playback::Playback;
use crate::machine::Machine;
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::ExternId;
use streamlanes_model::Time;
use streamlanes_vm::ThreadStop;

/// Why a host thread's code turns to the world outside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HostStop {
    Call(ExternId),
    Clock,
    /// So many queries find work unfinished, among the readings of the clock that follow.
    Polls(u64),
    End,
}

pub(super) struct Reference {
    playback: Playback,
    /// For each thread, by its key, in order.
    stops: FxHashMap<u32, Vec<(HostStop, Time)>>,
    /// The threads whose present stop is among those.
    noted: FxHashSet<u32>,
    polls: FxHashMap<u32, u64>,
}

impl Reference {
    pub fn new(playback: Playback) -> Self {
        Self {
            playback,
            stops: FxHashMap::default(),
            noted: FxHashSet::default(),
            polls: FxHashMap::default(),
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.playback.machine
    }

    pub fn host_stop(&self, thread: u32, number: usize) -> Option<(HostStop, Time)> {
        self.stops.get(&thread)?.get(number).copied()
    }

    /// Whether it has done all that it does up to this time.
    pub fn has_passed(&self, time: Time) -> bool {
        self.machine().ending.is_some() || self.machine().now() > time
    }

    /// Gives the fuel that it took.
    pub fn step(&mut self) -> u64 {
        self.playback.machine.host.live.values_mut().for_each(|thread| thread.code_mut().log_clock());
        let fuel = self.playback.step();
        let now = self.machine().now();
        for (&key, thread) in &mut self.playback.machine.host.live {
            let stops = self.stops.entry(key).or_default();
            let before = self.polls.insert(key, thread.polls_answered());
            let polls = thread.polls_answered();
            let polls = polls.saturating_sub(before.unwrap_or(0));
            stops.extend((polls > 0).then_some((HostStop::Polls(polls), now)));
            stops.extend(thread.code_mut().take_clock_log().into_iter().map(|time| (HostStop::Clock, time)));
            match thread.pending_stop() {
                None => _ = self.noted.remove(&key),
                Some(_) if !self.noted.insert(key) => {}
                Some((&ThreadStop::Extern { id, .. }, time)) => stops.push((HostStop::Call(id), time)),
                Some((_, time)) => stops.push((HostStop::End, time)),
            }
        }
        fuel
    }
}
