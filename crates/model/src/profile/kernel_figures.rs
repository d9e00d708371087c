//! The figures that only kernels meet.

use serde::{Deserialize, Serialize};

/// They are relative to the GPU's clock, SMs and memory, so that they suit a GPU that was never measured,
/// and follow a change to one of those.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelFigures {
    /// Cycles that a load takes if the SM's own cache answers it, and if the L2 cache does.
    pub l1_latency: f64,
    pub l2_latency: f64,
    /// The part of the memory's peak speed that a kernel gets if it only reads.
    pub memory_efficiency: f64,
    /// The bytes that each SM can move from and to the L2 cache in a cycle, in whole lines, while all do so.
    pub l2_read_bytes: f64,
    pub l2_write_bytes: f64,
    /// Likewise the cycles from one of its requests to the next, if each is for one sector.
    pub request_cycles: f64,
    /// Cycles from one atomic operation on an address to the next, and from one start of a block to the next.
    pub atomic_cycles: f64,
    pub block_cycles: f64,
}

/// As the calibration program measured them on an H100.
impl Default for KernelFigures {
    fn default() -> Self {
        Self {
            l1_latency: 32.0,
            l2_latency: 276.0,
            memory_efficiency: 0.97,
            l2_read_bytes: 31.0,
            l2_write_bytes: 15.5,
            request_cycles: 1.92,
            atomic_cycles: 1.45,
            block_cycles: 1.18,
        }
    }
}

impl KernelFigures {
    /// Each with its name, and the least and the most that it may be.
    pub(super) fn ranges(&self) -> [(&'static str, f64, f64, f64); 8] {
        [
            ("kernels.l1_latency", self.l1_latency, 1.0, 1e5),
            ("kernels.l2_latency", self.l2_latency, 1.0, 1e5),
            ("kernels.memory_efficiency", self.memory_efficiency, 0.01, 10.0),
            ("kernels.l2_read_bytes", self.l2_read_bytes, 0.01, 1e4),
            ("kernels.l2_write_bytes", self.l2_write_bytes, 0.01, 1e4),
            ("kernels.request_cycles", self.request_cycles, 0.01, 1e4),
            ("kernels.atomic_cycles", self.atomic_cycles, 0.01, 1e4),
            ("kernels.block_cycles", self.block_cycles, 0.01, 1e4),
        ]
    }
}
