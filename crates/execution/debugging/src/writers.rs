//! Where a value came from.

use crate::GpuThread;
use serde::{Deserialize, Serialize};
use streamlanes_model::{Agent, BufferRange, OperationId, SourceLocation, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Writers {
    /// The last write first. Each later one wrote the source of the copy before it.
    pub writes: Vec<Write>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// `None` for memory that is no buffer.
    pub target: Option<BufferRange>,
    pub time: Time,
    pub agent: Agent,
    pub thread: Option<GpuThread>,
    /// The line that wrote, and the calls that led there. A copy or a memset has none but its operation's.
    pub lines: Vec<SourceLocation>,
    pub manner: WriteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteKind {
    Stored,
    /// From these bytes, or from memory that is no buffer.
    Copied(Option<BufferRange>),
    /// A kernel said that it writes there, as the builder's fixed-length ones do, and changed nothing.
    Declared,
}

/// What lies behind the earliest of the writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// It made the value itself.
    Computed,
    /// Nothing had written these bytes, though those kernels had been given their buffer.
    Unwritten { target: Option<BufferRange>, launches: Vec<OperationId> },
    /// An estimate skipped the work that would tell.
    Unknown,
    /// There are more copies than are followed at once.
    FurtherCopies,
}
