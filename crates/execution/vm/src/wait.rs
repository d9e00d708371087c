//! Skips waiting instead of executing it.
//!
//! One trip of a loop is traced without side effects, giving each value as an expression of the
//! clock, the loop's counters and the memory that it read. If nothing else changes from trip to
//! trip, range arithmetic finds how many trips must take the same path while that memory stays as it
//! is. The thread sleeps through those, and its counters are then set to what they would have been.
//! A delay loop, or one that stores the same value again and again, is skipped in the same way.

mod range;
mod rough;
mod solve;
mod trace;

use streamlanes_ir::{GlobalId, Index, Side};

use crate::Executable;
use crate::code::{Code, Register, Segment};

pub(crate) use solve::Wait;
pub(crate) use trace::Trip;

/// The fuel for tracing and solving one wait.
pub(crate) const FUEL: u64 = 12_000;

/// One host thread or one lane, standing at the head of a loop. Times are in its own ticks.
pub(crate) trait Poller {
    const SIDE: Side;
    /// The program's clock shows the ticks shifted right by this.
    const CLOCK_SHIFT: u32;

    fn now(&self) -> u64;
    fn register(&self, register: Register) -> u64;
    /// Gives `None` where the access would fault.
    fn load(&self, address: u64, size: u8, write: bool) -> Option<u64>;
    /// Whether the address is on this thread's own stack.
    fn is_private(&self, address: u64) -> bool;
    /// The first free address of its stack.
    fn stack_top(&self) -> u64;
    fn global(&self, id: GlobalId) -> Option<u64>;
    fn duration(&self, segment: &Segment, polled: bool) -> u64;
    /// The time that it takes to read the clock, beyond the segment's duration.
    fn clock_duration(&self) -> u64;
    /// What only a lane has: its indices, sleep, and barriers that all of its block reach with it.
    fn index(&self, _index: Index) -> Option<u64> {
        None
    }
    fn sleep_duration(&self, _nanoseconds: u64) -> Option<u64> {
        None
    }
    fn passes_barriers(&self) -> bool {
        false
    }
}

/// A register of the looping function, or bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(Register),
    Memory(u64, u8),
}

/// Traces the next trip of the loop at segment `head`, unless it does more than a wait may.
pub(crate) fn trace<P: Poller>(
    executable: &Executable,
    code: &Code,
    head: usize,
    poller: &P,
) -> Option<Trip> {
    trace::Tracer::new(executable, poller).trace(code, head)
}
