//! The work that blocks give each unit of a GPU, and what they wait for.

/// The bytes in which caches and memory move data.
pub const SECTOR_BYTES: u64 = 32;

/// Sums over blocks. The executor also keeps them in fractions, as rates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts<T = u64> {
    /// Warp instructions as real machine code would have them.
    pub issue: T,
    /// Those of them that use the integer and logic units, the double-precision units, and the special function units.
    pub integer: T,
    pub double: T,
    pub special: T,
    /// Floating-point operations of single threads, in each precision.
    pub single_flops: T,
    pub double_flops: T,
    /// Turns at an SM's L1 cache and shared memory. A request with bank conflicts takes several.
    pub passes: T,
    /// The sectors of all requests to global memory, wherever it is.
    pub sectors: T,
    /// What goes on to the L2 cache: a request for each line, and the sectors each way.
    pub l2_requests: T,
    pub l2_reads: T,
    pub l2_writes: T,
    /// Traffic to DRAM if the working set does not stay in the L2 cache, in the time of so many sectors:
    /// for data that the launch comes to once and in order, and for data that it comes to at random.
    pub new_sectors: T,
    pub scattered_sectors: T,
    /// Sectors in pinned host memory, and on another GPU.
    pub host_sectors: T,
    pub peer_sectors: T,
    /// Turns of the busiest atomic unit of the L2 cache.
    pub atomic_conflicts: T,
    /// No sum: the bytes that the whole launch touches, as far as they can be foreseen. 0 if not known.
    pub working_set: u64,
}

impl<T: Copy> Counts<T> {
    /// Combines each count with the same one of `other`.
    #[inline]
    pub fn zip<U: Copy, V>(self, other: Counts<U>, mut combine: impl FnMut(T, U) -> V) -> Counts<V> {
        let working_set = self.working_set.max(other.working_set);
        macro_rules! each {
            ($($field:ident)*) => { Counts { $($field: combine(self.$field, other.$field),)* working_set } };
        }
        each!(issue integer double special single_flops double_flops passes sectors l2_requests l2_reads l2_writes
            new_sectors scattered_sectors host_sectors peer_sectors atomic_conflicts)
    }

    #[inline]
    pub fn map<V>(self, mut change: impl FnMut(T) -> V) -> Counts<V> {
        self.zip(self, |count, _| change(count))
    }
}

impl Counts {
    /// Rounds down.
    #[inline]
    pub fn scaled(self, numerator: u64, denominator: u64) -> Self {
        if numerator == denominator {
            return self;
        }
        self.map(|count| {
            // WebAssembly works out 128 bits in software.
            if (count | numerator) < 1 << 31 {
                return count * numerator / denominator.max(1);
            }
            let scaled = u128::from(count) * u128::from(numerator) / u128::from(denominator.max(1));
            scaled.min(1 << 62) as u64
        })
    }
}

/// A block's longest chain of dependent instructions, in parts of [`Chain::ONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Chain<T = u64> {
    pub arithmetic: T,
    /// Waits for loads that the SM's own cache answers, that the L2 cache answers, and that go on to DRAM
    /// unless the working set stays in the L2 cache.
    pub hits: T,
    pub l2_hits: T,
    pub misses: T,
    /// Independent work that the others do not hide, at a cycle each.
    pub unhidden: T,
}

impl<T: Copy> Chain<T> {
    /// Combines each count with the same one of `other`.
    #[inline]
    pub fn zip<U: Copy, V>(self, other: Chain<U>, mut combine: impl FnMut(T, U) -> V) -> Chain<V> {
        Chain {
            arithmetic: combine(self.arithmetic, other.arithmetic),
            hits: combine(self.hits, other.hits),
            l2_hits: combine(self.l2_hits, other.l2_hits),
            misses: combine(self.misses, other.misses),
            unhidden: combine(self.unhidden, other.unhidden),
        }
    }

    #[inline]
    pub fn map<V>(self, mut change: impl FnMut(T) -> V) -> Chain<V> {
        self.zip(self, |count, _| change(count))
    }
}

impl Chain {
    /// Unrolling shares an instruction among many trips of a loop.
    pub const ONE: u64 = 16;

    /// In parts of a cycle.
    #[inline]
    pub fn length(&self, pace: Pace) -> u64 {
        let links = [
            (self.arithmetic, pace.arithmetic),
            (self.hits, pace.hit),
            (self.l2_hits, pace.l2_hit),
            (self.misses, pace.miss),
        ];
        links
            .into_iter()
            .fold(self.unhidden, |sum, (count, cycles)| sum.saturating_add(count.saturating_mul(cycles)))
    }
}

/// The cycles that each kind of link in a [`Chain`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    pub arithmetic: u64,
    pub hit: u64,
    pub l2_hit: u64,
    pub miss: u64,
    pub l2_bytes: u64,
}

/// Parts of the L2 cache, which keeps some lines twice. Data that is gone through in order stays there up to the
/// first, and none of it does past the second. Of data that is used at random, the third stays.
const ALL_STAYS: f64 = 0.57;
const NONE_STAYS: f64 = 0.76;
const STAYS_AT_RANDOM: f64 = 0.48;

impl Pace {
    /// Decides which of a block's chains counts as its longest, so that the choice is the same for every GPU.
    pub const NOMINAL: Self = Self { arithmetic: 4, hit: 32, l2_hit: 276, miss: 683, l2_bytes: 0 };

    /// The parts of a launch's [`Counts::new_sectors`] and [`Counts::scattered_sectors`] that go to DRAM. What
    /// fits is taken to be in the L2 cache already, from the copy or the kernel before.
    pub fn uncached(&self, working_set: u64) -> [f64; 2] {
        if working_set == 0 || self.l2_bytes == 0 {
            return [1.0; 2];
        }
        let fill = working_set as f64 / self.l2_bytes as f64;
        [(fill - ALL_STAYS) / (NONE_STAYS - ALL_STAYS), 1.0 - STAYS_AT_RANDOM / fill]
            .map(|it| it.clamp(0.0, 1.0))
    }

    /// For a launch with this working set.
    pub fn with(self, working_set: u64) -> Self {
        let further = self.miss.saturating_sub(self.l2_hit) as f64 * self.uncached(working_set)[0];
        Self { miss: self.l2_hit.min(self.miss) + further as u64, ..self }
    }
}
