//! What a host thread's inner loop reaches without leaving it: memory and the random number generators.

use streamlanes_ir::ExternId;

use super::{Natives, ticks};
use crate::Memory;
use crate::scalar::Bus;

/// Generators are quicker to call than the time that they stand for.
const DRAW_FUEL: u64 = 10;

pub(super) struct HostBus<'a, 'n> {
    pub memory: &'a mut Memory,
    pub natives: &'a mut Natives<'n>,
    /// What all draws so far have taken.
    pub drawn_ticks: u64,
    pub drawn_fuel: u64,
}

impl Bus for HostBus<'_, '_> {
    #[inline(always)]
    fn load<const SIZE: usize>(&self, address: u64) -> Option<u64> {
        self.memory.load::<SIZE>(address)
    }

    #[inline(always)]
    fn store<const SIZE: usize>(&mut self, address: u64, value: u64) -> Option<()> {
        self.memory.store::<SIZE>(address, value)
    }

    fn page(&mut self, address: u64, write: bool) -> Option<(u64, *const [u8])> {
        self.memory.page(address, write)
    }

    fn draw(&mut self, generator: ExternId) -> Option<(u64, u64)> {
        let (value, nanoseconds) = (self.natives)(generator, &[], self.memory)?.ok()?;
        self.drawn_ticks += ticks(nanoseconds);
        self.drawn_fuel += DRAW_FUEL;
        Some((value, ticks(nanoseconds)))
    }
}
