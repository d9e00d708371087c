//! One run of a job, with no check for races.

use crate::relabel::relabel;
use streamlanes_model::workload::Workload;
use streamlanes_model::{Diagnostic, Job, Labels, Output, Progress, Settings, Trace};
use streamlanes_runtime::{self as runtime, Effort};

pub struct Run {
    execution: runtime::Run,
    settings: Settings,
    labels: Option<Labels>,
}

impl Run {
    /// Compiles the job. The error holds at least one diagnostic of the level `Error`.
    pub fn new(job: &Job, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        let execution = runtime::Run::new(job, effort)?;
        Ok(Self { execution, settings: job.settings.clone(), labels: job.labels.clone() })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the run has ended.
    pub fn step(&mut self, fuel: u64) -> bool {
        self.execution.step(fuel)
    }

    pub fn progress(&self) -> Progress {
        self.execution.progress()
    }

    /// What the program has printed since this was last called.
    pub fn new_output(&mut self) -> &[Output] {
        self.execution.new_output()
    }

    /// The trace so far.
    pub fn snapshot(&self) -> Trace {
        relabel(self.execution.snapshot(), self.labels.as_ref())
    }

    /// What the program did, apart from how long it took, once the run has ended. `None` if it faulted,
    /// hung, followed a schedule or was too long to keep, or if it had nested work or launch attributes.
    pub fn workload(&self) -> Option<Workload> {
        self.execution.workload()
    }

    pub fn stop(&mut self, reason: &str) {
        self.execution.stop(reason);
    }

    /// Runs to the end, unless the run was stopped.
    pub fn finish(self) -> Trace {
        relabel(self.execution.finish(), self.labels.as_ref())
    }
}
