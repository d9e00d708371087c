//! The host's use of managed memory, from which the runtime works out migration.

use std::ops::Range;

use super::{Memory, PAGE, Space, offset_of, window_of};

/// After this many accesses the host is taken to use the whole allocation, and runs at full speed.
const ACCESSES_TRACKED: u32 = 1024;

#[derive(Default)]
pub(super) struct HostUse {
    touched: Option<Range<u64>>,
    accesses: u32,
    barred: bool,
}

impl Memory {
    /// Roughly the offsets of a managed allocation that host code has touched since the last call.
    pub fn take_host_use(&mut self, address: u64) -> Option<Range<u64>> {
        let usage = self.managed.get_mut(&window_of(address))?;
        self.allocations[window_of(address) as usize].open_to_host = false;
        usage.accesses = 0;
        usage.touched.take()
    }

    /// While a managed allocation is barred, an access by the host is a fatal fault.
    pub fn set_host_barred(&mut self, address: u64, barred: bool) {
        if let Some(region) =
            self.find(address).filter(|region| region.live && region.space == Space::Managed)
        {
            self.managed.entry(region.id).or_default().barred = barred;
            self.allocations[region.id as usize].open_to_host = false;
        }
    }

    /// Records an allowed access by the host, if it is to managed memory.
    pub fn note_host_use(&mut self, address: u64, bytes: u64) {
        let is_known = !self.window_has_unknown(window_of(address));
        let allocation = self.allocations.get_mut(window_of(address) as usize);
        let Some(allocation) =
            allocation.filter(|it| it.space == Space::Managed && it.live && !it.open_to_host)
        else {
            return;
        };
        let usage = self.managed.entry(window_of(address)).or_default();
        usage.accesses += 1;
        let uses_all = usage.accesses >= ACCESSES_TRACKED;
        allocation.open_to_host = uses_all && is_known;
        let offset = offset_of(address).min(allocation.bytes);
        let (start, end) = match uses_all {
            true => (0, allocation.bytes),
            false => (offset / PAGE * PAGE, offset.saturating_add(bytes).min(allocation.bytes)),
        };
        usage.touched =
            Some(usage.touched.take().map_or(start..end, |old| old.start.min(start)..old.end.max(end)));
    }

    pub(super) fn is_host_barred(&self, address: u64) -> bool {
        self.managed.get(&window_of(address)).is_some_and(|usage| usage.barred)
    }
}
