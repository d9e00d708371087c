//! Streams that only ever take turns at one engine. Where any two engines work together, waiting
//! for an engine is how a pipeline works.

use super::missed::Missed;
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, EngineKind};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut cases = Vec::new();
    for (id, wait, (from, to)) in survey.held(|cause| cause == Cause::EngineBusy) {
        let (Some(on), Some(engine)) = (wait.on, analysis.operation(id).engine) else { continue };
        if survey.engines_ever_overlap() || analysis.operation(on).stream == analysis.operation(id).stream {
            continue;
        }
        let remedy = match engine.kind {
            EngineKind::HostFunctions => Remedy::ShortHostFunctions,
            _ if analysis.profile.copy_engines == 0 => Remedy::NoOverlapOnThisGpu,
            EngineKind::Compute => Remedy::OverlapKernels,
            _ => Remedy::OverlapCopies,
        };
        let waited = format!(" waited {} ", survey.length(wait.to - wait.from));
        let sentence =
            sentence![id, waited, analysis.reason_for(id, wait), " No two engines ever work together."];
        cases.push(Missed { victim: id, from, loss: to - from }.case(Item::Operation(on), sentence, remedy));
    }
    cases
}
