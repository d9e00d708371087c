//! A call that keeps streams apart although it is not meant to synchronize.

use super::missed::Constraint;
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, HostSpan, HostSpanKind, OperationId, OperationKind};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut cases = Vec::new();
    for (index, blocked) in survey.blocking_calls() {
        let (span, call) = (analysis.span(index), Item::HostSpan(index));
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

    let barriers = survey.latest_calls(|span: &HostSpan| span.is_barrier);
    for (id, wait, (from, to)) in survey.held(|cause| cause == Cause::ImplicitSync) {
        let call = analysis.issuers[id as usize].and_then(|span| barriers[span as usize]);
        let (Some(call), Some(on)) = (call, wait.on) else { continue };
        // A memset that prepares for the streams' work makes that wait in any case.
        if let Some(missed) = survey.missed_by_stream(id, (from, to), Constraint::Promises) {
            let (call, waited) = (Item::HostSpan(call), format!(" waited {} for ", survey.length(to - from)));
            let sentence = sentence![
                "On this GPU, ",
                call,
                " keeps earlier and later work apart. ",
                id,
                waited,
                on,
                "."
            ];
            cases.push(missed.case(call, sentence, Remedy::SetUpFirst));
        }
    }
    cases
}
