//! Streams that only ever take turns at one engine. Where any two engines work together, waiting
//! for an engine is how a pipeline works.

use super::missed::Missed;
use super::{Case, Survey, kinds::ENGINE_BUSY};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, EngineKind};

const NO_OVERLAP: &str = "This GPU does one thing at a time, so streams gain nothing on it.";
const COPIES: &str = "An engine does one copy at a time. Streams gain time only where a copy runs beside a \
                      kernel, or beside a copy on another engine.";
const KERNELS: &str =
    "This GPU runs one kernel at a time. Streams gain time only where a kernel runs beside a copy.";
const HOST_FUNCTIONS: &str = "Keep host functions short, and hand long work to threads of your own.";

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut cases = Vec::new();
    for (id, wait, (from, to)) in survey.held(|cause| cause == Cause::EngineBusy) {
        let (Some(on), Some(engine)) = (wait.on, analysis.operation(id).engine) else { continue };
        if survey.engines_ever_overlap() || analysis.operation(on).stream == analysis.operation(id).stream {
            continue;
        }
        let remedy = match engine.kind {
            EngineKind::HostFunctions => HOST_FUNCTIONS,
            _ if analysis.profile.copy_engines == 0 => NO_OVERLAP,
            EngineKind::Compute => KERNELS,
            _ => COPIES,
        };
        let waited = format!(" waited {} ", survey.length(wait.to - wait.from));
        let sentence =
            sentence![id, waited, analysis.reason_for(id, wait), " No two engines ever work together."];
        cases.push(Missed { victim: id, from, loss: to - from }.case(
            ENGINE_BUSY,
            Item::Operation(on),
            sentence,
            remedy,
        ));
    }
    cases
}
