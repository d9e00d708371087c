//! Mistakes that show only when accesses are compared with each other.

use crate::{Allocation, OperationId, SourceLocation};
use serde::{Deserialize, Serialize};

/// Two threads of one launch that use the same bytes with nothing to order them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelRace {
    pub kernel: OperationId,
    /// In the order in which they ran here.
    pub accesses: [ThreadAccess; 2],
    pub allocation: Allocation,
    pub offset: u64,
    /// Lanes of one warp that use `volatile` in place of a barrier. That holds for as long as they keep in step.
    pub relies_on_lockstep: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadAccess {
    /// Both are numbered with x changing fastest.
    pub block: u64,
    pub thread: u32,
    pub action: ThreadAction,
    pub location: Option<SourceLocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadAction {
    Read,
    Write,
    Atomic,
}

/// The first use of a value that nothing had written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UninitializedRead {
    /// `None` for host code.
    pub reader: Option<OperationId>,
    pub allocation: Allocation,
    /// The unwritten range that the value lies in.
    pub offset: u64,
    pub bytes: u64,
    /// Where the bytes were first, if they have been copied since, and each copy.
    pub origin: Option<Allocation>,
    pub copies: Vec<SourceLocation>,
}
