//! What a run that follows a schedule, or one that has hung, needs to know of running kernels.

use super::RunningKernel;
use crate::gpu_work::GpuWork;
use streamlanes_driver::Driver;
use streamlanes_model::OperationId;
use streamlanes_vm::{Executable, Memory, Part, Readiness};

impl RunningKernel {
    pub fn polled_addresses(&self) -> Vec<u64> {
        self.grid.polled()
    }

    pub fn goes_on_by_itself(&self) -> bool {
        self.wake.is_some()
    }

    /// Whether memory has changed under some of its polling lanes.
    pub fn is_disturbed(&mut self, executable: &Executable, memory: &mut Memory) -> bool {
        self.grid.is_disturbed(executable, memory)
    }

    /// How many of its blocks have not been resident yet.
    pub fn unplaced(&self) -> u64 {
        self.blocks - self.placed
    }

    /// Who in it can take a turn: the kernel itself, or if `by_warp` is set, its warps or blocks.
    pub fn readiness(
        &mut self,
        executable: &Executable,
        memory: &mut Memory,
        by_warp: Option<bool>,
    ) -> Vec<(Option<Part>, Readiness)> {
        let whole = match (by_warp, self.polled, self.wake) {
            _ if self.finished >= self.placed => return Vec::new(),
            (Some(by_warp), ..) => {
                return self
                    .grid
                    .parts(executable, memory, by_warp)
                    .into_iter()
                    .map(|(part, it)| (Some(part), it))
                    .collect();
            }
            (None, None, Some(_)) => Readiness::Ready,
            _ if self.grid.is_disturbed(executable, memory) => Readiness::Ready,
            (.., Some(_)) => Readiness::Patient,
            _ => Readiness::Polling,
        };
        vec![(None, whole)]
    }
}

impl GpuWork {
    /// Makes a kernel go on `at_once`, or else when it gives up polling.
    pub fn rouse_kernel(&mut self, id: OperationId, at_once: bool, memory: &Memory, driver: &Driver) {
        let cycle = driver.costs().cycle_at(driver.now());
        let Some(kernel) = self.kernels.get_mut(&id) else { return };
        kernel.polled = kernel.polled.map(|_| memory.version());
        kernel.wake = if at_once { Some(cycle) } else { kernel.wake };
    }
}
