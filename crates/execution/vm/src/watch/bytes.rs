//! Sets of addresses that are exact to the byte, and small both for long ranges and for strides.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// The aligned bytes that one [`ByteMask`] covers.
pub const MASK_BYTES: u64 = 4096;
const WORDS: usize = MASK_BYTES as usize / 64;
/// A set keeps this many ranges as they are; after that, short ones go into masks.
const FEW_RANGES: usize = 16;
const SHORT: u64 = 512;
const MOST_SEARCHED: usize = 256;
const FEWEST_MISSES: u64 = 128;
const RECENT_MASKS: usize = 4096;

#[derive(Clone, Debug, Eq)]
pub struct ByteMask([u64; WORDS]);

/// The derived one calls `memcmp`, which goes byte by byte in WebAssembly.
impl PartialEq for ByteMask {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |all, (a, b)| all | a ^ b) == 0
    }
}

/// The bytes from `start` to `end`, or those of them that are in `mask`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    pub end: u64,
    /// A span with a mask lies within one aligned block of [`MASK_BYTES`], and has no bit outside its ends.
    pub mask: Option<Rc<ByteMask>>,
}

impl ByteMask {
    const EMPTY: Self = Self([0; WORDS]);

    /// Adds bytes that lie in one block.
    #[inline]
    fn insert(&mut self, start: u64, bytes: u64) {
        let Some(last) = bytes.checked_sub(1).map(|more| (start % MASK_BYTES + more) as usize) else {
            return;
        };
        let first = (start % MASK_BYTES) as usize;
        let from_first = u64::MAX << (first % 64);
        let to_last = u64::MAX >> (63 - last % 64);
        match &mut self.0[first / 64..=last / 64] {
            [head, middle @ .., tail] => {
                *head |= from_first;
                *tail |= to_last;
                middle.fill(u64::MAX);
            }
            only => only[0] |= from_first & to_last,
        }
    }

    fn combine(mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word = operation(*word, other));
        self
    }

    /// As a span in the block that holds `address`, with no mask if it needs none.
    fn into_span(self, address: u64) -> Option<Span> {
        let first = self.0.iter().position(|&word| word != 0)?;
        let last = self.0.iter().rposition(|&word| word != 0)?;
        let base = address - address % MASK_BYTES;
        let start = base + first as u64 * 64 + u64::from(self.0[first].trailing_zeros());
        let end = base + last as u64 * 64 + 64 - u64::from(self.0[last].leading_zeros());
        let count: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        Some(Span { start, end, mask: (u64::from(count) < end - start).then(|| Rc::new(self)) })
    }
}

impl Span {
    pub fn new(start: u64, bytes: u64) -> Self {
        Self { start, end: start.saturating_add(bytes), mask: None }
    }

    /// The fewest spans that hold the bytes of these ranges, each a start and a length.
    pub fn covering(ranges: impl IntoIterator<Item = (u64, u64)>) -> Vec<Self> {
        let mut set = ByteSet::default();
        ranges.into_iter().for_each(|(start, bytes)| set.insert(start, bytes));
        set.into_spans()
    }

    /// Its unbroken ranges, in order.
    pub fn runs(&self) -> Vec<Range<u64>> {
        let Some(mask) = &self.mask else { return std::iter::once(self.start..self.end).collect() };
        let bits = |address: u64| mask.0[address as usize / 64 % WORDS] >> (address % 64);
        let mut runs = Vec::<Range<u64>>::new();
        let mut at = self.start;
        while at < self.end {
            let end = self.end.min(at + u64::from(bits(at).trailing_ones()));
            match runs.last_mut() {
                Some(run) if run.end == at => run.end = end,
                _ => runs.extend((at < end).then_some(at..end)),
            }
            at = if at < end { end } else { at + u64::from(bits(at).trailing_zeros()).min(64 - at % 64) };
        }
        runs
    }

    /// The bytes that both hold, if any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end.min(other.end);
        match (&self.mask, &other.mask) {
            _ if start >= end => None,
            (None, None) => Some(Self { start, end, mask: None }),
            (Some(_), None) if (start, end) == (self.start, self.end) => Some(self.clone()),
            (None, Some(_)) if (start, end) == (other.start, other.end) => Some(other.clone()),
            _ => self.bits(start).combine(&other.bits(start), |a, b| a & b).into_span(start),
        }
    }

    /// Its bytes that `other` lacks. This span must lie within one block.
    pub fn without(&self, other: &Self) -> Option<Self> {
        if self == other {
            return None;
        }
        self.bits(self.start).combine(&other.bits(self.start), |a, b| a & !b).into_span(self.start)
    }

    /// The bytes of both, which must lie within one block.
    pub fn union(&self, other: &Self) -> Self {
        let bits = self.bits(self.start).combine(&other.bits(self.start), |a, b| a | b);
        bits.into_span(self.start).unwrap_or_else(|| self.clone())
    }

    /// Its bytes in the block that holds `address`.
    fn bits(&self, address: u64) -> ByteMask {
        let base = address - address % MASK_BYTES;
        let start = self.start.max(base);
        let end = self.end.min(base.saturating_add(MASK_BYTES));
        if let Some(mask) = self.mask.as_deref().filter(|_| start < end) {
            return mask.clone();
        }
        let mut bits = ByteMask::EMPTY;
        bits.insert(start, end.saturating_sub(start));
        bits
    }
}

#[derive(Default)]
pub(crate) struct ByteSet {
    ranges: Vec<(u64, u64)>,
    /// Each with the number of its block.
    masks: Vec<(u64, ByteMask)>,
    mask_numbers: FxHashMap<u64, usize>,
    /// The masks that were last used, by the low bits of their block's number.
    recent: Vec<u32>,
    /// A range that the masks are known to hold in full, and how often that has not served since it was found.
    held: Range<u64>,
    misses: u64,
}

impl ByteSet {
    #[inline]
    pub fn insert(&mut self, start: u64, bytes: u64) {
        // The last block stays out of reach, so that no address overflows.
        let end = start.saturating_add(bytes).min(u64::MAX - MASK_BYTES);
        match self.ranges.last_mut() {
            _ if start >= end => {}
            Some(last) if (last.0..=last.1).contains(&start) => last.1 = last.1.max(end),
            _ => {
                if self.ranges.len() < FEW_RANGES || bytes >= SHORT {
                    return self.ranges.push((start, end));
                }
                self.insert_in_masks(start, end);
            }
        }
    }

    /// The range is shorter than a mask.
    #[inline]
    fn insert_in_masks(&mut self, start: u64, end: u64) {
        let split = end.min((start / MASK_BYTES + 1) * MASK_BYTES);
        self.mask(start).insert(start, split - start);
        if split < end {
            self.mask(split).insert(split, end - split);
        }
    }

    /// Errs towards yes where the truth would take long to find.
    pub fn may_meet(&self, span: &Span) -> bool {
        let in_mask = |block| {
            let mask = self.mask_numbers.get(&block).map(|&number| &self.masks[number].1);
            mask.is_some_and(|mask| {
                span.bits(block * MASK_BYTES).combine(mask, |a, b| a & b) != ByteMask::EMPTY
            })
        };
        let blocks = span.start / MASK_BYTES..=span.end / MASK_BYTES;
        self.ranges.len() > MOST_SEARCHED
            || self.ranges.iter().any(|&(start, end)| start < span.end && span.start < end)
            || !self.masks.is_empty()
                && (blocks.end() - blocks.start() > 1 || blocks.into_iter().any(in_mask))
    }

    /// As [`Self::insert`] for the scattered elements of many lanes, which seldom make ranges.
    #[inline]
    pub fn insert_each(&mut self, starts: impl Iterator<Item = u64>, bytes: u64) {
        for start in starts {
            if self.ranges.len() >= FEW_RANGES
                && (1..=64 - start % 64).contains(&bytes)
                && start < u64::MAX / 2
            {
                self.mask(start).0[start as usize / 64 % WORDS] |= u64::MAX >> (64 - bytes) << (start % 64);
            } else {
                self.insert(start, bytes);
            }
        }
    }

    /// As [`Self::insert_each`] for `count` elements that lie `step` apart.
    pub fn insert_spaced(&mut self, mut start: u64, step: u64, mut count: u64, bytes: u64) {
        let in_words = bytes.is_power_of_two() && bytes <= 64 && (start | step).is_multiple_of(bytes);
        while count > 0 {
            let mut done = 1;
            if in_words && self.ranges.len() >= FEW_RANGES && step < MASK_BYTES && start < u64::MAX / 2 {
                done = (MASK_BYTES - start % MASK_BYTES).div_ceil(step).min(count);
                let words = &mut self.mask(start).0;
                let element = u64::MAX >> (64 - bytes);
                for at in (0..done as u32).map(|index| (start as u32).wrapping_add(index * step as u32)) {
                    words[at as usize / 64 % WORDS] |= element << (at % 64);
                }
            } else {
                self.insert(start, bytes);
            }
            start = start.wrapping_add(step.wrapping_mul(done));
            count -= done;
        }
    }

    /// As [`Self::insert_each`] for aligned elements at offsets from the start of an allocation.
    pub fn insert_elements(&mut self, start: u64, offsets: &[u32], bytes: u64) {
        // Lanes that lie side by side, but for a gap or two, make ranges.
        let neighbours =
            offsets.windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) == bytes as u32).count();
        if self.ranges.len() < FEW_RANGES || neighbours + 3 >= offsets.len() {
            return offsets.iter().for_each(|&offset| self.insert(start + u64::from(offset), bytes));
        }
        let first_block = start / MASK_BYTES;
        let element = u64::MAX >> (64 - bytes);
        let mut left = offsets;
        while let [next, ..] = left {
            self.mask(start + u64::from(*next));
            // With no call in it, this loop keeps all that it needs in registers.
            let (Some(recent), masks) = (self.recent.first_chunk::<RECENT_MASKS>(), &mut self.masks[..])
            else {
                unreachable!("finding a mask fills the table")
            };
            while let [offset, rest @ ..] = left {
                let block = first_block + u64::from(offset / MASK_BYTES as u32);
                match masks.get_mut(recent[block as usize % RECENT_MASKS] as usize) {
                    Some((found, mask)) if *found == block => {
                        mask.0[*offset as usize / 64 % WORDS] |= element << (offset % 64);
                    }
                    _ => break,
                }
                left = rest;
            }
        }
    }

    /// Widens a range by bytes that its masks hold, as they soon hold all of a table that is used at random.
    #[inline]
    pub fn held_around(&mut self, bytes: Range<u64>) -> Range<u64> {
        let meets = |held: &Range<u64>| held.start <= bytes.end && bytes.start <= held.end;
        self.misses += 1;
        // A search is paid for by the misses before the next.
        if self.misses >= FEWEST_MISSES + (self.held.end - self.held.start) / 64 {
            self.held = self.run_at(bytes.start);
            self.misses = 0;
        }
        if meets(&self.held) { self.held.start.min(bytes.start)..self.held.end.max(bytes.end) } else { bytes }
    }

    /// The bytes without a gap that its masks hold on both sides of an address.
    #[inline(never)]
    fn run_at(&mut self, address: u64) -> Range<u64> {
        // The first few elements were kept as ranges.
        for index in 0..FEW_RANGES * usize::from(!self.masks.is_empty()) {
            let (start, end) = self.ranges[index];
            if end - start < SHORT {
                self.insert_in_masks(start, end);
            }
        }
        let word = |at: u64| {
            let number = self.mask_numbers.get(&(at / MASK_BYTES));
            number.map_or(0, |&number| self.masks[number].1.0[at as usize / 64 % WORDS])
        };
        let mut run = address..address;
        while let held @ 1.. = (word(run.end) >> (run.end % 64)).trailing_ones() {
            run.end += u64::from(held);
        }
        while let Some(last) = run.start.checked_sub(1)
            && let held @ 1.. = (word(last) << (63 - last % 64)).leading_ones()
        {
            run.start -= u64::from(held);
        }
        run
    }

    #[inline(always)]
    fn mask(&mut self, address: u64) -> &mut ByteMask {
        let block = address / MASK_BYTES;
        let recent = self.recent.get(block as usize % RECENT_MASKS).map(|&number| number as usize);
        let number =
            recent.filter(|&number| self.masks[number].0 == block).unwrap_or_else(|| self.find_mask(block));
        &mut self.masks[number].1
    }

    #[inline(never)]
    fn find_mask(&mut self, block: u64) -> usize {
        let number = *self.mask_numbers.entry(block).or_insert_with(|| {
            self.masks.push((block, ByteMask::EMPTY));
            self.masks.len() - 1
        });
        self.recent.resize(RECENT_MASKS, number as u32);
        self.recent[block as usize % RECENT_MASKS] = number as u32;
        number
    }

    /// Those with masks may overlap the others.
    pub fn into_spans(mut self) -> Vec<Span> {
        let mut spans = Vec::new();
        for span in self.masks.into_iter().filter_map(|(block, mask)| mask.into_span(block * MASK_BYTES)) {
            match span.mask {
                Some(_) => spans.push(span),
                None => self.ranges.push((span.start, span.end)),
            }
        }
        self.ranges.sort_unstable();
        for (start, end) in self.ranges {
            match spans.last_mut() {
                Some(last) if last.mask.is_none() && start <= last.end => last.end = last.end.max(end),
                _ => spans.push(Span { start, end, mask: None }),
            }
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_other_word(first: u64) -> Vec<Span> {
        Span::covering((0..5000).map(|index| (first + 8 * index, 4)))
    }

    fn meet(a: &[Span], b: &[Span]) -> bool {
        a.iter().any(|a| b.iter().any(|b| a.intersection(b).is_some()))
    }

    #[test]
    fn interleaved_elements_do_not_meet_but_one_shared_byte_does() {
        let even = every_other_word(4094);
        let odd = every_other_word(4098);
        assert!(even.len() < 40);
        assert!(!meet(&even, &odd));
        assert!(meet(&even, &[Span::new(4094 + 8 * 3000 + 3, 1)]));
        assert!(!meet(&even, &[Span::new(4094 + 8 * 3000 + 4, 4)]));
    }

    #[test]
    fn scattered_bytes_that_fill_a_range_become_one_span() {
        let spans = Span::covering((0..10_000).rev().map(|index| (100 + 4 * index, 4)));
        assert!(spans.iter().all(|span| span.start >= 100 && span.end <= 40_100));
        assert_eq!(spans, [Span::new(100, 40_000)]);
    }

    /// A set that has gone over to masks.
    fn crowded() -> ByteSet {
        let mut set = ByteSet::default();
        (0..FEW_RANGES as u64).for_each(|index| set.insert((1 << 40) + 2 * index, 1));
        set
    }

    #[test]
    fn spaced_elements_are_the_same_together_as_one_by_one() {
        for (start, step, bytes) in [(4000, 8, 4), (4090, 12, 4), (64, 4088, 8), (0, 5000, 8), (3, 7, 3)] {
            let [mut together, mut apart] = [crowded(), crowded()];
            together.insert_spaced(start, step, 900, bytes);
            (0..900).for_each(|index| apart.insert(start + index * step, bytes));
            assert_eq!(together.into_spans(), apart.into_spans(), "{start} {step} {bytes}");
        }
    }

    #[test]
    fn elements_are_the_same_together_as_one_by_one() {
        let offsets = Vec::from_iter((0..3000_u32).map(|lane| lane * lane * 62 % 20_000_003 / 4 * 4));
        let [mut together, mut apart] = [crowded(), crowded()];
        together.insert_elements(1 << 37, &offsets, 4);
        offsets.iter().for_each(|&offset| apart.insert((1 << 37) + u64::from(offset), 4));
        assert_eq!(together.into_spans(), apart.into_spans());
    }

    #[test]
    fn what_is_held_around_a_range_ends_at_the_nearest_gaps() {
        let mut set = crowded();
        set.insert_each((1000..3000).filter(|&index| index != 2500).map(|index| 4 * index), 4);
        let mut around = |start| (0..1000).map(|_| set.held_around(start..start + 4)).last();
        assert_eq!(around(5000), Some(4000..10_000));
        assert_eq!(around(11_000), Some(10_004..12_000));
        assert_eq!(around(20_000), Some(20_000..20_004));
    }
}
