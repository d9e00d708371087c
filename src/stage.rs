//! Going through a run a step at a time, and the stage on which the steps are played.

mod caption;
mod picture;
mod stepper;

pub use caption::caption;
pub use picture::stage;
pub use stepper::{Direction, Position, Stepper};
