//! Loops that have run long enough to be worth generating code for.
//!
//! A loop's routine starts at its head, and may hand back to the interpreter at any operation.

mod flow;
mod operations;
mod sites;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::opcode::Opcode;
use super::{Bus, Pause, QuickCode, Window};
use crate::Watch;
use crate::code::Code;
use crate::generated::{Routine, generation};
use sites::{Site, Visit};

/// Generating takes about as long as interpreting this many operations, and this many trips more.
const HOT_OPERATIONS: u64 = 60_000;
const HOT_TRIPS: u64 = 1500;
const MOST_OPERATIONS: usize = 2000;
/// Entering a routine costs as much as this many interpreted operations, and so does each site's first access.
const ENTRY_COST: u64 = 8;
const ENTRIES_JUDGED: u64 = 64;

#[derive(Default)]
pub(super) struct HotLoops {
    loops: Vec<HotLoop>,
    /// For each operation, whether the interpreter is to offer a jump to it to a routine.
    pub entrances: Vec<Cell<bool>>,
}

struct HotLoop {
    ops: Range<usize>,
    /// Of one pass through all of them.
    ticks: u64,
    /// Whether they are all operations that generated code can do.
    plain: bool,
    state: RefCell<State>,
}

enum State {
    /// With the operations run so far.
    Cold(u64),
    Wanted,
    Generated(Generated),
    Abandoned,
}

struct Generated {
    routine: Routine,
    /// The routine has their addresses as constants.
    sites: Box<[Site]>,
    watches: bool,
    eager: bool,
    /// Since it was last judged.
    entries: u64,
    operations: u64,
}

impl HotLoops {
    pub fn new(code: &Code, quick: &QuickCode) -> Self {
        let start = |segment: usize| quick.starts.get(segment).copied().unwrap_or(quick.ops.len());
        let loops = code.loops.iter().map(|each| {
            let ops = start(*each.segments.start())..start(each.segments.end() + 1);
            let ticks: u64 =
                code.segments[each.segments.clone()].iter().map(|it| u64::from(it.cost.issue)).sum();
            let plain = quick.ops[ops.clone()].iter().all(|op| op.opcode != Opcode::General);
            let state = if ops.len() > MOST_OPERATIONS { State::Abandoned } else { State::Cold(0) };
            HotLoop { ops, ticks: ticks.max(1), plain, state: state.into() }
        });
        Self { loops: loops.collect(), entrances: vec![Cell::new(false); quick.ops.len() + 1] }
    }

    fn starting_at(&self, at: usize) -> Option<&HotLoop> {
        self.loops.binary_search_by_key(&at, |it| it.ops.start).ok().map(|index| &self.loops[index])
    }

    /// Credits the loop at whose head the interpreter has paused with the ticks since its last pause.
    pub fn warm(&self, at: usize, ticks: u64) {
        let Some(paused) = self.starting_at(at) else { return };
        let State::Cold(before) = *paused.state.borrow() else { return };
        let Some(generation) = generation() else { return };
        let operations = before + paused.operations_in(ticks);
        paused.state.replace(State::Cold(operations));
        if generation.eager || operations >= HOT_OPERATIONS + HOT_TRIPS * paused.ops.len() as u64 {
            let around = self.loops.iter().filter(|it| it.plain && it.ops.contains(&at));
            for each in around.chain([paused]).filter(|it| matches!(*it.state.borrow(), State::Cold(_))) {
                each.state.replace(State::Wanted);
                self.entrances[each.ops.start].set(true);
            }
        }
    }

    /// Runs the routine of the loop that starts at `at`. Without a pause, the interpreter goes on.
    pub fn enter(
        &self,
        (code, quick): (&Code, &QuickCode),
        registers: &mut Window,
        (bus, watch): (&mut dyn Bus, Option<&mut Watch>),
        at: &mut usize,
        ticks_left: &mut i64,
    ) -> Option<Pause> {
        let entered = self.starting_at(*at)?;
        let mut state = entered.state.borrow_mut();
        if matches!(*state, State::Wanted) {
            *state =
                entered.generate(code, quick, watch.is_some()).map_or(State::Abandoned, State::Generated);
        }
        let generated = match &mut *state {
            State::Generated(generated) if generated.watches == watch.is_some() => generated,
            _ => {
                self.entrances[*at].set(false);
                return None;
            }
        };
        let before = *ticks_left;
        let mut visit = Visit { quick, sites: &mut generated.sites, bus, watch, drawn: 0 };
        let arguments = [
            std::ptr::from_mut(registers).expose_provenance(),
            std::ptr::from_mut(ticks_left).expose_provenance(),
            (&raw mut visit).expose_provenance(),
        ];
        // SAFETY: it names only registers of the window, and reaches memory only through its sites.
        // Those hold no page at first, and `bus` is borrowed until they have let go of all again.
        let outcome = unsafe { generated.routine.call(arguments) };
        visit.finish();
        *at = outcome & !flow::PAUSED;
        if !generated.is_worthwhile(entered.operations_in((before - *ticks_left) as u64)) {
            *state = State::Abandoned;
        }
        (outcome & flow::PAUSED != 0).then_some(Pause::Repeat)
    }
}

impl HotLoop {
    fn operations_in(&self, ticks: u64) -> u64 {
        ticks * self.ops.len() as u64 / self.ticks
    }

    fn generate(&self, code: &Code, quick: &QuickCode, watches: bool) -> Option<Generated> {
        let generation = generation()?;
        let sites = sites::find(code, quick, self.ops.clone());
        let routine = generation.link(flow::assemble(code, quick, self.ops.clone(), &sites, watches))?;
        Some(Generated { routine, sites, watches, eager: generation.eager, entries: 0, operations: 0 })
    }
}

impl Generated {
    /// A routine that keeps handing back at once, as for a call on each trip, is slower than none.
    fn is_worthwhile(&mut self, operations: u64) -> bool {
        self.entries += 1;
        self.operations += operations;
        if self.entries < ENTRIES_JUDGED {
            return true;
        }
        let each = std::mem::take(&mut self.operations) / std::mem::take(&mut self.entries);
        self.eager || each >= ENTRY_COST * (2 + self.sites.len() as u64)
    }
}
