//! Runs that follow a schedule. One actor has the turn, and everything else stands still.
//!
//! An operation's turn lasts until it ends or polls memory. A host thread's lasts until it prints,
//! polls, or makes a call that others can notice.

mod choosing;
mod claims;

pub(crate) use choosing::next_turn;
pub(crate) use claims::{Resource, claims_of};

use crate::call::{Call, Class, Error, ThreadCall};
use crate::journal::{Agent, Worker};
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_model::{Granularity, OperationId, Schedule, StackId, ThreadId};
use streamlanes_vm::Part;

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

    pub fn may_run(&self, agent: Agent) -> bool {
        match (self.active, agent) {
            (Some((_, None)), Agent::Operation(id)) if self.is_split(id) => false,
            (active, _) => active.is_some_and(|active| active.0 == agent),
        }
    }

    /// Who has the turn, or has just had it.
    pub fn latest(&self) -> Option<Agent> {
        self.latest.map(|worker| worker.0)
    }

    /// The part of a kernel that has the turn, and whether that turn is only starting.
    pub fn take_part(&mut self) -> Option<(Part, bool)> {
        Some((self.active?.1?, std::mem::take(&mut self.part_starts)))
    }

    pub fn end_turn(&mut self) {
        self.active = None;
    }

    pub fn give_way(&mut self) {
        self.polled = true;
        self.stalled.extend(self.active.take());
    }

    /// A thread or a kernel has run for a while. It may have `looked` at a flag, and now `waits` for one.
    pub fn has_run(&mut self, worker: Worker, looked: bool, waits: bool) {
        self.looks += u32::from(looked);
        if waits {
            self.end_turn();
        } else if self.looks >= MOST_LOOKS && worker.1.is_none() {
            self.give_way();
        }
    }

    pub fn operation_issued(&mut self, thread: ThreadId) {
        let count = self.issued_by.entry(thread).or_default();
        self.numbers.push(*count);
        *count += 1;
    }

    pub fn call_handled(&mut self, call: &Call) {
        let class = call.entry.class;
        let polls = match class {
            Class::Threads(kind) => call.value != 0 && kind != ThreadCall::Wait,
            Class::Sleep | Class::Yield => true,
            _ => class.is_query() && call.value == Error::NotReady as u64,
        };
        let waits = call.timing.synchronizes() || !call.timing.blockers().is_empty();
        let is_noticed =
            !call.timing.issued().is_empty() || class.is_query() || matches!(class, Class::Threads(_));
        if polls {
            self.note_poll((call.agent, None), call.stack);
        }
        if polls || waits || is_noticed {
            self.end_turn();
        }
    }

    pub fn host_has_printed(&mut self) {
        let is_atomic = self.schedule.granularity == Granularity::Operation
            && !matches!(self.latest(), Some(Agent::Thread(_)));
        if !is_atomic {
            self.end_turn();
        }
    }

    fn note_poll(&mut self, worker: Worker, stack: StackId) {
        self.polled = true;
        if !self.polls.insert((worker, stack)) {
            self.stalled.insert(worker);
        }
    }
}
