//! From a profiler's capture to a workload, in three stages:
//!
//! 1. [`read`] streams a file into rows, whatever its format;
//! 2. `join` puts each operation with the call that issued it, which gives a [`Capture`];
//! 3. `rebuild` works out what waited for what, and keeps only lengths and delays, never a moment.

mod api;
mod capture;
mod error;
mod join;
mod kernel_name;
mod read;
mod rebuild;
mod rows;
mod steps;

pub use capture::Capture;
pub use error::{Error, MAX_BYTES, MAX_DATABASE_BYTES, MAX_OPERATIONS};
#[cfg(not(target_family = "wasm"))]
pub use read::NativeSqlite;
pub use read::{Cell, Sqlite, read};
pub use rebuild::Rebuilt;
