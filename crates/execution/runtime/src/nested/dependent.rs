//! Programmatic dependent launch. Kernels and the runtime talk through the variables of `runtime/dependent.h`,
//! which stand for those of whichever kernel is running.

use super::variable;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_ir::{GlobalId, Program};
use streamlanes_model::OperationId;

const PRIMARY_RUNS: &str = "__sl_primary_runs";
/// How many blocks have triggered, and the latest cycle at which one did.
const TRIGGERS: &str = "__sl_triggers";

pub(super) struct DependentLaunches {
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
}

impl Machine {
    /// A kernel that may overlap the one before it has been issued.
    pub fn follower_issued(&mut self, id: OperationId) {
        let primary = self.driver.scheduler().primary(id);
        self.gpu.nested.dependent.primaries.extend(primary.map(|primary| (id, primary)));
    }

    /// Call it before each stretch of a kernel's work.
    pub fn show_primary(&mut self, id: OperationId, device: u32) {
        let dependent = &self.gpu.nested.dependent;
        let Some(variable) = dependent.primary_runs else { return };
        let (address, runs) =
            (self.executable.global_address(variable, device), dependent.primaries.contains_key(&id));
        // Every write wakes the kernels that poll.
        if self.read_word(address) != Ok(runs.into()) {
            self.write_word(address, runs.into()).ok();
        }
    }

    /// Call it after each stretch of the work of a kernel with so many blocks.
    pub fn collect_triggers(&mut self, id: OperationId, device: u32, blocks: u64) {
        let Some(variable) = self.gpu.nested.dependent.triggers else { return };
        let address = self.executable.global_address(variable, device);
        let Ok([count @ (1..), cycle]) = self.read_words(address) else { return };
        self.write_bytes(address, &[0; 16]).ok();
        let [all, latest] = self.gpu.nested.dependent.triggered.entry(id).or_default();
        *all += count;
        *latest = cycle.max(*latest);
        if *all >= blocks {
            let time = self.driver.costs().time_of(*latest);
            self.driver.trigger(id, time);
        }
    }

    pub(super) fn primary_ended(&mut self, id: OperationId) {
        let dependent = &mut self.gpu.nested.dependent;
        dependent.triggered.remove(&id);
        let Some((follower, _)) = dependent.primaries.extract_if(|_, primary| *primary == id).next() else {
            return;
        };
        if let Some(variable) = dependent.primary_runs {
            let device = self.driver.stream(self.driver.operation(id).stream).device;
            self.write_word(self.executable.global_address(variable, device), 0).ok();
        }
        self.note_awaited(follower, id);
    }
}
