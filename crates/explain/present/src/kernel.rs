//! Why a kernel takes as long as it does, in words.

pub mod roofline;

use crate::timeline::words::{decimal, percent};
use streamlanes_model::{
    KernelAccount, Limit, LineLoss, Occupancy, Operation, OperationKind, Resource, Waste,
};

/// A unit that is busy for less of the time than this does not bound the kernel alone.
const CLEAR_SHARE: f32 = 0.5;

pub fn account(operation: &Operation) -> Option<&KernelAccount> {
    match &operation.kind {
        OperationKind::Kernel { account, .. } => account.as_deref(),
        _ => None,
    }
}

/// Short, for a table.
pub fn limit(limit: Limit) -> &'static str {
    match limit {
        Limit::Instructions => "Instructions",
        Limit::DoublePrecision => "Double precision",
        Limit::SpecialFunctions => "Special functions",
        Limit::L1 => "L1 and shared memory",
        Limit::L2 => "L2 cache",
        Limit::Memory => "Memory bandwidth",
        Limit::Atomics => "Atomics",
        Limit::Link => "Link",
        Limit::BlockStarts => "Starting blocks",
        Limit::MemoryLatency => "Waiting for memory",
        Limit::ArithmeticLatency => "Waiting for results",
    }
}

/// What bounds it, in a sentence.
pub fn bound(account: &KernelAccount) -> String {
    let Some(&(limit, share)) = account.limits.first() else { return String::new() };
    let KernelAccount { occupancy, roofline, .. } = account;
    let few = match occupancy.limit {
        None => ", and the grid is too small to fill the gaps",
        Some(_) if occupancy.warps < occupancy.most_warps => ", and too few fit on an SM to fill the gaps",
        Some(_) => ", and even a full SM has too little under way",
    };
    let reason = match limit {
        Limit::Instructions => "instructions: its SMs start them as fast as they can".into(),
        Limit::DoublePrecision => "double precision: those units are the busiest".into(),
        Limit::SpecialFunctions => "the few units for roots, divisions, conversions and barriers".into(),
        Limit::L1 => "the L1 cache and shared memory, which serve one request of a warp at a time".into(),
        Limit::L2 => "the traffic between its SMs and the L2 cache".into(),
        Limit::Memory => {
            format!("memory bandwidth: it takes {:.0} of the {:.0} GB/s", roofline.speed, roofline.peak_speed)
        }
        Limit::Atomics => "atomic operations, which take turns at the same few addresses".into(),
        Limit::Link => "the link: its data is on the host or on another GPU".into(),
        Limit::BlockStarts => "starting blocks: each has too little to do".into(),
        Limit::MemoryLatency => format!("latency: its warps wait for memory{few}"),
        Limit::ArithmeticLatency => format!("latency: its warps wait for their own results{few}"),
    };
    format!("It is {}bound by {reason}.", if share < CLEAR_SHARE { "in part " } else { "" })
}

pub fn occupancy(occupancy: &Occupancy) -> String {
    let Occupancy { warps, most_warps, limit, registers, busy_sms, sms } = *occupancy;
    let reason = match limit {
        None if busy_sms < sms => format!("; the grid reaches only {busy_sms} of the {sms} SMs"),
        None => "; the grid has no more blocks".into(),
        Some(_) if warps == most_warps => String::new(),
        Some(Resource::Threads) => "; no further block of this size fits".into(),
        Some(Resource::Blocks) => "; an SM holds no more blocks, however small".into(),
        Some(Resource::SharedMemory) => "; shared memory allows no more".into(),
        Some(Resource::Registers) => format!("; about {registers} registers a thread allow no more"),
    };
    format!(
        "{}, or {warps} of {most_warps} warps on an SM{reason}",
        percent(f64::from(warps) / f64::from(most_warps))
    )
}

/// What follows "Line 9".
pub fn loss(loss: &LineLoss) -> String {
    let number = |amount: f32| decimal(amount.into(), if amount < 9.5 { 1 } else { 0 });
    let what = match loss.waste {
        Waste::Uncoalesced { writes, sectors, needed } => {
            let verb = if writes { "writes" } else { "reads" };
            format!("{verb} {} sectors a warp, where {} would do", number(sectors), number(needed))
        }
        Waste::BankConflicts { passes, needed } => {
            format!(
                "has bank conflicts: it takes {} turns a warp, where {} would do",
                number(passes),
                number(needed)
            )
        }
        Waste::Contention => "has atomics that take turns at the same few addresses".into(),
        Waste::Divergence { threads } => format!("runs in only {} of a warp's 32 threads", number(threads)),
        Waste::Waiting { loads: ..1.5 } => "waits for memory one load at a time".into(),
        Waste::Waiting { loads } => format!("waits for memory {} loads at a time", number(loads)),
    };
    format!("{what}. That costs about {:.0}% of the time.", 100.0 * loss.share)
}
