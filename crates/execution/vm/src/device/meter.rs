//! The counts from which the runtime works out a kernel's time.

use rustc_hash::FxHashMap;

use crate::code::FRACTION;
use crate::estimate::scale;
use crate::memory::{offset_of, window_of};

pub(super) const SECTOR: u64 = 32;
const CACHE_LINE: u64 = 128;
/// A block's traffic to more buffers than this is taken to be all new.
const MOST_BUFFERS: usize = 32;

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
    pub(super) fn zip(self, other: Self, mut combine: impl FnMut(u64, u64) -> u64) -> Self {
        macro_rules! each {
            ($($field:ident)*) => { Self { $($field: combine(self.$field, other.$field)),* } };
        }
        each!(issue double special shared global_requests sectors new_sectors host_sectors peer_sectors atomics atomic_conflicts)
    }

    pub(super) fn scaled(self, numerator: u64, denominator: u64) -> Self {
        if numerator == denominator {
            self
        } else {
            self.zip(self, |count, _| scale(count, numerator, denominator))
        }
    }
}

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
    pub counts: Counts,
    traffic: Vec<Traffic>,
    /// A small model of the cache, which decides whether a load waits for the full latency.
    lines: [u32; 32],
}

impl Meter {
    pub fn reset(&mut self) {
        self.traffic.clear();
        (self.counts, self.lines) = Default::default();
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
    buffers: FxHashMap<(u32, Use), Reach>,
}

struct Reach {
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
            let reach = self.buffers.entry((traffic.window, traffic.kind));
            let reach = reach.or_insert(Reach { extent: traffic.extent, charged: 0 });
            reach.extent = widen(reach.extent, traffic.extent);
            let (amount, [first, last]) = (scale(traffic.amount, blocks, metered), reach.extent);
            if let Use::Atomic(size) = traffic.kind {
                let (addresses, operations) = ((last - first) / u64::from(size) + 1, reach.charged + amount);
                counts.atomic_conflicts += operations / addresses;
                reach.charged = operations % addresses;
            } else {
                let new = amount.min(last / SECTOR - first / SECTOR + 1 - reach.charged);
                counts.new_sectors += new;
                reach.charged += new;
            }
        }
        counts
    }
}
