//! Kernels. All the lanes of a block run together, many for each instruction.

mod access;
mod arithmetic;
mod atomics;
mod block;
mod checked;
mod collective;
mod compiled;
mod copies;
mod effects;
mod flow;
mod footprint;
mod grid;
mod ledger;
mod linear;
mod local;
mod mask;
mod meter;
mod moves;
mod observing;
mod pools;
mod probe;
mod rates;
mod reach;
mod registers;
mod run;
mod sampling;
mod shared;
mod sweep;
mod thread_checks;
mod thread_order;
mod thread_races;
mod traffic;
mod waiting;
mod watching;

use std::ops::Range;

use streamlanes_ir::{FunctionId, KernelParameter, eval};
use streamlanes_model::workload::{Chain, Counts, Pace};

pub(crate) use compiled::Variants;
pub use grid::{Grid, Part, PartEnd, Readiness};
pub use ledger::{LineWaste, set_counting};
pub(crate) use ledger::{ProbedLaunches, is_counting};
pub use observing::{Follower, Listener, ThreadEvent, ThreadView};
pub(crate) use sampling::EvenLaunches;
pub(crate) use shared::SharedLayout;
pub use thread_races::{
    ThreadAccess, ThreadAccessKind, ThreadCheck, ThreadRace, ThreadReport, UnwrittenRead,
};

use crate::fault::FaultLog;
use crate::memory::little_endian;
use crate::{Executable, Fault, FaultKind, Memory, Space};
use linear::Row;
use mask::Warp;
pub(crate) use mask::{MOST_WARPS, WARP, bits};
use run::Run;

/// Far more than any GPU gives a block.
const MOST_SHARED_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: FunctionId,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// The bytes of each argument.
    pub arguments: Vec<Vec<u8>>,
    pub device: u32,
    /// The most that `malloc` in kernels may have handed out on this GPU.
    pub heap_bytes: u64,
    pub clock_khz: u32,
    /// How fast its clock runs against its instructions.
    pub pace: Pace,
}

impl Launch {
    fn blocks(&self) -> u64 {
        self.grid.into_iter().fold(1, |total: u64, size| total.saturating_mul(size.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GridStop {
    /// No resident block is left.
    Idle,
    OutOfFuel,
    /// Run it again at the cycle `wake`; and if it is `polling`, when [`Memory::version`] changes.
    Waiting {
        wake: Option<u64>,
        polling: bool,
    },
    Fault(Fault),
}

/// Neighbouring blocks that ran as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub blocks: Range<u64>,
    /// The cycle at which they end, by dependent latency and waiting alone.
    pub end: u64,
    /// Whether they were parked or slept.
    pub waited: bool,
    /// What each spent its time on.
    pub chain: Chain,
    /// Of all these blocks.
    pub counts: Counts,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Print {
    pub cycle: u64,
    pub format: Vec<u8>,
    /// The slots that the format uses. Strings among them stay readable in [`Memory`].
    pub arguments: Vec<u64>,
}

/// What all the blocks of a launch share. Times are in [`crate::code::FRACTION`]s of a cycle.
struct Kernel {
    launch: Launch,
    /// The value of each parameter, and the memory that holds those that are structs.
    arguments: Vec<u64>,
    owned: Vec<u64>,
    shared_bytes: usize,
    /// No ordered access to global memory happens after the horizon, and none that others may be
    /// waiting for after `in_step_until`.
    horizon: u64,
    in_step_until: u64,
    /// Whether those matter: its pace can show, and someone else may be there to see it.
    keeps_in_step: bool,
    /// The time of the latest such write.
    latest_write: u64,
    /// The fuel that a loop may need and still be run in full by an estimate.
    loop_allowance: u64,
    skipped_work: bool,
    /// The fuel that the last block took, if the next will have to run too.
    work_per_block: u64,
    course: compiled::Course,
    /// Whether its compiled code knows where some pages are.
    holds_pages: bool,
    faults: FaultLog,
    prints: Vec<Print>,
    /// While warps take turns: whether this turn has had its one print.
    has_printed: Option<bool>,
    /// Whether the caller runs it part by part.
    takes_turns: bool,
    reach: reach::Reach,
    thread_races: Option<Box<thread_races::ThreadRaces>>,
    /// Under a watch: the blocks that have read a flag.
    informed_blocks: rustc_hash::FxHashSet<u64>,
    /// Room for one address or other value of each lane, and for the rows of the running lanes.
    addresses: Vec<Warp<u64>>,
    rows: Vec<Row>,
    /// The lanes that an access has left to the checked path.
    left: Vec<usize>,
}

impl Kernel {
    fn new(launch: Launch, warps: usize) -> Self {
        Self {
            launch,
            arguments: Vec::new(),
            owned: Vec::new(),
            shared_bytes: 0,
            horizon: 0,
            in_step_until: 0,
            keeps_in_step: false,
            latest_write: 0,
            loop_allowance: 0,
            skipped_work: false,
            work_per_block: 0,
            course: compiled::Course::default(),
            holds_pages: false,
            faults: FaultLog::default(),
            prints: Vec::new(),
            has_printed: None,
            takes_turns: false,
            reach: reach::Reach::default(),
            thread_races: None,
            informed_blocks: Default::default(),
            addresses: vec![[0; WARP]; warps],
            rows: Vec::new(),
            left: Vec::new(),
        }
    }

    /// Checks the launch and places its arguments.
    fn prepare(&mut self, executable: &Executable, memory: &mut Memory) -> Result<(), Fault> {
        let launch = &self.launch;
        let function = executable.function(self.launch.kernel);
        let refuse =
            |problem: &str| Fault::fatal(FaultKind::BadCall, format!("`{}` {problem}", function.name));
        let parameters = &function.kernel.as_ref().ok_or_else(|| refuse("is not a kernel"))?.parameters;
        let shared_bytes =
            executable.shared_layout(launch.kernel).dynamic_start() + u64::from(launch.dynamic_shared);
        if !fits_in_block(launch.block) || shared_bytes > MOST_SHARED_BYTES {
            return Err(refuse("was launched with blocks that no GPU can hold"));
        }
        self.shared_bytes = shared_bytes as usize;
        for (index, parameter) in parameters.iter().enumerate() {
            let size = match parameter {
                KernelParameter::Scalar(ty) => ty.size(),
                KernelParameter::Aggregate { size, .. } => *size,
            };
            let bytes = launch.arguments.get(index).and_then(|bytes| bytes.get(..size as usize));
            let bytes =
                bytes.ok_or_else(|| refuse(&format!("was launched without its argument {}", index + 1)))?;
            self.arguments.push(match *parameter {
                KernelParameter::Scalar(ty) => eval::extend(ty, little_endian(bytes, size as u8)),
                KernelParameter::Aggregate { .. } => {
                    let address = memory.allocate(
                        size.into(),
                        Space::Device(launch.device),
                        "an argument of the kernel",
                    );
                    let address = address.ok_or_else(Fault::out_of_allocations)?;
                    self.owned.push(address);
                    memory.write(address, bytes).map(|()| address)?
                }
            });
        }
        Ok(())
    }
}

fn fits_in_block(dimensions: [u32; 3]) -> bool {
    let threads = dimensions.into_iter().fold(1, u32::saturating_mul);
    (1..=MOST_WARPS * WARP).contains(&(threads as usize))
}
