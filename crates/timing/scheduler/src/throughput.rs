//! Units that resident blocks compete for, such as an SM's arithmetic or the GPU's memory.

use streamlanes_model::Time;

/// Does a nanosecond of work in each nanosecond.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unit {
    /// When it will have done all the work that it has been given.
    busy_until: f64,
}

impl Unit {
    /// Takes `work` nanoseconds of work from blocks that began at `start`, and says when it is done.
    /// They have `share` of the warps competing for the unit, and never get less than that share of
    /// it, so a short kernel does not queue behind a long one.
    pub fn serve(&mut self, start: Time, work: f64, share: f64) -> f64 {
        if work == 0.0 {
            return 0.0;
        }
        self.busy_until = self.busy_until.max(start as f64) + work;
        self.busy_until.min(start as f64 + work / share)
    }
}
