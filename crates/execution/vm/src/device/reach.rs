//! The bytes of global memory that a launch reads and writes.
//!
//! What one place of the program touches in one block counts as one range, from its least address to its
//! greatest. That costs little for each access, and leaves out no byte.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashMap;
use streamlanes_ir::LocationId;

use super::Run;
use super::mask::{WARP, bits};
use super::traffic::{Addresses, Home};
use crate::memory::{window_base, window_of};

const RECENT: usize = 32;

/// A place in the program, whether it writes, and a window.
type Use = (LocationId, bool, u32);

#[derive(Default)]
pub(super) struct Reach {
    /// The range that each use touched last, and in which block. Most accesses only lengthen it.
    latest: Vec<(Use, Range<u64>, u64)>,
    /// Where each is in that list, and the same for recent ones by the low bits of their places.
    numbers: FxHashMap<Use, usize>,
    recent: [usize; RECENT],
    /// Reads, then writes.
    sets: [RangeSet<u64>; 2],
}

impl Reach {
    #[inline(always)]
    pub fn note(&mut self, (location, write): (LocationId, bool), next: Range<u64>, block: u64) {
        let recent = (2 * location.index() + usize::from(write)) % RECENT;
        self.recent[recent] = self.note_as(self.recent[recent], (location, write), next, block);
    }

    /// `number` is a guess at the use's place in the list. Gives the true one.
    #[inline(always)]
    pub fn note_as(
        &mut self,
        mut number: usize,
        (location, write): (LocationId, bool),
        next: Range<u64>,
        block: u64,
    ) -> usize {
        let key = (location, write, window_of(next.start));
        if self.latest.get(number).is_none_or(|latest| latest.0 != key) {
            number = self.number_of(key, &next, block);
        }
        let (_, range, last_block) = &mut self.latest[number];
        if std::mem::replace(last_block, block) == block || next.start <= range.end && range.start <= next.end
        {
            *range = range.start.min(next.start)..range.end.max(next.end);
        } else {
            let earlier = std::mem::replace(range, next);
            self.add(earlier, write);
        }
        number
    }

    #[inline(never)]
    fn number_of(&mut self, key: Use, first: &Range<u64>, block: u64) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.latest.push((key, first.clone(), block));
            self.latest.len() - 1
        })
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
        for range in settled.chain(self.latest.iter().map(|it| it.1.clone())).filter(|it| !it.is_empty()) {
            let extent = extents.entry(window_of(range.start)).or_insert(range.clone());
            *extent = extent.start.min(range.start)..extent.end.max(range.end);
        }
        extents.into_iter().map(|(window, extent)| (window, extent.end - extent.start)).collect()
    }

    /// The addresses read, and those written, in order.
    pub fn take(&mut self) -> [Vec<Range<u64>>; 2] {
        self.numbers.clear();
        for ((_, write, _), range, _) in std::mem::take(&mut self.latest) {
            self.add(range, write);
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
            self.kernel.reach.note((self.location, write), start..end, self.block.number);
        }
    }

    fn extent_of(&mut self, addresses: &Addresses) -> [u64; 2] {
        let widen = |[least, greatest]: [u64; 2], address: u64| [least.min(address), greatest.max(address)];
        let none = [u64::MAX, 0];
        match addresses {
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
