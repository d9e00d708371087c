//! Running the blocks that the scheduler has made resident, and telling it what they cost.

mod turns;

use crate::call::Error;
use crate::commands::Command;
use crate::journal::Doer;
use crate::kernel_cost::{block_cost, cycles_at, time_at};
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;
use streamlanes_ir::LocationId;
use streamlanes_model::{Ending, OperationId, Severity, Time, UNIT};
use streamlanes_scheduler::{BlockCost, blocks_per_sm};
use streamlanes_vm::{Fault, FaultKind, Finished, Grid, GridStop, PartEnd};

/// How far a kernel's atomics may run ahead of everything else, at the least.
const QUANTUM: Time = 1_000;
/// In the "ideal units" mode a kernel's waits end on multiples of this, which hides its own few cycles.
const IDEAL_GRAIN: Time = UNIT / 200;
/// Windows ends a kernel that holds the display's GPU for this long.
const WATCHDOG: Time = 2_000_000_000;

pub(crate) struct RunningKernel {
    grid: Grid,
    blocks: u64,
    /// How many blocks the empty GPU holds, and its length in the "ideal units" mode.
    capacity: u64,
    ideal_length: Time,
    /// Resident blocks that have not finished: the end of each run of them, by its start.
    unfinished: BTreeMap<u64, u64>,
    finished: u64,
    /// The cycle at which it goes on by itself.
    wake: Option<u64>,
    /// While blocks poll memory: the version that they last saw.
    polled: Option<u64>,
    last_run: Time,
    /// What `READS` and `WRITES` said, as address, bytes and whether it is a write.
    declared: FxHashSet<(u64, u64, bool)>,
}

impl RunningKernel {
    pub fn is_polling(&self) -> bool {
        self.polled.is_some()
    }

    pub fn waiting_at(&self) -> Vec<LocationId> {
        self.grid.waiting_at()
    }

    fn mark_finished(&mut self, blocks: &Range<u64>) {
        self.finished += blocks.end - blocks.start;
        while let Some((&start, &end)) = self.unfinished.range(..blocks.end).next_back()
            && end > blocks.start
        {
            self.unfinished.remove(&start);
            let left_over = [(start, blocks.start), (blocks.end, end)];
            self.unfinished.extend(left_over.into_iter().filter(|(from, to)| from < to));
        }
    }

    /// A block's part of the kernel's length, such that its waves add up exactly.
    fn ideal_block_length(&self, block: u64) -> Time {
        let (wave, waves) = (block / self.capacity, self.blocks.div_ceil(self.capacity));
        let until = |wave| (u128::from(self.ideal_length) * u128::from(wave) / u128::from(waves)) as Time;
        until(wave + 1) - until(wave)
    }
}

impl Machine {
    pub fn blocks_placed(&mut self, id: OperationId, blocks: Range<u64>) {
        if self.cuda.fault.is_some() {
            self.scheduler.abandon_blocks(id);
            return self.scheduler.finish_blocks(id, blocks, BlockCost::default());
        }
        let now = self.now();
        let Some(issued) = self.issued.get(&id) else { return };
        let Command::Kernel(launch) = &issued.command else { return };
        let kernel = self.kernels.entry(id).or_insert_with(|| RunningKernel {
            grid: Grid::new(&self.executable, &mut self.memory, launch.launch.clone()),
            blocks: launch.blocks(),
            capacity: u64::from(blocks_per_sm(&self.profile, launch.shape) * self.profile.sms),
            ideal_length: launch.ideal_length,
            unfinished: BTreeMap::new(),
            finished: 0,
            wake: None,
            polled: None,
            last_run: now,
            declared: FxHashSet::default(),
        });
        let cycle = cycles_at(&self.profile, now);
        kernel.grid.start(blocks.clone(), cycle);
        kernel.unfinished.insert(blocks.start, blocks.end);
        kernel.wake = Some(cycle);
    }

    /// The kernel that is due first, and when.
    pub fn next_kernel(&self, except: Option<OperationId>) -> Option<(Time, OperationId)> {
        let due = |(&id, kernel): (&OperationId, &RunningKernel)| {
            let changed = kernel.polled.is_some_and(|seen| seen != self.memory.version());
            let by_memory =
                changed.then(|| self.written_until.max(kernel.last_run + self.overhead(QUANTUM / 4)));
            let by_itself = kernel.wake.map(|cycle| self.device_time(cycle));
            Some((by_itself.into_iter().chain(by_memory).min()?, id))
        };
        self.kernels
            .iter()
            .filter(|&(&id, _)| Some(id) != except && self.may_run(Doer::Operation(id)))
            .filter_map(due)
            .min()
    }

    fn device_time(&self, cycle: u64) -> Time {
        let time = time_at(&self.profile, cycle);
        if self.settings.ideal_units { (time + IDEAL_GRAIN / 2) / IDEAL_GRAIN * IDEAL_GRAIN } else { time }
    }

    /// The time up to which nothing else can look at or change what the kernel works on.
    fn kernel_horizon(&self, id: OperationId) -> Option<Time> {
        let now = self.now();
        let scheduled = self
            .scheduler
            .next_time()
            .filter(|_| self.kernels.len() > 1 || self.scheduler.is_due_beyond_blocks());
        let others = [self.next_kernel(Some(id)).map(|due| due.0), self.next_thread().map(|due| due.0)];
        let polled = self.has_pollers().then_some(now);
        let next = others.into_iter().chain([scheduled, polled]).flatten().min()?;
        let age = now - self.scheduler.operation(id).started.unwrap_or(now);
        Some(next.max(now) + QUANTUM.max(age / 64))
    }

    pub fn run_kernel(&mut self, id: OperationId) {
        let now = self.now();
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
        let wake = kernel.wake.take();
        (kernel.polled, kernel.last_run) = (None, now);
        let reached = wake.filter(|&cycle| self.device_time(cycle) <= now);
        let cycle = cycles_at(&self.profile, now).max(reached.unwrap_or(0));
        let horizon =
            self.kernel_horizon(id).map_or(u64::MAX, |time| cycles_at(&self.profile, time).max(cycle));
        let mut budget = self.budget(horizon);

        self.spread_unknown(id, false);
        let part = self.take_part();
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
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
        kernel.declared.extend(kernel.grid.take_declared());
        let has_skipped = kernel.grid.skipped_work();
        let (finished, prints, faults) =
            (kernel.grid.take_finished(), kernel.grid.take_prints(), kernel.grid.take_faults());
        self.charge(&budget);
        self.spread_unknown(id, has_skipped);
        let is_known = !self.unknowns.is_in_doubt(Some(id));
        self.kernel_has_run(id, part.map(|(part, _)| part), &stop, end);

        for print in prints.into_iter().filter(|_| is_known) {
            let mut arguments = print.arguments.iter().copied();
            let text = streamlanes_stdlib::format(
                &print.format,
                &mut || arguments.next().unwrap_or(0),
                &self.memory,
            );
            self.fuel_used += 500;
            // With a schedule, prints come in the order of the turns.
            let time = if self.guide.is_some() { now } else { time_at(&self.profile, print.cycle) };
            self.buffer_print(time, id, text.unwrap_or(print.format));
        }
        faults.iter().for_each(|fault| self.report_fault(fault, Some(id)));
        finished.into_iter().for_each(|finished| self.blocks_finished(id, finished));
        if let GridStop::Fault(fault) = stop {
            self.kernel_faulted(id, &fault);
        }
    }

    fn blocks_finished(&mut self, id: OperationId, finished: Finished) {
        let (now, end, peer_speed) = (self.now(), self.device_time(finished.end), self.peer_speed());
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
        kernel.mark_finished(&finished.blocks);
        self.fuel_used += (finished.blocks.end - finished.blocks.start) * 10;
        let cost = if !self.settings.ideal_units {
            block_cost(&self.profile, &finished.counts, end + self.profile.start_latency / 4, peer_speed)
        } else if finished.waited {
            BlockCost { earliest_end: end, ..BlockCost::default() }
        } else {
            BlockCost {
                earliest_end: now + kernel.ideal_block_length(finished.blocks.start),
                ..BlockCost::default()
            }
        };
        self.scheduler.finish_blocks(id, finished.blocks, cost);
    }

    fn kernel_faulted(&mut self, id: OperationId, fault: &Fault) {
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
        Vec::from_iter(self.kernels.keys().copied()).into_iter().for_each(|id| self.abandon_kernel(id));
    }

    fn abandon_kernel(&mut self, id: OperationId) {
        let earliest_end = self.now() + self.profile.start_latency;
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
        (kernel.wake, kernel.polled) = (None, None);
        self.scheduler.abandon_blocks(id);
        for (start, end) in std::mem::take(&mut kernel.unfinished) {
            self.scheduler.finish_blocks(id, start..end, BlockCost { earliest_end, ..BlockCost::default() });
        }
    }

    pub fn kernel_ended(&mut self, id: OperationId) {
        let Some(mut kernel) = self.kernels.remove(&id) else { return };
        kernel.grid.release(&mut self.memory);
        self.unknowns.kernel_ended(id);
        if !kernel.declared.is_empty() {
            let mut declared = Vec::from_iter(kernel.declared);
            declared.sort_unstable();
            let [reads, writes] = [false, true].map(|writing| {
                let ranges = declared.iter().filter(|&&(.., write)| write == writing);
                ranges.filter_map(|&(address, bytes, _)| self.buffer_range(address, bytes)).collect()
            });
            self.scheduler.set_accesses(id, reads, writes);
        }
        let operation = self.scheduler.operation(id);
        if self.settings.wddm && operation.started.is_some_and(|start| self.now() - start > WATCHDOG) {
            let message = format!(
                "{} runs for more than two seconds, so Windows ends it with cudaErrorLaunchTimeout.",
                operation.label
            );
            self.report("watchdog", Severity::Error, message, &[], Some(id));
            self.fail_device(Error::LaunchTimeout);
        }
    }

    /// The name of the oldest running kernel, and the part of its blocks that is done.
    pub fn kernel_progress(&self) -> Option<(String, f32)> {
        let (&id, kernel) = self.kernels.iter().find(|(_, kernel)| kernel.finished < kernel.blocks)?;
        Some((self.scheduler.operation(id).label.clone(), kernel.finished as f32 / kernel.blocks as f32))
    }
}
