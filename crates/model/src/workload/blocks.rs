//! What a kernel's blocks did, in counts that no GPU's figures have touched.

use super::{Chain, Counts};
use crate::{SourceLocation, Time, Waste};
use std::ops::Range;

/// What one block holds on its SM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockShape {
    pub threads: u32,
    pub shared_bytes: u32,
    /// For each thread; 0 if they limit nothing.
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

/// Where the time of all a kernel's blocks went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waits {
    /// The sum of their chains.
    pub chain: Chain,
    pub losses: Vec<Loss>,
}

/// Work that one line does, and time that it waits, for no good reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub place: SourceLocation,
    pub waste: Waste,
    /// What all the blocks together would save.
    pub counts: Counts,
    pub chain: Chain,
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
        let mut is_same = self.blocks.end == next.blocks.start
            && self.latency == next.latency
            && self.counts.working_set == next.counts.working_set;
        if !is_same {
            return false;
        }
        let own = self.len();
        let other = next.len();
        let counts = self.counts.zip(next.counts, |a, b| {
            // WebAssembly works out 128 bits in software.
            is_same &= match a | b < 1 << 40 && own | other < 1 << 24 {
                true => a * other == b * own,
                false => u128::from(a) * u128::from(other) == u128::from(b) * u128::from(own),
            };
            a.saturating_add(b)
        });
        if is_same {
            self.blocks.end = next.blocks.end;
            self.counts = counts;
        }
        is_same
    }
}
