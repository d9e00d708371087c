//! Sets of the lanes of a block.

use std::ops::Range;

use super::sweep::passing;

pub(crate) const WARP: usize = 32;
/// A block has at most 1024 threads.
pub(crate) const MOST_WARPS: usize = 32;

pub(super) type Warp<T> = [T; WARP];

#[derive(Clone, Copy, Default)]
pub(super) struct Mask {
    /// A bit for each warp that has a lane in the set.
    warps: u32,
    lanes: [u32; MOST_WARPS],
}

/// The numbers of the set bits, lowest first.
#[inline(always)]
pub(crate) fn bits(mut word: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize % WARP);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// For each lane, a word with only its bit. Loops over this vectorize, where shifts would not.
pub(super) const LANE_BITS: Warp<u32> = {
    let mut table = [0; WARP];
    let mut lane = 0;
    while lane < WARP {
        table[lane] = 1 << lane;
        lane += 1;
    }
    table
};

impl PartialEq for Mask {
    /// Comparing the arrays would call `memcmp`, which WebAssembly does byte by byte.
    fn eq(&self, other: &Self) -> bool {
        self.warps == other.warps && self.warps().all(|warp| self.lanes[warp] == other.lanes[warp])
    }
}

impl Mask {
    pub fn first(count: usize) -> Self {
        let mut mask = Self::default();
        for warp in 0..count.div_ceil(WARP) {
            mask.add(warp, u32::MAX >> (WARP - (count - warp * WARP).min(WARP)));
        }
        mask
    }

    /// From a word of lanes for each warp.
    pub fn from_words(words: &[u32]) -> Self {
        let mut mask = Self::default();
        words.iter().enumerate().for_each(|(warp, &lanes)| mask.add(warp, lanes));
        mask
    }

    /// A bit for each warp, and each one's word of lanes.
    pub fn words(&self) -> (u32, &[u32; MOST_WARPS]) {
        (self.warps, &self.lanes)
    }

    pub fn only(lane: usize) -> Self {
        let mut mask = Self::default();
        mask.add_lane(lane);
        mask
    }

    #[inline(always)]
    pub fn add(&mut self, warp: usize, lanes: u32) {
        self.lanes[warp] |= lanes;
        self.warps |= u32::from(lanes != 0) << warp;
    }

    pub fn add_lane(&mut self, lane: usize) {
        self.add(lane / WARP, 1 << (lane % WARP));
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn unite(&mut self, other: &Self) {
        self.warps |= other.warps;
        self.lanes.iter_mut().zip(&other.lanes).for_each(|(lanes, more)| *lanes |= more);
    }

    pub fn remove(&mut self, other: &Self) {
        self.lanes.iter_mut().zip(&other.lanes).for_each(|(lanes, fewer)| *lanes &= !fewer);
        self.warps = passing(&self.lanes, |lanes| lanes != 0);
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.lanes[lane / WARP] >> (lane % WARP) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.warps == 0
    }

    /// The warps that have a lane in the set, lowest first.
    #[inline(always)]
    pub fn warps(&self) -> impl Iterator<Item = usize> + use<> {
        bits(self.warps)
    }

    /// The same warps, highest first.
    #[inline(always)]
    pub fn warps_downwards(&self) -> impl Iterator<Item = usize> + use<> {
        bits(self.warps.reverse_bits()).map(|bit| MOST_WARPS - 1 - bit)
    }

    /// The same warps, as runs of neighbours.
    #[inline(always)]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut left = u64::from(self.warps);
        std::iter::from_fn(move || {
            let start = left.trailing_zeros();
            let carried = left + (left & left.wrapping_neg());
            let span = (left != 0).then(|| start as usize..carried.trailing_zeros() as usize);
            left &= carried;
            span
        })
    }

    pub fn warp_count(&self) -> u32 {
        self.warps.count_ones()
    }

    #[inline(always)]
    pub fn in_warp(&self, warp: usize) -> u32 {
        self.lanes[warp]
    }

    pub fn lanes(self) -> impl Iterator<Item = usize> {
        self.warps().flat_map(move |warp| bits(self.lanes[warp]).map(move |lane| warp * WARP + lane))
    }

    pub fn count(&self) -> u32 {
        self.warps().map(|warp| self.lanes[warp].count_ones()).sum()
    }

    /// Only for a set that is not empty, as is [`Self::last_lane`].
    pub fn first_lane(&self) -> usize {
        let warp = self.warps.trailing_zeros() as usize % MOST_WARPS;
        warp * WARP + self.lanes[warp].trailing_zeros() as usize % WARP
    }

    pub fn last_lane(&self) -> usize {
        let warp = (self.warps | 1).ilog2() as usize;
        warp * WARP + (self.lanes[warp] | 1).ilog2() as usize
    }
}
