//! The occasional look that the executors take at a running loop.

use crate::code::Loop;

/// A loop that shows no sign of waiting is traced only once it has run this many trips.
const TRIPS_BEFORE_DOUBT: u64 = 4096;

const LOOKS_PER_TURN: u32 = 32;

/// The state in a loop's counter register, once its countdown has run out.
pub(crate) struct Attention {
    looks: u32,
}

impl Attention {
    pub fn new(counter: u64) -> Self {
        Self { looks: ((counter >> 32) as u32).wrapping_add(1) }
    }

    /// Tracing takes time, so a loop that keeps proving to be work is traced ever more rarely.
    pub fn should_trace(&self, running: &Loop) -> bool {
        let long = u64::from(self.looks) * u64::from(running.interval) >= TRIPS_BEFORE_DOUBT;
        self.looks.is_power_of_two() && (running.may_wait || long)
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

    /// The counter's value after a wait, since another is likely to follow.
    pub const AFTER_WAIT: u64 = 1;
}
