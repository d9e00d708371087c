//! Questions about the values and the steps of a run, and their answers. The engine answers each by
//! running the job again.

mod steps;
mod values;
mod writers;

pub use steps::*;
pub use values::*;
pub use writers::*;

use serde::{Deserialize, Serialize};
use streamlanes_model::{BufferRange, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Values(View, Moment),
    /// Who last wrote any of these bytes, and if that was a copy, who wrote its source.
    Writers(BufferRange, Moment),
    Step(Subject, Move),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// `None` if the run never makes that buffer.
    Values(Option<Values>),
    Writers(Writers),
    /// `None` if the subject runs no line of the user's files.
    Step(Option<Stop>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// After all that happens at this time, in the estimate if `is_estimate`, or else in the full run.
    Time { time: Time, is_estimate: bool },
    /// Where the host stands at this [`Stop::step`].
    HostStep(u64),
}
