//! What an estimated run does not know.

use crate::{Ending, SourceLocation, Time, Trace};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unknown {
    /// From here on, the program's output and faults are left out of the trace.
    pub first_use: Option<FirstUse>,
    /// What kernels printed from unknown values, or would have in skipped work, is left out.
    pub kernel_prints: bool,
    /// Unknown values may decide how much work there is, so the timeline may not be the program's.
    pub total: bool,
}

/// Host code first used a value that was not computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstUse {
    pub time: Time,
    /// The last line that it is known to have reached before.
    pub after: Option<SourceLocation>,
}

impl Trace {
    /// Whether the timeline holds all of the program's work, whatever its exit status.
    pub fn is_whole(&self) -> bool {
        matches!(self.ending, Ending::Exited(_) | Ending::Unknown) && !self.unknown.total
    }
}
