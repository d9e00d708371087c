//! Library kernels that are computed here instead of being executed: matrix products and radix sorts.
//!
//! Each is one kernel to the driver, with the counts that a tuned kernel would have. Its values are
//! computed when its first blocks are placed, a slice at a time so that the run can be stopped.

mod matrix;
mod product;
mod sorting;

pub(crate) use product::Product;
pub(crate) use sorting::Sorting;

use crate::api::migrate_for_kernel;
use crate::call::Call;
use crate::commands::{Command, Place};
use crate::copy::{Area, Extent};
use crate::faults::report_fault;
use crate::machine::Machine;
use crate::repeats::{Attempt, Key, Plan, Reach};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use streamlanes_model::workload::{self, BlockRun, BlockShape, Chain, Counts, Kernel, Latency, Work};
use streamlanes_model::{OperationId, Time};
use streamlanes_vm::{Access, Accessor, Fault, Memory};

const THREADS: u32 = 256;
const SECTOR_BYTES: u64 = 32;
/// While estimating, a routine that takes no more fuel than this is still computed.
const ALWAYS_COMPUTED: u64 = 200_000;

pub(crate) struct Routine {
    pub task: Task,
    /// The words that the task was read from.
    pub key: Key,
    pub label: Rc<str>,
    pub length: Option<Time>,
}

pub(crate) enum Task {
    Product(Product),
    Sorting(Sorting),
}

/// What is read, and what is written.
pub(crate) type Footprint = [Vec<(Area, Extent)>; 2];

/// What all blocks do together, and the chain of each.
struct Cost {
    blocks: u64,
    counts: Counts,
    chain: Chain,
}

/// A routine's values, partly computed.
trait Computation {
    /// Does a slice of the work and gives its fuel, or `None` once there is no more.
    fn advance(&mut self, memory: &mut Memory) -> Result<Option<u64>, Fault>;
    /// About how much fuel all of it takes.
    fn fuel(&self) -> u64;
}

struct Computing {
    id: OperationId,
    computation: Box<dyn Computation>,
    /// What it has taken so far.
    fuel: u64,
    /// If it may be recorded.
    attempt: Option<(Attempt, Rc<Reach>)>,
}

#[derive(Default)]
pub(crate) struct Routines {
    computing: Option<Computing>,
    /// Of those that have started and not ended.
    pub footprints: FxHashMap<OperationId, Footprint>,
}

/// A fault that is not fatal has been reported with the footprint's.
fn tolerated(result: Result<(), Fault>) -> Result<(), Fault> {
    result.or_else(|fault| if fault.fatal { Err(fault) } else { Ok(()) })
}

fn is_all_zero(memory: &Memory, address: u64, bytes: u64) -> bool {
    const PIECE: usize = 1 << 14;
    let zeros = [0; PIECE];
    let mut piece = [0; PIECE];
    (0..bytes).step_by(PIECE).all(|done| {
        let piece = &mut piece[..(bytes - done).min(PIECE as u64) as usize];
        memory.read(address + done, piece).is_ok() && *piece == zeros[..piece.len()]
    })
}

impl Task {
    /// The addresses that the call was given.
    fn pointers(&self) -> Vec<u64> {
        match self {
            Self::Product(product) => product.pointers(),
            Self::Sorting(sorting) => sorting.pointers(),
        }
    }

    fn start(&self, memory: &Memory) -> Result<(Footprint, Box<dyn Computation>), Fault> {
        match self {
            Self::Product(product) => product.start(memory),
            Self::Sorting(sorting) => Ok(sorting.start()),
        }
    }
}

impl Machine {
    pub fn routine_blocks_placed(&mut self, id: OperationId, routine: &Routine) {
        if let Entry::Vacant(footprint) = self.gpu.routines.footprints.entry(id) {
            footprint.insert(Footprint::default());
            if let Err(fault) = self.start_routine(id, routine) {
                self.kernel_faulted(id, &fault);
            }
        }
        self.gpu.unsettled.insert(id);
    }

    fn start_routine(&mut self, id: OperationId, routine: &Routine) -> Result<(), Fault> {
        let by = Accessor::Device(self.driver.stream(self.driver.operation(id).stream).device);
        let named =
            |fault: Fault| Fault { message: format!("{}: {}", routine.label, fault.message), ..fault };
        let (footprint, computation) = routine.task.start(&self.memory).map_err(named)?;
        for (parts, write) in footprint.iter().zip([false, true]) {
            for &(area, extent) in parts {
                match self.memory.check(Access { by, address: area.address, bytes: area.span(extent), write })
                {
                    Err(fault) if fault.fatal => return Err(named(fault)),
                    Err(fault) => report_fault(self, &named(fault), Some(id)),
                    Ok(()) => {}
                }
            }
        }
        if let Some(checks) = &mut self.checks {
            footprint[1].iter().for_each(|&(area, extent)| checks.filled(area, extent));
        }
        let [reads, writes] = footprint
            .each_ref()
            .map(|parts| parts.iter().map(|&(area, extent)| area.range(extent)).collect());
        let reach = Rc::new(Reach::new(reads, writes));
        self.buffers.set_accesses(id, &reach, false, &self.memory, &mut self.driver);
        let is_unknown =
            |&(area, extent): &(Area, Extent)| self.memory.has_unknown(area.address, area.span(extent));
        let has_unknown_input = self.unknowns.estimated && footprint[0].iter().any(is_unknown);
        self.gpu.routines.footprints.insert(id, footprint);
        if has_unknown_input {
            self.leave_routine_unknown(id);
            return Ok(());
        }
        // A recording would leave unknown bytes so, where computing writes over them.
        let may_repeat = self.gpu.repeats_work && !self.unknowns.estimated;
        let plan = may_repeat.then(|| {
            self.gpu.recordings.plan(routine.key.clone(), &routine.task.pointers(), by, &self.memory)
        });
        let attempt = match plan {
            Some(Plan::Repeat(recording)) => {
                self.fuel.used += reach.fuel();
                self.memory.set_agent(crate::Agent::Operation(id));
                return recording.apply(&mut self.memory);
            }
            Some(Plan::Execute(attempt)) => Some((attempt, reach)),
            None => None,
        };
        self.gpu.routines.computing = Some(Computing { id, computation, fuel: 0, attempt });
        Ok(())
    }

    fn leave_routine_unknown(&mut self, id: OperationId) {
        self.unknowns.estimated = true;
        if !self.unknowns.host_is_in_doubt() {
            for &(area, extent) in &self.gpu.routines.footprints[&id][1] {
                self.memory.mark_unknown(area.address, area.span(extent));
            }
        }
    }

    /// Does a slice of the routine that is being computed, and says whether there was one.
    pub fn compute_routine(&mut self) -> bool {
        let Some(Computing { id, mut computation, fuel, attempt }) = self.gpu.routines.computing.take()
        else {
            return false;
        };
        if self.fuel.is_estimating() && computation.fuel() > ALWAYS_COMPUTED {
            self.leave_routine_unknown(id);
            return true;
        }
        self.memory.set_agent(crate::Agent::Operation(id));
        match computation.advance(&mut self.memory) {
            Ok(Some(more)) => {
                self.fuel.used += more;
                self.fuel.foresee(fuel + more, fuel + more, computation.fuel());
                self.gpu.routines.computing = Some(Computing { id, computation, fuel: fuel + more, attempt });
            }
            Ok(None) => {
                if let Some((attempt, reach)) = attempt {
                    self.gpu.recordings.conclude(attempt, &reach, fuel, Some(()), &self.memory);
                }
            }
            Err(fault) => self.kernel_faulted(id, &fault),
        }
        true
    }
}

pub(crate) fn plan_routine(
    machine: &mut Machine,
    call: &mut Call,
    place: Place,
    routine: &Routine,
) -> workload::Command {
    let pointers = routine.task.pointers();
    migrate_for_kernel(machine, call, &place, &pointers);
    let Cost { blocks, counts, chain } = match &routine.task {
        Task::Product(product) => product.cost(machine.driver.profile()),
        Task::Sorting(sorting) => sorting.cost(),
    };
    let kernel = Kernel {
        grid: [blocks as u32, 1, 1],
        block: [THREADS, 1, 1],
        shape: BlockShape { threads: THREADS, ..BlockShape::default() },
        cooperative: false,
        runs: vec![BlockRun { blocks: 0..blocks, counts, latency: Latency::Chain(chain) }],
        waits: None,
    };
    // Until it starts, it may touch all that it was given.
    let given: Vec<_> = pointers
        .iter()
        .filter_map(|&address| machine.buffers.range(address, u64::MAX, &machine.memory))
        .collect();
    let planned = machine.plan(call, place, Work::Kernel(kernel), routine.label.to_string());
    workload::Command { length: routine.length, reads: given.clone(), writes: given, ..planned }
}

impl Command {
    /// Whether it runs on the SMs.
    pub fn is_kernel(&self) -> bool {
        matches!(self, Self::Kernel(_) | Self::Routine(_) | Self::Condensed(_))
    }
}
