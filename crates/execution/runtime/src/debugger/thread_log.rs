//! What one GPU thread does in one run.

use super::catalogue::Catalogue;
use super::lines::frames;
use super::playback::Playback;
use super::text::Describer;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use streamlanes_debugging::{Access, Action, Variable};
use streamlanes_ir::{DebugInfo, LocationId};
use streamlanes_model::SourceLocation;
use streamlanes_vm::{AccessKind, Listener, ThreadEvent, ThreadView};

/// A thread is followed for this many lines.
pub(super) const MOST_STEPS: usize = 500_000;
const MOST_ACCESSES_SHOWN: usize = 12;

pub(super) struct ThreadLog {
    info: Rc<DebugInfo>,
    catalogue: Rc<RefCell<Catalogue>>,
    pub steps: Vec<Step>,
    most_steps: usize,
    /// The steps, counted from 0, that get details.
    window: Range<usize>,
    details: Vec<Detail>,
    /// Each with the number of its step, counted from 1.
    pub writes: Vec<(usize, Range<u64>)>,
    /// The last value that it gave each byte, and whether it also copied or filled some.
    stored: FxHashMap<u64, u8>,
    moves_bytes: bool,
    pub reads_clock: bool,
    pub end: Option<End>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub line: usize,
    pub depth: usize,
}

pub(super) struct Detail {
    stack: Vec<LocationId>,
    pub lines: Vec<SourceLocation>,
    pub variables: Vec<Variable>,
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Returned,
    CutShort,
}

impl ThreadLog {
    pub fn new(
        info: Rc<DebugInfo>,
        catalogue: Rc<RefCell<Catalogue>>,
        window: Range<usize>,
        most_steps: usize,
    ) -> Self {
        let (steps, details, writes, stored) = Default::default();
        let (moves_bytes, reads_clock, end) = Default::default();
        Self {
            info,
            catalogue,
            steps,
            most_steps,
            window,
            details,
            writes,
            stored,
            moves_bytes,
            reads_clock,
            end,
        }
    }

    /// `step` counts from 1.
    pub fn detail(&self, step: usize) -> Option<&Detail> {
        self.details.get(step.checked_sub(1 + self.window.start)?)
    }

    /// Call it once the run is over.
    pub fn name_lines(&mut self, playback: &Playback) {
        self.details.iter_mut().for_each(|detail| detail.lines = playback.source_lines(&detail.stack));
    }

    pub fn stores_the_same(&self, other: &Self) -> bool {
        let is_partial = |log: &Self| log.moves_bytes || log.stored.len() >= MOST_STEPS;
        match is_partial(self) || is_partial(other) {
            true => self.stored.iter().all(|(at, byte)| other.stored.get(at).is_none_or(|its| its == byte)),
            false => self.stored == other.stored,
        }
    }

    fn note_access(
        &mut self,
        kind: AccessKind,
        addresses: Range<u64>,
        stored: Option<u64>,
        memory: &dyn ThreadView,
    ) {
        if kind.writes() && self.writes.len() < MOST_STEPS {
            self.writes.push((self.steps.len(), addresses.clone()));
        }
        self.moves_bytes |= kind == AccessKind::Write && stored.is_none();
        for (address, byte) in addresses.clone().zip(stored.iter().flat_map(|value| value.to_le_bytes())) {
            if self.stored.len() < MOST_STEPS || self.stored.contains_key(&address) {
                self.stored.insert(address, byte);
            }
        }
        let is_detailed = self.steps.len() <= self.window.end;
        let Some(detail) =
            self.details.last_mut().filter(|it| is_detailed && it.accesses.len() < MOST_ACCESSES_SHOWN)
        else {
            return;
        };
        let action = match kind {
            AccessKind::Read => Action::Reads,
            AccessKind::Write => Action::Writes,
            _ => Action::Updates,
        };
        let describer = Describer { info: &self.info, catalogue: &self.catalogue.borrow(), memory };
        let access = describer.access(action, addresses, stored);
        detail.accesses.extend(access.filter(|access| !detail.accesses.contains(access)));
    }
}

impl Listener for ThreadLog {
    fn hear(&mut self, event: ThreadEvent, thread: &dyn ThreadView) -> ControlFlow<()> {
        match event {
            ThreadEvent::Step { .. } if self.steps.len() == self.most_steps => self.end = Some(End::CutShort),
            ThreadEvent::Step { line, values } => {
                let stack = thread.stack();
                let depth = frames(thread.program(), &stack).count();
                if self.window.contains(&self.steps.len()) {
                    let describer =
                        Describer { info: &self.info, catalogue: &self.catalogue.borrow(), memory: thread };
                    let variables = describer.variables(line, values);
                    self.details.push(Detail { stack, lines: Vec::new(), variables, accesses: Vec::new() });
                }
                self.steps.push(Step { line, depth });
            }
            ThreadEvent::Access { kind, address, bytes, stored } => {
                self.note_access(kind, address..address.saturating_add(bytes), stored, thread);
            }
            ThreadEvent::Clock => self.reads_clock = true,
            ThreadEvent::End => self.end = Some(End::Returned),
        }
        if self.end.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
