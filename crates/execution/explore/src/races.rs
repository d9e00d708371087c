//! Data races between operations and host threads.

mod clusters;
mod detector;
mod report;

pub use clusters::clusters;
pub use detector::{Detector, RaceGroup, SpinWait, is_inside_library};
pub use report::{describe, locations};
