//! From what blocks did to the time that they keep each unit busy: a roofline with several roofs.

use streamlanes_model::{Profile, Time};
use streamlanes_scheduler::BlockCost;
use streamlanes_vm::Counts;

const SECTOR_BYTES: f64 = 32.0;
/// The part of the peak memory speed that real accesses reach.
pub const MEMORY_EFFICIENCY: f64 = 0.85;
/// Four schedulers each issue one warp instruction a cycle, however many cores there are.
const MOST_WARPS_PER_CYCLE: f64 = 4.0;

pub fn cycles_at(profile: &Profile, time: Time) -> u64 {
    u64::try_from(u128::from(time) * u128::from(profile.clock_khz) / 1_000_000).unwrap_or(u64::MAX)
}

/// Rounds up, so that at the time given the cycle has come.
pub fn time_at(profile: &Profile, cycle: u64) -> Time {
    let time = (u128::from(cycle) * 1_000_000).div_ceil(u128::from(profile.clock_khz));
    // Leaves room to add to it, should a kernel wait for centuries.
    Time::try_from(time).unwrap_or(Time::MAX).min(Time::MAX / 4)
}

/// GB/s are bytes per nanosecond.
pub fn transfer_time(bytes: u64, speed: f64) -> Time {
    (bytes as f64 / speed) as Time
}

pub fn block_cost(profile: &Profile, counts: &Counts, earliest_end: Time, peer_speed: f64) -> BlockCost {
    let cycle = 1e6 / f64::from(profile.clock_khz);
    let warps_per_cycle = f64::from(profile.cores_per_sm) / 32.0;
    let memory_port = (counts.shared + counts.global_requests.max(counts.sectors / 4)) as f64;
    let sm_cycles = [
        counts.issue as f64 / warps_per_cycle.min(MOST_WARPS_PER_CYCLE),
        counts.double as f64 * f64::from(profile.double_slowdown) / warps_per_cycle,
        counts.special as f64 * 32.0 / (f64::from(profile.cores_per_sm) / 8.0).max(2.0),
        memory_port / warps_per_cycle.min(1.0),
    ];
    let from_memory = if profile.l2_bytes == 0 { counts.sectors } else { counts.new_sectors };
    let memory = from_memory as f64 * SECTOR_BYTES / (profile.memory_speed * MEMORY_EFFICIENCY);
    let atomics = counts.atomic_conflicts as f64 * f64::from(profile.arithmetic_latency) * cycle;
    let link = SECTOR_BYTES
        * (counts.host_sectors as f64 / profile.upload_speed + counts.peer_sectors as f64 / peer_speed);
    BlockCost {
        earliest_end,
        sm: sm_cycles.into_iter().fold(0.0, f64::max) * cycle,
        shared: [memory, atomics, link],
    }
}
