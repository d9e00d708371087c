//! Waits that CUDA does not promise but some hardware or driver adds. They decide only the timing.

use crate::{Scheduler, Work};
use std::collections::BTreeMap;
use streamlanes_model::{Cause, Dependency, OperationId, StreamId};

/// How many operations fill a WDDM command buffer. The real size is undocumented.
const COMMAND_BUFFER: usize = 32;

#[derive(Default)]
pub(crate) struct Barriers {
    /// Work issued after the barrier waits for the work before it.
    barrier: Option<Barrier>,
    /// The last operation that took an engine, for hardware on which nothing overlaps.
    last_work: Option<OperationId>,
    /// The kernels now being issued back to back: the last of each stream.
    open_run: BTreeMap<StreamId, OperationId>,
    /// Closed runs with a kernel still going, by their first kernel.
    runs: BTreeMap<OperationId, Vec<OperationId>>,
    command_buffer: Vec<OperationId>,
}

struct Barrier {
    first_after: OperationId,
    before: Vec<OperationId>,
    cause: Cause,
}

impl Scheduler {
    /// Keeps the device's later work from overlapping its earlier work.
    pub fn implicit_barrier(&mut self, device: u32) {
        self.set_barrier(device, Cause::ImplicitSync);
    }

    /// Loading waits for all of the device's earlier work, and all later work waits for it.
    pub fn load_kernel(&mut self, device: u32) {
        self.set_barrier(device, Cause::LazyLoading);
    }

    /// Submits the WDDM command buffers, as any query or wait does.
    pub fn submit(&mut self) {
        if self.config.wddm {
            (0..self.config.gpus).for_each(|device| self.submit_device(device));
        }
    }

    pub(crate) fn add_to_command_buffer(&mut self, device: u32, id: OperationId) {
        let buffer = &mut self.devices[device as usize].barriers.command_buffer;
        buffer.push(id);
        if buffer.len() >= COMMAND_BUFFER {
            self.submit_device(device);
        }
    }

    fn submit_device(&mut self, device: u32) {
        let buffer = std::mem::take(&mut self.devices[device as usize].barriers.command_buffer);
        if !buffer.is_empty() {
            buffer.into_iter().for_each(|id| self.remove_obstacle(id, Cause::Batched, None));
            self.set_barrier(device, Cause::Batched);
            self.settle();
        }
    }

    fn set_barrier(&mut self, device: u32, cause: Cause) {
        let earlier = self.devices[device as usize].barriers.barrier.take();
        let (since, mut before) = earlier.map_or((0, Vec::new()), |old| (old.first_after, old.before));
        before.extend(self.device_frontier(device, since));
        before.retain(|&id| !self.has_ended(id));
        let first_after = self.operations.len() as OperationId;
        self.devices[device as usize].barriers.barrier = Some(Barrier { first_after, before, cause });
    }

    /// What the hardware makes a new operation wait for. `previous` came before it in its stream.
    pub(crate) fn hardware_obstacles(
        &mut self,
        id: OperationId,
        stream: StreamId,
        previous: Option<OperationId>,
        device: u32,
        work: Work,
        after: &[Dependency],
    ) -> Vec<(OperationId, Cause)> {
        let barriers = &mut self.devices[device as usize].barriers;
        let mut obstacles = Vec::new();
        if let Some(barrier) = &barriers.barrier
            && previous.is_none_or(|previous| previous < barrier.first_after)
        {
            obstacles.extend(barrier.before.iter().map(|&on| (on, barrier.cause)));
        }
        if self.config.profile.copy_engines == 0 && !matches!(work, Work::Nothing | Work::HostFunction) {
            obstacles.extend(barriers.last_work.replace(id).map(|on| (on, Cause::EngineBusy)));
        }
        if self.config.profile.delayed_signal {
            let going = |kernel: &OperationId| self.operations[*kernel as usize].ended.is_none();
            barriers.runs.retain(|_, run| run.iter().any(going));
            if !barriers.open_run.values().any(going) {
                barriers.open_run.clear();
            }
            if let Work::Kernel { .. } = work {
                barriers.open_run.insert(stream, id);
            } else {
                barriers.close_run();
                let runs = after.iter().filter_map(|edge| barriers.run_with(edge.on));
                obstacles.extend(runs.flatten().map(|&on| (on, Cause::DelayedSignal)));
            }
        }
        obstacles
    }
}

impl Barriers {
    fn close_run(&mut self) {
        let run: Vec<OperationId> = std::mem::take(&mut self.open_run).into_values().collect();
        if let Some(&first) = run.iter().min().filter(|_| run.len() > 1) {
            self.runs.insert(first, run);
        }
    }

    fn run_with(&self, kernel: OperationId) -> Option<&Vec<OperationId>> {
        self.runs.range(..=kernel).next_back().map(|(_, run)| run).filter(|run| run.contains(&kernel))
    }
}
