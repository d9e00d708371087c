//! Tries the changes to a document that its findings suggest.

use crate::explain::shows_speed;
use crate::{Check, Report};
use streamlanes_changes::{Repair, Search};
use streamlanes_model::Progress;
use streamlanes_runtime::Effort;
use streamlanes_scenario::Document;

pub struct RepairSearch {
    search: Search,
    trial: Option<Check>,
    is_stopped: bool,
}

impl RepairSearch {
    /// `report` is that of the document's own job.
    pub fn new(document: &Document, report: &Report) -> Self {
        let search = if shows_speed(&report.job.settings) {
            Search::new(document, &report.analysis, &report.hazards)
        } else {
            Search::default()
        };
        Self { search, trial: None, is_stopped: false }
    }

    /// Leaves out the changes that mend nothing and only look for more speed.
    pub fn without_ideas(mut self) -> Self {
        self.search.skip_ideas();
        self
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        if self.is_stopped {
            return true;
        }
        if self.trial.is_none() {
            let Some(job) = self.search.job() else { return true };
            self.trial = Check::new(&job, Effort::Automatic).ok();
        }
        if self.trial.as_mut().is_none_or(|trial| trial.step(fuel)) {
            self.search.give(self.trial.take().map(|trial| trial.finish().into_parts()));
        }
        false
    }

    pub fn progress(&self) -> Progress {
        self.trial.as_ref().map(Check::progress).unwrap_or_default()
    }

    /// Ends the search with the repairs that it has tried so far.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// At most one for each purpose.
    pub fn finish(mut self) -> Vec<Repair> {
        while !self.step(u64::MAX) {}
        self.search.repairs().to_vec()
    }
}
