//! A host thread's long loops: parked if they wait, and sampled in an estimate.

use streamlanes_ir::{FunctionId, GlobalId, Side, Type, eval};

use super::{Running, Thread, ThreadStop, ticks};
use crate::code::{Register, Segment, TICKS_PER_NANOSECOND};
use crate::estimate::{self, LoopRunner};
use crate::loop_check::LoopCheck;
use crate::memory::window_of;
use crate::wait::{self, Place, Poller, Wait};
use crate::{Accessor, Fault};

impl Running<'_> {
    /// Attends to the loop at segment `head`, if its countdown has run out.
    pub(super) fn repeat(&mut self, function: FunctionId, head: usize) -> Result<Option<ThreadStop>, Fault> {
        let code = self.executable.code(function);
        self.thread.call().location = code.segments[head].location;
        let Some(index) = code.segments[head].heads else { return Ok(None) };
        let running = &code.loops[index];
        let counter = self.thread.get(running.counter);
        if counter as u32 != 0 {
            return Ok(None);
        }
        let check = LoopCheck::new(counter);
        if check.should_trace(running) {
            let trip = wait::trace(self.executable, code, head, self);
            self.thread.wait = trip.and_then(|trip| Wait::new(&trip, self.thread.clock, trip.duration));
            if let Some(is_work) = self.thread.wait.as_ref().map(|wait| wait.is_work) {
                self.burn(wait::FUEL);
                self.thread.disturbances += u64::from(!is_work);
                self.thread.set(running.counter, LoopCheck::AFTER_WAIT);
                return self.go_on_waiting();
            }
        }
        let mut trips = None;
        if let Some(counted) = running.counted.as_ref().filter(|_| self.budget.estimate) {
            let mut sampler = std::mem::take(&mut self.thread.sampler);
            let key = (self.thread.calls.len(), index);
            let skipped;
            (trips, skipped) = sampler.look(self.thread, key, counted, estimate::allowance(self.executable));
            self.thread.sampler = sampler;
            self.thread.skipped_work |= skipped;
        }
        let only_traced = !self.budget.estimate && !running.may_wait;
        let counter = if only_traced { check.until_trace(running) } else { check.counter(running, trips) };
        self.thread.set(running.counter, counter);
        Ok(None)
    }

    /// An estimate needs its looks at all running loops, however long their countdowns had grown.
    pub(super) fn shorten_countdowns(&mut self) {
        for call in &self.thread.calls {
            for running in &self.executable.code(call.function).loops {
                let counter = &mut self.thread.registers[call.base + running.counter];
                *counter = LoopCheck::shortened(*counter, running);
            }
        }
    }

    /// Ends the thread's wait if it is over, and otherwise says that it is parked.
    pub(super) fn go_on_waiting(&mut self) -> Result<Option<ThreadStop>, Fault> {
        let Some(wait) = &self.thread.wait else { return Ok(None) };
        let reachable = self.thread.clock.max(ticks(self.budget.horizon));
        let time = match wait.deadline() {
            _ if wait.is_disturbed(|address, size, old| self.load(address, size, false) != Some(old)) => {
                self.thread.clock
            }
            Some(deadline) if deadline <= reachable => deadline,
            _ if wait.is_work => reachable,
            deadline => {
                let deadline = deadline.map(|deadline| deadline.div_ceil(TICKS_PER_NANOSECOND));
                return Ok(Some(ThreadStop::Parked { deadline }));
            }
        };
        let (time, written) = wait.end(time);
        self.let_go();
        self.thread.wait = None;
        self.thread.clock = self.thread.clock.max(time);
        for (place, value) in written {
            match place {
                Place::Register(register) => self.thread.set(register, value),
                Place::Memory(address, size) => self.memory.poke(address, size, value)?,
            }
        }
        Ok(None)
    }
}

impl Poller for Running<'_> {
    const SIDE: Side = Side::Host;
    const CLOCK_SHIFT: u32 = TICKS_PER_NANOSECOND.ilog2();

    fn now(&self) -> u64 {
        self.thread.clock
    }

    fn register(&self, register: Register) -> u64 {
        self.thread.get(register)
    }

    fn load(&self, address: u64, size: u8, write: bool) -> Option<u64> {
        self.memory.peek_as(Accessor::Host, address, size, write)
    }

    fn is_private(&self, address: u64) -> bool {
        window_of(address) == window_of(self.thread.stack_base)
    }

    fn stack_top(&self) -> u64 {
        self.thread.calls.last().map_or(0, |call| call.stack_top)
    }

    fn global(&self, id: GlobalId) -> Option<u64> {
        self.thread.thread_locals.get(&id).copied()
    }

    fn duration(&self, segment: &Segment, _polled: bool) -> u64 {
        if self.thread.free_instructions { 0 } else { segment.cost.issue.into() }
    }

    fn clock_duration(&self) -> u64 {
        self.thread.clock_duration()
    }
}

impl LoopRunner for Thread {
    type Tally = u64;

    fn tally(&self) -> u64 {
        self.clock
    }

    fn extrapolate(&mut self, earlier: &u64, trips: u64, measured: u64) {
        self.clock = (self.clock + estimate::scale(self.clock - earlier, trips, measured)).min(1 << 62);
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn disturbances(&self) -> u64 {
        self.disturbances
    }

    fn lanes(&self) -> impl Iterator<Item = usize> {
        0..1
    }

    fn register(&self, register: Register, _lane: usize) -> u64 {
        self.get(register)
    }

    fn increase(&mut self, register: Register, ty: Type, by: u64) {
        self.set(register, eval::wrap(ty, self.get(register).wrapping_add(by)));
    }
}
