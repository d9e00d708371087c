//! A profiler's capture in the place of a document: reading it, and asking what changes would gain.

mod gains;
mod pane;
mod plan;
mod session;

pub use gains::gain_list;
pub use session::{Captures, Replay};
