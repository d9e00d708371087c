//! Why a CUDA call failed.

use crate::{MemoryKind, SourceLocation};
use serde::{Deserialize, Serialize};

/// The calls at one place that failed with one error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedCall {
    /// `None` for a launch.
    pub call: Option<String>,
    pub code: u64,
    pub code_name: Option<String>,
    pub rule: Rule,
    /// The other line that the rule speaks of.
    pub other: Option<SourceLocation>,
    pub count: u32,
    /// The program never looked at the error, or else exited with a failure.
    pub is_unchecked: bool,
    pub ends_in_failure: bool,
}

/// The rule that a call broke.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// Nothing is known but CUDA's own text for the error.
    Unknown(String),
    /// The stream or event was destroyed at the other line.
    Destroyed,
    NotAHandle,
    /// The event was made at the other line.
    EventOfOtherGpu {
        event: u32,
        stream: u32,
    },
    StreamOfOtherGpu {
        stream: u32,
        current: u32,
    },
    /// An event has no time, as it was never recorded or was made without timing.
    EventHasNoTime,
    NoSuchGpu {
        gpus: u32,
    },
    /// The copy's kind says that this end is on the GPU.
    WrongDirection {
        is_target: bool,
    },
    /// The buffer was allocated at the other line.
    PastTheEnd {
        wanted: u64,
        remaining: u64,
    },
    /// It was freed at the other line.
    Freed,
    NotAnAllocation,
    /// Host code has used the name of a `__device__` or `__constant__` variable as a pointer.
    SymbolAsPointer(String),
    /// The place for a result is a null pointer.
    NullResult,
    UnknownFlags,
    /// A kernel that needs the limit has been launched.
    LimitIsFixed,
    ExternalOutsideCapture,
    /// The pointer leads to memory of this kind, which was allocated at the other line.
    WrongMemory(MemoryKind),
    OutOfMemory {
        wanted: u64,
        free: u64,
    },
    EmptyLaunch,
    LaunchTooLarge {
        grid: [u32; 3],
        block: [u32; 3],
        threads_per_block: u32,
    },
    TooMuchSharedMemory {
        wanted: u64,
        most: u32,
    },
    /// These three happen during the capture that began at the other line.
    UnsafeInCapture,
    LegacyStreamInCapture,
    WaitLeavesCapture,
    /// The call at the other line spoiled the capture.
    CaptureSpoiled,
    /// The work at the other line never joined the capture's own stream.
    ForkNotJoined,
}
