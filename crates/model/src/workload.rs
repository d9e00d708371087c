//! What a program did, apart from how long it takes. Timing is a function of this and a GPU.

mod blocks;
mod calls;
mod counts;

pub use blocks::{BlockRun, BlockShape, Latency, Loss, Waits};
pub use calls::{Call, Request, Scope, Step, Thread};
pub use counts::{Chain, Counts, Pace, SECTOR_BYTES};

use crate::{
    Buffer, BufferId, BufferRange, Dependency, Direction, MemoryKind, NamedRange, OperationId,
    SourceLocation, StackId, Stream, StreamId, Time,
};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Indexes [`Workload::commands`]. Each command becomes one operation of a trace.
pub type CommandId = OperationId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub gpus: u32,
    /// Its lengths are whole units, and nothing else takes time.
    pub ideal_units: bool,
    pub environment: Environment,
    pub threads: Vec<Thread>,
    /// The threads' calls say in which order these are issued. One that no call issues is left out.
    pub commands: Vec<Command>,
    pub streams: Vec<Stream>,
    /// The times in these two are those of the recorded run; simulating sets them anew.
    pub buffers: Vec<Buffer>,
    pub ranges: Vec<NamedRange>,
    pub stacks: Vec<Vec<SourceLocation>>,
    pub exit_status: i32,
    /// With any of these, the program could take another course at another speed or on another GPU.
    pub dependences: BTreeSet<Dependence>,
}

/// The variables that the driver reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// `CUDA_LAUNCH_BLOCKING`.
    pub launch_blocking: bool,
    /// `CUDA_DEVICE_MAX_CONNECTIONS`.
    pub connections: Option<u32>,
    /// Whether `CUDA_MODULE_LOADING` asks for lazy loading. `None` leaves it to the toolkit.
    pub lazy_loading: Option<bool>,
}

/// A way in which a run's course depended on time or on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// The host read a clock, or the time between two events.
    Clock,
    /// The host asked whether work had ended, or waited in a loop.
    Poll,
    /// The program read a property of the GPU, met one of its limits, or used managed memory.
    Gpu,
    /// A kernel has a clock, a flag, an atomic or a print, through which its pace can show.
    KernelPace,
    /// Several host threads ran, and took their locks in the order in which they came; or one waited for a signal.
    Threads,
    /// Work was sampled, by a budget that the GPU's size moves.
    Estimate,
}

/// One piece of work for a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub work: Work,
    pub stream: StreamId,
    /// The GPU whose engine does the work: the stream's, except for some copies.
    pub device: u32,
    /// Promises beyond those of its stream: an event to wait for, or a graph's edges.
    pub after: Vec<Dependency>,
    pub in_graph: bool,
    /// Set if it takes this long on any GPU: in ideal units, in a capture, and for a host function.
    pub length: Option<Time>,
    /// Set in a capture.
    pub measured: Option<Measured>,
    pub label: String,
    pub stack: StackId,
    pub reads: Vec<BufferRange>,
    pub writes: Vec<BufferRange>,
}

/// What a profiler saw of a command besides its length. Its call says for itself whether it waits.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// In full; the label is shortened.
    pub name: Arc<str>,
    /// It starts no sooner than this after its issue, nor than `latency` after all that it waits for.
    pub transit: Time,
    pub latency: Time,
    /// How long it keeps its engine from the next copy its way, or the next kernel that fills the GPU.
    /// 0 if it runs beside anything.
    pub holds: Time,
    /// A copy whose length has in it the slowing by one that went the other way.
    pub was_slowed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    /// Both hops of a copy between GPUs through the host are `from` and `to` device memory.
    Copy {
        direction: Direction,
        bytes: u64,
        from: MemoryKind,
        to: MemoryKind,
    },
    /// Managed memory moves to or from the host.
    Migration {
        direction: Direction,
        bytes: u64,
        by: Migration,
    },
    Memset {
        bytes: u64,
        memory: MemoryKind,
    },
    Kernel(Kernel),
    /// `event` counts events in the order of their creation.
    Record {
        event: u32,
    },
    /// `record` is also among the command's `after`. It is `None` if the event had not been recorded.
    Wait {
        event: u32,
        record: Option<CommandId>,
    },
    HostFunction,
    Allocate {
        buffer: BufferId,
    },
    Free {
        buffer: BufferId,
    },
    /// Takes no time and only orders.
    Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Migration {
    Prefetch,
    /// A kernel is about to use it.
    Demand,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shape: BlockShape,
    /// It starts only when all its blocks fit.
    pub cooperative: bool,
    /// What its blocks did. Empty if only the command's `length` is known.
    pub runs: Vec<BlockRun>,
    /// `None` if its code did not run, or waited for a clock or a flag.
    pub waits: Option<Waits>,
}

impl Kernel {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().fold(1, |blocks, &side| blocks.saturating_mul(side.into()))
    }
}

impl Command {
    /// With no promises of its own, outside any graph, and touching nothing.
    pub fn new(work: Work, stream: StreamId, device: u32, label: String) -> Self {
        Self {
            work,
            stream,
            device,
            after: Vec::new(),
            in_graph: false,
            length: None,
            measured: None,
            label,
            stack: 0,
            reads: Vec::new(),
            writes: Vec::new(),
        }
    }
}

impl Work {
    pub fn is_pageable_copy(&self) -> bool {
        matches!(self, Self::Copy { from, to, .. } if [from, to].contains(&&MemoryKind::Pageable))
    }
}
