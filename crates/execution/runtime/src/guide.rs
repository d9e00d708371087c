//! Runs that follow a schedule. One actor has the turn, and everything else stands still.
//!
//! An operation's turn lasts until it ends or polls memory. A host thread's lasts until it prints,
//! polls, or makes a call that others can notice.

mod choosing;
mod claims;

pub(crate) use claims::Resource;

use crate::call::{Call, Class, Error, ThreadCall};
use crate::journal::{Agent, Entry, Worker};
use crate::machine::Machine;
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_model::{Granularity, OperationId, Schedule, StackId, ThreadId};
use streamlanes_vm::{Part, PartEnd};

/// A turn ends after this many stretches that read a flag, in case they are a wait in disguise.
const MOST_LOOKS: u32 = 256;

pub(crate) struct Guide {
    schedule: Schedule,
    /// How many of the schedule's choices have been used.
    followed: usize,
    turns: u64,
    /// Who has the turn, and who had it last.
    active: Option<Worker>,
    latest: Option<Worker>,
    /// Whether the active part of a kernel has yet to run.
    part_starts: bool,
    looks: u32,
    /// Whether the turn only polled, and the device was healthy when it began.
    polled: bool,
    was_healthy: bool,
    no_overlap: bool,

    /// For each operation, how many its thread had issued before it.
    numbers: Vec<u32>,
    issued_by: FxHashMap<ThreadId, u32>,
    /// Kernels whose blocks or warps take their own turns, and those that are too large for that.
    split: FxHashSet<OperationId>,
    too_large: FxHashSet<OperationId>,
    /// Where each worker has polled since another last got somewhere, and those that did so twice.
    polls: FxHashSet<(Worker, StackId)>,
    stalled: FxHashSet<Worker>,
    stalled_turns: u32,
    latest_turns: FxHashMap<Worker, u64>,
}

impl Guide {
    pub fn new(schedule: Schedule) -> Self {
        Self {
            schedule,
            followed: 0,
            turns: 0,
            active: None,
            latest: None,
            part_starts: false,
            looks: 0,
            polled: false,
            was_healthy: true,
            no_overlap: false,
            numbers: Vec::new(),
            issued_by: FxHashMap::default(),
            split: FxHashSet::default(),
            too_large: FxHashSet::default(),
            polls: FxHashSet::default(),
            stalled: FxHashSet::default(),
            stalled_turns: 0,
            latest_turns: FxHashMap::default(),
        }
    }

    pub fn is_split(&self, id: OperationId) -> bool {
        self.split.contains(&id)
    }

    fn note_poll(&mut self, worker: Worker, stack: StackId) {
        self.polled = true;
        if !self.polls.insert((worker, stack)) {
            self.stalled.insert(worker);
        }
    }

    fn give_way(&mut self) {
        self.polled = true;
        self.stalled.extend(self.active.take());
    }
}

impl Machine {
    pub fn may_run(&self, agent: Agent) -> bool {
        self.guide.as_ref().is_none_or(|guide| match (guide.active, agent) {
            (Some((_, None)), Agent::Operation(id)) if guide.is_split(id) => false,
            (active, _) => active.is_some_and(|active| active.0 == agent),
        })
    }

    /// The part of a kernel that has the turn, and whether that turn is only starting.
    pub fn take_part(&mut self) -> Option<(Part, bool)> {
        let guide = self.guide.as_mut()?;
        Some((guide.active?.1?, std::mem::take(&mut guide.part_starts)))
    }

    pub fn end_turn(&mut self) {
        self.guide.iter_mut().for_each(|guide| guide.active = None);
    }

    /// A thread or a kernel has run for a while, and perhaps now `waits` for memory to change.
    pub fn has_run(&mut self, worker: Worker, waits: bool) {
        let looked = self.note_accesses(worker);
        let Some(guide) = &mut self.guide else { return };
        guide.looks += u32::from(looked);
        if waits {
            guide.active = None;
        } else if guide.looks >= MOST_LOOKS && worker.1.is_none() {
            guide.give_way();
        }
    }

    pub fn part_stopped(&mut self, agent: Agent, (block, _): Part, end: PartEnd) {
        match (end, &mut self.guide, &mut self.journal) {
            (PartEnd::Yielded, Some(guide), _) => guide.give_way(),
            (PartEnd::OpenedBarrier { of_grid }, _, Some(journal)) => {
                journal.meet(agent, |part| of_grid || part.0 == block);
            }
            _ => {}
        }
        self.end_turn();
    }

    pub fn operation_issued(&mut self, call: &Call, id: OperationId) {
        self.note_issue(call.agent, id);
        if let Some(guide) = &mut self.guide {
            let count = guide.issued_by.entry(call.thread).or_default();
            guide.numbers.push(*count);
            *count += 1;
        }
    }

    pub fn call_handled(&mut self, call: &Call) {
        self.note_handled(call);
        if self.guide.is_none() {
            return;
        }
        self.claim_for_call(call);
        let polls = match call.entry.class {
            Class::Threads(kind) => call.value != 0 && kind != ThreadCall::Wait,
            Class::Sleep | Class::Yield => true,
            class => class.is_query() && call.value == Error::NotReady as u64,
        };
        let waits = call.timing.synchronizes() || !call.timing.blockers().is_empty();
        let is_noticed = !call.timing.issued().is_empty()
            || call.entry.class.is_query()
            || matches!(call.entry.class, Class::Threads(_));
        let Some(guide) = &mut self.guide else { return };
        if polls {
            guide.note_poll((call.agent, None), call.stack);
        }
        if polls || waits || is_noticed {
            guide.active = None;
        }
    }

    /// `kernel` printed into the device's buffer, or else the host to stdout.
    pub fn has_printed(&mut self, text: &[u8], kernel: Option<OperationId>) {
        let Some(guide) = &mut self.guide else { return };
        let latest = guide.latest.map(|worker| worker.0);
        let is_atomic =
            guide.schedule.granularity == Granularity::Operation && !matches!(latest, Some(Agent::Thread(_)));
        if kernel.is_none() && !is_atomic {
            guide.active = None;
        }
        if self.journal.is_some() {
            let stack = match kernel {
                Some(id) => self.driver.operation(id).stack,
                None => latest.map_or(0, |agent| self.stack_of(agent)),
            };
            let text = String::from_utf8_lossy(text).into_owned();
            self.note_in_turn(Entry::Print { text, on_device: kernel.is_some(), stack });
        }
    }

    pub fn note_in_turn(&mut self, entry: Entry) {
        if let Some(journal) = self.journal.as_mut().filter(|_| self.guide.is_some()) {
            journal.entries.push(entry);
        }
    }

    /// With a schedule, a free follows only the work that names its buffer: the last of each stream.
    pub fn work_on_buffer(&self, address: u64) -> Option<Vec<OperationId>> {
        let buffer = self.guide.as_ref().and(self.buffer_range(address, 1))?.buffer;
        let mut streams = FxHashSet::default();
        let work = (0..self.driver.operation_count() as OperationId).rev().filter(|&id| {
            self.possible_accesses(id).iter().flatten().any(|range| range.buffer == buffer)
                && streams.insert(self.driver.operation(id).stream)
        });
        Some(work.collect())
    }
}
