//! Hands a host thread's loops to compiled code once they have proved hot.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use streamlanes_ir::{ExternId, FunctionId};

use super::{Natives, Running, ticks};
use crate::code::{Code, FRACTION, Kind, Op};
use crate::compiler::{self, Compiled, Interpreter, Stop, Target};
use crate::linking::{Compile, when_to_compile};
use crate::scalar::Pause;
use crate::{AccessKind, Fault, FaultKind, Watch};

/// Of the loops around a hot one, the largest with no more operations than this is compiled.
const MOST_OPERATIONS: usize = 1500;
/// Compiled code takes this part of the interpreter's fuel.
const SPEEDUP: u64 = 3;
/// A loop that keeps handing back sooner than this, as for a call on each trip, is quicker without.
const FEWEST_TICKS: u64 = 60;
const ENTRIES_JUDGED: u64 = 64;

/// The compiled loops of one function.
pub(crate) struct HotLoops {
    loops: Vec<HotLoop>,
    nests: RefCell<Vec<Nest>>,
}

#[derive(Default)]
struct HotLoop {
    /// The fuel that it has used while cold, and then the number of its nest.
    spent: Cell<u64>,
    nest: Cell<Option<usize>>,
    /// Since it was last judged: how often it was entered, and the ticks that it then ran.
    runs: Cell<(u64, u64)>,
    is_abandoned: Cell<bool>,
}

struct Nest {
    compiled: Compiled,
    watches: bool,
}

impl HotLoops {
    pub fn new(code: &Code) -> Self {
        Self { loops: code.loops.iter().map(|_| HotLoop::default()).collect(), nests: RefCell::default() }
    }
}

impl Running<'_> {
    /// Credits the loop at whose head the interpreter has paused with the fuel since its last pause.
    pub(super) fn warm(&mut self, function: FunctionId, head: usize, fuel: u64) {
        let code = self.executable.code(function);
        let hot = self.executable.hot_loops(function);
        let Some(paused) = code.segments[head].heads.map(|index| &hot.loops[index]) else { return };
        if paused.nest.get().is_some() || paused.is_abandoned.get() || when_to_compile() == Compile::Never {
            return;
        }
        paused.spent.update(|spent| spent + fuel);
        if when_to_compile() != Compile::AtOnce && paused.spent.get() < compiler::break_even(0) {
            return;
        }
        let ranges = code.loops.iter().map(|each| *each.segments.start()..each.segments.end() + 1);
        let is_small = |range: &Range<usize>| compiler::operations(code, range.clone()) <= MOST_OPERATIONS;
        // A loop that calls out is left at each call, so it is not worth compiling for the sake of one inside it.
        let is_closed = |range: &Range<usize>| {
            range.start == head || code.segments[range.clone()].iter().all(|it| it.exit.target(0).is_some())
        };
        let Some(segments) = ranges.filter(|range| range.contains(&head)).filter(is_closed).find(is_small)
        else {
            return paused.is_abandoned.set(true);
        };
        let operations = compiler::operations(code, segments.clone());
        if when_to_compile() != Compile::AtOnce && paused.spent.get() < compiler::break_even(operations) {
            return;
        }
        let watches = self.memory.watch.is_some();
        let target = Target {
            executable: self.executable,
            code,
            segments: segments.clone(),
            block: [1; 3],
            device: None,
            watches,
        };
        let Some(compiled) = Compiled::new(&target) else { return paused.is_abandoned.set(true) };
        let mut nests = hot.nests.borrow_mut();
        for (each, state) in
            code.loops.iter().zip(&hot.loops).filter(|(each, _)| segments.contains(each.segments.start()))
        {
            state.nest.set(Some(nests.len()));
            self.executable.quick_code(function).set_entrance(*each.segments.start(), true);
        }
        nests.push(Nest { compiled, watches });
    }

    /// Runs the loop at whose head the thread stands. Gives `None` if the interpreter must.
    pub(super) fn run_compiled(
        &mut self,
        allowed: i64,
        natives: &mut dyn Natives,
    ) -> Result<Option<Pause>, Fault> {
        let executable = self.executable;
        let call = self.thread.call();
        let function = call.function;
        let base = call.base;
        let quick = executable.quick_code(call.function);
        let Some(head) = quick.entrance(call.at) else { return Ok(None) };
        let code = executable.code(function);
        let hot = executable.hot_loops(function);
        let (Some(index), mut nests) = (code.segments[head].heads, hot.nests.borrow_mut()) else {
            return Ok(None);
        };
        let entered = &hot.loops[index];
        let Some(number) = entered.nest.get() else { return Ok(None) };
        let Nest { compiled, watches } = &mut nests[number];
        let held = self.memory.held_bytes();
        if *watches != self.memory.watch.is_some() || when_to_compile() == Compile::Never {
            return Ok(None);
        }

        *compiled.state.fuel() = allowed;
        let mut registers = std::mem::take(&mut self.thread.registers);
        let mut host = Host { running: self, natives, drawn_ticks: 0, ticks_per_draw: 0 };
        let stop = compiled.run(head, &mut registers[base..], &mut host, |_, _, _| false);
        let drawn_ticks = host.drawn_ticks;
        self.thread.registers = registers;
        let used = (allowed - *compiled.state.fuel()) as u64;
        drop(nests);
        if !self.holders.contains(&(function, number)) {
            self.holders.push((function, number));
        }
        // A page that has been copied is no longer where other loops found it.
        if self.memory.held_bytes() != held {
            self.let_go();
        }
        let fuel = (used - drawn_ticks) * u64::from(code.segments[head].cost.fuel_rate) / u64::from(FRACTION);
        self.charge(used, 1 + fuel / SPEEDUP);

        let (segment, pause) = match stop? {
            Stop::Repeating(head) => (head, Pause::Repeat),
            Stop::At(segment) => (segment, Pause::Handover),
            Stop::Finished => unreachable!("the interpreter carries out a return"),
        };
        self.thread.call().at = quick.starts[segment];
        if pause == Pause::Handover && !entered.is_worthwhile(used) {
            quick.set_entrance(head, false);
        }
        Ok(Some(pause))
    }

    /// Has compiled loops forget where pages are, before anything moves or shares one.
    pub(super) fn let_go(&mut self) {
        for (function, number) in self.holders.drain(..) {
            self.executable.hot_loops(function).nests.borrow_mut()[number].compiled.let_go();
        }
    }
}

impl HotLoop {
    fn is_worthwhile(&self, ticks: u64) -> bool {
        let (entries, total) = self.runs.take();
        if entries < ENTRIES_JUDGED {
            self.runs.set((entries + 1, total + ticks));
        }
        entries < ENTRIES_JUDGED || total / entries >= FEWEST_TICKS || when_to_compile() == Compile::AtOnce
    }
}

struct Host<'a, 'r> {
    running: &'a mut Running<'r>,
    natives: &'a mut dyn Natives,
    drawn_ticks: u64,
    ticks_per_draw: u64,
}

impl Interpreter for Host<'_, '_> {
    fn open_size(&mut self, window: u32, write: bool) -> Option<u64> {
        self.running.memory.open_to_host(window, write)
    }

    fn page(&mut self, address: u64, write: bool) -> Option<*const [u8]> {
        self.running.memory.page(address, write)
    }

    fn access(&mut self, op: &Op, _lane: usize, address: u64, value: u64) -> Result<u64, Fault> {
        let size = op.addressing().map_or(0, |addressing| addressing.size);
        self.running.thread.call().location = op.location;
        self.running.admit(address, size.into(), AccessKind::of(op))?;
        match op.kind {
            Kind::Load(_) => Ok(self.running.memory.peek(address, size)),
            _ => self.running.memory.poke(address, size, value).map(|()| 0),
        }
    }

    fn begin_watching(&mut self, _address: u64) -> bool {
        self.running.memory.watch.is_some()
    }

    fn watch(&mut self) -> &mut Watch {
        self.running.memory.watch.as_deref_mut().expect("watching has begun")
    }

    fn divide_by_zero(&mut self, op: &Op, _lane: usize) -> Result<u64, Fault> {
        self.running.thread.call().location = op.location;
        Err(Fault::fatal(FaultKind::DivideByZero, "integer division by zero"))
    }

    fn draw(&mut self, generator: ExternId, values: &mut [u64]) -> u64 {
        self.ticks_per_draw = ticks(self.natives.draw(generator, values));
        self.drawn_ticks += self.ticks_per_draw * values.len() as u64;
        self.ticks_per_draw
    }

    fn put_back(&mut self, generator: ExternId, count: usize) {
        self.natives.put_back(generator, count);
        self.drawn_ticks -= self.ticks_per_draw * count as u64;
    }
}
