//! A kernel that is loaded at its first use, which keeps all earlier work from all later work.

use super::missed::{Constraint, Missed};
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, HostSpan};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let loads = survey.latest_calls(|span: &HostSpan| span.loads_kernel);
    let mut cases = Vec::new();
    for (id, wait, (from, to)) in survey.held(|cause| cause == Cause::LazyLoading) {
        let call = analysis.issuers[id as usize].and_then(|span| loads[span as usize]);
        let (Some(call), Some(on)) = (call, wait.on) else { continue };
        if let Some(missed) = survey.missed_by_stream(id, (from, to), Constraint::Promises) {
            // Even a brief kernel's result is late by the whole wait.
            let missed = Missed { loss: missed.loss.max(to.saturating_sub(missed.from)), ..missed };
            let (call, waited) = (Item::HostSpan(call), format!(" waited {} for ", survey.length(to - from)));
            let loads =
                " uses a kernel for the first time, and loading it keeps earlier and later work apart. ";
            cases.push(missed.case(call, sentence![call, loads, id, waited, on, "."], Remedy::LoadEagerly));
        }
    }
    cases
}
