//! Why a run took the time that it did.

use crate::savings::Savings;
use std::sync::Arc;
use streamlanes_analysis::{Analysis, Assessment};
use streamlanes_model::workload::Workload;
use streamlanes_model::{Settings, Trace};

/// `settings` are those that the trace was made with.
pub fn analyse(trace: Trace, settings: &Settings) -> Analysis {
    Analysis::new(Arc::new(trace), settings.profile().expect("the job has run on this GPU"))
}

/// Gives the trace back with what is said of it. One that is not the run's last gets no advice, and without the
/// run's workload no gain is simulated.
pub fn explain(
    mut trace: Trace,
    workload: Option<Workload>,
    settings: &Settings,
    is_last: bool,
) -> (Trace, Assessment) {
    let savings = Savings::new(workload, settings);
    savings.iter().for_each(|savings| savings.add_to_findings(&mut trace));
    let analysis = analyse(trace, settings);
    let mut assessment = analysis.assess(is_last && shows_speed(settings));
    savings.iter().for_each(|savings| savings.add_to_advice(&mut assessment.advice));
    (Arc::unwrap_or_clone(analysis.trace), assessment)
}

/// A run that follows a chosen schedule says nothing about the GPU's speed.
pub(crate) fn shows_speed(settings: &Settings) -> bool {
    settings.schedule.is_none()
}
