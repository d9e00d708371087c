//! One run of a job that is watched for races, and all that is found in it.

use crate::explain::{analyse, shows_speed};
use crate::relabel::relabel;
use crate::savings::Savings;
use std::sync::Arc;
use streamlanes_analysis::{Advice, Analysis};
use streamlanes_changes::Purpose;
use streamlanes_explore::HazardSearch;
use streamlanes_model::workload::Workload;
use streamlanes_model::{
    Diagnostic, Ending, Fact, Finding, Hazard, Hazards, Job, Names, Progress, Saving, Trace,
};
use streamlanes_present::findings::Statement;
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
    savings: Option<Savings>,
}

/// A finding or a piece of advice, in words.
pub struct Entry<'a> {
    pub statement: Statement,
    pub hazard: Option<&'a Hazard>,
    /// That of a repair that would mend it.
    pub purpose: Purpose,
    /// What the remedy that its words name would gain.
    pub saving: Option<Saving>,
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
    pub fn finish(mut self) -> Report {
        self.search.step(u64::MAX);
        let savings = Savings::new(self.search.take_workload(), &self.job.settings);
        let (mut trace, mut hazards) = self.search.finish_with_trace();
        savings.iter().for_each(|savings| savings.add_to_findings(&mut trace));
        let labels = self.job.labels.as_ref();
        let trace = relabel(trace, labels);
        hazards.names = Names::new(&trace, labels, hazards.hazards.iter().map(|hazard| &hazard.finding));
        let analysis = analyse(trace, &self.job.settings);
        Report { job: self.job, analysis, hazards, savings }
    }
}

impl Report {
    /// The one that a plain run of the job gives.
    pub fn trace(&self) -> &Trace {
        &self.analysis.trace
    }

    /// For the findings of the trace and of the hazards.
    pub fn names(&self) -> Names {
        Names::new(self.trace(), self.job.labels.as_ref(), self.findings())
    }

    /// The faults of the run itself, then what may go wrong in other orders.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.trace().findings.iter().chain(self.hazards.hazards.iter().map(|hazard| &hazard.finding))
    }

    /// All that there is to say, errors first.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let trace = self.trace();
        let names = self.names();
        let faults = trace.findings.iter().enumerate().map(|(index, finding)| Entry {
            statement: Statement::new(finding, &names),
            hazard: None,
            purpose: Purpose::Fault(index),
            saving: if let Fact::PoolRelease { saving, .. } = finding.fact { saving } else { None },
        });
        let hazards = self.hazards.hazards.iter().enumerate().map(|(index, hazard)| Entry {
            statement: Statement::new(&hazard.finding, &names),
            hazard: Some(hazard),
            saving: None,
            purpose: Purpose::Hazard(index),
        });
        let advice = self.advice().into_iter().map(|advice| Entry {
            statement: advice.statement(trace),
            saving: advice.saving,
            hazard: None,
            purpose: Purpose::Advice(advice.kind),
        });
        let mut entries: Vec<_> = faults.chain(hazards).chain(advice).collect();
        entries.sort_by_key(|entry| entry.statement.severity);
        entries
    }

    /// Advice then has no savings.
    pub(crate) fn take_workload(&mut self) -> Option<Workload> {
        self.savings.take().map(Savings::into_workload)
    }

    pub fn into_parts(self) -> (Trace, Hazards) {
        (Arc::unwrap_or_clone(self.analysis.trace), self.hazards)
    }

    pub fn was_stopped(&self) -> bool {
        matches!(self.trace().ending, Ending::Stopped { .. })
    }

    /// Mistakes first, then the most time at stake.
    pub fn advice(&self) -> Vec<Advice> {
        let mut advice = if shows_speed(&self.job.settings) { self.analysis.advice() } else { Vec::new() };
        self.savings.iter().for_each(|savings| savings.add_to_advice(&mut advice));
        advice
    }
}
