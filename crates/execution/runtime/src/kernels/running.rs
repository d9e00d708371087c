//! A kernel between its first wave and its end.

use crate::commands::KernelLaunch;
use crate::frames::user_locations;
use crate::gpu_work::GpuWork;
use crate::repeats::Reach;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_driver::Driver;
use streamlanes_ir::{FunctionId, LocationId};
use streamlanes_model::workload::{Loss, Waits};
use streamlanes_model::{OperationId, Time};
use streamlanes_vm::{Executable, Grid, LineWaste, Memory};

pub(crate) struct RunningKernel {
    pub(super) grid: Grid,
    pub(super) blocks: u64,
    pub(super) function: FunctionId,
    pub(super) device: u32,
    pub(super) shows_pace: bool,
    pub(super) has_waited: bool,
    /// Set once it has been replayed to its end from a recording.
    pub(super) replayed_waits: Option<Waits>,
    /// How many blocks have become resident, and how many have run. Some run ahead of being resident.
    pub(super) placed: u64,
    pub(super) finished: u64,
    /// The cycle at which it goes on by itself.
    pub(super) wake: Option<u64>,
    /// While blocks poll memory: the version that they last saw.
    pub(super) polled: Option<u64>,
    pub(super) last_run: Time,
    pub(super) has_run: bool,
    /// What executing it has taken so far.
    pub(super) fuel: u64,
    /// An estimate has left out some of its work.
    pub(super) has_skipped: bool,
    /// Where its arguments that are structs lie, which is elsewhere for each launch.
    pub(super) arguments: Range<u64>,
    /// Known once all its blocks have run.
    pub(super) reach: Option<Rc<Reach>>,
}

impl RunningKernel {
    pub(super) fn new(
        launch: &KernelLaunch,
        now: Time,
        executable: &Executable,
        memory: &mut Memory,
    ) -> Self {
        let frontier = memory.frontier();
        Self {
            grid: Grid::new(executable, memory, launch.launch.clone()),
            arguments: frontier..memory.frontier(),
            blocks: launch.blocks(),
            device: launch.launch.device,
            function: launch.launch.kernel,
            shows_pace: executable.shows_pace(launch.launch.kernel),
            has_waited: false,
            replayed_waits: None,
            placed: 0,
            finished: 0,
            wake: None,
            polled: None,
            last_run: now,
            has_run: false,
            fuel: 0,
            has_skipped: false,
            reach: None,
        }
    }

    pub fn is_polling(&self) -> bool {
        self.polled.is_some()
    }

    pub fn waiting_at(&self) -> Vec<LocationId> {
        self.grid.waiting_at()
    }

    pub(super) fn take_reach(&mut self) -> Rc<Reach> {
        let reach = self.reach.get_or_insert_with(|| {
            let [mut reads, writes] = self.grid.take_reach();
            reads.retain(|range| !self.arguments.contains(&range.start));
            Rc::new(Reach::new(reads, writes))
        });
        reach.clone()
    }
}

impl GpuWork {
    /// Where the time of a kernel went whose last block has been executed, unless it waited.
    pub(super) fn conclude_waits(&mut self, id: OperationId, executable: &Executable) -> Option<Waits> {
        let kernel = self.kernels.get_mut(&id)?;
        let (chain, wastes) = Some(kernel.grid.conclude(executable)).filter(|_| !kernel.has_waited)?;
        let losses = wastes.into_iter().filter_map(|LineWaste { location, waste, counts, chain }| {
            let place = user_locations(executable.program(), &[location]).into_iter().next()?;
            Some(Loss { place, waste, counts, chain })
        });
        Some(Waits { chain, losses: losses.collect() })
    }

    pub(super) fn abandon_kernel(&mut self, id: OperationId, driver: &mut Driver) {
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
        kernel.wake = None;
        kernel.polled = None;
        kernel.finished = kernel.placed;
        self.repetition.forget(id);
        driver.abandon_blocks(id, driver.costs().wake_up());
    }

    /// The name of the oldest running kernel, and the part of its blocks that is done.
    pub fn kernel_progress(&self, driver: &Driver) -> Option<(String, f32)> {
        let (&id, kernel) = self.kernels.iter().find(|(_, kernel)| kernel.finished < kernel.blocks)?;
        Some((driver.operation(id).label.clone(), kernel.finished as f32 / kernel.blocks as f32))
    }
}
