//! Feeds a workload to the driver, in the order in which a running program would.

use crate::host::SpanId;
use crate::recording::Recording;
use crate::{ActiveCall, Driver, Hardware};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use streamlanes_model::workload::{Call, Command, CommandId, Kernel, Request, Scope, Step, Work, Workload};
use streamlanes_model::{Buffer, Ending, MemoryKind, OperationId, Profile, ThreadId, Time, Trace};
use streamlanes_scheduler::{Notice, blocks_per_sm};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SimulationError {
    #[error("a block of the kernel {kernel} does not fit on an SM of this GPU")]
    BlockTooLarge { kernel: String },
    #[error("some of the work waits for what is never issued")]
    Stuck,
}

/// The timeline of a workload: all of a trace but what the program computed, printed and got wrong.
pub fn simulate(workload: &Workload, hardware: Hardware) -> Result<Trace, SimulationError> {
    if let Some((command, _)) = kernels(workload).find(|(command, kernel)| {
        command.measured.is_none() && blocks_per_sm(&hardware.profile, kernel.shape) == 0
    }) {
        return Err(SimulationError::BlockTooLarge { kernel: command.label.clone() });
    }
    let mut replay = Replay::new(workload, hardware);
    while replay.step() {}
    if replay.unfinished > 0 {
        return Err(SimulationError::Stuck);
    }
    let ending = Ending::Exited(workload.exit_status);
    Ok(Trace { ending, stacks: workload.stacks.clone(), ..replay.driver.into_trace() })
}

/// Whether the program, if it has no race, would do on this GPU just what the workload says.
pub fn is_exact_on(workload: &Workload, profile: &Profile) -> bool {
    let can_launch = |kernel: &Kernel| {
        profile.admits(kernel.grid, kernel.block)
            && kernel.shape.shared_bytes <= profile.shared_per_block
            && blocks_per_sm(profile, kernel.shape) > 0
    };
    // Allocations are rounded up by less than this, and counting freed ones too errs on the safe side.
    const ROUNDING: u64 = 512;
    let on_device = workload.buffers.iter().filter(|buffer| buffer.kind == MemoryKind::Device);
    let bytes = on_device.fold(0, |sum: u64, buffer| sum.saturating_add(buffer.bytes + ROUNDING));
    workload.dependences.is_empty()
        && bytes <= profile.memory_bytes
        && kernels(workload).all(|(_, kernel)| can_launch(kernel))
}

fn kernels(workload: &Workload) -> impl Iterator<Item = (&Command, &Kernel)> {
    workload.commands.iter().filter_map(|command| match &command.work {
        Work::Kernel(kernel) => Some((command, kernel)),
        _ => None,
    })
}

struct Replay<'a> {
    workload: &'a Workload,
    driver: Driver,
    threads: Vec<Progress<'a>>,
    unfinished: usize,
    /// What each command has become, and the lengths of host functions that have not started.
    operations: Vec<Option<OperationId>>,
    host_functions: FxHashMap<OperationId, Time>,
    /// The index in the trace of each range that has started.
    ranges: FxHashMap<u32, u32>,
    due: BTreeSet<(Time, Due)>,
    /// Threads that wait for a command that another thread issues, and those that wait for each step.
    stalled: Vec<ThreadId>,
    followers: FxHashMap<(ThreadId, u32), Vec<ThreadId>>,
}

/// At one instant, kernels go before the scheduler, and the rest after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Kernel(OperationId),
    Thread(ThreadId),
    HostFunctionEnds(OperationId),
}

#[derive(Default)]
struct Progress<'a> {
    /// For each step that is done, the thread's latest span by then.
    done: Vec<Option<SpanId>>,
    phase: Phase<'a>,
    /// The spans of other threads that its next call follows.
    follows: Vec<SpanId>,
}

#[derive(Default)]
enum Phase<'a> {
    #[default]
    Between,
    Working,
    Requesting(Box<ActiveCall>, &'a Call),
    Blocked(Box<ActiveCall>, &'a Call),
    Returning(Box<ActiveCall>, &'a Call),
}

impl<'a> Replay<'a> {
    fn new(workload: &'a Workload, hardware: Hardware) -> Self {
        let mut driver = Driver::new(hardware, workload.gpus, workload.ideal_units);
        driver.recording = Recording::new(false);
        driver.set_environment(workload.environment);
        for stream in &workload.streams {
            driver.create_stream(stream.clone());
        }
        for buffer in &workload.buffers {
            driver.add_buffer(Buffer { allocated: 0, freed: None, ..buffer.clone() });
        }
        let due =
            workload.threads.iter().map(|thread| (0, Due::Thread(driver.add_thread(thread.name.clone()))));
        Self {
            due: due.collect(),
            workload,
            driver,
            threads: workload.threads.iter().map(|_| Progress::default()).collect(),
            unfinished: workload.threads.len(),
            operations: vec![None; workload.commands.len()],
            host_functions: FxHashMap::default(),
            ranges: FxHashMap::default(),
            stalled: Vec::new(),
            followers: FxHashMap::default(),
        }
    }

    /// Does the one thing that is due first, and says whether there was any.
    fn step(&mut self) -> bool {
        if let Some(notice) = self.driver.next_notice() {
            self.notice(&notice);
            return true;
        }
        let now = self.driver.now();
        let scheduled = self.driver.scheduler().next_time();
        match self.due.first().copied() {
            Some((time, due)) if time <= now && (matches!(due, Due::Kernel(_)) || scheduled != Some(now)) => {
                self.due.pop_first();
                self.take_up(due);
            }
            first => match first.map(|(time, _)| time).into_iter().chain(scheduled).min() {
                Some(time) => self.driver.advance(time),
                None => return false,
            },
        }
        true
    }

    fn notice(&mut self, notice: &Notice) {
        let now = self.driver.now();
        match *notice {
            Notice::Blocks(id, _) => {
                self.due.insert((now, Due::Kernel(id)));
            }
            Notice::HostFunction(id) => {
                let length = self.host_functions.remove(&id).unwrap_or(0);
                self.due.insert((now + length, Due::HostFunctionEnds(id)));
            }
            Notice::Held(_) => {}
            Notice::Ended(id) => {
                for (thread, progress) in (0..).zip(&mut self.threads) {
                    if let Phase::Blocked(active, _) = &mut progress.phase
                        && self.driver.releases(active, id)
                    {
                        self.due.insert((now, Due::Thread(thread)));
                    }
                }
            }
        }
    }

    fn take_up(&mut self, due: Due) {
        match due {
            Due::Kernel(id) => self.due.extend(self.driver.settle_blocks(id).map(|time| (time, due))),
            Due::HostFunctionEnds(id) => self.driver.finish_host_function(id),
            Due::Thread(thread) => self.run_thread(thread),
        }
    }

    fn run_thread(&mut self, thread: ThreadId) {
        let now = self.driver.now();
        let (phase, wake) = match std::mem::take(&mut self.threads[thread as usize].phase) {
            Phase::Between => self.begin_step(thread),
            Phase::Working => self.end_step(thread),
            Phase::Requesting(active, call) if !self.has_all_it_names(call) => {
                self.stalled.push(thread);
                (Phase::Requesting(active, call), None)
            }
            Phase::Requesting(mut active, call) => {
                call.requests.iter().for_each(|request| self.request(&mut active, call, request));
                self.wake_stalled();
                let wake =
                    (!self.driver.blocks(&mut active, false)).then(|| self.driver.return_time(&mut active));
                (
                    if wake.is_some() {
                        Phase::Returning(active, call)
                    } else {
                        Phase::Blocked(active, call)
                    },
                    wake,
                )
            }
            Phase::Blocked(mut active, call) => {
                let wake = self.driver.return_time(&mut active);
                (Phase::Returning(active, call), Some(wake))
            }
            Phase::Returning(mut active, call) => {
                self.driver.end_call(&mut active, call.status);
                self.end_step(thread)
            }
        };
        self.threads[thread as usize].phase = phase;
        self.due.extend(wake.map(|time| (time.max(now), Due::Thread(thread))));
    }

    fn begin_step(&mut self, thread: ThreadId) -> (Phase<'a>, Option<Time>) {
        let now = self.driver.now();
        let workload = self.workload;
        let index = self.threads[thread as usize].done.len();
        let Some(step) = workload.threads[thread as usize].steps.get(index) else {
            self.finish_thread(thread);
            return (Phase::Between, None);
        };
        match *step {
            Step::Work { length, stack } => {
                self.driver.locate_work(thread, length, stack);
                return (Phase::Working, Some(now + length));
            }
            Step::Call(ref call) => {
                let head = Call { cost: call.cost, ..Call::new(call.name.clone(), call.kind, call.stack) };
                let (active, time) = self.driver.begin_call(thread, head, true);
                for span in std::mem::take(&mut self.threads[thread as usize].follows) {
                    self.driver.order_after(&active, Some(span));
                }
                return (Phase::Requesting(Box::new(active), call), Some(time));
            }
            Step::Follow { thread: other, step } => {
                self.driver.end_thread(thread);
                let Some(&span) = self.threads[other as usize].done.get(step as usize) else {
                    self.followers.entry((other, step)).or_default().push(thread);
                    return (Phase::Between, None);
                };
                self.threads[thread as usize].follows.extend(span);
                self.driver.host.begin_work(thread, now);
            }
            Step::ClockRead { stack, repeated } => self.driver.read_clock(thread, now, stack, repeated),
            Step::RangeStarts(index) => {
                let range = &workload.ranges[index as usize];
                let started = self.driver.start_range(range.thread, range.name.clone(), range.depth);
                self.ranges.extend(started.map(|started| (index, started)));
            }
            Step::RangeEnds(index) => {
                if let Some(started) = self.ranges.remove(&index) {
                    self.driver.end_range(thread, started);
                }
            }
        }
        self.end_step(thread)
    }

    fn end_step(&mut self, thread: ThreadId) -> (Phase<'a>, Option<Time>) {
        let done = &mut self.threads[thread as usize].done;
        self.stalled.extend(self.followers.remove(&(thread, done.len() as u32)).into_iter().flatten());
        done.push(self.driver.host.last_span(thread));
        self.wake_stalled();
        (Phase::Between, Some(self.driver.now()))
    }

    fn finish_thread(&mut self, thread: ThreadId) {
        self.driver.end_thread(thread);
        self.unfinished -= 1;
        if self.unfinished == 0 {
            self.driver.exit();
        }
    }

    fn wake_stalled(&mut self) {
        let now = self.driver.now();
        self.due.extend(self.stalled.drain(..).map(|thread| (now, Due::Thread(thread))));
    }

    /// Whether every command that the call waits for, or makes work wait for, has been issued or is its own.
    fn has_all_it_names(&self, call: &Call) -> bool {
        let mut own = BTreeSet::new();
        call.requests.iter().all(|request| {
            let is_issued = |id: CommandId| self.operations[id as usize].is_some() || own.contains(&id);
            match request {
                Request::Issue(id) => {
                    let is_ready =
                        self.workload.commands[*id as usize].after.iter().all(|edge| is_issued(edge.on));
                    own.insert(*id);
                    is_ready
                }
                Request::Synchronize(Scope::Commands(ids))
                | Request::Drain(Scope::Commands(ids))
                | Request::Query(Scope::Commands(ids)) => ids.iter().copied().all(is_issued),
                _ => true,
            }
        })
    }

    fn request(&mut self, active: &mut ActiveCall, call: &Call, request: &Request) {
        let request = match request {
            Request::Issue(id) => return self.issue(active, *id),
            Request::Synchronize(scope) => Request::Synchronize(self.scope(scope)),
            Request::Drain(scope) => Request::Drain(self.scope(scope)),
            Request::Query(scope) => Request::Query(self.scope(scope)),
            other => other.clone(),
        };
        let has_succeeded = matches!(request, Request::Query(_)) && call.status == 0;
        self.driver.request(active, request);
        if has_succeeded {
            active.await_answer();
        }
    }

    fn scope(&self, scope: &Scope) -> Scope {
        match scope {
            Scope::Commands(ids) => {
                Scope::Commands(ids.iter().filter_map(|&id| self.operations[id as usize]).collect())
            }
            other => other.clone(),
        }
    }

    fn issue(&mut self, active: &mut ActiveCall, id: CommandId) {
        let mut command = self.workload.commands[id as usize].clone();
        for edge in &mut command.after {
            edge.on =
                self.operations[edge.on as usize].expect("a call waits until all that it names is issued");
        }
        if let Work::Wait { record, .. } = &mut command.work {
            *record = record.and_then(|record| self.operations[record as usize]);
        }
        let host_function = command.length.filter(|_| command.work == Work::HostFunction);
        let operation = self.driver.issue(active, command);
        self.driver.add_blank_blocks(operation);
        self.host_functions.extend(host_function.map(|length| (operation, length)));
        self.operations[id as usize] = Some(operation);
    }
}
