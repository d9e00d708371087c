//! The bytes of global memory that a launch reads and writes.
//!
//! What one place of the program touches in one block counts as one range, from its least address to its
//! greatest. That costs little for each access, and leaves out no byte.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;
use streamlanes_ir::LocationId;

use super::Run;
use super::mask::{WARP, bits};
use super::traffic::{Addresses, Home};
use crate::memory::{window_base, window_of};

const SLOTS: usize = 64;

pub(super) struct Reach {
    /// The range that each place touched last. Most accesses only lengthen it.
    slots: Box<[Slot; SLOTS]>,
    /// Reads, then writes.
    sets: [RangeSet<u64>; 2],
}

#[derive(Clone, Copy, Default)]
struct Slot {
    location: LocationId,
    write: bool,
    block: u64,
    start: u64,
    end: u64,
}

impl Default for Reach {
    fn default() -> Self {
        Self { slots: Box::new([Slot::default(); SLOTS]), sets: Default::default() }
    }
}

impl Reach {
    #[inline]
    fn note(&mut self, next: Slot) {
        let slot = &mut self.slots[(next.location.0 as usize * 2 + usize::from(next.write)) % SLOTS];
        let is_same_use = slot.location == next.location
            && slot.write == next.write
            && window_of(slot.start) == window_of(next.start);
        if is_same_use && (slot.block == next.block || next.start <= slot.end && slot.start <= next.end) {
            *slot = Slot { start: slot.start.min(next.start), end: slot.end.max(next.end), ..next };
        } else {
            let earlier = std::mem::replace(slot, next);
            self.add(earlier.start..earlier.end, earlier.write);
        }
    }

    #[inline(never)]
    pub fn add(&mut self, range: Range<u64>, write: bool) {
        if !range.is_empty() {
            self.sets[usize::from(write)].insert(range);
        }
    }

    /// For each window, the bytes from the first address touched to the last.
    pub fn extents(&self) -> BTreeMap<u32, u64> {
        let mut extents = BTreeMap::<u32, Range<u64>>::new();
        let settled = self.sets.iter().flat_map(|set| set.iter().cloned());
        for range in
            settled.chain(self.slots.iter().map(|slot| slot.start..slot.end)).filter(|it| !it.is_empty())
        {
            let extent = extents.entry(window_of(range.start)).or_insert(range.clone());
            *extent = extent.start.min(range.start)..extent.end.max(range.end);
        }
        extents.into_iter().map(|(window, extent)| (window, extent.end - extent.start)).collect()
    }

    /// The addresses read, and those written, in order.
    pub fn take(&mut self) -> [Vec<Range<u64>>; 2] {
        for slot in std::mem::replace(&mut *self.slots, [Slot::default(); SLOTS]) {
            self.add(slot.start..slot.end, slot.write);
        }
        std::mem::take(&mut self.sets).map(Vec::from_iter)
    }
}

impl Run<'_> {
    /// Notes an access of `size` bytes by each running lane. `whole` is the extent of linear addresses,
    /// if that is known.
    #[inline]
    pub(super) fn reach_lanes(
        &mut self,
        addresses: &Addresses,
        whole: Option<[u64; 2]>,
        size: u64,
        write: bool,
    ) {
        let [least, greatest] = whole.unwrap_or_else(|| self.extent_of(addresses));
        if window_of(least) == window_of(greatest) {
            self.reach(least, (greatest - least).saturating_add(size), write);
        } else {
            for lane in self.mask.lanes() {
                self.reach(self.address(addresses, lane), size, write);
            }
        }
    }

    #[inline]
    pub(super) fn reach(&mut self, start: u64, bytes: u64, write: bool) {
        let window = window_of(start);
        if let Home::Global(_) | Home::Doubtful = self.home(window, write) {
            // A range that ran into the next window would be taken for a part of another buffer.
            let end = start.saturating_add(bytes).min(window_base(window.saturating_add(1)) - 1);
            self.kernel.reach.note(Slot {
                location: self.location,
                write,
                block: self.block.number,
                start,
                end,
            });
        }
    }

    fn extent_of(&mut self, addresses: &Addresses) -> [u64; 2] {
        let widen = |[least, greatest]: [u64; 2], address: u64| [least.min(address), greatest.max(address)];
        let none = [u64::MAX, 0];
        match addresses {
            Addresses::Indexed(indexed) => indexed.extent.map(|offset| indexed.base + u64::from(offset)),
            Addresses::Linear(linear) if linear.is_uniform() => [linear.base; 2],
            Addresses::Linear(linear) => {
                self.find_rows();
                let rows = if self.is_whole_block() { &self.geometry.rows } else { &self.kernel.rows };
                rows.iter().fold(none, |extent, row| {
                    let first = linear.at(row.index);
                    let last =
                        first.wrapping_add((linear.steps[0] as u64).wrapping_mul(row.length as u64 - 1));
                    widen(widen(extent, first), last)
                })
            }
            Addresses::Listed => self.mask.warps().fold(none, |extent, warp| {
                let addresses: &[u64; WARP] = &self.kernel.addresses[warp];
                match self.mask.in_warp(warp) {
                    u32::MAX => addresses.iter().copied().fold(extent, widen),
                    lanes => bits(lanes).map(|lane| addresses[lane]).fold(extent, widen),
                }
            }),
        }
    }
}
