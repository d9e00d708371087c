//! Why a run took the time that it did.

use crate::Run;
use crate::savings::{Savings, has_overhead};
use std::sync::Arc;
use streamlanes_analysis::{Analysis, Assessment, Grouping};
use streamlanes_model::{Settings, Trace};

/// `settings` are those that the trace was made with.
pub fn analyse(trace: Trace, settings: &Settings) -> Analysis {
    Analysis::new(Arc::new(trace), settings.profile().expect("the job has run on this GPU"))
}

/// The run's trace so far, with what is said of it. One that is not its last gets no advice.
pub fn explain(run: &Run, is_last: bool) -> (Trace, Assessment) {
    let analysis = analyse(run.snapshot(), run.settings());
    let mut assessment =
        analysis.assess(is_last && shows_speed(run.settings()), &[Grouping::Engines, Grouping::Streams]);
    let mut trace = Arc::unwrap_or_clone(analysis.trace);
    if has_overhead(&trace, &assessment.advice)
        && let Some(savings) = Savings::new(run.workload(), run.settings())
    {
        savings.add_to_findings(&mut trace);
        savings.add_to_advice(&mut assessment.advice);
    }
    (trace, assessment)
}

/// A run that follows a chosen schedule says nothing about the GPU's speed.
pub(crate) fn shows_speed(settings: &Settings) -> bool {
    settings.schedule.is_none()
}
