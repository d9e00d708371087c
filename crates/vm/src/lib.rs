//! Runs host threads and kernels over simulated memory. Everything is resumable, with fuel.

mod fault;
mod memory;

pub use fault::{Fault, FaultKind};
pub use memory::{Access, Accessor, Memory, Region, Space};
