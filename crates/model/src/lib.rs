//! Plain data that the engine and its views share: jobs, device profiles, workloads and traces.

mod call;
pub mod capture;
mod defect;
mod diagnostic;
mod failed_call;
mod finding;
mod hazard;
mod job;
mod kernel_account;
mod labels;
mod library;
mod names;
mod naming;
mod profile;
mod progress;
mod schedule;
mod trace;
mod unknown;
pub mod workload;

pub use call::*;
pub use defect::*;
pub use diagnostic::*;
pub use failed_call::*;
pub use finding::*;
pub use hazard::*;
pub use job::*;
pub use kernel_account::*;
pub use labels::*;
pub use library::*;
pub use names::*;
pub use naming::*;
pub use profile::*;
pub use progress::*;
pub use schedule::*;
pub use trace::*;
pub use unknown::*;

/// Simulated nanoseconds since the program started.
pub type Time = u64;

/// The length of one unit in the "ideal units" mode: a millisecond.
pub const UNIT: Time = 1_000_000;
