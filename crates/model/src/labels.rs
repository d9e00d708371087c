//! What a scenario calls the things in the code that it generates.

use crate::StreamKind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// With these, a trace of generated code has the names that the user gave in the builder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub steps: Vec<StepLabel>,
    /// For each line of the job's only file, its place in `steps`.
    pub lines: Vec<Option<u32>>,
    /// In the order in which the code creates them.
    pub created_streams: Vec<String>,
    pub default_streams: Vec<DefaultStreamLabel>,
    /// By the variable that points to it: "a (pinned)" for `h_a`.
    pub buffers: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepLabel {
    pub text: String,
    pub target: LabelTarget,
}

/// What a step leaves in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LabelTarget {
    Operations,
    /// An operation for each chunk. They are numbered from 1, as in "Upload a 2".
    Chunks,
    HostWork,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DefaultStreamLabel {
    /// [`StreamKind::Legacy`] or [`StreamKind::PerThread`].
    pub kind: StreamKind,
    pub device: u32,
    pub text: String,
}

impl Labels {
    /// A place in [`Self::steps`]. Lines count from 1.
    pub fn step_at_line(&self, line: u32) -> Option<usize> {
        let step = (*self.lines.get(line.checked_sub(1)? as usize)?)?;
        Some(step as usize)
    }
}
