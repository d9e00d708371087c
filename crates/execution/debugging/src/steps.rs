//! Going through a program line by line.

use serde::{Deserialize, Serialize};
use streamlanes_model::{Agent, BufferRange, OperationId, SourceLocation, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Host,
    Thread(GpuThread),
}

impl Subject {
    pub fn first_thread(launch: OperationId) -> Self {
        Self::Thread(GpuThread { launch, block: [0; 3], thread: [0; 3] })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GpuThread {
    pub launch: OperationId,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// A [`Stop::step`], or 0 for the place before the first.
    pub from: u64,
    pub motion: Motion,
    /// One on a line with no code counts for the next line that has some.
    pub breakpoints: Vec<SourceLocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motion {
    /// To the first breakpoint, or if none is reached, to the first line.
    Start,
    /// To the next line of this call or its caller, or to a breakpoint on the way.
    Over,
    Into,
    Out,
    Continue,
    /// To the previous line of this call, or from its first line to the line run before that.
    Back,
    /// To the previous breakpoint, or else to the first line.
    Rewind,
    /// To the last line at which a GPU thread writes any of these bytes.
    ToWrite(BufferRange),
}

/// A line that is about to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// Counts the lines run, from 1.
    pub step: u64,
    pub time: Time,
    pub agent: Agent,
    pub function: String,
    /// The line, and the calls that led there.
    pub lines: Vec<SourceLocation>,
    /// A variable hides those after it that have its name.
    pub variables: Vec<Variable>,
    /// The first few things that a GPU thread does to global and shared memory on this line.
    pub accesses: Vec<Access>,
    pub shortfall: Option<Shortfall>,
    /// Stepped, the code did something else than in the ordinary run, as it may if it races or reads a clock.
    pub differs: bool,
}

/// Why a motion did not get where it was going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shortfall {
    NoBreakpoint,
    /// No line runs after this one.
    LastLine,
    /// The thread goes on, but it is followed no further.
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    pub value: String,
    /// The first few elements from where a pointer points.
    pub pointed_at: Option<String>,
    /// The first of those, if it lies in a buffer.
    pub target: Option<BufferRange>,
    /// For a local variable: the first and the last line of the present file on which the name can mean it.
    pub scope: Option<[u32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub action: Action,
    /// As in `out[5]`.
    pub element: String,
    /// After the access.
    pub value: String,
    pub target: Option<BufferRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Reads,
    Writes,
    Updates,
}
