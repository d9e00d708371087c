//! Bytes whose values an estimate never computed, and noticing when host code reads one.
//!
//! An allocation that holds any is closed to the host's quick path, so every access comes by here.

use std::cell::Cell;
use std::ops::Range;

use rangemap::RangeSet;

use super::{Memory, window_base, window_of};

const MARKING_FUEL: usize = 200;

#[derive(Default)]
pub(super) struct UnknownBytes {
    addresses: RangeSet<u64>,
    /// Set while the accesses are those of host code.
    host_runs: bool,
    host_has_read: Cell<bool>,
}

fn range(address: u64, bytes: u64) -> Range<u64> {
    address..address.saturating_add(bytes)
}

impl Memory {
    /// They stay unknown until they are written, and a copy of them is unknown too.
    pub fn mark_unknown(&mut self, address: u64, bytes: u64) {
        if let Some(region) = self.find(address).filter(|region| region.live && bytes > 0) {
            let remaining = (region.base + region.bytes - address).max(1);
            self.unknown.addresses.insert(range(address, bytes.min(remaining)));
            self.allocations[region.id as usize].open_to_host = false;
        }
    }

    pub fn has_unknown(&self, address: u64, bytes: u64) -> bool {
        let unknown = &self.unknown.addresses;
        !unknown.is_empty() && bytes > 0 && unknown.overlaps(&range(address, bytes))
    }

    pub fn is_all_unknown(&self, address: u64, bytes: u64) -> bool {
        self.unknown.addresses.gaps(&range(address, bytes)).next().is_none()
    }

    /// Ends the tracking of all that is unknown now.
    pub fn forget_unknown(&mut self) {
        for known in std::mem::take(&mut self.unknown.addresses) {
            self.reopen(window_of(known.start));
        }
    }

    /// Says whether the accesses from now on are those of host code.
    pub fn set_host_runs(&mut self, host_runs: bool) {
        self.unknown.host_runs = host_runs;
    }

    pub fn host_has_read_unknown(&self) -> bool {
        self.unknown.host_has_read.get()
    }

    #[inline]
    pub(super) fn note_read(&self, address: u64, bytes: u64) {
        if self.unknown.host_runs && self.has_unknown(address, bytes) {
            self.unknown.host_has_read.set(true);
        }
    }

    /// What a kernel stores is for the runtime to judge.
    #[inline]
    pub(super) fn note_store(&mut self, address: u64, bytes: u64) {
        if self.unknown.host_runs {
            self.mark_known(address, bytes);
        }
    }

    pub(super) fn mark_known(&mut self, address: u64, bytes: u64) {
        if self.has_unknown(address, bytes) {
            self.store.charge(MARKING_FUEL);
            self.unknown.addresses.remove(range(address, bytes));
            self.reopen(window_of(address));
        }
    }

    /// The unknown parts of a range, as offsets into it.
    pub(super) fn unknown_parts(&self, address: u64, bytes: u64) -> Vec<Range<u64>> {
        let whole = range(address, bytes);
        let parts = self.unknown.addresses.overlapping(&whole);
        parts.map(|part| part.start.max(address) - address..part.end.min(whole.end) - address).collect()
    }

    pub(super) fn window_has_unknown(&self, window: u32) -> bool {
        self.has_unknown(window_base(window), window_base(1))
    }

    fn reopen(&mut self, window: u32) {
        let is_known = !self.window_has_unknown(window);
        let allocation = &mut self.allocations[window as usize];
        allocation.open_to_host = is_known && allocation.live && allocation.space.is_plain_host_memory();
    }
}
