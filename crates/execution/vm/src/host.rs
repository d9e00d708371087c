//! Host threads.

mod compiled;
mod general;
mod inspection;
mod locals;
mod loops;
mod registers;

use rustc_hash::FxHashMap;
use streamlanes_ir::{ExternId, FunctionId, GlobalId, LocationId};

use crate::code::{Cost, FRACTION, Register, TICKS_PER_NANOSECOND, ZERO};
use crate::estimate::Sampler;
use crate::fault::FaultLog;
use crate::scalar::{self, Bus, Pause};
use crate::wait::Wait;
use crate::{Accessor, Budget, Executable, Fault, Memory};
pub(crate) use compiled::HotLoops;
pub use locals::Local;
use registers::Registers;

/// As Linux gives a thread.
const STACK_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ThreadStop {
    Finished(u64),
    /// Answer with [`Thread::resume`].
    Extern {
        id: ExternId,
        arguments: Vec<u64>,
    },
    /// The thread's time has passed the horizon.
    Horizon,
    OutOfFuel,
    /// The thread waits in a loop until [`Memory::version`] changes or the deadline comes. Advance
    /// it to that time and run it again.
    Parked {
        deadline: Option<u64>,
    },
    Fault(Fault),
}

/// The externs that a thread can call without stopping.
pub trait Natives {
    /// Gives the result and the nanoseconds that it took, or declines the call.
    fn call(
        &mut self,
        id: ExternId,
        arguments: &[u64],
        memory: &mut Memory,
    ) -> Option<Result<(u64, u64), Fault>>;

    /// Gives the next values of an [`Executable::set_generator`], and the nanoseconds that each takes.
    fn draw(&mut self, generator: ExternId, values: &mut [u64]) -> u64;

    /// Takes back its latest values, so that it gives them again.
    fn put_back(&mut self, generator: ExternId, count: usize);
}

struct Call {
    function: FunctionId,
    /// The next operation of its quick code.
    at: usize,
    /// Where its registers begin, and end.
    base: usize,
    end: usize,
    /// The first free address of the stack.
    stack_top: u64,
    /// Where it last stopped or called, and the register that awaits the result.
    location: LocationId,
    result: Register,
    wide_result: bool,
}

pub struct Thread {
    calls: Vec<Call>,
    registers: Registers,
    stack_base: u64,
    thread_locals: FxHashMap<GlobalId, u64>,
    /// The time, in ticks.
    clock: u64,
    free_instructions: bool,
    wait: Option<Wait>,
    /// How it ended, once it has.
    end: Option<ThreadStop>,
    faults: FaultLog,
    /// The fuel used so far, and the things done that an estimate must not skip.
    work: u64,
    disturbances: u64,
    sampler: Sampler<u64>,
    estimating: bool,
    skipped_work: bool,
    arguments: Vec<u64>,
    clock_reads: Vec<ClockReading>,
    clock_log: Option<Vec<u64>>,
}

/// The thread read the clock, once or several times in a row from one place.
pub struct ClockReading {
    pub nanoseconds: u64,
    pub stack: Vec<LocationId>,
    pub repeated: bool,
}

impl Thread {
    pub fn new(
        executable: &Executable,
        memory: &mut Memory,
        function: FunctionId,
        arguments: &[u64],
    ) -> Self {
        let stack = memory.allocate_stack(STACK_BYTES);
        let mut thread = Self {
            calls: Vec::new(),
            registers: Registers::default(),
            stack_base: stack.unwrap_or(0),
            thread_locals: FxHashMap::default(),
            clock: 0,
            free_instructions: false,
            wait: None,
            end: None,
            faults: FaultLog::default(),
            work: 0,
            disturbances: 0,
            sampler: Sampler::default(),
            estimating: false,
            skipped_work: false,
            arguments: arguments.to_vec(),
            clock_reads: Vec::new(),
            clock_log: None,
        };
        let started =
            stack.ok_or_else(Fault::out_of_allocations).and_then(|_| thread.enter(executable, function));
        thread.end = started.err().map(ThreadStop::Fault);
        thread
    }

    /// The thread's time, in nanoseconds.
    pub fn now(&self) -> u64 {
        self.clock / TICKS_PER_NANOSECOND
    }

    pub fn advance_to(&mut self, nanoseconds: u64) {
        self.clock = self.clock.max(ticks(nanoseconds));
    }

    /// Makes instructions take no time.
    pub fn set_free_instructions(&mut self, free: bool) {
        self.free_instructions = free;
    }

    /// Gives the result of the extern at which the thread stopped. Only the low half of one that
    /// is 32 bits wide counts.
    pub fn resume(&mut self, result: u64) {
        if let Some(call) = self.calls.last().filter(|call| call.result != ZERO) {
            self.registers[call.base + call.result] =
                if call.wide_result { result } else { result & 0xffff_ffff };
        }
    }

    /// Whether the code does anything with the result of the extern at which it stopped.
    pub fn uses_result(&self) -> bool {
        self.calls.last().is_some_and(|call| call.result != ZERO)
    }

    /// Of a great many, the first few and the last.
    pub fn take_clock_reads(&mut self) -> Vec<ClockReading> {
        std::mem::take(&mut self.clock_reads)
    }

    fn note_clock_read(&mut self) {
        const MOST_KEPT: usize = 16;
        let now = self.now();
        self.clock_log.iter_mut().for_each(|log| log.push(now));
        let here = self.calls.iter().rev().map(|call| call.location);
        if let Some(last) = self.clock_reads.last_mut().filter(|last| last.stack.iter().copied().eq(here)) {
            last.repeated = true;
            return;
        }
        self.clock_reads.truncate(MOST_KEPT - 1);
        self.clock_reads.push(ClockReading { nanoseconds: self.now(), stack: self.stack(), repeated: false });
    }

    /// Where the thread stopped and the calls that led there, innermost first.
    pub fn stack(&self) -> Vec<LocationId> {
        self.calls.iter().rev().map(|call| call.location).collect()
    }

    /// Has the accesses of the C function at which it stopped recorded as its own.
    pub fn watch_call(&self, memory: &mut Memory) {
        if let (Some(watch), Some((call, callers))) = (&mut memory.watch, self.calls.split_last()) {
            watch.set_callers(callers.iter().rev().map(|caller| caller.location));
            watch.set_call(call.location);
        }
    }

    /// While it is parked: the addresses that it polls.
    pub fn polled(&self) -> Vec<u64> {
        self.wait.iter().flat_map(Wait::watched).collect()
    }

    /// While it is parked: whether any of those has changed.
    pub fn is_disturbed(&self, memory: &Memory) -> bool {
        let changed = |address, size, old| memory.peek_as(Accessor::Host, address, size, false) != Some(old);
        self.wait.as_ref().is_some_and(|wait| wait.is_disturbed(changed))
    }

    /// The faults that did not stop it, one for each place.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.faults.take()
    }

    /// Whether an estimate has skipped trips, so that values cannot be trusted.
    pub fn skipped_work(&self) -> bool {
        self.skipped_work
    }

    /// Frees its stack and its thread-local variables. It cannot run afterwards.
    pub fn release(&mut self, memory: &mut Memory) {
        let mut owned: Vec<_> = self.thread_locals.drain().map(|(_, address)| address).collect();
        owned.sort_unstable();
        for address in owned.into_iter().chain([std::mem::take(&mut self.stack_base)]) {
            memory.free(address);
        }
        self.calls = Vec::new();
        self.registers = Registers::default();
        self.end.get_or_insert(ThreadStop::Finished(0));
    }

    /// Stops for the externs that `natives` declines.
    pub fn run(
        &mut self,
        executable: &Executable,
        memory: &mut Memory,
        budget: &mut Budget,
        natives: &mut dyn Natives,
    ) -> ThreadStop {
        if let Some(end) = &self.end {
            return end.clone();
        }
        let work = self.work;
        let mut running = Running { executable, memory, budget, thread: self, holders: Vec::new() };
        let stop = running.run(natives).unwrap_or_else(|fault| ThreadStop::Fault(running.locate(fault)));
        running.let_go();
        if self.work != work {
            memory.touch();
        }
        if matches!(stop, ThreadStop::Finished(_) | ThreadStop::Fault(_)) {
            self.end = Some(stop.clone());
        }
        stop
    }
}

pub(crate) fn ticks(nanoseconds: u64) -> u64 {
    nanoseconds.min(1 << 59) * TICKS_PER_NANOSECOND
}

/// A thread during one call of [`Thread::run`].
struct Running<'a> {
    executable: &'a Executable,
    memory: &'a mut Memory,
    budget: &'a mut Budget,
    thread: &'a mut Thread,
    /// The compiled loops that know where pages are: their functions, and their numbers in those.
    holders: Vec<(FunctionId, usize)>,
}

impl Running<'_> {
    fn run(&mut self, natives: &mut dyn Natives) -> Result<ThreadStop, Fault> {
        if let Some(stop) = self.go_on_waiting()? {
            return Ok(stop);
        }
        if self.budget.estimate && !std::mem::replace(&mut self.thread.estimating, true) {
            self.shorten_countdowns();
        }
        let horizon = ticks(self.budget.horizon.saturating_add(1));
        // Compiled code that has handed back must not be entered again before the interpreter has got further.
        let mut may_enter = true;
        let mut credited = self.thread.work;
        loop {
            let thread = &mut *self.thread;
            let in_time =
                if thread.free_instructions { u64::MAX } else { horizon.saturating_sub(thread.clock) };
            let allowed = in_time.min(self.budget.fuel).min(1 << 40) as i64;
            let Some((call, callers)) = thread.calls.split_last() else {
                return Ok(ThreadStop::Finished(0));
            };
            if let Some(watch) = &mut self.memory.watch {
                watch.set_callers(callers.iter().rev().map(|caller| caller.location));
            }
            let function = call.function;
            let compiled = if may_enter { self.run_compiled(allowed, natives)? } else { None };
            may_enter = compiled != Some(Pause::Handover);
            let pause = compiled.unwrap_or_else(|| self.interpret(allowed, natives));
            let (segment, place) = self.executable.quick_code(function).origins[self.thread.call().at];
            let stop = match pause {
                Pause::General => self.step(function, segment as usize, place as usize, natives)?,
                Pause::Repeat => {
                    self.warm(
                        function,
                        segment as usize,
                        self.thread.work - std::mem::replace(&mut credited, self.thread.work),
                    );
                    self.repeat(function, segment as usize)?
                }
                Pause::Handover => continue,
            };
            self.memory.attend_to_watch(|_| self.thread.stack());
            match stop {
                Some(stop) => return Ok(stop),
                None if self.thread.clock >= horizon => return Ok(ThreadStop::Horizon),
                None if self.budget.fuel == 0 => return Ok(ThreadStop::OutOfFuel),
                None => {}
            }
        }
    }

    fn interpret(&mut self, allowed: i64, natives: &mut dyn Natives) -> Pause {
        let thread = &mut *self.thread;
        let call = thread.calls.last_mut().expect("a running thread has a call");
        let code = self.executable.code(call.function);
        let quick = self.executable.quick_code(call.function);
        let window = thread.registers[call.base..].first_chunk_mut().expect("a call reserves its window");
        let mut watch = self.memory.watch.take();
        let mut left = allowed;
        let mut bus = Bus { memory: self.memory, natives, drawn_ticks: 0, drawn_fuel: 0 };
        let pause = scalar::run(quick, window, (&mut bus, watch.as_deref_mut()), &mut call.at, &mut left);
        let Bus { drawn_ticks, drawn_fuel, .. } = bus;
        self.memory.watch = watch;
        let segment = &code.segments[quick.origins[call.at].0 as usize];
        self.spend((allowed - left) as u64 - drawn_ticks, &segment.cost);
        self.charge(drawn_ticks, drawn_fuel);
        pause
    }

    /// Accounts for instructions.
    #[inline]
    fn spend(&mut self, ticks: u64, around: &Cost) {
        self.charge(ticks, (ticks * u64::from(around.fuel_rate)).div_ceil(FRACTION.into()));
    }

    #[inline]
    fn charge(&mut self, ticks: u64, fuel: u64) {
        self.burn(fuel);
        if !self.thread.free_instructions {
            self.thread.clock += ticks;
        }
    }

    fn burn(&mut self, fuel: u64) {
        self.thread.work += fuel;
        self.budget.burn(fuel, self.executable);
    }

    fn locate(&self, fault: Fault) -> Fault {
        Fault { message: format!("on the host: {}", fault.message), stack: self.thread.stack(), ..fault }
    }

    /// Records a fault that a real machine would not notice, and passes on one that it would.
    fn tolerate(&mut self, verdict: Result<(), Fault>) -> Result<(), Fault> {
        match verdict {
            Err(fault) if !fault.fatal => {
                let location = self.thread.calls.last().map(|call| call.location).unwrap_or_default();
                if self.thread.faults.is_news(location, fault.kind) {
                    let fault = self.locate(fault);
                    self.thread.faults.push(fault);
                }
                self.burn(200);
                Ok(())
            }
            verdict => verdict,
        }
    }
}
