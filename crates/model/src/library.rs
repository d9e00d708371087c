//! The libraries whose calls issue work, each with its own way of choosing a stream.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Library {
    Thrust,
    Cub,
    Cublas,
    Curand,
}
