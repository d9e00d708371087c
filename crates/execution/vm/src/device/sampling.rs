//! Decides which blocks of a heavy grid an estimate runs, and gives their counts to the rest.

use std::ops::Range;

use streamlanes_model::workload::{Chain, Counts};

use super::Finished;

/// However heavy its blocks are, a grid has this many samples if it has as many blocks, unless
/// it starts just like an earlier launch whose blocks were even.
pub(super) const FEWEST_SAMPLES: u64 = 16;
/// A program may take turns at launching one kernel in several ways.
const LAUNCHES_KEPT: usize = 8;

#[derive(Default)]
pub(super) struct BlockSampler {
    /// The blocks that have been run to their end, and the fuel that they took.
    measured: u64,
    work: u64,
    /// The fewest and the most visits of one block.
    extremes: Option<(u64, u64)>,
    /// Set once blocks have been seen to wait for something, which may be a block that is skipped.
    pub forbidden: bool,
    pub sample: Option<Sample>,
}

/// Launches of one kernel whose blocks all made about as many visits: how many blocks, and those visits.
#[derive(Default)]
pub(crate) struct EvenLaunches(Vec<(u64, u64)>);

impl EvenLaunches {
    fn include(&self, blocks: u64, visits: u64) -> bool {
        self.0.iter().any(|launch| launch.0 == blocks && are_close(launch.1, visits))
    }
}

/// What a run of blocks is taken to do, from one of them.
pub(super) struct Sample {
    pub blocks: Range<u64>,
    /// Of all those blocks.
    pub counts: Counts,
    pub chain: Chain,
    pub cycles: u64,
    pub waited: bool,
}

impl BlockSampler {
    /// Fuel depends on whether a block was compiled, so its `visits` to segments say how even the blocks are.
    pub fn measure(&mut self, work: u64, visits: u64) {
        self.measure_repeats(1, work);
        self.extremes = Some(
            self.extremes.map_or((visits, visits), |(least, most)| (least.min(visits), most.max(visits))),
        );
    }

    /// These blocks had the visits of the one before them.
    pub fn measure_repeats(&mut self, blocks: u64, work: u64) {
        self.measured += blocks;
        self.work += blocks * work;
    }

    /// Adds what this launch shows about later ones, once its last block has run.
    pub fn conclude(&self, blocks: u64, earlier: &mut EvenLaunches) {
        match self.extremes {
            Some((least, most)) if !are_close(least, most) => earlier.0.clear(),
            Some((visits, _)) if self.measured >= FEWEST_SAMPLES / 2 && !earlier.include(blocks, visits) => {
                earlier.0.insert(0, (blocks, visits));
                earlier.0.truncate(LAUNCHES_KEPT);
            }
            _ => {}
        }
    }

    /// The blocks from `next` on for which one sample should stand, if the grid is too heavy to run.
    pub fn plan(&self, next: u64, total: u64, allowance: u64, earlier: &EvenLaunches) -> Option<Range<u64>> {
        // The first block often has duties of its own, so it stands for no other.
        let each = self.work.checked_div(self.measured).filter(|_| !self.forbidden)?.max(1);
        let is_even = self.extremes.is_some_and(|(_, most)| earlier.include(total, most));
        let heavy = self.sample.is_some() || each.saturating_mul(total - next) > allowance;
        let samples = (allowance / 4 / each).clamp(if is_even { 1 } else { FEWEST_SAMPLES }, 256);
        // The last block runs itself, to show how far the grid reaches into its buffers.
        let stride = total.div_ceil(samples).min(total - 1 - next);
        (heavy && stride > 1).then_some(next..next + stride)
    }
}

fn are_close(a: u64, b: u64) -> bool {
    a.abs_diff(b) <= a.min(b) / 32
}

/// A block near the middle of a run. It is moved off the middle by a varying amount, lest all
/// samples fall in one column of the grid.
pub(super) fn representative(blocks: &Range<u64>) -> u64 {
    let length = blocks.end - blocks.start;
    let jitter = (blocks.start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % (length / 4 + 1);
    blocks.start + length * 3 / 8 + jitter
}

impl Sample {
    /// What some of its blocks do that become resident at the cycle `start`.
    pub fn share(&self, blocks: Range<u64>, start: u64) -> Finished {
        let up_to =
            |block: u64| self.counts.scaled(block - self.blocks.start, self.blocks.end - self.blocks.start);
        let counts = up_to(blocks.end).zip(up_to(blocks.start), |end, start| end - start);
        Finished {
            blocks,
            end: start.saturating_add(self.cycles),
            waited: self.waited,
            chain: self.chain,
            counts,
        }
    }
}
