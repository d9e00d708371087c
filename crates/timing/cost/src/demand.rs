//! The time for which blocks keep each unit of the GPU busy, and how those times combine.

use crate::Costs;
use streamlanes_model::Limit;
use streamlanes_model::workload::{Counts, SECTOR_BYTES};

pub(crate) const WARP: f64 = 32.0;
const SECTOR: f64 = SECTOR_BYTES as f64;
const SECTORS_PER_LINE: f64 = 4.0;
/// Warp instructions an SM starts in a cycle at the most, however many cores it has: of any kind, and on integers.
const MOST_ISSUED: f64 = 4.0;
const MOST_INTEGER: f64 = 2.0;
/// Cycles for a turn at the L1 cache or shared memory.
const PASS_CYCLES: f64 = 1.05;
/// The sectors that an SM takes in from the L2 cache in a cycle.
const SECTORS_PER_CYCLE: f64 = 2.0;

pub const SHARED_UNITS: usize = 5;
/// Both of an SM's last two units belong to its way to memory.
pub(crate) const SM_LIMITS: [Limit; 5] =
    [Limit::Instructions, Limit::DoublePrecision, Limit::SpecialFunctions, Limit::L1, Limit::L2];
pub(crate) const SHARED_LIMITS: [Limit; SHARED_UNITS] =
    [Limit::Memory, Limit::L2, Limit::Atomics, Limit::Link, Limit::BlockStarts];

/// Nanoseconds of work, for each of [`SM_LIMITS`] and [`SHARED_LIMITS`].
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub sm: [f64; 5],
    pub shared: [f64; SHARED_UNITS],
}

/// The blocks of one kernel that are resident together.
#[derive(Clone, Copy, Debug)]
pub struct Crowd {
    pub on_sm: u64,
    pub on_gpu: u64,
    pub is_first_wave: bool,
}

impl Demand {
    pub fn on_sm(&self) -> f64 {
        overlapped(self.sm)
    }

    /// For a wave of blocks like these `blocks`, which wait for `length` each: the time of the greatest single
    /// limit, and the time that the wave takes.
    pub fn wave_time(&self, blocks: f64, length: f64, crowd: Crowd) -> (f64, f64) {
        let sm = self.on_sm() / blocks * crowd.on_sm as f64;
        let [memory, l2, serial @ ..] = self.shared.map(|work| work / blocks * crowd.on_gpu as f64);
        let serial = serial.into_iter().fold(0.0, f64::max);
        let queues = [length, sm, memory, l2];
        (queues.into_iter().fold(serial, f64::max), queued(queues).max(serial))
    }
}

/// The units of an SM work side by side, but get in each other's way when about equally busy. This is
/// the 4-norm.
fn overlapped<const N: usize>(times: [f64; N]) -> f64 {
    times.map(|time| (time * time) * (time * time)).iter().sum::<f64>().sqrt().sqrt()
}

/// Warps pass from one queue to the next, so each stands empty now and then. That costs little where one is much
/// the longest, and about a quarter where two are equal. Only roots are used, which all machines round alike.
fn queued<const N: usize>(times: [f64; N]) -> f64 {
    const SQUARE_PART: f64 = 0.25;
    let square = times.map(|time| time * time).iter().sum::<f64>().sqrt();
    SQUARE_PART * square + (1.0 - SQUARE_PART) * overlapped(times)
}

impl Costs {
    pub(crate) fn cycle(&self) -> f64 {
        1e6 / f64::from(self.profile.clock_khz)
    }

    pub(crate) fn issued_per_cycle(&self) -> f64 {
        (f64::from(self.profile.cores_per_sm) / WARP).min(MOST_ISSUED)
    }

    pub(crate) fn memory_bytes(&self, counts: &Counts<f64>) -> f64 {
        let [in_order, at_random] = self.pace().uncached(counts.working_set);
        let past_caches = counts.new_sectors * in_order + counts.scattered_sectors * at_random;
        SECTOR * if self.profile.l2_bytes == 0 { counts.sectors } else { past_caches }
    }

    pub(crate) fn demand(&self, counts: Counts<f64>, blocks: f64) -> Demand {
        let profile = &self.profile;
        let figures = &self.profile.kernels;
        let cores = f64::from(profile.cores_per_sm);
        let issued = self.issued_per_cycle();
        let special_units = if profile.compute_capability >= (7, 0) { 16.0 } else { (cores / 8.0).max(2.0) };
        let sm_cycles = [
            (counts.issue / issued).max(counts.integer / issued.min(MOST_INTEGER)),
            counts.double * f64::from(profile.double_slowdown) * WARP / cores,
            counts.special * WARP / special_units,
            counts.passes * PASS_CYCLES / issued.min(1.0),
            (counts.l2_requests + counts.l2_writes).max(counts.l2_reads / SECTORS_PER_CYCLE),
        ];
        // A request for one sector and one for a whole line give the price of each further sector.
        let line = SECTORS_PER_LINE * SECTOR / figures.l2_read_bytes;
        let further =
            ((line - figures.request_cycles) / (SECTORS_PER_LINE - 1.0)).clamp(0.0, figures.request_cycles);
        let l2_cycles = counts.l2_requests * (figures.request_cycles - further)
            + counts.l2_reads * further
            + counts.l2_writes * SECTOR / figures.l2_write_bytes;
        let l2 = if profile.l2_bytes == 0 { 0.0 } else { l2_cycles * self.cycle() / f64::from(profile.sms) };
        let link = counts.host_sectors / profile.upload_speed + counts.peer_sectors / self.peer_speed();
        Demand {
            sm: sm_cycles.map(|cycles| cycles * self.cycle()),
            shared: [
                self.memory_bytes(&counts) / (profile.memory_speed * figures.memory_efficiency),
                l2,
                counts.atomic_conflicts * figures.atomic_cycles * self.cycle(),
                link * SECTOR,
                blocks * if self.ideal_units { 0.0 } else { figures.block_cycles * self.cycle() },
            ],
        }
    }
}
