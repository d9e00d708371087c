//! The record of one run. Views and analyses only read it.

use crate::{CallKind, Diagnostic, Finding, Time, Unknown};
use serde::{Deserialize, Serialize};

/// Indexes [`Trace::operations`], which is in issue order.
pub type OperationId = u32;
/// Indexes [`Trace::streams`].
pub type StreamId = u32;
/// Indexes [`Trace::buffers`].
pub type BufferId = u32;
/// Indexes [`Trace::threads`].
pub type ThreadId = u32;
/// Indexes [`Trace::stacks`].
pub type StackId = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub ending: Ending,
    /// When the last thing ended.
    pub end: Time,
    /// Times are in multiples of [`crate::UNIT`].
    pub ideal_units: bool,
    /// Work was sampled: times are estimates, and some values were not computed.
    pub estimated: bool,
    pub unknown: Unknown,
    pub gpus: u32,
    /// Set when the program asked for more GPUs than there are.
    pub gpus_wanted: Option<u32>,
    /// The program turned to its standard input.
    pub reads_input: bool,
    /// Every engine that the profile has, for each GPU in turn.
    pub engines: Vec<Engine>,
    pub streams: Vec<Stream>,
    pub buffers: Vec<Buffer>,
    pub threads: Vec<HostThread>,
    pub operations: Vec<Operation>,
    /// What the host threads did, in order of their starts.
    pub host: Vec<HostSpan>,
    pub ranges: Vec<NamedRange>,
    /// In order for each thread.
    pub clock_reads: Vec<ClockRead>,
    /// Call stacks in the user's files, innermost call first. Stack 0 is empty.
    pub stacks: Vec<Vec<SourceLocation>>,
    /// The stacks that are calls of a library, in order.
    pub library_calls: Vec<(StackId, crate::Library)>,
    /// In the order that a terminal would receive it.
    pub output: Vec<Output>,
    /// Faults seen while running. Analyses find more.
    pub findings: Vec<Finding>,
    /// The compiler's warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited(i32),
    /// The host faulted or aborted; `status` is what a shell would report.
    Crashed {
        status: i32,
        reason: String,
    },
    /// Nothing can go on.
    Deadlock,
    /// Cut short by the user or a limit.
    Stopped {
        reason: String,
    },
    /// It depends on values that an estimate did not compute.
    Unknown,
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceLocation {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Engine {
    pub device: u32,
    pub kind: EngineKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EngineKind {
    Upload,
    /// The only copy engine, serving both directions.
    Copy,
    /// Kernels, memsets and copies within the device. Several may run at once.
    Compute,
    Download,
    /// The driver's one thread for host functions; its `device` is 0.
    HostFunctions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    /// The variable's name where it is known.
    pub name: String,
    pub device: u32,
    pub kind: StreamKind,
    /// Lower is more urgent.
    pub priority: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StreamKind {
    Legacy,
    PerThread,
    Blocking,
    NonBlocking,
    /// Carries a branch of a launched graph.
    Graph,
}

/// An allocation made through CUDA, or host memory that an operation used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub kind: MemoryKind,
    pub device: u32,
    pub bytes: u64,
    pub allocated: Time,
    pub freed: Option<Time>,
    pub stack: StackId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MemoryKind {
    Pageable,
    Pinned,
    Mapped,
    Managed,
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferRange {
    pub buffer: BufferId,
    pub offset: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostThread {
    pub name: String,
}

/// One piece of work in a stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub kind: OperationKind,
    /// Short, for a bar on the timeline: "Upload a", "scale".
    pub label: String,
    pub stream: StreamId,
    pub thread: ThreadId,
    pub stack: StackId,
    /// `None` for what takes no engine, such as an event record.
    pub engine: Option<Engine>,
    /// The hardware queue that carried it.
    pub queue: u32,
    pub issued: Time,
    /// When all of `after` had ended. This and the next two are `None` if the run ended first.
    pub ready: Option<Time>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// How long it would take with the GPU to itself.
    pub alone: Time,
    /// What CUDA promises has ended before it starts. Host waits add to this: see
    /// [`HostSpan::awaited`].
    pub after: Vec<Dependency>,
    /// What held it between `issued` and `started`, in order and without gaps.
    pub waits: Vec<Wait>,
    /// What it touches. For a kernel: what it declared, and what its blocks have read and written, with any gaps
    /// that one line of a block leaves.
    pub reads: Vec<BufferRange>,
    pub writes: Vec<BufferRange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    Copy {
        direction: Direction,
        bytes: u64,
        pageable: bool,
    },
    Memset {
        bytes: u64,
    },
    Kernel {
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u32,
        waves: Vec<Wave>,
        /// `None` if its length was stated or measured, or it waited for a clock or a flag.
        #[serde(default)]
        account: Option<Box<crate::KernelAccount>>,
    },
    /// `event` counts events in the order of their creation.
    Record {
        event: u32,
    },
    /// `record` is `None` if the event had not been recorded, so that the wait does nothing.
    Wait {
        event: u32,
        record: Option<OperationId>,
    },
    HostFunction,
    Allocate {
        buffer: BufferId,
    },
    Free {
        buffer: BufferId,
    },
    /// Takes no time and only orders: the start or end of a graph, or an implicit barrier.
    Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Upload,
    Download,
    WithinDevice,
    WithinHost,
    /// Directly between GPUs. A copy through the host is a download, and then the upload of its last piece.
    Peer {
        from: u32,
        to: u32,
    },
}

/// Blocks of one kernel that were resident together. Like waves in a row are merged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wave {
    pub start: Time,
    pub end: Time,
    pub blocks: u32,
    /// The part of the GPU that they fill, from 0 to 1.
    pub share: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    pub on: OperationId,
    pub reason: Promise,
}

/// Why CUDA guarantees an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promise {
    StreamOrder,
    Event,
    DefaultStream,
    Graph,
    /// `cudaMemcpyPeer` is ordered against all work on the devices involved.
    PeerCopy,
    /// A capture does not say so, but its timing suggests a wait for an event.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub from: Time,
    pub to: Time,
    pub cause: Cause,
    /// The operation that was in the way.
    pub on: Option<OperationId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Promise(Promise),
    /// An allocation, memset or the like kept the streams apart, as on older GPUs.
    ImplicitSync,
    /// A kernel was loaded at its first use, which keeps all earlier work from all later work.
    LazyLoading,
    EngineBusy,
    /// An operation of another stream was stalled ahead of it in the hardware queue.
    QueueHead,
    /// Fermi announces the end of kernels issued back to back only when all have ended.
    DelayedSignal,
    /// No SM had room for a block.
    NoRoom(Resource),
    /// An earlier kernel still had blocks to place.
    EarlierKernel,
    /// A more urgent kernel still had blocks to place.
    Priority,
    /// As many kernels were running as the GPU allows.
    KernelLimit,
    /// It lay in a WDDM command buffer that had not been submitted.
    Batched,
    /// The schedule being played had not given it its turn.
    Schedule,
    /// The fixed delay between being free to start and starting.
    Latency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resource {
    Threads,
    Blocks,
    SharedMemory,
    Registers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostSpan {
    pub thread: ThreadId,
    pub kind: HostSpanKind,
    pub call: CallKind,
    /// Only for showing: the function called, or "Host work".
    pub name: String,
    pub start: Time,
    pub end: Time,
    /// The part of the span in which the thread only waited.
    pub blocked: Option<(Time, Time)>,
    pub stack: StackId,
    /// The operations that the call put into streams.
    pub issued: Vec<OperationId>,
    /// Operations that CUDA promises have ended when the call returns.
    pub awaited: Vec<OperationId>,
    /// The operation whose end let a blocked call return, promised or not.
    pub released_by: Option<OperationId>,
    /// Indexes [`Trace::host`]: spans of other threads that come before the end of this one,
    /// through a thread start, join, lock or barrier.
    pub after: Vec<u32>,
    /// The `cudaError_t` returned.
    pub status: u32,
    /// It kept the GPU's later work from its earlier work, as an allocation does on older GPUs.
    pub is_barrier: bool,
    /// The call was the first to use a kernel, and loaded it.
    pub loads_kernel: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostSpanKind {
    /// A call that creates, destroys, allocates or describes something.
    Setup,
    /// A call that issues, awaits or queries work. Polls in a row are merged.
    Call,
    /// The program's own code, or a sleep.
    Work,
    /// Starting, joining, locking or meeting other host threads.
    Threads,
}

/// Host code read a clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClockRead {
    pub thread: ThreadId,
    pub time: Time,
    pub stack: StackId,
    /// It stands for readings in a row from one place, as in a loop that lets time pass.
    pub repeated: bool,
    /// How many operations had been issued. In ideal units the time does not tell.
    pub issued: OperationId,
}

/// An NVTX range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedRange {
    pub thread: ThreadId,
    pub name: String,
    pub start: Time,
    pub end: Time,
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// When the terminal received it.
    pub time: Time,
    pub text: String,
    pub stderr: bool,
    /// The kernel that printed it and when, which is before it was flushed.
    pub kernel: Option<(OperationId, Time)>,
}

impl Operation {
    /// In a graph and in a capture, work waits for other work with no record or wait between.
    pub fn waits_directly(&self, edge: &Dependency) -> bool {
        match edge.reason {
            Promise::Event | Promise::Inferred => self.kind.is_work(),
            other => other == Promise::Graph,
        }
    }
}

impl Trace {
    pub fn stdout(&self) -> String {
        self.output.iter().filter(|piece| !piece.stderr).map(|piece| piece.text.as_str()).collect()
    }

    /// The length of [`Self::busy_span`].
    pub fn total(&self) -> Time {
        self.busy_span().map_or(0, |(start, end)| end - start)
    }

    /// From the start of the first operation that takes an engine to the end of the last. Set-up
    /// before it and checking after it do not count towards the total time.
    pub fn busy_span(&self) -> Option<(Time, Time)> {
        let work = || self.operations.iter().filter(|operation| operation.engine.is_some());
        let start = work().filter_map(|operation| operation.started).min()?;
        let end = work().filter_map(|work| work.started.map(|_| work.ended.unwrap_or(self.end))).max()?;
        Some((start, end))
    }
}
