//! The occasional look that the executors take at a running loop.

use crate::code::Loop;

/// A loop that shows no sign of waiting is traced only once it has run this many trips.
const TRIPS_BEFORE_DOUBT: u64 = 4096;

const LOOKS_PER_TURN: u32 = 32;
/// Keeps a countdown within its 32 bits.
const MOST_LOOKS_LEFT_OUT: u64 = 1 << 20;

/// The state in a loop's counter register, once its countdown has run out.
pub(crate) struct LoopCheck {
    looks: u32,
}

impl LoopCheck {
    pub fn new(counter: u64) -> Self {
        Self { looks: ((counter >> 32) as u32).wrapping_add(1) }
    }

    /// Tracing takes time, so a loop that keeps proving to be work is traced ever more rarely.
    pub fn should_trace(&self, running: &Loop) -> bool {
        let long = u64::from(self.looks) * u64::from(running.interval) >= TRIPS_BEFORE_DOUBT;
        self.looks.is_power_of_two() && (running.may_wait || long)
    }

    /// Handing a block to compiled code takes time too, and may fail.
    pub fn may_hand_over(&self) -> bool {
        self.looks.is_power_of_two()
    }

    /// Whether lanes have polled for so long that others should get a turn.
    pub fn should_yield(&self, running: &Loop) -> bool {
        running.may_wait && self.looks.is_multiple_of(LOOKS_PER_TURN)
    }

    /// The counter's next value. `trips` overrides the usual time until the next look.
    pub fn counter(&self, running: &Loop, trips: Option<u32>) -> u64 {
        let usual = if running.may_wait { running.interval.min(self.looks) } else { running.interval };
        u64::from(self.looks) << 32 | u64::from(trips.unwrap_or(usual).max(1))
    }

    /// The counter's next value, if all looks before the next that may trace the loop are left out.
    pub fn until_trace(&self, running: &Loop) -> u64 {
        let left_out = (u64::from(self.looks) + 1).next_power_of_two() - 1 - u64::from(self.looks);
        let left_out = left_out.min(MOST_LOOKS_LEFT_OUT);
        ((u64::from(self.looks) + left_out) << 32) | ((left_out + 1) * u64::from(running.interval))
    }

    /// A counter with no more than the usual countdown.
    pub fn shortened(counter: u64, running: &Loop) -> u64 {
        counter >> 32 << 32 | u64::from((counter as u32).min(running.interval))
    }

    /// The counter's value after a wait, since another is likely to follow.
    pub const AFTER_WAIT: u64 = 1;
}
