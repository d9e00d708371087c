//! What goes wrong in a running program.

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
        Self { kind, fatal: true, message: message.into(), stack: Vec::new() }
    }

    /// A fault that a real machine would not notice.
    pub fn silent(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { fatal: false, ..Self::fatal(kind, message) }
    }
}
