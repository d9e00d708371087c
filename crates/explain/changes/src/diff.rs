//! The lines that a repair changes in a program.

use serde::{Deserialize, Serialize};
use streamlanes_model::SourceLocation;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// Its first line, before the change.
    pub start: SourceLocation,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub change: LineChange,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineChange {
    Kept,
    Removed,
    Added,
}
