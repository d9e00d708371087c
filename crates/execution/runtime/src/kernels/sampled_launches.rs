//! In an estimate, a launch that is like the last few takes their counts, and does not run at all.

use super::transcript::Transcript;
use crate::commands::KernelLaunch;
use crate::repeats::{Key, Reach, key_of};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use streamlanes_model::BufferRange;

/// After each sample that agrees with the one before, this many times as many launches go without one.
const GROWTH: u32 = 4;
/// The most that do, if the samples had the same arguments and if not.
const LONGEST_GAP: u32 = 4096;
const LONGEST_GAP_IF_VARIED: u32 = 32;
const MOST_KINDS: usize = 1 << 14;
/// Counts agree if they differ by one part in this many, or less.
const ALIKE_PART: u64 = 32;

/// By kernel, shape and the buffers that are given.
#[derive(Default)]
pub(super) struct SampledLaunches(FxHashMap<Key, Kind>);

pub(super) struct Sample {
    pub launch: Rc<KernelLaunch>,
    pub transcript: Rc<Transcript>,
    pub reach: Rc<Reach>,
    /// From the first byte to the last that it touched in each buffer.
    pub extents: Vec<BufferRange>,
    pub has_skipped: bool,
}

struct Kind {
    latest: Sample,
    is_varied: bool,
    gap: u32,
    /// How many more launches may borrow before the next sample.
    left: u32,
}

fn kind_of(launch: &KernelLaunch) -> Key {
    key_of(launch.configuration().chain(launch.pointers.iter().copied()))
}

impl SampledLaunches {
    pub fn add(&mut self, latest: Sample) {
        if self.0.len() >= MOST_KINDS {
            self.0.clear();
        }
        let key = kind_of(&latest.launch);
        let earlier = self.0.get(&key).filter(|kind| kind.latest.agrees_with(&latest));
        let is_varied = earlier.is_some_and(|kind| !kind.has_arguments_of(&latest.launch));
        let longest = if is_varied { LONGEST_GAP_IF_VARIED } else { LONGEST_GAP };
        let gap = earlier.map_or(0, |kind| (kind.gap.max(1) * GROWTH).min(longest));
        self.0.insert(key, Kind { latest, is_varied, gap, left: gap });
    }

    /// Borrowing leaves its results unknown. Unless that `is_affordable`, they must have been so anyway.
    pub fn sample_for(&mut self, launch: &KernelLaunch, is_affordable: bool) -> Option<&Sample> {
        let kind = self.0.get_mut(&kind_of(launch))?;
        let is_alike = kind.is_varied || kind.has_arguments_of(launch);
        kind.left =
            kind.left.checked_sub(1).filter(|_| is_alike && (is_affordable || kind.latest.has_skipped))?;
        Some(&kind.latest)
    }
}

impl Kind {
    fn has_arguments_of(&self, launch: &KernelLaunch) -> bool {
        self.latest.launch.launch.arguments == launch.launch.arguments
    }
}

impl Sample {
    fn agrees_with(&self, other: &Self) -> bool {
        let mut agrees = self.extents == other.extents;
        self.transcript.counts().zip(other.transcript.counts(), |a, b| {
            agrees &= a.abs_diff(b) <= a.min(b) / ALIKE_PART;
            a
        });
        agrees
    }
}
