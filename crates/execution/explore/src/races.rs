//! Data races between operations and host threads.

mod detector;
mod report;

pub use detector::{Detector, RaceGroup, SpinWait, is_inside_library};
pub use report::{describe, locations};
