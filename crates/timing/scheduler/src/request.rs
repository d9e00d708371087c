//! What the scheduler is asked to do, and what it reports.

use std::ops::Range;
use streamlanes_model::workload::BlockShape;
use streamlanes_model::{
    BufferRange, Dependency, OperationId, OperationKind, Profile, StackId, StreamId, ThreadId, Time,
};

#[derive(Clone, Debug)]
pub struct Config {
    pub profile: Profile,
    pub gpus: u32,
    pub wddm: bool,
}

/// One operation to put into a stream.
#[derive(Clone, Debug)]
pub struct Request {
    pub stream: StreamId,
    /// The GPU whose engine does the work: the stream's, except for some copies.
    pub device: u32,
    pub work: Work,
    /// Promises beyond those of its stream: an event to wait for, or a graph's edges.
    pub after: Vec<Dependency>,
    /// From being free to start to reaching its engine.
    pub latency: Time,
    /// From its issue to reaching its engine, at least.
    pub transit: Time,

    // The rest is only passed on to the trace.
    pub kind: OperationKind,
    pub label: String,
    pub thread: ThreadId,
    pub stack: StackId,
    pub reads: Vec<BufferRange>,
    pub writes: Vec<BufferRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Ends as soon as it is free to start.
    Nothing,
    /// A copy that takes `length` with the link to itself.
    Transfer { upload: bool, length: Time, over_pcie: bool },
    /// A memset or a copy within the device: it counts as a kernel. It may have to wait for room
    /// on an SM, but is too brief to be said to hold any.
    Fill { length: Time, needs_sm: bool },
    /// `together`: a cooperative launch, which starts only when all its blocks fit.
    Kernel { blocks: u64, shape: BlockShape, together: bool },
    /// A profiler saw it take `length`, and only for the first `holds` of that does it keep others of its
    /// kind waiting. `upload` is set for a copy, and `share` is the part of the GPU that a kernel fills.
    Measured { upload: Option<bool>, length: Time, holds: Time, share: Share },
    /// Lasts until [`crate::Scheduler::finish_host_function`].
    HostFunction,
}

/// So many blocks resident, of so many that the GPU holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub blocks: u32,
    pub capacity: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// These blocks became resident. They stay until [`crate::Scheduler::finish_blocks`].
    Blocks(OperationId, Range<u64>),
    /// Run this host function.
    HostFunction(OperationId),
    /// Its own work is done, and it waits for [`crate::Scheduler::release_end`].
    Held(OperationId),
    Ended(OperationId),
}
