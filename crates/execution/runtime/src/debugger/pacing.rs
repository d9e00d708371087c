//! Runs host code that can stop at any line, on the timeline of the ordinary run.
//!
//! Such code is slower, so its instructions take no time. Instead each call, and each reading of the clock, is
//! held until the moment at which the ordinary run makes it. The GPU therefore does just what it did there.

use super::goal::{Goal, Others};
use super::instrument::{COUNT_BYTES, LAST_RUN, RECORD_BYTES};
use super::reference::{HostStop, Reference};
use crate::api::Callable;
use crate::api::stepping::{CLOCK, STOP};
use crate::call::{Error, ReadValues};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use streamlanes_ir::{ExternId, GlobalId};
use streamlanes_model::{Ending, Time};
use streamlanes_vm::ThreadStop;

/// Time passes each time that this many lines have run, or a loop that waits for the GPU would never end.
const TICK_LINES: u64 = 1 << 18;
const SHORTEST_TICK: Time = 100_000;
/// A thread that the ordinary run never hears from again is followed for this many ticks.
const LAST_TICKS: u32 = 8;
/// Between readings of the clock that the ordinary run does not make.
const CLOCK_GAP: Time = 1_000;
const STOP_FUEL: u64 = 500;

/// A thread that stands before a line.
pub(super) struct Pause {
    pub thread: u32,
    pub line: usize,
    pub step: u64,
    /// The step to go back to.
    pub previous: u64,
    pub values: Vec<u64>,
}

#[derive(Default)]
struct Progress {
    /// How many of its stops in the ordinary run it has done, and the time of the last.
    stops: usize,
    latest: Time,
    ticks: u32,
    /// Its next so many queries find work unfinished.
    polls: u64,
    /// Its present stop has been given its time.
    is_held: bool,
}

pub(super) struct Pacing {
    reference: Rc<RefCell<Reference>>,
    /// The address of the code's counts, and for how many lines it has them.
    state: u64,
    lines: usize,
    stop: Option<ExternId>,
    clock: Option<ExternId>,
    threads: FxHashMap<u32, Progress>,
    next_tick: u64,
    goal: Goal,
    pub pause: Option<Pause>,
    /// It has made another call than the ordinary run, and keeps its own time from there.
    has_strayed: bool,
}

impl Pacing {
    pub fn new(machine: &mut Machine, reference: Rc<RefCell<Reference>>, lines: usize) -> Self {
        let program = machine.executable.program();
        let find = |name| program.externs.iter().position(|it| it.name == name).map(|at| ExternId(at as u32));
        let mut pacing = Self {
            reference,
            state: machine.executable.global_address(GlobalId(program.globals.len() as u32 - 1), 0),
            lines,
            stop: find(STOP),
            clock: find(CLOCK),
            threads: FxHashMap::default(),
            next_tick: TICK_LINES,
            goal: Goal::default(),
            pause: None,
            has_strayed: false,
        };
        pacing.aim(machine, Goal::default());
        pacing
    }

    pub fn aim(&mut self, machine: &mut Machine, goal: Goal) {
        self.goal = goal;
        self.pause = None;
        self.arm(machine);
    }

    /// How many lines have been reached.
    pub fn count(&self, machine: &Machine) -> u64 {
        machine.memory.read_word(self.state).unwrap_or(0)
    }

    /// The step at which a line last ran, or 0.
    pub fn last_run(&self, machine: &Machine, line: usize) -> u64 {
        machine.memory.read_word(self.record(line) + LAST_RUN).unwrap_or(0)
    }

    /// It has paused, and the ordinary run has come far enough to be compared with it.
    pub fn has_arrived(&self, machine: &Machine) -> bool {
        self.pause.is_some() && {
            let reference = self.reference.borrow();
            let extent = |it: &Machine| [it.console.pieces().len(), it.buffers.histories.len()];
            let is_level =
                extent(reference.machine()).iter().zip(extent(machine)).all(|(&its, own)| its >= own);
            is_level || reference.has_passed(machine.now())
        }
    }

    pub fn differs(&self, machine: &Machine) -> bool {
        let reference = self.reference.borrow();
        let printed = |it: &Machine| it.console.pieces().iter().map(|piece| &*piece.text).collect::<String>();
        let own = printed(machine);
        let ordinary = printed(reference.machine());
        self.has_strayed || !(ordinary.starts_with(&own) || own.starts_with(&ordinary))
    }

    fn record(&self, line: usize) -> u64 {
        self.state + COUNT_BYTES + RECORD_BYTES * line as u64
    }

    fn arm(&self, machine: &mut Machine) {
        for (line, first_stop) in self.goal.first_stops(self.lines, self.next_tick).into_iter().enumerate() {
            machine.write_word(self.record(line), first_stop).ok();
        }
    }

    /// Does one thing, in the stepped run or the ordinary one.
    pub fn step(&mut self, machine: &mut Machine) {
        if self.pause.is_some() {
            machine.fuel.used += self.reference.borrow_mut().step();
            return;
        }
        if matches!(self.goal.others, Others::Within { thread, .. } if !machine.host.live.contains_key(&thread))
        {
            self.goal.others = Others::All;
            self.arm(machine);
        }
        let mut stopped = None;
        for (&key, thread) in &mut machine.host.live {
            thread.code_mut().set_free_instructions(true);
            thread.forget_polls();
            let progress = self.threads.entry(key).or_default();
            match thread.pending_stop() {
                Some((stop, _)) if !progress.is_held => stopped = Some((key, stop.clone())),
                Some(_) => {}
                None => progress.is_held = false,
            }
        }
        let Some((key, stop)) = stopped else { return machine.step() };
        machine.fuel.used += STOP_FUEL;
        let is_done = match stop {
            ThreadStop::Extern { id, arguments } if Some(id) == self.stop => {
                self.at_line(machine, key, &arguments)
            }
            ThreadStop::Extern { id, .. } if Some(id) == self.clock => {
                self.at_errand(machine, key, HostStop::Clock)
            }
            ThreadStop::Extern { id, .. } => self.at_errand(machine, key, HostStop::Call(id)),
            _ => self.at_errand(machine, key, HostStop::End),
        };
        if is_done.is_none() {
            machine.fuel.used += self.reference.borrow_mut().step();
        }
    }

    /// The thread's next stop in the ordinary run, if it comes by the time `by`. Here and below, `None` means
    /// that the ordinary run must be played further first.
    fn next_errand(&self, key: u32, by: Time) -> Option<Option<(HostStop, Time)>> {
        let reference = self.reference.borrow();
        match reference.host_stop(key, self.threads[&key].stops) {
            _ if self.has_strayed => Some(None),
            Some(host_stop) => Some(Some(host_stop).filter(|&(_, time)| time <= by)),
            None => reference.has_passed(by).then_some(None),
        }
    }

    fn at_errand(&mut self, machine: &mut Machine, key: u32, host_stop: HostStop) -> Option<()> {
        let is_query = |id: ExternId| match machine.callables[id.index()] {
            Callable::Runtime(entry) => entry.class.is_query(),
            Callable::Native { .. } => false,
        };
        let progress = self.threads.get_mut(&key)?;
        if progress.polls > 0 && matches!(host_stop, HostStop::Call(id) if is_query(id)) {
            progress.polls -= 1;
            machine.host.live.get_mut(&key)?.answer(Error::NotReady as u64);
            return Some(());
        }
        let expected = self.next_errand(key, Time::MAX)?;
        let is_same = match (host_stop, expected) {
            (HostStop::Call(own), Some((HostStop::Call(its), _))) => {
                let name =
                    |it: &Machine, id: ExternId| it.executable.program().externs[id.index()].name.clone();
                name(machine, own) == name(self.reference.borrow().machine(), its)
            }
            (_, expected) => expected.is_some_and(|(its, _)| its == host_stop),
        };
        let now = machine.now();
        let progress = self.threads.get_mut(&key)?;
        let time = match expected {
            Some((_, time)) if is_same => time,
            Some((HostStop::Polls(count), time)) => {
                progress.stops += 1;
                progress.polls = count;
                machine.host.live.get_mut(&key)?.delay_until(time);
                return Some(());
            }
            // The ordinary run skips trips of a loop on the clock, and so may read it more or less often.
            Some((HostStop::Clock, _)) => {
                progress.stops += 1;
                return Some(());
            }
            _ if host_stop == HostStop::Clock => {
                expected.map_or(now, |(_, time)| time).max(progress.latest + CLOCK_GAP)
            }
            // The ordinary run ended before this thread came so far.
            None if !self.has_strayed => {
                let reference = self.reference.borrow();
                let ordinary = reference.machine();
                machine.ending = ordinary.ending.clone().filter(|_| now > ordinary.now());
                ordinary.now() + 1
            }
            _ => {
                self.has_strayed = true;
                now
            }
        };
        progress.stops += usize::from(is_same);
        progress.latest = time;
        progress.ticks = 0;
        progress.is_held = host_stop != HostStop::Clock;
        let thread = machine.host.live.get_mut(&key)?;
        thread.delay_until(time);
        if host_stop == HostStop::Clock {
            thread.answer(time);
        }
        Some(())
    }

    fn at_line(&mut self, machine: &mut Machine, key: u32, arguments: &[u64]) -> Option<()> {
        let &[line, step, previous, ref values @ ..] = arguments else { return Some(()) };
        if self.goal.is_met(machine, key, line as usize, step) {
            self.pause =
                Some(Pause { thread: key, line: line as usize, step, previous, values: values.to_vec() });
            return Some(());
        }
        if step >= self.next_tick {
            return self.tick(machine, key);
        }
        machine.host.live.get_mut(&key)?.answer(0);
        Some(())
    }

    /// Ticks go by the count of lines, so that they fall alike wherever the run is paused.
    fn tick(&mut self, machine: &mut Machine, key: u32) -> Option<()> {
        let now = machine.now();
        let wanted = now + SHORTEST_TICK.max(now.saturating_sub(self.threads[&key].latest) / 4);
        let host_stop = self.next_errand(key, wanted)?;
        let progress = self.threads.get_mut(&key)?;
        let reference = self.reference.borrow();
        let is_lost = reference.host_stop(key, progress.stops).is_none()
            && reference.machine().ending == Some(Ending::Deadlock)
            && now > reference.machine().now();
        drop(reference);
        progress.ticks += u32::from(is_lost);
        if progress.ticks > LAST_TICKS {
            machine.end(Ending::Deadlock);
        }
        self.next_tick += TICK_LINES;
        self.arm(machine);
        let time = host_stop.map_or(wanted, |(_, time)| time);
        let thread = machine.host.live.get_mut(&key)?;
        thread.delay_until(time);
        thread.answer(0);
        // Its time is up, so if it is waiting, that is for a thread which has fallen behind.
        let others = machine.host.live.range(key + 1..).chain(machine.host.live.range(..key));
        let behind = others.filter(|(_, other)| other.is_computing()).map(|(&other, _)| other).next();
        if let Some(other) = behind.filter(|_| time <= now && machine.guide.is_none()) {
            machine.run_thread(other);
        }
        Some(())
    }
}
