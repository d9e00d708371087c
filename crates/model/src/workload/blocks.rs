//! What a kernel's blocks did, in counts that no GPU's figures have touched.

use crate::Time;
use std::ops::Range;

/// What one block holds on its SM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockShape {
    pub threads: u32,
    pub shared_bytes: u32,
    /// For each thread; 0 if the user stated no count.
    pub registers: u32,
}

/// Neighbouring blocks that each did the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockRun {
    pub blocks: Range<u64>,
    /// Of all these blocks.
    pub counts: Counts,
    pub latency: Latency,
}

/// How long a block takes that competes for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latency {
    Chain(Chain),
    /// Its pace could show, so it ran by the clock of the GPU that it was recorded on.
    Clocked {
        length: Time,
        /// It kept in step with other work, so that its counts were known only this long after its start.
        known_after: Time,
        /// It slept, or spun on a clock or a flag.
        waited: bool,
    },
}

/// A block's longest chain of dependent instructions, in parts of [`Chain::ONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Chain {
    pub arithmetic: u64,
    /// Loads that a cache answers, and those that go to memory.
    pub hits: u64,
    pub misses: u64,
    /// Independent instructions that the others do not hide, at a cycle each.
    pub unhidden: u64,
}

/// The cycles that each kind of link in a [`Chain`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    pub arithmetic: u64,
    pub hit: u64,
    pub miss: u64,
}

impl Chain {
    /// Unrolling shares an instruction among many trips of a loop.
    pub const ONE: u64 = 16;

    /// In parts of a cycle.
    #[inline]
    pub fn length(&self, pace: Pace) -> u64 {
        let links = [(self.arithmetic, pace.arithmetic), (self.hits, pace.hit), (self.misses, pace.miss)];
        links
            .into_iter()
            .fold(self.unhidden, |sum, (count, cycles)| sum.saturating_add(count.saturating_mul(cycles)))
    }

    /// Combines each count with the same one of `other`.
    #[inline]
    pub fn zip(self, other: Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        Self {
            arithmetic: combine(self.arithmetic, other.arithmetic),
            hits: combine(self.hits, other.hits),
            misses: combine(self.misses, other.misses),
            unhidden: combine(self.unhidden, other.unhidden),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Warp instructions as real machine code would have them, with math calls weighted.
    pub issue: u64,
    /// Those of them that use the double-precision units, and the special function units.
    pub double: u64,
    pub special: u64,
    /// Warp requests to shared memory, with bank conflicts repeated.
    pub shared: u64,
    pub global_requests: u64,
    /// The 32-byte sectors of all requests to global memory, wherever it is.
    pub sectors: u64,
    /// An estimate of those in the GPU's own memory that this launch had not read before, and of
    /// those that it had not written before: the traffic to DRAM.
    pub new_sectors: u64,
    /// Those in pinned host memory, and those on another GPU.
    pub host_sectors: u64,
    pub peer_sectors: u64,
    /// Atomic operations of single threads on global memory.
    pub atomics: u64,
    /// An estimate of those that are serialized on the hottest address.
    pub atomic_conflicts: u64,
}

impl Counts {
    /// Combines each count with the same one of `other`.
    #[inline]
    pub fn zip(self, other: Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        macro_rules! each {
            ($($field:ident)*) => { Self { $($field: combine(self.$field, other.$field)),* } };
        }
        each!(issue double special shared global_requests sectors new_sectors host_sectors peer_sectors atomics atomic_conflicts)
    }

    /// Rounds down.
    #[inline]
    pub fn scaled(self, numerator: u64, denominator: u64) -> Self {
        if numerator == denominator {
            return self;
        }
        self.zip(self, |count, _| {
            let scaled = u128::from(count) * u128::from(numerator) / u128::from(denominator.max(1));
            scaled.min(1 << 62) as u64
        })
    }
}

impl BlockRun {
    pub fn len(&self) -> u64 {
        self.blocks.end - self.blocks.start
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Some of its blocks. The counts of all parts add up to its own.
    pub fn part(&self, blocks: Range<u64>) -> Self {
        if blocks == self.blocks {
            return self.clone();
        }
        let up_to = |block: u64| self.counts.scaled(block - self.blocks.start, self.len());
        let counts = up_to(blocks.end).zip(up_to(blocks.start), |end, start| end - start);
        Self { blocks, counts, latency: self.latency }
    }

    /// Takes in the blocks that follow it, if each did exactly what its own did.
    pub fn extend(&mut self, next: &Self) -> bool {
        let mut is_same = self.blocks.end == next.blocks.start && self.latency == next.latency;
        let (own, other) = (u128::from(self.len()), u128::from(next.len()));
        let counts = self.counts.zip(next.counts, |a, b| {
            is_same &= u128::from(a) * other == u128::from(b) * own;
            a.saturating_add(b)
        });
        if is_same {
            self.blocks.end = next.blocks.end;
            self.counts = counts;
        }
        is_same
    }
}
