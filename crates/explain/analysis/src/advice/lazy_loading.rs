//! A kernel that is loaded at its first use, which keeps all earlier work from all later work.

use super::missed::{Missed, Separation};
use super::{Case, Remedy, Survey};
use crate::sentence::sentence;
use streamlanes_model::Cause;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let case = |Separation { call, held, on, wait: (from, to), missed }| {
        // Even a brief kernel's result is late by the whole wait.
        let missed = Missed { loss: missed.loss.max(to.saturating_sub(missed.from)), ..missed };
        let loads = " uses a kernel for the first time, and loading it keeps earlier and later work apart. ";
        let waited = format!(" waited {} for ", survey.length(to - from));
        missed.case(call, sentence![call, loads, held, waited, on, "."], Remedy::LoadEagerly)
    };
    survey.separations(|span| span.loads_kernel, |cause| cause == Cause::LazyLoading).map(case).collect()
}
