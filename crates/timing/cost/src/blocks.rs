//! From what blocks did to the time that they keep each unit busy: a roofline with several roofs.

use crate::Costs;
use crate::transfers::MEMORY_EFFICIENCY;
use streamlanes_model::workload::{Chain, Counts, Pace};
use streamlanes_model::{Time, UNIT};

const SECTOR_BYTES: f64 = 32.0;
const WARP: f64 = 32.0;
/// Four schedulers each issue one warp instruction a cycle, however many cores there are.
const MOST_WARPS_PER_CYCLE: f64 = 4.0;
/// A load that the cache answers takes one part in this many of the latency of memory.
const CACHE_SPEEDUP: u64 = 12;
/// In ideal units a kernel's waits end on multiples of this, which hides its own few cycles.
const IDEAL_GRAIN: Time = UNIT / 200;
/// Starting and retiring a block takes one part in this many of an operation's start latency.
const BLOCK_LATENCY_PART: Time = 4;

/// Decides which of a block's chains counts as its longest, so that the choice is the same for every GPU.
pub const NOMINAL_PACE: Pace = Pace { arithmetic: 4, hit: 480 / CACHE_SPEEDUP, miss: 480 };

/// What a run of neighbouring blocks took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BlockCost {
    /// When they would end if they competed for nothing.
    pub earliest_end: Time,
    /// Nanoseconds that all of them together keep an SM's units busy.
    pub sm: f64,
    /// Likewise for what the whole GPU shares: its memory, its atomic unit and its link.
    pub shared: [f64; 3],
}

impl BlockCost {
    /// Of blocks that compete for nothing.
    pub fn until(earliest_end: Time) -> Self {
        Self { earliest_end, ..Self::default() }
    }
}

impl Costs {
    pub fn pace(&self) -> Pace {
        let miss = u64::from(self.profile.memory_latency);
        Pace { arithmetic: self.profile.arithmetic_latency.into(), hit: miss / CACHE_SPEEDUP, miss }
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

    pub fn chain_time(&self, chain: &Chain) -> Time {
        self.time_of(chain.length(self.pace()).div_ceil(Chain::ONE))
    }

    /// Of blocks with these counts whose last instruction would end at `end`.
    pub fn blocks(&self, counts: &Counts, end: Time) -> BlockCost {
        let profile = &self.profile;
        let cycle = 1e6 / f64::from(profile.clock_khz);
        let warps_per_cycle = f64::from(profile.cores_per_sm) / WARP;
        let special_units = (f64::from(profile.cores_per_sm) / 8.0).max(2.0);
        let memory_port = (counts.shared + counts.global_requests.max(counts.sectors / 4)) as f64;
        let sm_cycles = [
            counts.issue as f64 / warps_per_cycle.min(MOST_WARPS_PER_CYCLE),
            counts.double as f64 * f64::from(profile.double_slowdown) / warps_per_cycle,
            counts.special as f64 * WARP / special_units,
            memory_port / warps_per_cycle.min(1.0),
        ];
        let from_memory = if profile.l2_bytes == 0 { counts.sectors } else { counts.new_sectors };
        let memory = from_memory as f64 * SECTOR_BYTES / (profile.memory_speed * MEMORY_EFFICIENCY);
        let atomics = counts.atomic_conflicts as f64 * f64::from(profile.arithmetic_latency) * cycle;
        let link = SECTOR_BYTES
            * (counts.host_sectors as f64 / profile.upload_speed
                + counts.peer_sectors as f64 / self.peer_speed());
        BlockCost {
            earliest_end: end + profile.start_latency / BLOCK_LATENCY_PART,
            sm: sm_cycles.into_iter().fold(0.0, f64::max) * cycle,
            shared: [memory, atomics, link],
        }
    }
}
