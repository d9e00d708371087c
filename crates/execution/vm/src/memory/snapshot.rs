//! What some ranges of memory held at one moment. Whole pages are shared, not copied, so that taking a
//! snapshot, comparing with it and restoring it cost little for each page that has not been written since.

use std::cell::Cell;
use std::hash::Hasher;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::contents::{CLAIMED_PER_FUEL, COMPARED_PER_FUEL, Page, are_equal};
use super::{Accessor, Memory, PAGE, offset_of, window_of};
use crate::Fault;

/// How many words a fingerprint takes from each allocation, and from how many allocations.
const SAMPLED_WORDS: u64 = 16;
const SAMPLED_ALLOCATIONS: usize = 16;

pub struct Snapshot {
    /// Each with its address. None crosses the end of a page.
    pub(super) pieces: Vec<(u64, Page)>,
    /// The count of the memory that it was taken from.
    held: Rc<Cell<u64>>,
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        for (_, page) in self.pieces.drain(..) {
            if Rc::strong_count(&page) == 1 {
                self.held.set(self.held.get() - page.len() as u64);
            }
        }
    }
}

/// The start and the length of each part of a range that lies in one page.
fn pieces(range: &Range<u64>) -> impl Iterator<Item = (u64, usize)> {
    let page_end = |address: u64| (address - address % PAGE + PAGE).min(range.end);
    let starts = std::iter::successors(Some(range.start), move |&address| Some(page_end(address)));
    starts
        .take_while(|&start| start < range.end)
        .map(move |start| (start, (page_end(start) - start) as usize))
}

impl Memory {
    /// Whether all of the range is in a live allocation that `by` may use in this way.
    pub fn admits(&self, by: Accessor, range: &Range<u64>, write: bool) -> bool {
        let last = range.end.saturating_sub(1);
        let is_open = |address| {
            self.find(address).is_some_and(|it| it.live && it.bytes > 0 && self.reaches(by, it.space, write))
        };
        window_of(range.start) == window_of(last) && is_open(range.start) && is_open(last)
    }

    /// The ranges must lie in live allocations.
    pub fn snapshot(&self, ranges: &[Range<u64>]) -> Snapshot {
        let held = self.store.counter();
        let take = |(address, length): (u64, usize)| {
            let page = self.whole_page(address, length).cloned().unwrap_or_else(|| {
                held.set(held.get() + length as u64);
                self.store.charge(length / CLAIMED_PER_FUEL);
                Rc::from(&self.chunk(address)[..length])
            });
            (address, page)
        };
        let pieces = ranges.iter().flat_map(pieces).map(take).collect();
        Snapshot { pieces, held }
    }

    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        snapshot.pieces.iter().all(|piece| self.holds(piece))
    }

    pub(super) fn holds(&self, (address, page): &(u64, Page)) -> bool {
        let present = self.chunk(*address).get(..page.len());
        if present.is_some_and(|present| std::ptr::eq(present, &**page)) {
            return true;
        }
        self.store.charge(page.len() / COMPARED_PER_FUEL);
        present.is_some_and(|present| are_equal(present, page))
    }

    /// Writes it back as a kernel would, which leaves unknown bytes unknown.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        self.touch();
        for (address, page) in &snapshot.pieces {
            self.note_write(*address, page.len() as u64);
            let allocation = &mut self.allocations[window_of(*address) as usize];
            match allocation.contents.paged_mut().filter(|_| page.len() as u64 == PAGE) {
                Some(paged) => paged.set_page((offset_of(*address) / PAGE) as usize, page, &mut self.store),
                None if allocation.live => self.write_anywhere(*address, page)?,
                None => {}
            }
        }
        Ok(())
    }

    /// A hash of a few words from all over the ranges. It only hints that they hold what they once did.
    pub fn fingerprint(&self, ranges: &[Range<u64>]) -> u64 {
        let mut hasher = FxHasher::default();
        // The many rows of one buffer must not crowd out another that is used in one piece.
        let allocations = || ranges.chunk_by(|a, b| window_of(a.start) == window_of(b.start));
        for parts in allocations().step_by(allocations().count() / SAMPLED_ALLOCATIONS + 1) {
            for index in 0..SAMPLED_WORDS {
                let range = &parts[index as usize * parts.len() / SAMPLED_WORDS as usize];
                let bytes = range.end - range.start;
                // Multiples of the golden ratio spread evenly, and miss the edges of a matrix.
                let part = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let offset = ((u128::from(part) * u128::from(bytes)) >> 64) as u64 & !7;
                let chunk = self.chunk(range.start + offset);
                let word = &chunk[..chunk.len().min((bytes - offset).min(8) as usize)];
                word.iter().for_each(|&byte| hasher.write_u8(byte));
            }
        }
        hasher.finish()
    }

    /// The lowest address that no allocation has had yet.
    pub fn frontier(&self) -> u64 {
        super::window_base(self.allocations.len() as u32)
    }

    fn whole_page(&self, address: u64, length: usize) -> Option<&Page> {
        let paged = self.allocations[window_of(address) as usize].contents.paged()?;
        (length as u64 == PAGE).then(|| paged.page((offset_of(address) / PAGE) as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Space;

    #[test]
    fn a_fingerprint_sees_one_long_range_among_many_short_ones() {
        let mut memory = Memory::new();
        let [before, whole, after] = [(); 3].map(|()| memory.allocate(1 << 16, Space::Pageable, "").unwrap());
        let rows = |start: u64| (0..500).map(move |row| start + 128 * row..start + 128 * row + 100);
        let ranges: Vec<_> =
            rows(before).chain(std::iter::once(whole..whole + (1 << 16))).chain(rows(after)).collect();
        let earlier = memory.fingerprint(&ranges);
        memory.write(whole, &[1; 1 << 16]).unwrap();
        assert_ne!(memory.fingerprint(&ranges), earlier);
    }
}
