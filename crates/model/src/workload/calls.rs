//! What a host thread does, step by step.

use super::CommandId;
use crate::{BufferId, CallKind, StackId, StreamId, ThreadId, Time};
use std::borrow::Cow;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// The program's own code, with the calls that only read or set a value.
    Work {
        length: Time,
        stack: StackId,
    },
    Call(Call),
    /// The thread is idle until another has done the step with this index.
    Follow {
        thread: ThreadId,
        step: u32,
    },
    ClockRead {
        stack: StackId,
        repeated: bool,
    },
    /// These index [`super::Workload::ranges`].
    RangeStarts(u32),
    RangeEnds(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Only for showing.
    pub name: Cow<'static, str>,
    pub kind: CallKind,
    /// The time that passes before its requests are made, where that does not follow from its kind and the GPU.
    pub cost: Option<Time>,
    pub stack: StackId,
    pub requests: Vec<Request>,
    /// The `cudaError_t` returned.
    pub status: u32,
}

impl Call {
    pub fn new(name: impl Into<Cow<'static, str>>, kind: CallKind, stack: StackId) -> Self {
        Self { name: name.into(), kind, cost: None, stack, requests: Vec::new(), status: 0 }
    }
}

/// What a call asks of the driver.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Whether the host waits for the command follows from the command and the kind of the call.
    Issue(CommandId),
    /// Waits for this work, as CUDA promises.
    Synchronize(Scope),
    /// Waits for it without a promise, as a free does.
    Drain(Scope),
    /// Asks whether it has ended. A query that succeeded is simulated as a wait.
    Query(Scope),
    /// On GPUs with implicit synchronization, keeps the device's later work from its earlier work.
    Separate {
        device: u32,
    },
    /// The first use of a kernel on the device. Under lazy loading it keeps later work from earlier work.
    LoadKernel {
        device: u32,
    },
    /// The buffer exists from now, or until the call returns.
    Allocate(BufferId),
    Free(BufferId),
    Pin {
        bytes: u64,
    },
    /// A pool takes more memory from the system.
    GrowPool {
        bytes: u64,
        /// Those of them that it had once, and gave back.
        regained: u64,
        is_first_use: bool,
    },
    Instantiate {
        nodes: u32,
    },
    StartThread,
    Sleep(Time),
}

/// The work that a wait or a query is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Device(u32),
    Stream(StreamId),
    Commands(Vec<CommandId>),
}
