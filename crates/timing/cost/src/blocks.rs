//! From what blocks did to how long they take.

use crate::Costs;
use crate::demand::{Crowd, SHARED_UNITS};
use streamlanes_model::workload::{Chain, Counts, Pace};
use streamlanes_model::{Time, UNIT};

/// In ideal units a kernel's waits end on multiples of this, which hides its own few cycles.
const IDEAL_GRAIN: Time = UNIT / 200;
/// Starting and retiring a block takes one part in this many of an operation's start latency. After the
/// first wave, whose SMs have yet to fetch the code, it takes so many cycles.
const FIRST_BLOCK_PART: Time = 4;
const LATER_BLOCK_CYCLES: u64 = 420;

/// What a run of neighbouring blocks took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BlockCost {
    /// When they would end if they competed for nothing.
    pub earliest_end: Time,
    /// Nanoseconds that all of them together keep an SM's units busy.
    pub sm: f64,
    /// Likewise for what the whole GPU shares.
    pub shared: [f64; SHARED_UNITS],
}

impl BlockCost {
    /// Of blocks that compete for nothing.
    pub fn until(earliest_end: Time) -> Self {
        Self { earliest_end, ..Self::default() }
    }
}

impl Costs {
    pub fn pace(&self) -> Pace {
        let profile = &self.profile;
        let miss = u64::from(self.profile.memory_latency);
        Pace {
            arithmetic: profile.arithmetic_latency.into(),
            hit: profile.kernels.l1_latency as u64,
            l2_hit: if profile.l2_bytes == 0 { miss } else { miss.min(profile.kernels.l2_latency as u64) },
            miss,
            l2_bytes: profile.l2_bytes.into(),
        }
    }

    pub fn cycle_at(&self, time: Time) -> u64 {
        u64::try_from(u128::from(time) * u128::from(self.profile.clock_khz) / 1_000_000).unwrap_or(u64::MAX)
    }

    /// Rounds up, so that at the time given the cycle has come.
    pub fn time_of(&self, cycle: u64) -> Time {
        let time = (u128::from(cycle) * 1_000_000).div_ceil(u128::from(self.profile.clock_khz));
        // Leaves room to add to it, should a kernel wait for centuries.
        Time::try_from(time).unwrap_or(Time::MAX).min(Time::MAX / 4)
    }

    /// When a kernel that waits for this cycle goes on.
    pub fn wake_time(&self, cycle: u64) -> Time {
        let time = self.time_of(cycle);
        if self.ideal_units { (time + IDEAL_GRAIN / 2) / IDEAL_GRAIN * IDEAL_GRAIN } else { time }
    }

    pub fn chain_time(&self, chain: &Chain, working_set: u64) -> Time {
        self.time_of(chain.length(self.pace().with(working_set)).div_ceil(Chain::ONE))
    }

    pub(crate) fn block_latency(&self, is_first_wave: bool) -> Time {
        if is_first_wave {
            self.profile.start_latency / FIRST_BLOCK_PART
        } else {
            self.overhead(self.time_of(LATER_BLOCK_CYCLES))
        }
    }

    /// Of blocks with these counts whose last instruction ends at `end`, however busy the GPU is.
    pub fn blocks(&self, counts: &Counts, end: Time) -> BlockCost {
        let demand = self.demand(counts.map(|count| count as f64), 0.0);
        BlockCost { earliest_end: end + self.block_latency(true), sm: demand.on_sm(), shared: demand.shared }
    }

    /// Of `blocks` blocks that start at `start` and would each take `length` on an empty GPU.
    pub fn crowded_blocks(
        &self,
        counts: &Counts,
        blocks: u64,
        start: Time,
        length: Time,
        crowd: Crowd,
    ) -> BlockCost {
        let length = (length + self.block_latency(crowd.is_first_wave)) as f64;
        let demand = self.demand(counts.map(|count| count as f64), blocks as f64);
        let (busiest, in_company) = demand.wave_time(blocks as f64, length, crowd);
        // The scheduler goes by the busiest unit alone, so what queues add is spread over all.
        let queueing = in_company / busiest.max(f64::MIN_POSITIVE);
        BlockCost {
            earliest_end: start + ((length * queueing) as Time).min(Time::MAX / 4),
            sm: demand.on_sm() * queueing,
            shared: demand.shared.map(|work| work * queueing),
        }
    }
}
