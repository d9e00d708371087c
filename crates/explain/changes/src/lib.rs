//! Changes to a scenario that follow from its findings, and to a workload for "what if".
//!
//! This crate runs nothing: the engine tries the [`proposals`]. A program's text is edited by
//! `streamlanes_rewrite`, and its repairs have the same form.

mod chunks;
mod diff;
mod issue_order;
pub mod overheads;
mod proposals;
mod streams;
pub mod sweep;
pub mod what_if;

pub use diff::{DiffLine, Hunk, LineChange};
pub use proposals::proposals;

use serde::{Deserialize, Serialize};
use streamlanes_analysis::AdviceKind;
use streamlanes_model::Time;
use streamlanes_present::timeline::{Clock, words};
use streamlanes_scenario::Document;

/// What a repair is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// The advice of this kind.
    Advice(AdviceKind),
    /// Indexes `Hazards::hazards`.
    Hazard(usize),
    /// Indexes `Trace::findings`.
    Fault(usize),
    /// Nothing is wrong, but this would be faster.
    Speed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub purpose: Purpose,
    /// For a button: "Pin a".
    pub label: String,
    #[serde(with = "streamlanes_scenario::as_text")]
    pub document: Document,
    /// The total time without it, and with it.
    pub before: Time,
    pub after: Time,
    /// Empty for a scenario.
    pub diff: Vec<Hunk>,
    /// Neither run was estimated or left any part unchecked.
    pub is_checked_in_full: bool,
}

impl Repair {
    /// Whether it changes the total by more than rounding and launch delays would.
    pub fn is_faster(&self) -> bool {
        self.after + self.before / 100 < self.before
    }

    /// "24 ms → 12 ms, 2× faster".
    pub fn gain(&self, clock: Clock) -> String {
        let before = clock.length(self.before);
        let after = clock.length(self.after);
        if self.is_faster() {
            let ratio = words::decimal(self.before as f64 / self.after.max(1) as f64, 2);
            format!("{before} → {after}, {ratio}× faster")
        } else if self.after > self.before + self.before / 100 {
            format!("{before} → {after}")
        } else {
            format!("still {after}")
        }
    }
}

/// A change that has not been simulated yet.
pub struct Proposal {
    pub purpose: Purpose,
    pub label: String,
    pub document: Document,
}
