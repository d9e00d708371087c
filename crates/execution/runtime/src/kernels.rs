//! Running the blocks that have become resident, and telling the driver what they did.

mod in_flight;
mod intruders;
mod leaping;
mod repeating;
mod running;
mod sampled_launches;
mod transcript;
mod turns;

pub(crate) use in_flight::InFlight;
pub(crate) use intruders::Intruder;
pub(crate) use repeating::Repetition;
pub(crate) use running::RunningKernel;

use crate::call::Error;
use crate::commands::Command;
use crate::faults::report_fault;
use crate::guide::Guide;
use crate::journal::Agent;
use crate::machine::Machine;
use crate::nested::collect_children;
use std::ops::Range;
use streamlanes_model::workload::{BlockRun, Dependence, Latency};
use streamlanes_model::{Ending, Fact, OperationId, Time};
use streamlanes_vm::{Fault, FaultKind, Finished, GridStop, Part, PartEnd, Print};

/// How far a kernel's atomics may run ahead of everything else, at the least.
const QUANTUM: Time = 1_000;
/// What placing and costing takes in fuel: for each run of like blocks, and for each block.
const RUN_FUEL: u64 = 1_500;
const BLOCK_FUEL: u64 = 15;
/// A kernel in which some blocks poll keeps its turn if others go on within this time.
const BRIEF: Time = 200_000;

/// What a stretch of a kernel's work has given.
struct Progress {
    stop: GridStop,
    end: PartEnd,
    finished: Vec<Finished>,
    prints: Vec<Print>,
    faults: Vec<Fault>,
}

impl Progress {
    fn plain(stop: GridStop, finished: Vec<Finished>) -> Self {
        Self { stop, end: PartEnd::Plain, finished, prints: Vec::new(), faults: Vec::new() }
    }
}

impl Machine {
    pub fn blocks_placed(&mut self, id: OperationId, blocks: Range<u64>) {
        if self.cuda.fault.is_some() {
            return self.driver.abandon_blocks(id, 0);
        }
        let now = self.now();
        let Some(issued) = self.gpu.issued.get(&id) else { return };
        if let Command::Routine(routine) = &issued.command {
            return self.routine_blocks_placed(id, &routine.clone());
        }
        let Command::Kernel(launch) = &issued.command else {
            // All that its blocks do was known at its issue.
            self.gpu.unsettled.insert(id);
            return;
        };
        let kernel = self
            .gpu
            .kernels
            .entry(id)
            .or_insert_with(|| RunningKernel::new(launch, now, &self.executable, &mut self.memory));
        let cycle = self.driver.costs().cycle_at(now);
        if let Some(checks) = self.checks.as_mut().filter(|_| kernel.placed == 0) {
            let check = checks.plan(&launch.launch, &self.executable, &self.memory, self.fuel.used);
            kernel.grid.check_threads(check);
        }
        kernel.placed = blocks.end;
        if !self.gpu.repetition.is_replayed(id) {
            kernel.grid.start(blocks, cycle);
        }
        kernel.wake = Some(cycle);
    }

    /// The kernel that is due first, and when.
    pub fn next_kernel(&self, except: Option<OperationId>) -> Option<(Time, OperationId)> {
        let due = |(&id, kernel): (&OperationId, &RunningKernel)| {
            let changed = kernel.polled.is_some_and(|seen| seen != self.memory.version());
            let by_memory = changed.then(|| {
                self.host.written_until.max(kernel.last_run + self.driver.costs().overhead(QUANTUM / 4))
            });
            let by_itself = kernel.wake.map(|cycle| self.driver.costs().wake_time(cycle));
            Some((by_itself.into_iter().chain(by_memory).min()?, id))
        };
        self.gpu
            .kernels
            .iter()
            .filter(|&(&id, _)| Some(id) != except && self.may_run(Agent::Operation(id)))
            .filter_map(due)
            .min()
    }

    /// The time up to which nothing else can look at or change what the kernel works on.
    fn kernel_horizon(&self, id: OperationId) -> Option<Time> {
        let now = self.now();
        let scheduled = self
            .driver
            .scheduler()
            .next_time()
            .filter(|_| self.gpu.kernels.len() > 1 || self.driver.scheduler().is_due_beyond_blocks());
        let others = [self.next_kernel(Some(id)).map(|due| due.0), self.next_thread().map(|due| due.0)];
        let polled = self.has_pollers().then_some(now);
        let next = others.into_iter().chain([scheduled, polled]).flatten().min()?;
        let age = now - self.driver.operation(id).started.unwrap_or(now);
        Some(next.max(now) + QUANTUM.max(age / 64))
    }

    pub fn run_kernel(&mut self, id: OperationId) {
        let now = self.now();
        self.memory.set_agent(Agent::Operation(id));
        let Some(kernel) = self.gpu.kernels.get(&id) else { return };
        let device = kernel.device;
        let blocks = kernel.blocks;
        let is_done = kernel.reach.is_some();
        let reached = kernel.wake.filter(|&cycle| self.driver.costs().wake_time(cycle) <= now);
        let cycle = self.driver.costs().cycle_at(now).max(reached.unwrap_or(0));
        let polled = self.gpu.kernels.get_mut(&id).and_then(|kernel| kernel.polled.take());
        let horizon =
            self.kernel_horizon(id).map_or(u64::MAX, |time| self.driver.costs().cycle_at(time).max(cycle));
        let must_wait = !is_done && self.must_catch_up(id, cycle, horizon);
        let Some(kernel) = self.gpu.kernels.get_mut(&id) else { return };
        if must_wait {
            kernel.polled = polled;
            return;
        }
        kernel.wake = None;
        kernel.last_run = now;

        self.unknowns.spread(id, false, &self.gpu, &self.executable, &mut self.memory);
        let part = self.guide.as_mut().and_then(Guide::take_part);
        let idle = is_done.then(|| Progress::plain(GridStop::Idle, Vec::new()));
        let progress = idle.or_else(|| {
            self.gpu.replay_blocks(
                id,
                cycle,
                &mut self.memory,
                &mut self.driver,
                &self.fuel,
                &mut self.unknowns,
            )
        });
        let Some(progress) = progress.or_else(|| self.execute_blocks(id, cycle, horizon, part)) else {
            return;
        };
        let Progress { stop, end, finished, prints, faults } = progress;
        self.unknowns.spread(
            id,
            self.gpu.kernels[&id].has_skipped,
            &self.gpu,
            &self.executable,
            &mut self.memory,
        );
        let dependent = &mut self.gpu.nested.dependent;
        if let Some(cycle) =
            dependent.collect_triggers(id, device, blocks, &self.executable, &mut self.memory)
        {
            self.driver.trigger(id, self.driver.costs().time_of(cycle));
        }
        if collect_children(self, id, device) {
            self.gpu.repetition.forget(id);
        }
        self.kernel_has_run(id, part.map(|(part, _)| part), &stop, end);

        // With a schedule, prints come in the order of the turns.
        self.pass_on_prints(id, prints, self.guide.is_some().then_some(now));
        faults.iter().for_each(|fault| report_fault(self, fault, Some(id)));
        finished.into_iter().for_each(|finished| self.blocks_finished(id, finished));
        // A wave is costed as a whole, however the fuel has cut it up.
        match stop {
            GridStop::OutOfFuel => {}
            GridStop::Fault(fault) => {
                self.driver.settle_blocks(id);
                self.kernel_faulted(id, &fault);
            }
            _ => _ = self.gpu.unsettled.insert(id),
        }
    }

    fn execute_blocks(
        &mut self,
        id: OperationId,
        cycle: u64,
        horizon: u64,
        part: Option<(Part, bool)>,
    ) -> Option<Progress> {
        let device = self.gpu.kernels.get(&id)?.device;
        self.gpu.nested.dependent.show_primary(id, device, &self.executable, &mut self.memory);
        let kernel = self.gpu.kernels.get_mut(&id)?;
        let mut budget = self.fuel.budget(horizon);
        let (stop, end) = match part {
            Some(part) => kernel.grid.run_part(&self.executable, &mut self.memory, cycle, &mut budget, part),
            None => (kernel.grid.run(&self.executable, &mut self.memory, cycle, &mut budget), PartEnd::Plain),
        };
        match stop {
            GridStop::OutOfFuel => kernel.wake = Some(cycle),
            GridStop::Waiting { wake, polling } => {
                kernel.wake = wake;
                kernel.polled = polling.then(|| self.memory.version());
            }
            GridStop::Idle | GridStop::Fault(_) => {}
        }
        kernel.has_skipped = kernel.grid.skipped_work();
        let finished = kernel.grid.take_finished();
        let prints = kernel.grid.take_prints();
        let faults = kernel.grid.take_faults();
        let progress = Progress { stop, end, finished, prints, faults };
        let before = self.fuel.used;
        self.fuel.charge(&budget);
        kernel.fuel += self.fuel.used - before;
        let done = progress.finished.iter().map(|run| run.blocks.end - run.blocks.start).sum::<u64>()
            + kernel.finished;
        // Blocks that wait have used fuel too, long before they are done.
        self.fuel.foresee(kernel.fuel, if kernel.shows_pace { kernel.placed } else { done }, kernel.blocks);
        self.gpu.record_blocks(id, &progress, cycle, &mut self.memory);
        Some(progress)
    }

    fn kernel_has_run(&mut self, id: OperationId, part: Option<Part>, stop: &GridStop, end: PartEnd) {
        let waits = match *stop {
            GridStop::Waiting { wake, polling } => {
                polling && wake.is_none_or(|cycle| self.driver.costs().wake_time(cycle) > self.now() + BRIEF)
            }
            _ => false,
        };
        self.has_run((Agent::Operation(id), part), waits);
        if let Some(part) = part.filter(|_| *stop != GridStop::OutOfFuel) {
            self.part_stopped(Agent::Operation(id), part, end);
        }
    }

    /// Each keeps its own time, unless `at` gives one for all.
    fn pass_on_prints(&mut self, id: OperationId, prints: Vec<Print>, at: Option<Time>) {
        let is_known = !self.unknowns.is_in_doubt(Some(id));
        for print in prints.into_iter().filter(|_| is_known) {
            let mut arguments = print.arguments.iter().copied();
            let text = streamlanes_stdlib::format(
                &print.format,
                &mut || arguments.next().unwrap_or(0),
                &self.memory,
            );
            self.fuel.used += 500;
            let time = at.unwrap_or_else(|| self.driver.costs().time_of(print.cycle));
            self.buffer_print(time, id, text.unwrap_or(print.format));
        }
    }

    fn blocks_finished(&mut self, id: OperationId, finished: Finished) {
        let now = self.now();
        let Finished { blocks, end, waited, chain, counts } = finished;
        let Some(kernel) = self.gpu.kernels.get_mut(&id) else { return };
        kernel.finished += blocks.end - blocks.start;
        self.fuel.used += RUN_FUEL + (blocks.end - blocks.start) * BLOCK_FUEL;
        kernel.has_waited |= waited;
        let mut latency = Latency::Chain(chain);
        if kernel.shows_pace || waited {
            let placed = self.driver.placed_at(id, blocks.start).unwrap_or(now);
            let length = self.driver.costs().wake_time(end).saturating_sub(placed);
            latency = Latency::Clocked { length, known_after: now - placed, waited };
            self.driver.depends_on(Dependence::KernelPace);
        }
        if kernel.finished == kernel.blocks {
            let reach = kernel.take_reach();
            let fuel = kernel.fuel;
            let has_skipped = kernel.has_skipped;
            let waits =
                kernel.replayed_waits.take().or_else(|| self.gpu.conclude_waits(id, &self.executable));
            self.conclude_recording(id, &reach, fuel, has_skipped, &waits);
            waits.into_iter().for_each(|waits| self.driver.set_waits(id, waits));
        }
        self.driver.add_blocks(id, BlockRun { blocks, counts, latency });
    }

    pub fn kernel_faulted(&mut self, id: OperationId, fault: &Fault) {
        if self.unknowns.is_in_doubt(Some(id)) && fault.kind != FaultKind::MemoryLimit {
            self.unknowns.give_up_total();
            return self.gpu.abandon_kernel(id, &mut self.driver);
        }
        report_fault(self, fault, Some(id));
        let error = match fault.kind {
            FaultKind::MemoryLimit => return self.end(Ending::Stopped { reason: fault.message.clone() }),
            FaultKind::Assert => {
                self.print(format!("{}\n", fault.message).as_bytes(), true, Some((id, self.now())));
                Error::Assert
            }
            FaultKind::Misaligned => Error::MisalignedAddress,
            FaultKind::BadCall => Error::InvalidPc,
            FaultKind::Trap | FaultKind::BarrierDivergence | FaultKind::DivideByZero => Error::LaunchFailure,
            _ => Error::IllegalAddress,
        };
        self.fail_device(error);
    }

    /// A fault ends every kernel, and all later work does nothing.
    fn fail_device(&mut self, error: Error) {
        self.cuda.fault.get_or_insert(error);
        Vec::from_iter(self.gpu.kernels.keys().copied())
            .into_iter()
            .for_each(|id| self.gpu.abandon_kernel(id, &mut self.driver));
    }

    pub fn kernel_ended(&mut self, id: OperationId) {
        self.release_writes(id);
        let Some(mut kernel) = self.gpu.kernels.remove(&id) else { return };
        kernel.grid.release(&mut self.memory);
        // Addresses may follow from values that were never computed.
        if let Some(report) =
            kernel.grid.take_thread_report().filter(|_| !self.unknowns.is_in_doubt(Some(id)))
            && let Some((checks, reporter)) = self.checker()
        {
            checks.kernel_ended(id, kernel.function, report, reporter);
        }
        self.unknowns.kernel_ended(id);
        self.buffers.record_accesses(
            id,
            kernel.take_reach(),
            kernel.has_skipped,
            &self.executable,
            &self.memory,
            &mut self.driver,
        );
        let length = self.driver.operation(id).started.map_or(0, |start| self.now() - start);
        if self.driver.hardware().trips_watchdog(length) {
            self.recorder.report(Fact::Watchdog { kernel: id }, 0, Some(id), &self.driver);
            self.fail_device(Error::LaunchTimeout);
        }
    }
}
