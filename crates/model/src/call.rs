//! What a host thread's call is for, whatever it is called.

use crate::HostSpanKind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallKind {
    Launch,
    GraphLaunch,
    /// `blocking` is set for the calls without `Async`, though not all of those wait.
    Copy {
        blocking: bool,
    },
    Memset {
        blocking: bool,
    },
    Prefetch,
    HostFunction,
    Record,
    /// Makes a stream wait for an event.
    StreamWait,
    AllocateAsync,
    FreeAsync,
    /// Tells a stream something and issues nothing: the ends of a capture, or an attachment of managed memory.
    StreamSetting,
    Synchronize(Awaited),
    Query(Awaited),
    ElapsedTime,
    Allocate,
    Free,
    /// Any other call that creates, destroys or describes something.
    Setup,
    /// Not CUDA: starting, joining, locking or meeting other host threads.
    Threads,
    /// Not CUDA: the program's own code, or a sleep.
    Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Awaited {
    Device,
    Stream,
    Event,
}

impl CallKind {
    pub fn span_kind(self) -> HostSpanKind {
        match self {
            Self::Allocate | Self::Free | Self::Setup => HostSpanKind::Setup,
            Self::Threads => HostSpanKind::Threads,
            Self::Work => HostSpanKind::Work,
            _ => HostSpanKind::Call,
        }
    }

    /// Whether it asks if work has ended, and never waits.
    pub fn is_query(self) -> bool {
        matches!(self, Self::Query(_) | Self::ElapsedTime)
    }
}
