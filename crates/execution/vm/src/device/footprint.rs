//! How much of each buffer a whole launch will touch, and so how much of what its blocks ask for is new.
//!
//! A block that is looked at alone finds all its data new. But no more can come from DRAM than the launch
//! reaches, however many blocks read it; and this holds when most blocks are skipped, where a map of lines would not.

use std::collections::BTreeMap;

use streamlanes_model::workload::SECTOR_BYTES;

use super::probe::{Learned, NOMINAL_SMS, SiteId, Tally};

const SECTOR: f64 = SECTOR_BYTES as f64;
const LINE: f64 = 128.0;
/// What an SM's L1 cache keeps of a table that all blocks use.
const TABLE_BYTES: f64 = 160.0 * 1024.0;

/// The bytes from the first address to the last that the blocks so far have touched, for each window.
#[derive(Default)]
pub(super) struct Extents {
    pub bytes: BTreeMap<u32, u64>,
    pub blocks: u64,
}

/// Parts of what the probe saw of one buffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Reuse {
    /// That no other block has brought in from DRAM, or written.
    pub new_reads: f64,
    pub new_writes: f64,
    pub fills: f64,
    /// Of its misses in the L1 cache, that no other block on the SM has spared it: at ordered addresses, and at random.
    pub misses: [f64; 2],
}

#[derive(Default)]
pub(super) struct Footprint {
    pub buffers: BTreeMap<u32, Reuse>,
    pub bytes: u64,
}

impl Footprint {
    /// `visits` gives those of a mean block to a site, and `extents` are the two latest.
    pub fn new(
        learned: &Learned,
        visits: impl Fn(SiteId) -> f64,
        [earlier, now]: &[Extents; 2],
        blocks: u64,
    ) -> Self {
        let mut sums = BTreeMap::<(u32, u64), Tally>::new();
        for (&id, tally) in learned.tallies.iter().filter(|(_, tally)| tally.is_remote.is_none()) {
            let Some(buffer) = tally.buffer else { continue };
            let sum = sums.entry(buffer).or_default();
            let times = visits(id) * blocks as f64 / tally.requests;
            sum.lines += times * tally.lines;
            sum.fresh_reads += times * tally.fresh_reads;
            sum.fresh_writes += times * tally.fresh_writes;
            sum.fills += times * tally.fills;
            sum.written_bytes += times * tally.written_bytes;
            sum.misses += times * tally.misses;
        }
        let mut footprint = Self::default();
        for ((window, size), sum) in sums {
            let reached = now.bytes.get(&window).copied().unwrap_or(size);
            let grown = earlier.bytes.get(&window).map_or(0, |&before| reached.saturating_sub(before));
            let to_come =
                blocks.saturating_sub(now.blocks) as f64 / (now.blocks - earlier.blocks).max(1) as f64;
            let bytes =
                (reached as f64 + grown as f64 * to_come).min(size as f64).min(sum.lines * LINE).max(SECTOR);
            let part = |sectors: f64| (bytes / SECTOR / sectors).min(1.0);
            let first_on_each_sm = part(sum.misses / blocks.min(NOMINAL_SMS) as f64);
            let is_written_whole = sum.written_bytes >= 0.9 * bytes;
            let reuse = Reuse {
                new_reads: part(sum.fresh_reads),
                new_writes: part(sum.fresh_writes),
                fills: if is_written_whole { 0.0 } else { part(sum.fills) },
                misses: [f64::from(bytes > TABLE_BYTES), 1.0 - TABLE_BYTES / bytes]
                    .map(|it| it.max(first_on_each_sm)),
            };
            footprint.buffers.insert(window, reuse);
            footprint.bytes += bytes as u64;
        }
        // Rounded up to a few bits, so that blocks which did the same have the same counts.
        let grain = 1 << footprint.bytes.max(1 << 20).ilog2().saturating_sub(5);
        footprint.bytes = footprint.bytes.max(1 << 20).next_multiple_of(grain);
        footprint
    }
}
