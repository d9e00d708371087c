//! Host threads: running their code until they call the runtime, wait or end.

mod calls;
mod deadlock;
mod failures;
mod inspection;
mod natives;
mod polling;
mod turns;

pub(crate) use deadlock::report_deadlock;

use crate::api::Callable;
use crate::call::{Call, Error};
use crate::faults::report_fault;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use streamlanes_driver::Driver;
use streamlanes_ir::FunctionId;
use streamlanes_model::workload::Dependence;
use streamlanes_model::{Ending, OperationId, StreamId, ThreadId, Time, UNIT};
use streamlanes_stdlib::Returned;
use streamlanes_vm::{Executable, Fault, FaultKind, Memory, Thread, ThreadStop};

/// The longest that `UNITS` can make an operation.
const MOST_UNITS: f64 = 1e6;
/// A thread may run this far past the next event, so that dense events do not chop it up.
const QUANTUM: Time = 2_000;
/// How often a running thread lets pollers see what it wrote.
const POLLED_QUANTUM: Time = 20_000;

#[derive(Default)]
pub(crate) struct HostThreads {
    pub live: BTreeMap<u32, HostThread>,
    next_key: u32,
    pub failures: failures::Failures,
    pub locks: crate::api::Locks,
    /// The latest time at which host code that ran ahead may have written memory.
    pub written_until: Time,
    /// The fault of a result that the current call stored out of bounds.
    pub overrun: Option<Fault>,
    /// Set once the program has exited, while the GPU finishes what it was given.
    pub exit_status: Option<i32>,
    /// Host code does not run ahead of the time that a debugger asks about.
    pub runs_until: Option<Time>,
}

pub(crate) struct HostThread {
    code: Thread,
    /// Its lane in the trace. A host function has that of the thread that issued it.
    pub id: ThreadId,
    pub host_function: Option<OperationId>,
    next: Next,
    /// When `next` is due; `None` until something else wakes it.
    wake: Option<Time>,
    /// While it is parked in a loop that polls memory: the version that it last saw.
    polled: Option<u64>,
    polling: polling::Polling,
    /// A C call that was carried out, but stopped the thread so that its fault can be given a place.
    answered: Option<Result<Returned, Fault>>,

    pub device: u32,
    pub last_error: Option<Error>,
    /// From `UNITS`, for the next operation.
    pub units: Option<f64>,
    /// Its own default stream on each device.
    pub streams: FxHashMap<u32, StreamId>,
}

enum Next {
    Code,
    /// Its code ran ahead and stopped; the clock has to catch up.
    Stopped(ThreadStop),
    Handler(Box<Call>, crate::call::Handler),
    Blocked(Box<Call>),
    Return(Box<Call>),
}

impl HostThreads {
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// The variable at this address, if it is on the stack of any thread.
    pub(crate) fn local_at(&self, address: u64, executable: &Executable) -> Option<streamlanes_vm::Local> {
        self.live.values().find_map(|thread| thread.code.local_at(executable, address))
    }

    /// Starts a thread with a lane of its own.
    pub fn spawn_thread(
        &mut self,
        function: FunctionId,
        arguments: &[u64],
        executable: &Executable,
        memory: &mut Memory,
        driver: &mut Driver,
    ) -> &mut HostThread {
        let name = match driver.thread_count() {
            0 => "Host".into(),
            number => format!("Host thread {number}"),
        };
        let id = driver.add_thread(name);
        self.spawn(function, arguments, id, executable, memory, driver)
    }

    pub fn spawn(
        &mut self,
        function: FunctionId,
        arguments: &[u64],
        id: ThreadId,
        executable: &Executable,
        memory: &mut Memory,
        driver: &Driver,
    ) -> &mut HostThread {
        let mut code = Thread::new(executable, memory, function, arguments);
        code.set_free_instructions(driver.costs().ideal_units());
        let thread = HostThread {
            code,
            id,
            host_function: None,
            next: Next::Code,
            wake: Some(driver.now()),
            polled: None,
            polling: polling::Polling::default(),
            answered: None,
            device: 0,
            last_error: None,
            units: None,
            streams: FxHashMap::default(),
        };
        self.next_key += 1;
        self.live.entry(self.next_key).or_insert(thread)
    }

    /// The thread that made a call. It stays live for as long as the call does.
    pub fn caller(&mut self, call: &Call) -> &mut HostThread {
        self.thread(call.key)
    }

    /// In ideal units: the length of the caller's next operation, which `UNITS` may have given.
    pub fn take_stated_length(&mut self, call: &Call, driver: &Driver) -> Option<Time> {
        let units = self.caller(call).units.take().unwrap_or(1.0).clamp(0.0, MOST_UNITS);
        driver.costs().ideal_units().then(|| (units * UNIT as f64).round() as Time)
    }

    fn thread(&mut self, key: u32) -> &mut HostThread {
        self.live.get_mut(&key).expect("a thread is removed only when it ends")
    }

    fn schedule(&mut self, key: u32, wake: Option<Time>, next: Next) {
        let thread = self.thread(key);
        thread.wake = wake;
        thread.next = next;
    }

    /// The process ends. The GPU still finishes what it was given, so that the timeline shows it.
    pub fn exit(&mut self, status: i32, driver: &mut Driver) {
        self.exit_status = Some(status);
        driver.exit();
        let running: Vec<_> = self.live.values().filter_map(|thread| thread.host_function).collect();
        running.into_iter().for_each(|id| driver.finish_host_function(id));
    }
}

impl Machine {
    /// The thread that is due first, and when.
    pub fn next_thread(&self) -> Option<(Time, u32)> {
        if self.host.exit_status.is_some() {
            return None;
        }
        let due = |(&key, thread): (&u32, &HostThread)| {
            let changed = thread.polled.is_some_and(|seen| seen != self.memory.version());
            let by_memory = changed.then(|| self.host.written_until.max(thread.code.now()));
            Some((thread.wake.into_iter().chain(by_memory).min()?, key))
        };
        self.host.live.iter().filter(|(_, thread)| self.may_run(thread.agent())).filter_map(due).min()
    }

    pub fn has_pollers(&self) -> bool {
        self.host.live.values().any(|thread| thread.polled.is_some())
            || self.gpu.kernels.values().any(|kernel| kernel.is_polling())
    }

    /// When anything but a thread with no `wake` is next due.
    fn next_event(&self) -> Option<Time> {
        let kernel = self.next_kernel(None);
        let thread = self.next_thread();
        [self.driver.scheduler().next_time(), kernel.map(|due| due.0), thread.map(|due| due.0)]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn run_thread(&mut self, key: u32) {
        self.begin_host_turn(|machine| machine.host.live[&key].code.stack());
        self.memory.set_agent(self.host.live[&key].agent());
        let thread = self.host.thread(key);
        thread.wake = None;
        let was_polling = thread.polled.take().is_some();
        match std::mem::replace(&mut thread.next, Next::Code) {
            Next::Code => self.run_code(key, was_polling),
            Next::Stopped(stop) => self.code_stopped(key, stop),
            Next::Handler(call, handler) => self.run_handler(call, handler),
            Next::Blocked(call) => self.go_on(call),
            Next::Return(call) => self.return_from(call),
        }
        self.end_host_turn();
    }

    fn run_code(&mut self, key: u32, was_polling: bool) {
        let now = self.now();
        let mut horizon = self.next_event().map_or(Time::MAX, |time| time.max(now) + QUANTUM);
        horizon = horizon.min(self.next_copy_step());
        if self.has_pollers() || self.guide.is_some() {
            horizon = horizon.min(now + POLLED_QUANTUM);
        }
        let mut budget = self.fuel.budget(horizon.min(self.host.runs_until.unwrap_or(Time::MAX)));
        budget.estimate &= self.unknowns.may_skip_host_code(&self.fuel);
        let fuel = budget.fuel;
        let ideal = self.driver.costs().ideal_units();
        let mut fruitless = self.fruitless_queries(key);
        let Some(thread) = self.host.live.get_mut(&key) else { return };
        let start = if was_polling { thread.code.now() } else { now };
        thread.code.advance_to(now);

        let library = &mut self.library;
        let callables = &self.callables[..];
        let answered = &mut thread.answered;
        let mut natives =
            natives::Library { library, callables, answered, fruitless: &mut fruitless, is_free: ideal };
        let stop = thread.code.run(&self.executable, &mut self.memory, &mut budget, &mut natives);
        budget.fuel = fuel.min(budget.fuel + fruitless.unused_fuel());
        let faults = thread.code.take_faults();
        let end = thread.code.now();
        let lane = thread.lane();
        let clock_reads = thread.code.take_clock_reads();
        let in_own_code = was_polling || !matches!(stop, ThreadStop::Extern { .. } | ThreadStop::Finished(_));
        let stack = if in_own_code { thread.code.stack() } else { Vec::new() };
        let has_skipped = thread.code.skipped_work();
        if let ThreadStop::Parked { .. } = stop {
            thread.polled = Some(self.memory.version());
            self.driver.depends_on(Dependence::Poll);
        }
        let agent = thread.agent();
        let waits = thread.polled.is_some();
        if has_skipped || self.memory.host_has_read_unknown() {
            self.put_host_in_doubt();
        }
        let on_pages = self.memory.take_fuel();
        self.unknowns.charge_host(fuel - budget.fuel + on_pages);
        self.fuel.used += on_pages;
        self.has_run((agent, None), waits);

        self.fuel.charge(&budget);
        self.host.count_answers(key, &fruitless, end, &mut self.driver);
        faults.iter().for_each(|fault| report_fault(self, fault, None));
        self.host.written_until = self.host.written_until.max(end);
        let end = end + self.cuda.migrate_to_host(&mut self.memory, &self.driver);
        if !clock_reads.is_empty() {
            self.driver.depends_on(Dependence::Clock);
        }
        if let Some(lane) = lane {
            let stack = self.recorder.user_stack(self.executable.program(), &stack);
            self.driver.locate_work(lane, end.saturating_sub(start), stack);
            for reading in clock_reads {
                let stack = self.recorder.user_stack(self.executable.program(), &reading.stack);
                self.driver.read_clock(lane, reading.nanoseconds, stack, reading.repeated);
            }
        }
        match stop {
            ThreadStop::Parked { deadline } => {
                self.host.schedule(key, deadline.map(|time| time.max(end)), Next::Code)
            }
            ThreadStop::Horizon | ThreadStop::OutOfFuel => self.host.schedule(key, Some(end), Next::Code),
            stop => self.host.schedule(key, Some(end), Next::Stopped(stop)),
        }
    }

    fn code_stopped(&mut self, key: u32, stop: ThreadStop) {
        self.collect_output();
        match stop {
            ThreadStop::Finished(value) => self.end_thread(key, value),
            ThreadStop::Fault(fault) => self.crash(&fault),
            ThreadStop::Extern { id, arguments } => match self.callables[id.index()] {
                Callable::Runtime(entry) => self.begin_call(key, entry, arguments),
                Callable::Native { native, .. } => {
                    let Some(thread) = self.host.live.get_mut(&key) else { return };
                    thread.code.watch_call(&mut self.memory);
                    let answered = thread.answered.take();
                    let agent = thread.agent();
                    let returned =
                        answered.unwrap_or_else(|| self.library.call(native, &arguments, &mut self.memory));
                    self.note_accesses((agent, None));
                    self.collect_output();
                    let (value, cost) =
                        returned.as_ref().map_or((0, 0), |done| (done.value, done.nanoseconds));
                    if let Some(fault) = returned.map_or_else(Some, |done| done.silent_fault) {
                        let fault = Fault { stack: self.host.thread(key).code.stack(), ..fault };
                        if fault.fatal { self.crash(&fault) } else { report_fault(self, &fault, None) }
                    }
                    self.fuel.used += cost;
                    self.host.thread(key).code.resume(value);
                    self.host.schedule(
                        key,
                        Some(self.now() + self.driver.costs().overhead(cost)),
                        Next::Code,
                    );
                }
            },
            ThreadStop::Parked { .. } | ThreadStop::Horizon | ThreadStop::OutOfFuel => {}
        }
    }

    pub fn end_thread(&mut self, key: u32, value: u64) {
        let Some(mut thread) = self.host.live.remove(&key) else { return };
        thread.code.release(&mut self.memory);
        match thread.host_function {
            Some(id) => self.driver.finish_host_function(id),
            None => self.host.thread_ended(thread.id, value, &mut self.driver),
        }
    }

    fn crash(&mut self, fault: &Fault) {
        report_fault(self, fault, None);
        let reason = fault.message.clone();
        self.end(match fault.kind {
            FaultKind::MemoryLimit => Ending::Stopped { reason },
            FaultKind::DivideByZero => Ending::Crashed { status: 136, reason },
            FaultKind::Assert | FaultKind::Trap => Ending::Crashed { status: 134, reason },
            _ => Ending::Crashed { status: 139, reason },
        });
    }
}

impl HostThread {
    /// Where its calls are drawn. A host function is drawn as one operation instead.
    fn lane(&self) -> Option<ThreadId> {
        self.host_function.is_none().then_some(self.id)
    }
}
