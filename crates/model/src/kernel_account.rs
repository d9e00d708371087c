//! Why a kernel takes as long as it does.

use crate::{Resource, SourceLocation};
use serde::{Deserialize, Serialize};

/// Of a kernel that has the GPU to itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelAccount {
    /// The part of the kernel's time that each limit alone would take, the greatest first.
    pub limits: Vec<(Limit, f32)>,
    pub occupancy: Occupancy,
    pub roofline: Roofline,
    /// The greatest first.
    pub losses: Vec<LineLoss>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Instructions,
    DoublePrecision,
    SpecialFunctions,
    /// An SM's L1 cache and shared memory.
    L1,
    L2,
    Memory,
    Atomics,
    /// PCIe or NVLink.
    Link,
    BlockStarts,
    /// Each warp waits for its loads, or for its own arithmetic, and too few others fill the gaps.
    MemoryLatency,
    ArithmeticLatency,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupancy {
    /// On the fullest SM, and what one can hold.
    pub warps: u32,
    pub most_warps: u32,
    /// What keeps more blocks off an SM. `None` if the grid has no more.
    pub limit: Option<Resource>,
    /// For each thread; 0 if not known.
    pub registers: u32,
    pub busy_sms: u32,
    pub sms: u32,
}

/// Rates are for each nanosecond, and so in GFLOP/s and GB/s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roofline {
    pub operation: Operations,
    pub rate: f32,
    pub peak_rate: f32,
    /// Traffic to DRAM, or to the L2 cache if the data `is_cached` there.
    pub speed: f32,
    pub peak_speed: f32,
    pub is_cached: bool,
}

/// What a roofline counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operations {
    Single,
    Double,
    /// The kernel does little with floating point, so all instructions of its threads are counted.
    Instructions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineLoss {
    pub place: SourceLocation,
    pub waste: Waste,
    /// The part of the kernel's time that would go with it.
    pub share: f32,
}

/// Amounts are means for one request of a warp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Waste {
    Uncoalesced {
        writes: bool,
        sectors: f32,
        needed: f32,
    },
    BankConflicts {
        passes: f32,
        needed: f32,
    },
    /// Atomic operations take turns at few addresses.
    Contention,
    /// Only so many threads of a warp run the line.
    Divergence {
        threads: f32,
    },
    /// A loop waits for its loads so many at a time.
    Waiting {
        loads: f32,
    },
}
