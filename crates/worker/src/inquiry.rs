//! The searches through other orders and through repairs, behind one face.

use crate::{effort, repairing::Repairing};
use streamlanes_explore::{HazardSearch, OutputSearch, Question};
use streamlanes_model::{Diagnostic, Job};
use streamlanes_protocol::{Answer, Inquiry};
use streamlanes_runtime::Effort;

pub enum Search {
    Hazards(HazardSearch),
    Repairs(Box<Repairing>),
    Outputs(OutputSearch),
    Question(Question),
}

impl Search {
    pub fn new(job: &Job, inquiry: &Inquiry) -> Result<Self, Vec<Diagnostic>> {
        match inquiry {
            Inquiry::Hazards => HazardSearch::new(job, Effort::Full).map(Self::Hazards),
            Inquiry::Repairs { document, compute_everything } => {
                Repairing::new(job, document, effort(*compute_everything)).map(Box::new).map(Self::Repairs)
            }
            Inquiry::Outputs(options) => OutputSearch::new(job, *options).map(Self::Outputs),
            Inquiry::Question(options, text) => Question::new(job, *options, text).map(Self::Question),
        }
    }

    /// Says whether the search has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        match self {
            Self::Hazards(search) => search.step(fuel),
            Self::Repairs(search) => search.step(fuel),
            Self::Outputs(search) => search.step(fuel),
            Self::Question(search) => search.step(fuel),
        }
    }

    pub fn stop(&mut self, reason: &str) {
        match self {
            Self::Hazards(search) => search.stop(reason),
            Self::Repairs(_) => {}
            Self::Outputs(search) => search.stop(reason),
            Self::Question(search) => search.stop(reason),
        }
    }

    pub fn finish(self) -> Answer {
        match self {
            Self::Hazards(search) => Answer::Hazards(search.finish()),
            Self::Repairs(search) => Answer::Repairs(search.finish()),
            Self::Outputs(search) => Answer::Outputs(search.finish()),
            Self::Question(search) => Answer::Verdict(search.finish()),
        }
    }
}
