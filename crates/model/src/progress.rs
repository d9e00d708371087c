//! How far a run has come.

use crate::Time;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub time: Time,
    pub operations: usize,
    /// What is being computed: "Kernel saxpy", "Host code".
    pub activity: String,
    /// How much of that is done, from 0 to 1, where this is known.
    pub fraction: Option<f32>,
    /// The program has turned to its standard input.
    pub reads_input: bool,
}
