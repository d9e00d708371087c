//! Counting what a block does, from which its time is worked out elsewhere.

use rustc_hash::FxHashMap;
use streamlanes_model::workload::{Chain, Counts};

use crate::code::FRACTION;
use crate::estimate::scale;
use crate::memory::{offset_of, window_of};

pub(super) const SECTOR: u64 = 32;
const CACHE_LINE: u64 = 128;
/// A block's traffic to more buffers than this is taken to be all new.
const MOST_BUFFERS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Read,
    Write,
    /// On elements of this size.
    Atomic(u8),
}

/// One kind of use of one buffer.
#[derive(Clone, Copy)]
struct Traffic {
    window: u32,
    kind: Use,
    /// Sectors, or atomic operations.
    amount: u64,
    /// The first and the last offset touched.
    extent: [u64; 2],
}

/// The counts of one block. Those of instructions are in [`FRACTION`]s.
#[derive(Clone, Default)]
pub(super) struct Meter {
    /// How often each warp has run each segment of the kernel's own function, segment by segment.
    pub visits: Vec<u64>,
    pub counts: Counts,
    /// Of all its groups of lanes together, though they run side by side.
    pub chains: Chain,
    traffic: Vec<Traffic>,
    /// A small model of the cache, which decides whether a load waits for the full latency.
    lines: [u32; 32],
}

impl Meter {
    pub fn reset(&mut self) {
        self.visits.clear();
        self.traffic.clear();
        (self.counts, self.chains, self.lines) = Default::default();
    }

    /// Says whether the line of this address was not in the cache.
    #[inline]
    pub fn misses(&mut self, address: u64) -> bool {
        let tag = ((address / CACHE_LINE).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        std::mem::replace(&mut self.lines[(tag >> 27) as usize], tag) != tag
    }

    /// Records a use of the GPU's own memory between two addresses.
    #[inline]
    pub fn record(&mut self, kind: Use, amount: u64, [first, last]: [u64; 2]) {
        let window = window_of(first);
        let extent =
            [offset_of(first), offset_of(if window_of(last) == window { last.max(first) } else { first })];
        let known = self.traffic.len();
        match self.traffic.iter_mut().find(|it| it.window == window && it.kind == kind) {
            Some(traffic) => {
                traffic.amount += amount;
                traffic.extent = widen(traffic.extent, extent);
            }
            None if known < MOST_BUFFERS => self.traffic.push(Traffic { window, kind, amount, extent }),
            None if matches!(kind, Use::Atomic(_)) => {}
            None => self.counts.new_sectors += amount,
        }
    }

    /// Adds `numerator / denominator` of what has been counted since `earlier`.
    pub fn extrapolate(&mut self, earlier: &Self, numerator: u64, denominator: u64) {
        let grow = |now: u64, before: u64| {
            (now + scale(now.saturating_sub(before), numerator, denominator)).min(1 << 62)
        };
        self.counts = self.counts.zip(earlier.counts, grow);
        self.chains = self.chains.zip(earlier.chains, grow);
        for (index, traffic) in self.traffic.iter_mut().enumerate() {
            traffic.amount = grow(traffic.amount, earlier.traffic.get(index).map_or(0, |it| it.amount));
        }
    }
}

fn widen(a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// How much of each buffer a launch has reached. No more of it can have come from DRAM, however
/// often it was read; and this holds when most blocks are skipped, where a map of sectors would not.
#[derive(Default)]
pub(super) struct Footprint {
    buffers: FxHashMap<(u32, Use), Extent>,
}

struct Extent {
    extent: [u64; 2],
    /// The sectors counted as new so far; or the atomic operations that fell short of a conflict.
    charged: u64,
}

impl Footprint {
    /// The counts of `blocks` blocks like the `metered` ones.
    pub fn settle(&mut self, meter: &Meter, blocks: u64, metered: u64) -> Counts {
        let mut counts = meter.counts.scaled(blocks, metered);
        for count in [&mut counts.issue, &mut counts.double, &mut counts.special] {
            *count = count.div_ceil(FRACTION.into());
        }
        for traffic in &meter.traffic {
            let known = self.buffers.entry((traffic.window, traffic.kind));
            let known = known.or_insert(Extent { extent: traffic.extent, charged: 0 });
            known.extent = widen(known.extent, traffic.extent);
            let (amount, [first, last]) = (scale(traffic.amount, blocks, metered), known.extent);
            if let Use::Atomic(size) = traffic.kind {
                let (addresses, operations) = ((last - first) / u64::from(size) + 1, known.charged + amount);
                counts.atomic_conflicts += operations / addresses;
                known.charged = operations % addresses;
            } else {
                let new = amount.min(last / SECTOR - first / SECTOR + 1 - known.charged);
                counts.new_sectors += new;
                known.charged += new;
            }
        }
        counts
    }
}
