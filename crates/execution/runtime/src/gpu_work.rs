//! What the GPUs have been given and have not finished.

use crate::buffers::BufferTable;
use crate::commands::{Command, Issued, KernelLaunch};
use crate::kernels::{InFlight, Repetition, RunningKernel};
use crate::nested::Nested;
use crate::repeats::Repeats;
use crate::routines::Routines;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use streamlanes_driver::{Driver, Notice};
use streamlanes_ir::Program;
use streamlanes_model::{BufferRange, OperationId};
use streamlanes_vm::Memory;

pub(crate) struct GpuWork {
    /// What each operation has yet to do.
    pub issued: FxHashMap<OperationId, Issued>,
    pub kernels: BTreeMap<OperationId, RunningKernel>,
    /// Kernels that have run at this instant. Their blocks are costed in issue order, whichever ran first.
    pub unsettled: BTreeSet<OperationId>,
    pub in_flight: InFlight,
    pub routines: Routines,
    pub nested: Nested,

    /// Whether work that repeats earlier work is taken from a recording: of a kernel, or of a routine or a copy.
    pub repeats_work: bool,
    pub repetition: Repetition,
    pub recordings: Repeats<()>,
    /// It is answered once kernels have caught up.
    pub postponed: Option<Notice>,
}

impl GpuWork {
    pub fn new(program: &Program) -> Self {
        let nested = Nested::new(program);
        Self {
            issued: FxHashMap::default(),
            kernels: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            in_flight: InFlight::default(),
            routines: Routines::default(),
            repeats_work: !nested.steers_kernels(),
            nested,
            repetition: Repetition::default(),
            recordings: Repeats::default(),
            postponed: None,
        }
    }

    pub fn launch(&self, id: OperationId) -> Option<Rc<KernelLaunch>> {
        match &self.issued.get(&id)?.command {
            Command::Kernel(launch) => Some(launch.clone()),
            _ => None,
        }
    }

    /// What an operation reads and writes. Until a kernel has ended, that is all that its arguments point to.
    pub fn possible_accesses(
        &self,
        id: OperationId,
        buffers: &BufferTable,
        memory: &Memory,
        driver: &Driver,
    ) -> [Vec<BufferRange>; 2] {
        if let Some(launch) = self.launch(id) {
            let reachable =
                launch.pointers.iter().filter_map(|&address| buffers.range(address, u64::MAX, memory));
            let reachable: Vec<_> = reachable.collect();
            return [reachable.clone(), reachable];
        }
        let operation = driver.operation(id);
        [operation.reads.clone(), operation.writes.clone()]
    }

    pub fn yield_memory(&mut self, memory: &Memory) {
        self.repetition.recordings.yield_memory(memory);
        self.recordings.yield_memory(memory);
    }
}
