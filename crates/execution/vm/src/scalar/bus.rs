//! What the inner loop reaches without leaving it: memory and the random number generators.

use streamlanes_ir::ExternId;

use crate::host::ticks;
use crate::{Memory, Natives};

/// Generators are quicker to call than the time that they stand for.
const DRAW_FUEL: u64 = 6;

pub(crate) struct Bus<'a> {
    pub memory: &'a mut Memory,
    pub natives: &'a mut dyn Natives,
    /// What all draws so far have taken.
    pub drawn_ticks: u64,
    pub drawn_fuel: u64,
}

impl Bus<'_> {
    /// The next value of a generator, and the ticks that it takes.
    pub(super) fn draw(&mut self, generator: ExternId) -> (u64, u64) {
        let mut value = [0];
        let nanoseconds = self.natives.draw(generator, &mut value);
        self.drawn_ticks += ticks(nanoseconds);
        self.drawn_fuel += DRAW_FUEL;
        (value[0], ticks(nanoseconds))
    }
}
