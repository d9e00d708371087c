//! What a recorded run tells of itself, in the order in which it happens.

pub use streamlanes_model::Agent;
use streamlanes_model::{Actor, OperationId, Promise, StackId, Time};
use streamlanes_vm::{AccessKind, Span, Touch};

/// Counts the [`Entry::Step`]s.
pub type StepId = u32;

#[derive(Clone, Debug)]
pub enum Entry {
    /// A stretch of one agent's work begins. Nothing is ordered before or after just a part of it.
    Step {
        agent: Agent,
        after: Vec<Link>,
        /// Whether it belongs to the latest [`Entry::Turn`], and does not merely happen during it.
        in_turn: bool,
    },
    /// `on_behalf` is an upload whose pageable source the host itself reads.
    Touches {
        step: StepId,
        time: Time,
        touches: Vec<Touch>,
        on_behalf: Option<OperationId>,
    },
    /// Unpinning follows all earlier work on these bytes.
    Settled(Span),

    // The rest come only from a run with a schedule, and belong to the latest turn.
    Turn(Turn),
    /// A use of something that is not memory, such as a stream or a lock, as if it were a byte.
    Claim(AccessKind, Span),
    Print {
        text: String,
        on_device: bool,
        stack: StackId,
    },
    /// The device's prints so far go to stdout.
    Flush,
    /// The device's buffer has overflowed, and dropped its oldest prints.
    LostPrints,
    /// The host has learnt the time between two events.
    Timed,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub step: StepId,
    pub why: Why,
}

/// Why one step comes before another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// The same agent does both.
    Sequence,
    Issue,
    Promise(Promise),
    /// The host waits in this call, for work or for another thread.
    Call(&'static str, StackId),
    Barrier,
    /// These two hold in a run with a schedule, but never make a program free of races.
    Blocked(&'static str, StackId),
    ImplicitSync,
}

impl Why {
    pub fn is_promised(self) -> bool {
        !matches!(self, Self::Blocked(..) | Self::ImplicitSync)
    }
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub actor: Actor,
    /// All who could have taken it.
    pub enabled: Vec<Actor>,
    /// The operation that starts with it.
    pub starts: Option<OperationId>,
    /// The schedule asks for blocks or warps, but this kernel has too many and runs whole.
    pub too_large: bool,
    /// A thread that only polls was left out of `enabled`.
    pub skips_polls: bool,
}
