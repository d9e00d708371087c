//! What goes wrong in a running program.

use rustc_hash::FxHashSet;
use streamlanes_ir::LocationId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// Whether a real machine would stop here. If not, the operation was carried out.
    pub fatal: bool,
    /// The thread, buffer and offset, in plain words.
    pub message: String,
    /// Innermost first. Empty for a fault that [`crate::Memory`] gives to its caller.
    pub stack: Vec<LocationId>,
    /// The start of the allocation that a bad access was aimed at.
    pub allocation: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    OutOfBounds,
    UseAfterFree,
    WrongMemorySpace,
    Misaligned,
    BarrierDivergence,
    Assert,
    Trap,
    StackOverflow,
    DivideByZero,
    BadCall,
    MemoryLimit,
}

impl Fault {
    /// A fault at which a real machine would stop.
    pub fn fatal(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, fatal: true, message: message.into(), stack: Vec::new(), allocation: None }
    }

    /// A fault that a real machine would not notice.
    pub fn silent(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { fatal: false, ..Self::fatal(kind, message) }
    }

    pub(crate) fn out_of_allocations() -> Self {
        Self::fatal(
            FaultKind::MemoryLimit,
            "the program has made more allocations than the simulator can hold",
        )
    }

    pub(crate) fn unreachable(function: &str) -> Self {
        let message = format!(
            "`{function}` came to a place that it must never reach, such as its end with no `return`"
        );
        Self::fatal(FaultKind::Trap, message)
    }
}

/// The faults that did not stop a thread or a kernel: the first of each kind at each place.
#[derive(Default)]
pub(crate) struct FaultLog {
    seen: FxHashSet<(LocationId, FaultKind)>,
    faults: Vec<Fault>,
}

impl FaultLog {
    /// Whether a fault of this kind at this place is yet to be recorded. Asking marks it as seen.
    pub fn is_news(&mut self, location: LocationId, kind: FaultKind) -> bool {
        self.seen.insert((location, kind))
    }

    pub fn push(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    pub fn take(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.faults)
    }
}
