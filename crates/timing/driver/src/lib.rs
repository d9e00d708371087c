//! The timing of a workload: when each call returns, and when each command runs.
//!
//! A [`Driver`] is fed call by call. A running program feeds it as it goes, and leaves a workload behind;
//! [`simulate`] feeds it from one. Both go through the same rules, so they give the same timeline.

mod account;
mod blocks;
mod calls;
mod commands;
mod driver;
mod host;
mod nesting;
mod recording;
mod replay;
mod returns;

pub use calls::{ActiveCall, Staging};
pub use driver::{Driver, Hardware};
pub use host::{NOT_READY, OPEN};
pub use replay::{SimulationError, is_exact_on, simulate};
pub use streamlanes_scheduler::{LaunchAttributes, Notice, blocks_per_sm};
