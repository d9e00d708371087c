//! Counts where each warp of a block has been. What that cost is worked out when the block ends.

use std::collections::BTreeMap;

use streamlanes_ir::FunctionId;

use crate::estimate::scale;

const CACHE_LINE: u64 = 128;

#[derive(Clone, Default)]
pub(super) struct Meter {
    /// How often each warp has run each segment of the kernel's own function, segment by segment.
    pub visits: Vec<u64>,
    /// Likewise for the functions that it has called.
    pub called: BTreeMap<FunctionId, Vec<u64>>,
    /// The block has read a clock, printed or met the grid, so its length is that of its own clock.
    pub is_clocked: bool,
    /// A small model of the cache for that clock, which decides whether a load waits for the full latency.
    lines: [u32; 32],
}

impl Meter {
    pub fn reset(&mut self) {
        self.visits.clear();
        self.called.clear();
        (self.is_clocked, self.lines) = Default::default();
    }

    /// Says whether the line of this address was not in the cache.
    #[inline]
    pub fn misses(&mut self, address: u64) -> bool {
        let tag = ((address / CACHE_LINE).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        std::mem::replace(&mut self.lines[(tag >> 27) as usize], tag) != tag
    }

    pub fn tables(&self, kernel: FunctionId) -> impl Iterator<Item = (FunctionId, &[u64])> {
        let called = self.called.iter().map(|(&function, visits)| (function, &visits[..]));
        [(kernel, &self.visits[..])].into_iter().chain(called)
    }

    /// Adds `numerator / denominator` of what has been counted since `earlier`.
    pub fn extrapolate(&mut self, earlier: &Self, numerator: u64, denominator: u64) {
        let grow = |visits: &mut [u64], before: &[u64]| {
            for (at, now) in visits.iter_mut().enumerate() {
                let since = now.saturating_sub(before.get(at).copied().unwrap_or(0));
                *now = (*now + scale(since, numerator, denominator)).min(1 << 62);
            }
        };
        grow(&mut self.visits, &earlier.visits);
        for (function, visits) in &mut self.called {
            grow(visits, earlier.called.get(function).map_or(&[], Vec::as_slice));
        }
    }
}
