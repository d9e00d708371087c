//! Running the blocks that have become resident, and telling the driver what they did.

mod accesses;
mod in_flight;
mod intruders;
mod leaping;
mod lending;
mod repeating;
mod transcript;
mod turns;

pub(crate) use in_flight::InFlight;
pub(crate) use intruders::Intruder;
pub(crate) use repeating::Repetition;

pub(crate) use accesses::Unnamed;

use crate::call::Error;
use crate::commands::Command;
use crate::journal::Agent;
use crate::machine::Machine;
use crate::recorder::source_location;
use crate::repeats::Reach;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_ir::{FunctionId, LocationId};
use streamlanes_model::workload::{BlockRun, Dependence, Latency, Loss, Waits};
use streamlanes_model::{Ending, Fact, OperationId, Time};
use streamlanes_vm::{Fault, FaultKind, Finished, Grid, GridStop, LineWaste, Part, PartEnd, Print};

/// How far a kernel's atomics may run ahead of everything else, at the least.
const QUANTUM: Time = 1_000;
/// What placing and costing takes in fuel: for each run of like blocks, and for each block.
const RUN_FUEL: u64 = 1_500;
const BLOCK_FUEL: u64 = 15;
/// Windows ends a kernel that holds the display's GPU for this long.
const WATCHDOG: Time = 2_000_000_000;

pub(crate) struct RunningKernel {
    grid: Grid,
    blocks: u64,
    function: FunctionId,
    device: u32,
    shows_pace: bool,
    has_waited: bool,
    /// Set once it has been told to its end from a recording.
    told_waits: Option<Waits>,
    /// How many blocks have become resident, and how many have run. Some run ahead of being resident.
    placed: u64,
    finished: u64,
    /// The cycle at which it goes on by itself.
    wake: Option<u64>,
    /// While blocks poll memory: the version that they last saw.
    polled: Option<u64>,
    last_run: Time,
    has_run: bool,
    /// What executing it has taken so far.
    fuel: u64,
    /// An estimate has left out some of its work.
    has_skipped: bool,
    /// Where its arguments that are structs lie, which is elsewhere for each launch.
    arguments: Range<u64>,
    /// Known once all its blocks have run.
    reach: Option<Rc<Reach>>,
}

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

impl RunningKernel {
    pub fn is_polling(&self) -> bool {
        self.polled.is_some()
    }

    pub fn waiting_at(&self) -> Vec<LocationId> {
        self.grid.waiting_at()
    }

    fn take_reach(&mut self) -> Rc<Reach> {
        let reach = self.reach.get_or_insert_with(|| {
            let [mut reads, writes] = self.grid.take_reach();
            reads.retain(|range| !self.arguments.contains(&range.start));
            Rc::new(Reach::new(reads, writes))
        });
        reach.clone()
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
        let frontier = self.memory.frontier();
        let kernel = self.gpu.kernels.entry(id).or_insert_with(|| RunningKernel {
            grid: Grid::new(&self.executable, &mut self.memory, launch.launch.clone()),
            arguments: frontier..self.memory.frontier(),
            blocks: launch.blocks(),
            device: launch.launch.device,
            function: launch.launch.kernel,
            shows_pace: self.executable.shows_pace(launch.launch.kernel),
            has_waited: false,
            told_waits: None,
            placed: 0,
            finished: 0,
            wake: None,
            polled: None,
            last_run: now,
            has_run: false,
            fuel: 0,
            has_skipped: false,
            reach: None,
        });
        let cycle = self.driver.costs().cycle_at(now);
        if let Some(checks) = self.checks.as_mut().filter(|_| kernel.placed == 0) {
            let check = checks.plan(&launch.launch, &self.executable, &self.memory, self.fuel.used);
            kernel.grid.check_threads(check);
        }
        kernel.placed = blocks.end;
        if !self.gpu.repetition.is_told(id) {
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
        let (device, blocks, is_done) = (kernel.device, kernel.blocks, kernel.reach.is_some());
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
        (kernel.wake, kernel.last_run) = (None, now);

        self.spread_unknown(id, false);
        let part = self.take_part();
        let idle = is_done.then(|| Progress::plain(GridStop::Idle, Vec::new()));
        let progress = idle.or_else(|| self.tell_blocks(id, cycle));
        let Some(progress) = progress.or_else(|| self.execute_blocks(id, cycle, horizon, part)) else {
            return;
        };
        let Progress { stop, end, finished, prints, faults } = progress;
        self.spread_unknown(id, self.gpu.kernels[&id].has_skipped);
        self.collect_triggers(id, device, blocks);
        if self.collect_children(id, device) {
            self.gpu.repetition.forget(id);
        }
        self.kernel_has_run(id, part.map(|(part, _)| part), &stop, end);

        // With a schedule, prints come in the order of the turns.
        self.pass_on_prints(id, prints, self.guide.is_some().then_some(now));
        faults.iter().for_each(|fault| self.report_fault(fault, Some(id)));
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
        self.show_primary(id, self.gpu.kernels.get(&id)?.device);
        let (kernel, mut budget) = (self.gpu.kernels.get_mut(&id)?, self.fuel.budget(horizon));
        let (stop, end) = match part {
            Some(part) => kernel.grid.run_part(&self.executable, &mut self.memory, cycle, &mut budget, part),
            None => (kernel.grid.run(&self.executable, &mut self.memory, cycle, &mut budget), PartEnd::Plain),
        };
        match stop {
            GridStop::OutOfFuel => kernel.wake = Some(cycle),
            GridStop::Waiting { wake, polling } => {
                (kernel.wake, kernel.polled) = (wake, polling.then(|| self.memory.version()));
            }
            GridStop::Idle | GridStop::Fault(_) => {}
        }
        kernel.has_skipped = kernel.grid.skipped_work();
        let (finished, prints, faults) =
            (kernel.grid.take_finished(), kernel.grid.take_prints(), kernel.grid.take_faults());
        let (progress, before) = (Progress { stop, end, finished, prints, faults }, self.fuel.used);
        self.fuel.charge(&budget);
        kernel.fuel += self.fuel.used - before;
        let done = progress.finished.iter().map(|run| run.blocks.end - run.blocks.start).sum::<u64>()
            + kernel.finished;
        // Blocks that wait have used fuel too, long before they are done.
        self.fuel.foresee(kernel.fuel, if kernel.shows_pace { kernel.placed } else { done }, kernel.blocks);
        self.record_blocks(id, &progress, cycle);
        Some(progress)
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
            let (reach, fuel, has_skipped) = (kernel.take_reach(), kernel.fuel, kernel.has_skipped);
            let waits = kernel.told_waits.take().or_else(|| self.conclude_waits(id));
            self.conclude_recording(id, &reach, fuel, has_skipped, &waits);
            waits.into_iter().for_each(|waits| self.driver.set_waits(id, waits));
        }
        self.driver.add_blocks(id, BlockRun { blocks, counts, latency });
    }

    /// Where the time of a kernel went whose last block has been executed, unless it waited.
    fn conclude_waits(&mut self, id: OperationId) -> Option<Waits> {
        let kernel = self.gpu.kernels.get_mut(&id)?;
        let (chain, wastes) = Some(kernel.grid.conclude(&self.executable)).filter(|_| !kernel.has_waited)?;
        let losses = wastes.into_iter().filter_map(|LineWaste { location, waste, counts, chain }| {
            let place = source_location(self.executable.program(), self.user_frames(&[location]).first()?);
            Some(Loss { place, waste, counts, chain })
        });
        Some(Waits { chain, losses: losses.collect() })
    }

    pub fn kernel_faulted(&mut self, id: OperationId, fault: &Fault) {
        if self.unknowns.is_in_doubt(Some(id)) && fault.kind != FaultKind::MemoryLimit {
            self.unknowns.give_up_total();
            return self.abandon_kernel(id);
        }
        self.report_fault(fault, Some(id));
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
        Vec::from_iter(self.gpu.kernels.keys().copied()).into_iter().for_each(|id| self.abandon_kernel(id));
    }

    fn abandon_kernel(&mut self, id: OperationId) {
        let Some(kernel) = self.gpu.kernels.get_mut(&id) else { return };
        kernel.wake = None;
        kernel.polled = None;
        kernel.finished = kernel.placed;
        self.gpu.repetition.forget(id);
        self.driver.abandon_blocks(id, self.driver.costs().wake_up());
    }

    pub fn kernel_ended(&mut self, id: OperationId) {
        self.release_writes(id);
        let Some(mut kernel) = self.gpu.kernels.remove(&id) else { return };
        kernel.grid.release(&mut self.memory);
        // Addresses may follow from values that were never computed.
        if let Some(report) =
            kernel.grid.take_thread_report().filter(|_| !self.unknowns.is_in_doubt(Some(id)))
        {
            self.check_threads(id, kernel.function, report);
        }
        self.unknowns.kernel_ended(id);
        self.record_accesses(id, kernel.take_reach(), kernel.has_skipped);
        let operation = self.driver.operation(id);
        if self.driver.hardware().wddm && operation.started.is_some_and(|start| self.now() - start > WATCHDOG)
        {
            self.report(Fact::Watchdog { kernel: id }, &[], Some(id));
            self.fail_device(Error::LaunchTimeout);
        }
    }

    /// The name of the oldest running kernel, and the part of its blocks that is done.
    pub fn kernel_progress(&self) -> Option<(String, f32)> {
        let (&id, kernel) = self.gpu.kernels.iter().find(|(_, kernel)| kernel.finished < kernel.blocks)?;
        Some((self.driver.operation(id).label.clone(), kernel.finished as f32 / kernel.blocks as f32))
    }
}
