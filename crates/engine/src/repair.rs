//! Tries the changes to a document that its findings suggest.

mod lines;
mod outcome;
mod printed;
mod program;
mod scenario;

use crate::Report;
use crate::explain::shows_speed;
use program::ProgramSearch;
use scenario::ScenarioSearch;
use streamlanes_changes::Repair;
use streamlanes_model::Progress;
use streamlanes_scenario::Document;

pub struct RepairSearch {
    subject: Subject,
    is_stopped: bool,
}

enum Subject {
    /// The run says nothing about what would be better.
    Nothing,
    Scenario(Box<ScenarioSearch>),
    Program(Box<ProgramSearch>),
}

impl RepairSearch {
    /// `report` is that of the document's own job.
    pub fn new(document: &Document, report: &Report) -> Self {
        let subject = match document.scenario() {
            _ if !shows_speed(&report.job.settings) || report.was_stopped() => Subject::Nothing,
            Some(_) => Subject::Scenario(Box::new(ScenarioSearch::new(document, report))),
            None => Subject::Program(Box::new(ProgramSearch::new(document, report))),
        };
        Self { subject, is_stopped: false }
    }

    /// Leaves out the changes that mend nothing and only look for more speed.
    pub fn without_ideas(mut self) -> Self {
        match &mut self.subject {
            Subject::Nothing => {}
            Subject::Scenario(search) => search.skip_ideas(),
            Subject::Program(search) => search.skip_ideas(),
        }
        self
    }

    /// Leaves a program that uses no streams as it is.
    pub fn without_pipelines(mut self) -> Self {
        if let Subject::Program(search) = &mut self.subject {
            search.skip_pipelines();
        }
        self
    }

    /// Ends with a program's first repair, for a caller that applies it and looks again.
    pub fn until_first(mut self) -> Self {
        if let Subject::Program(search) = &mut self.subject {
            search.wants_one = true;
        }
        self
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the search has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        match &mut self.subject {
            _ if self.is_stopped => true,
            Subject::Nothing => true,
            Subject::Scenario(search) => search.step(fuel),
            Subject::Program(search) => search.step(fuel),
        }
    }

    pub fn progress(&self) -> Progress {
        match &self.subject {
            Subject::Nothing => Progress::default(),
            Subject::Scenario(search) => search.progress(),
            Subject::Program(search) => search.progress(),
        }
    }

    /// Ends the search with the repairs that it has tried so far.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// At most one for each purpose.
    pub fn finish(mut self) -> Vec<Repair> {
        while !self.step(u64::MAX) {}
        match self.subject {
            Subject::Nothing => Vec::new(),
            Subject::Scenario(search) => search.repairs,
            Subject::Program(search) => search.found.into_iter().map(|found| found.repair).collect(),
        }
    }

    /// A program's first repair, with the check of the repaired program.
    pub fn finish_first(mut self) -> Option<(Repair, Report)> {
        while !self.step(u64::MAX) {}
        let Subject::Program(search) = self.subject else { return None };
        search.found.into_iter().next().map(|found| (found.repair, found.report))
    }
}
