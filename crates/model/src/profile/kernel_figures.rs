//! The figures that only kernels meet.

use super::Profile;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelFigures {
    /// Cycles that a load takes if the SM's own cache answers it, and if the L2 cache does.
    pub l1_latency: f64,
    pub l2_latency: f64,
    /// What kernels get from DRAM, and move from and to the L2 cache in whole lines, in GB/s.
    pub stream_speed: f64,
    pub l2_read_speed: f64,
    pub l2_write_speed: f64,
    /// Nanoseconds from one to the next: requests to the whole L2 cache, atomic operations on one address,
    /// and starts of blocks.
    pub request_interval: f64,
    pub atomic_interval: f64,
    pub block_interval: f64,
}

impl KernelFigures {
    /// Each with its name.
    pub fn named(&self) -> [(&'static str, f64); 8] {
        [
            ("l1_latency", self.l1_latency),
            ("l2_latency", self.l2_latency),
            ("stream_speed", self.stream_speed),
            ("l2_read_speed", self.l2_read_speed),
            ("l2_write_speed", self.l2_write_speed),
            ("request_interval", self.request_interval),
            ("atomic_interval", self.atomic_interval),
            ("block_interval", self.block_interval),
        ]
    }
}

impl Profile {
    /// Where none were measured, they stand to the published figures as an H100's do.
    pub fn kernel_figures(&self) -> KernelFigures {
        self.kernels.unwrap_or_else(|| {
            let (cycle, latency) = (1e6 / f64::from(self.clock_khz), f64::from(self.memory_latency));
            let has_caches = self.l2_bytes > 0;
            // An L2 cache is built to keep up with the SMs, and with the memory behind it.
            let for_sms = 26.0 * f64::from(self.sms) / cycle;
            let l2_read_speed = for_sms.max(1.5 * self.memory_speed);
            // Before Kepler, an atomic operation held its address for a trip to the cache or further.
            let atomic_cycles = if self.compute_capability >= (3, 0) { 1.4 } else { 9.0 };
            KernelFigures {
                l1_latency: (2.0 * f64::from(self.arithmetic_latency)).max(32.0),
                l2_latency: if has_caches { latency / 2.0 } else { latency },
                stream_speed: 0.9 * self.memory_speed,
                l2_read_speed,
                l2_write_speed: 0.6 * l2_read_speed,
                request_interval: 50.0 / l2_read_speed,
                atomic_interval: atomic_cycles * cycle,
                block_interval: 1.2 * cycle,
            }
        })
    }
}
