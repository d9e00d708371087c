//! The real work that a run has done, counted so that it is the same on every machine.

use streamlanes_vm::Budget;

/// The fuel that a thread or kernel gets in one go. It is fixed, so that results cannot depend on it.
const SLICE: u64 = 4_000_000;

/// One unit is about a nanosecond of real work.
pub(crate) struct Fuel {
    pub used: u64,
    /// Past this much, work is sampled.
    pub full: u64,
}

impl Fuel {
    pub fn is_estimating(&self) -> bool {
        self.used >= self.full
    }

    pub fn past_budget(&self) -> u64 {
        self.used.saturating_sub(self.full)
    }

    pub fn budget(&self, horizon: u64) -> Budget {
        Budget { fuel: SLICE, horizon, estimate: self.is_estimating() }
    }

    /// Counts what has been spent of a [`Self::budget`].
    pub fn charge(&mut self, budget: &Budget) {
        self.used += SLICE.saturating_sub(budget.fuel);
    }
}
