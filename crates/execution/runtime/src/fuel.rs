//! The real work that a run has done, counted so that it is the same on every machine.

use streamlanes_vm::Budget;

/// The fuel that a thread or kernel gets in one go. It is fixed, so that results cannot depend on it.
const SLICE: u64 = 4_000_000;
/// Work is foreseen once it has taken this much. Its first parts may be this many times as heavy as the rest.
const LEAST_TO_FORESEE: u64 = 100_000_000;
const FORESIGHT_MARGIN: u64 = 2;

/// One unit is about a nanosecond of real work.
pub(crate) struct Fuel {
    pub used: u64,
    pub full: u64,
    /// Past this much, work is sampled. It is `full`, unless work was foreseen that would use that up.
    estimates_from: u64,
}

impl Fuel {
    pub fn new(full: u64) -> Self {
        Self { used: 0, full, estimates_from: full }
    }

    pub fn is_limited(&self) -> bool {
        self.full < u64::MAX
    }

    pub fn is_estimating(&self) -> bool {
        self.used >= self.estimates_from
    }

    /// Work has done `done` of its `all` parts with `spent`. If the budget cannot possibly see it through,
    /// its values will be unknown anyway, and there is no point in going on in full.
    pub fn foresee(&mut self, spent: u64, done: u64, all: u64) {
        let rest = (spent / done.max(1)).saturating_mul(all.saturating_sub(done));
        if done > 0
            && spent >= LEAST_TO_FORESEE
            && self.used.saturating_add(rest / FORESIGHT_MARGIN) > self.full
        {
            self.estimates_from = self.estimates_from.min(self.used);
        }
    }

    pub fn past_budget(&self) -> u64 {
        self.used.saturating_sub(self.estimates_from)
    }

    pub fn budget(&self, horizon: u64) -> Budget {
        Budget { fuel: SLICE, horizon, estimate: self.is_estimating() }
    }

    /// Counts what has been spent of a [`Self::budget`].
    pub fn charge(&mut self, budget: &Budget) {
        self.used += SLICE.saturating_sub(budget.fuel);
    }
}
