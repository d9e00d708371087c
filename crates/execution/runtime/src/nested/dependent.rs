//! Programmatic dependent launch. Kernels and the runtime talk through the variables of `runtime/dependent.h`,
//! which stand for those of whichever kernel is running.

use super::variable;
use crate::call::ReadValues;
use rustc_hash::FxHashMap;
use streamlanes_driver::Driver;
use streamlanes_ir::{GlobalId, Program};
use streamlanes_model::OperationId;
use streamlanes_vm::{Executable, Memory};

const PRIMARY_RUNS: &str = "__sl_primary_runs";
/// How many blocks have triggered, and the latest cycle at which one did.
const TRIGGERS: &str = "__sl_triggers";

pub(crate) struct DependentLaunches {
    primary_runs: Option<GlobalId>,
    triggers: Option<GlobalId>,
    /// What each running kernel has put into `triggers` so far.
    triggered: FxHashMap<OperationId, [u64; 2]>,
    /// The kernel that each may overlap, until that has ended.
    primaries: FxHashMap<OperationId, OperationId>,
}

impl DependentLaunches {
    pub fn new(program: &Program) -> Self {
        Self {
            primary_runs: variable(program, PRIMARY_RUNS),
            triggers: variable(program, TRIGGERS),
            triggered: FxHashMap::default(),
            primaries: FxHashMap::default(),
        }
    }

    pub fn is_used(&self) -> bool {
        self.primary_runs.is_some() || self.triggers.is_some()
    }

    /// A kernel that may overlap the one before it has been issued.
    pub fn follower_issued(&mut self, id: OperationId, driver: &Driver) {
        let primary = driver.scheduler().primary(id);
        self.primaries.extend(primary.map(|primary| (id, primary)));
    }

    /// Call it before each stretch of a kernel's work.
    pub fn show_primary(&self, id: OperationId, device: u32, executable: &Executable, memory: &mut Memory) {
        let Some(variable) = self.primary_runs else { return };
        let address = executable.global_address(variable, device);
        let runs = u64::from(self.primaries.contains_key(&id));
        // Every write wakes the kernels that poll.
        if memory.read_word(address) != Ok(runs) {
            memory.write(address, &runs.to_le_bytes()).ok();
        }
    }

    /// Call it after each stretch of the work of a kernel with so many blocks. Once all of them have triggered,
    /// it gives the cycle at which the last did.
    pub fn collect_triggers(
        &mut self,
        id: OperationId,
        device: u32,
        blocks: u64,
        executable: &Executable,
        memory: &mut Memory,
    ) -> Option<u64> {
        let address = executable.global_address(self.triggers?, device);
        let Ok([count @ (1..), cycle]) = memory.read_words(address) else { return None };
        memory.write(address, &[0; 16]).ok();
        let [all, latest] = self.triggered.entry(id).or_default();
        *all += count;
        *latest = cycle.max(*latest);
        (*all >= blocks).then_some(*latest)
    }

    /// Gives the kernel that was allowed to overlap this operation, if any.
    pub(super) fn primary_ended(
        &mut self,
        id: OperationId,
        executable: &Executable,
        memory: &mut Memory,
        driver: &Driver,
    ) -> Option<OperationId> {
        self.triggered.remove(&id);
        let (follower, _) = self.primaries.extract_if(|_, primary| *primary == id).next()?;
        if let Some(variable) = self.primary_runs {
            let device = driver.stream(driver.operation(id).stream).device;
            memory.write(executable.global_address(variable, device), &0_u64.to_le_bytes()).ok();
        }
        Some(follower)
    }
}
