//! What can happen in the other orders that CUDA allows, whatever the hardware would do.
//!
//! Everything here reads the journal of a recorded run: who touched which bytes, and what CUDA
//! promises about their order. [`HazardSearch`] finds races in one run. [`OutputSearch`] and
//! [`Question`] run the program again with other schedules. All are taken in steps, with fuel.

mod happens_before;
mod hazards;
mod outputs;
mod races;
mod shadow;
mod trials;

pub use hazards::HazardSearch;
pub use outputs::{OutputSearch, Question};

/// A run is stepped by this much fuel at a time, so that its journal stays short.
const STRIDE: u64 = 2_000_000;
/// For loading the program.
const START_FUEL: u64 = 500_000;
