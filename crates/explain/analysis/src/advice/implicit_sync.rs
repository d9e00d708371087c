//! A call that keeps streams apart although it is not meant to synchronize.

use super::missed::{Constraint, Separation};
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, HostSpanKind, OperationId, OperationKind};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut cases = Vec::new();
    for (index, blocked) in survey.blocking_calls() {
        let span = analysis.span(index);
        let call = Item::HostSpan(index);
        let is_own_kernel = |id: OperationId| {
            span.issued.contains(&id) && matches!(analysis.operation(id).kind, OperationKind::Kernel { .. })
        };
        let (what, remedy) = match span.released_by {
            Some(_) if span.kind == HostSpanKind::Setup => {
                (" waits for all work on the GPU", Remedy::FreeLater)
            }
            Some(id) if is_own_kernel(id) => {
                (" waits for its kernel, as CUDA_LAUNCH_BLOCKING is set", Remedy::UnsetLaunchBlocking)
            }
            _ => continue,
        };
        if let Some(missed) =
            survey.missed(survey.issued_after(index, Constraint::Promises), blocked, Constraint::Promises)
        {
            let held = format!(". It held the host for {}, so ", survey.length(blocked.1 - blocked.0));
            let sentence = sentence![call, what, held, missed.victim, " was issued late."];
            cases.push(missed.case(call, sentence, remedy));
        }
    }

    let separations = survey.separations(|span| span.is_barrier, |cause| cause == Cause::ImplicitSync);
    for Separation { call, held, on, wait: (from, to), missed } in separations {
        let waited = format!(" waited {} for ", survey.length(to - from));
        let sentence =
            sentence!["On this GPU, ", call, " keeps earlier and later work apart. ", held, waited, on, "."];
        cases.push(missed.case(call, sentence, Remedy::SetUpFirst));
    }
    cases
}
