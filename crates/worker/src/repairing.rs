//! Runs a document, and then each change to it that its findings suggest.

use crate::showing::Showing;
use streamlanes_changes::{self as repair, Repair, Search};
use streamlanes_explore::HazardSearch;
use streamlanes_model::{Diagnostic, Job};
use streamlanes_present::timeline::Clock;
use streamlanes_protocol::{Offer, Purpose};
use streamlanes_runtime::Effort;
use streamlanes_scenario::{Document, file};

pub struct Repairing {
    /// The document, until its own run has ended.
    subject: Option<(Document, Showing)>,
    trial: Option<HazardSearch>,
    search: Search,
}

impl Repairing {
    pub fn new(job: &Job, document: &str, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        let document = file::read(document).map_err(|error| vec![Diagnostic::error(error.to_string())])?;
        let showing = Showing::new(job, document.scenario());
        let trial = Some(HazardSearch::new(job, effort)?);
        Ok(Self { subject: Some((document, showing)), trial, search: Search::default() })
    }

    /// Says whether the search has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        if self.trial.as_mut().is_some_and(|trial| !trial.step(fuel)) {
            return false;
        }
        match (self.trial.take().map(HazardSearch::finish_with_trace), self.subject.take()) {
            (Some((trace, hazards)), Some((document, showing))) => {
                self.search = Search::new(&document, &showing.analyse(trace), &hazards);
            }
            (result, _) => self.search.give(result),
        }
        let Some(job) = self.search.job() else { return true };
        self.trial = HazardSearch::new(&job, Effort::Automatic).ok();
        false
    }

    pub fn finish(self) -> Vec<Offer> {
        self.search.repairs().iter().map(offer).collect()
    }
}

fn offer(repair: &Repair) -> Offer {
    Offer {
        purpose: match repair.purpose {
            repair::Purpose::Advice(kind) => Purpose::Advice(kind.into()),
            repair::Purpose::Race(index) => Purpose::Race(index),
            repair::Purpose::Speed => Purpose::Speed,
        },
        label: repair.label.clone(),
        gain: repair.gain(Clock { ideal_units: repair.document.settings.ideal_units, ..Clock::default() }),
        is_faster: repair.is_faster(),
        document: file::write(&repair.document),
    }
}
