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
const RECENT_MASKS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ByteMask([u64; WORDS]);

/// The bytes from `start` to `end`, or those of them that are in `mask`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    pub end: u64,
    /// A span with a mask lies within one aligned block of [`MASK_BYTES`].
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
        let (from_first, to_last) = (u64::MAX << (first % 64), u64::MAX >> (63 - last % 64));
        match &mut self.0[first / 64..=last / 64] {
            [head, middle @ .., tail] => {
                (*head, *tail) = (*head | from_first, *tail | to_last);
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
        let (first, last) =
            (self.0.iter().position(|&word| word != 0)?, self.0.iter().rposition(|&word| word != 0)?);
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
        let holds = |address: &u64| mask.0[*address as usize / 64 % WORDS] >> (address % 64) & 1 != 0;
        let mut runs: Vec<Range<u64>> = Vec::new();
        for address in (self.start..self.end).filter(holds) {
            match runs.last_mut() {
                Some(run) if run.end == address => run.end += 1,
                _ => runs.push(address..address + 1),
            }
        }
        runs
    }

    /// The bytes that both hold, if any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        match (&self.mask, &other.mask) {
            _ if start >= end => None,
            (None, None) => Some(Self { start, end, mask: None }),
            _ => self.bits(start).combine(&other.bits(start), |a, b| a & b).into_span(start),
        }
    }

    /// Its bytes that `other` lacks. This span must lie within one block.
    pub fn without(&self, other: &Self) -> Option<Self> {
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
        let (start, end) = (self.start.max(base), self.end.min(base.saturating_add(MASK_BYTES)));
        let mut bits = ByteMask::EMPTY;
        bits.insert(start, end.saturating_sub(start));
        match &self.mask {
            Some(mask) => bits.combine(mask, |a, b| a & b),
            None => bits,
        }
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
    /// A range that the masks are known to hold in full.
    covered: Range<u64>,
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
                let split = end.min((start / MASK_BYTES + 1) * MASK_BYTES);
                self.mask(start).insert(start, split - start);
                if split < end {
                    self.mask(split).insert(split, end - split);
                }
            }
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
                let (words, element) = (&mut self.mask(start).0, u64::MAX >> (64 - bytes));
                for at in (0..done as u32).map(|index| (start as u32).wrapping_add(index * step as u32)) {
                    words[at as usize / 64 % WORDS] |= element << (at % 64);
                }
            } else {
                self.insert(start, bytes);
            }
            (start, count) = (start.wrapping_add(step.wrapping_mul(done)), count - done);
        }
    }

    /// Whether its masks hold all bytes of a range, as they soon do for a table that is used at random.
    pub fn covers(&mut self, start: u64, end: u64) -> bool {
        if !(self.covered.start..=self.covered.end).contains(&start) {
            self.covered = start..start;
        }
        while self.covered.end < end {
            let at = self.covered.end;
            let Some(&number) = self.mask_numbers.get(&(at / MASK_BYTES)) else { return false };
            let held = (self.masks[number].1.0[at as usize / 64 % WORDS] >> (at % 64)).trailing_ones();
            if held == 0 {
                return false;
            }
            self.covered.end += u64::from(held);
        }
        true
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
        let (even, odd) = (every_other_word(4094), every_other_word(4098));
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
    fn a_range_is_covered_only_when_its_last_gap_is_filled() {
        let mut set = crowded();
        set.insert_each((1000..3000).filter(|&index| index != 2500).map(|index| 4 * index), 4);
        assert!(set.covers(4000, 10_000) && set.covers(10_004, 12_000));
        assert!(!set.covers(4000, 10_001) && !set.covers(3999, 5000) && !set.covers(11_000, 12_001));
        set.insert(10_000, 4);
        assert!(set.covers(4000, 12_000));
    }
}
