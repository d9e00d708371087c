//! Streams, hardware queues, engines and block placement in simulated time.
//!
//! The scheduler knows no C++ and runs nothing. Its user issues [`Request`]s, moves time on with
//! [`Scheduler::advance`], and answers [`Notice`]s: it is told when blocks become resident and says
//! what they cost. Every operation passes through three gates, each of which records why it held it:
//!
//! 1. what CUDA promises ([`streams`]), with the waits that only some hardware adds ([`barriers`]);
//! 2. its hardware queue ([`queues`]), where a stalled head holds up everything behind it;
//! 3. its engine ([`copies`], or [`kernels`] over the SMs of [`residency`]).

mod barriers;
mod copies;
mod device;
mod dispatch;
mod issue;
mod kernels;
mod measured;
mod nesting;
mod queues;
mod request;
mod residency;
mod scheduler;
mod streams;
mod throughput;
mod turns;
mod waits;

pub use nesting::LaunchAttributes;
pub use request::{Config, Notice, Request, Share, Work};
pub use residency::{blocks_per_sm, occupancy};
pub use scheduler::Scheduler;
