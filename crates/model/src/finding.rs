//! Mistakes found in a run, and advice on it.

use crate::{OperationId, SourceLocation, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A fixed name such as `out-of-bounds`.
    pub kind: String,
    pub severity: Severity,
    pub message: String,
    /// Every operation or access involved, with the calls that led to it.
    pub locations: Vec<SourceLocation>,
    pub operations: Vec<OperationId>,
    /// When it first happened.
    pub time: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Advice,
}
