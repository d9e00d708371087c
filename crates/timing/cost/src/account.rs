//! Why a kernel takes as long as it does, from the sums of what its blocks did.

use crate::Costs;
use crate::demand::{Crowd, SHARED_LIMITS, SM_LIMITS, WARP};
use streamlanes_model::workload::{Chain, Counts, Loss, SECTOR_BYTES};
use streamlanes_model::{KernelAccount, Limit, LineLoss, Occupancy, Operations, Roofline, Time};

/// Limits and losses below this part of a kernel's time are not worth a word.
const LEAST_SHARE: f64 = 0.08;
const MOST_LOSSES: usize = 3;
/// A kernel is on the roofline of floating point if it has this many operations for each instruction of a thread.
const LEAST_FLOPS: f64 = 0.01;

/// Of all the blocks of a kernel.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub blocks: f64,
    pub counts: Counts<f64>,
    /// The sum of the blocks' lengths on an empty GPU, and the longest.
    pub lengths: f64,
    pub longest: f64,
}

impl Costs {
    /// `took` is the kernel's length with the GPU to itself, and `waits` what all its blocks waited for.
    pub fn account(
        &self,
        totals: &Totals,
        waits: &Chain,
        losses: &[Loss],
        crowd: Crowd,
        occupancy: Occupancy,
        took: Time,
    ) -> KernelAccount {
        let took = took.max(1) as f64;
        let whole = self.even_time(totals, crowd);
        let mut losses: Vec<_> = losses
            .iter()
            .map(|loss| {
                let counts = totals.counts.zip(loss.counts, |all, lost| (all - lost as f64).max(0.0));
                let saved = self.chain_time(&loss.chain, counts.working_set) as f64;
                let without = Totals { counts, lengths: (totals.lengths - saved).max(0.0), ..*totals };
                let share = (whole - self.even_time(&without, crowd)) / whole.max(took);
                LineLoss { place: loss.place.clone(), waste: loss.waste, share: share as f32 }
            })
            .filter(|loss| f64::from(loss.share) >= LEAST_SHARE)
            .collect();
        losses.sort_by(|a, b| b.share.total_cmp(&a.share));
        losses.truncate(MOST_LOSSES);
        let limits = self.limits(totals, waits, crowd, took);
        KernelAccount { limits, occupancy, roofline: self.roofline(&totals.counts, took), losses }
    }

    fn mean_length(&self, totals: &Totals, crowd: Crowd) -> f64 {
        totals.lengths / totals.blocks + self.block_latency(crowd.is_first_wave) as f64
    }

    /// The kernel's length if all its blocks were alike.
    fn even_time(&self, totals: &Totals, crowd: Crowd) -> f64 {
        let demand = self.demand(totals.counts, totals.blocks);
        let (_, wave) = demand.wave_time(totals.blocks, self.mean_length(totals, crowd), crowd);
        wave * totals.blocks / crowd.on_gpu as f64
    }

    fn limits(&self, totals: &Totals, waits: &Chain, crowd: Crowd, took: f64) -> Vec<(Limit, f32)> {
        let demand = self.demand(totals.counts, totals.blocks);
        let on_fullest_sm = (totals.blocks / f64::from(self.profile.sms)).ceil() / totals.blocks;
        let time = |chain: Chain| self.chain_time(&chain, totals.counts.working_set);
        let is_arithmetic = time(Chain { arithmetic: 0, ..*waits }) < time(*waits) / 2;
        let latency = if is_arithmetic { Limit::ArithmeticLatency } else { Limit::MemoryLatency };
        let waves = (totals.blocks / crowd.on_gpu as f64).max(1.0);
        let waiting = totals.longest.max(totals.lengths / totals.blocks * waves);
        let starting = self.block_latency(crowd.is_first_wave) as f64 * waves;

        let mut times: Vec<_> = (SM_LIMITS.into_iter().zip(demand.sm.map(|work| work * on_fullest_sm)))
            .chain(SHARED_LIMITS.into_iter().zip(demand.shared))
            .chain([(if waiting > starting { latency } else { Limit::BlockStarts }, waiting + starting)])
            .collect();
        times.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut limits = Vec::<(Limit, f32)>::new();
        for (limit, time) in times {
            if limits.is_empty() || time / took >= LEAST_SHARE && limits.iter().all(|known| known.0 != limit)
            {
                limits.push((limit, (time / took).min(1.0) as f32));
            }
        }
        limits
    }

    fn roofline(&self, counts: &Counts<f64>, took: f64) -> Roofline {
        let profile = &self.profile;
        let sm_cycles = f64::from(profile.sms) / self.cycle();
        // A multiply-add is two operations.
        let peak_flops = 2.0 * f64::from(profile.cores_per_sm) * sm_cycles;
        let slowdown = f64::from(profile.double_slowdown);
        let (operation, done, peak_rate) =
            if counts.single_flops + counts.double_flops < LEAST_FLOPS * counts.issue * WARP {
                (Operations::Instructions, counts.issue * WARP, self.issued_per_cycle() * WARP * sm_cycles)
            } else if counts.double_flops * slowdown > counts.single_flops {
                (Operations::Double, counts.double_flops, peak_flops / slowdown)
            } else {
                (Operations::Single, counts.single_flops, peak_flops)
            };
        let is_cached = self.pace().uncached(counts.working_set)[0] < 0.5;
        let (bytes, peak_speed) = match is_cached {
            true => (
                (counts.l2_reads + counts.l2_writes) * SECTOR_BYTES as f64,
                profile.kernels.l2_read_bytes * sm_cycles,
            ),
            false => (self.memory_bytes(counts), profile.memory_speed),
        };
        let [rate, peak_rate, speed, peak_speed] =
            [done / took, peak_rate, bytes / took, peak_speed].map(|it| it as f32);
        Roofline { operation, rate, peak_rate, speed, peak_speed, is_cached }
    }
}
