//! Mistakes found in a run. They hold facts, which `streamlanes_present::findings` puts into words.

use crate::{
    BufferId, Cause, FailedCall, KernelRace, OperationId, Race, SourceLocation, ThreadId, Time,
    UninitializedRead,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub fact: Fact,
    pub severity: Severity,
    /// Every operation or access involved, with the calls that led to it.
    pub locations: Vec<SourceLocation>,
    pub operations: Vec<OperationId>,
    /// When it first happened.
    pub time: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Advice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    /// An instruction or a library function went wrong. `detail` is the executor's account, only for showing.
    Fault {
        kind: Violation,
        detail: String,
        history: Option<Box<BufferHistory>>,
    },
    Race(Box<Race>),
    KernelRace(Box<KernelRace>),
    UninitializedRead(Box<UninitializedRead>),
    FailedCall(Box<FailedCall>),
    /// It ran at once, though its thread was capturing another stream since the other line.
    EscapedCapture {
        operation: OperationId,
        begun: Option<SourceLocation>,
    },
    /// A pool has had to take memory again, more than once, that it had given back at a synchronization.
    PoolRelease {
        cost: Time,
        saving: Option<Saving>,
    },
    /// The cycle of those who wait for each other.
    Deadlock(Vec<Waiter>),
    /// A kernel spins until an operation has run that CUDA need not run beside it.
    ReliesOnOverlap {
        spinner: OperationId,
        needed: OperationId,
    },
    /// A host function made this CUDA call.
    CallInCallback {
        call: String,
    },
    /// Kernels printed more often than the GPU's buffer holds.
    PrintsOverwritten {
        capacity: usize,
    },
    PrintsNeverFlushed {
        kernel: OperationId,
    },
    /// Windows ended a kernel that ran for too long.
    Watchdog {
        kernel: OperationId,
    },
    /// `count` calls failed with one error, and the program looked at none. `call` is the first, unless it is a launch.
    IgnoredError {
        call: Option<String>,
        code: u64,
        code_name: Option<String>,
        count: u32,
    },
}

/// A simulated time, as it is and with a remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    pub before: Time,
    pub after: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Violation {
    OutOfBounds,
    UseAfterFree,
    WrongMemorySpace,
    MisalignedAccess,
    BarrierDivergence,
    FailedAssertion,
    Trap,
    StackOverflow,
    DivideByZero,
}

/// Where the buffer that an access went wrong on came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BufferHistory {
    pub allocated: Option<SourceLocation>,
    pub freed: Option<SourceLocation>,
    /// Each is given only if the program has several.
    pub thread: Option<ThreadId>,
    pub gpu: Option<u32>,
    /// The launch of the graph that made the access.
    pub graph_launch: Option<SourceLocation>,
}

/// Who does something. A host function counts as its operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Agent {
    Thread(ThreadId),
    Operation(OperationId),
}

/// The allocation that an address lies in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Allocation {
    Buffer(BufferId),
    /// Offsets into a whole stack would mean nothing to a reader.
    Stack,
    /// Memory that no CUDA call has named, as the executor calls it: "a block from malloc".
    Other(String),
}

/// One party to a deadlock. It waits for the next in the cycle, and the last for the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiter {
    pub agent: Agent,
    pub stall: Stall,
    /// `None` if nobody could end its wait.
    pub on: Option<Agent>,
    pub locations: Vec<SourceLocation>,
}

/// Why a party to a deadlock does not go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stall {
    Ended,
    /// In the call of this name.
    Blocked(String),
    /// It keeps asking whether work has ended.
    Polling,
    /// It cannot start, or cannot place its other blocks.
    Queued(Option<Cause>),
    /// In a loop that reads nothing.
    Looping,
    Spinning(Allocation),
    /// Its resident blocks spin, and so leave no room for this many others.
    SpinningForOwnBlocks(Allocation, u64),
}

impl Finding {
    pub fn new(fact: Fact, locations: Vec<SourceLocation>, operations: Vec<OperationId>, time: Time) -> Self {
        Self { severity: fact.severity(), fact, locations, operations, time }
    }

    /// Its name in the manual and in JSON.
    pub fn kind(&self) -> &'static str {
        match self.fact {
            Fact::Fault { kind, .. } => kind.id(),
            Fact::Race(_) => "race",
            Fact::KernelRace(_) => "kernel-race",
            Fact::UninitializedRead(_) => "uninitialized-read",
            Fact::FailedCall(_) => "failed-call",
            Fact::EscapedCapture { .. } => "escaped-capture",
            Fact::PoolRelease { .. } => "pool-release",
            Fact::Deadlock(_) => "deadlock",
            Fact::ReliesOnOverlap { .. } => "relies-on-overlap",
            Fact::CallInCallback { .. } => "call-in-callback",
            Fact::PrintsOverwritten { .. } | Fact::PrintsNeverFlushed { .. } => "lost-output",
            Fact::Watchdog { .. } => "watchdog",
            Fact::IgnoredError { .. } => "ignored-error",
        }
    }

    pub fn race(&self) -> Option<&Race> {
        if let Fact::Race(race) = &self.fact { Some(race) } else { None }
    }

    pub fn deadlock(&self) -> Option<&[Waiter]> {
        if let Fact::Deadlock(cycle) = &self.fact { Some(cycle) } else { None }
    }
}

impl Fact {
    fn severity(&self) -> Severity {
        match self {
            Self::FailedCall(failed) if failed.is_unchecked || failed.ends_in_failure => Severity::Error,
            Self::KernelRace(race) if race.relies_on_lockstep => Severity::Advice,
            Self::Fault { .. }
            | Self::KernelRace(_)
            | Self::UninitializedRead(_)
            | Self::Race(_)
            | Self::Deadlock(_)
            | Self::CallInCallback { .. }
            | Self::Watchdog { .. } => Severity::Error,
            Self::ReliesOnOverlap { .. }
            | Self::FailedCall(_)
            | Self::EscapedCapture { .. }
            | Self::PoolRelease { .. }
            | Self::PrintsOverwritten { .. }
            | Self::PrintsNeverFlushed { .. }
            | Self::IgnoredError { .. } => Severity::Advice,
        }
    }
}

impl Violation {
    fn id(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::UseAfterFree => "use-after-free",
            Self::WrongMemorySpace => "wrong-memory-space",
            Self::MisalignedAccess => "misaligned-access",
            Self::BarrierDivergence => "barrier-divergence",
            Self::FailedAssertion => "failed-assertion",
            Self::Trap => "trap",
            Self::StackOverflow => "stack-overflow",
            Self::DivideByZero => "divide-by-zero",
        }
    }
}

impl Agent {
    pub fn operation(self) -> Option<OperationId> {
        if let Self::Operation(id) = self { Some(id) } else { None }
    }
}
