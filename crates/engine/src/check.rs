//! One run of a job that is watched for races, and all that is found in it.

use crate::explain::{analyse, shows_speed};
use crate::relabel::relabel;
use std::sync::Arc;
use streamlanes_analysis::{Advice, Analysis};
use streamlanes_explore::HazardSearch;
use streamlanes_model::{Diagnostic, Ending, Hazards, Job, Progress, Trace};
use streamlanes_runtime::Effort;

pub struct Check {
    job: Job,
    search: HazardSearch,
}

/// What a [`Check`] found. Advice and repairs start from this, so neither runs the job again.
pub struct Report {
    pub job: Job,
    pub analysis: Analysis,
    pub hazards: Hazards,
}

impl Check {
    /// Compiles the job. The error holds at least one diagnostic of the level `Error`.
    pub fn new(job: &Job, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { search: HazardSearch::new(job, effort)?, job: job.clone() })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the check has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        self.search.step(fuel)
    }

    pub fn progress(&self) -> Progress {
        self.search.progress()
    }

    /// Ends the check with what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        self.search.stop(reason);
    }

    /// Runs to the end, unless the check was stopped.
    pub fn finish(self) -> Report {
        let (trace, hazards) = self.search.finish_with_trace();
        let analysis = analyse(relabel(trace, self.job.labels.as_ref()), &self.job.settings);
        Report { job: self.job, analysis, hazards }
    }
}

impl Report {
    /// The one that a plain run of the job gives.
    pub fn trace(&self) -> &Trace {
        &self.analysis.trace
    }

    pub fn into_parts(self) -> (Trace, Hazards) {
        (Arc::unwrap_or_clone(self.analysis.trace), self.hazards)
    }

    pub fn was_stopped(&self) -> bool {
        matches!(self.trace().ending, Ending::Stopped { .. })
    }

    /// Mistakes first, then the most time at stake.
    pub fn advice(&self) -> Vec<Advice> {
        if shows_speed(&self.job.settings) { self.analysis.advice() } else { Vec::new() }
    }
}
