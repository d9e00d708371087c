//! Kernels in different streams that take turns because the GPU has no room for both.
//!
//! In a pipeline that overlaps copies with kernels, a full GPU is the aim and no fault.

use super::missed::Missed;
use super::{Case, Survey, kinds::DEVICE_FULL};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, Resource};

const REMEDY: &str =
    "Streams cannot speed up kernels that fill the GPU. Smaller grids would run side by side.";
const SHARED_REMEDY: &str = "Blocks that use less shared memory would leave room for the other kernel.";
const LIMIT_REMEDY: &str = "Use fewer, larger kernels.";

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let priority = |id| analysis.trace.streams[analysis.operation(id).stream as usize].priority;
    let held = survey.held(|cause| matches!(cause, Cause::NoRoom(_) | Cause::KernelLimit));
    let case = |(id, wait, (from, to)): (_, &streamlanes_model::Wait, _)| {
        // Whoever sets priorities expects kernels to compete for room.
        let on =
            wait.on.filter(|&on| priority(on) == priority(id) && !survey.engines_overlap_around(from))?;
        let remedy = match wait.cause {
            Cause::NoRoom(Resource::SharedMemory) => SHARED_REMEDY,
            Cause::KernelLimit => LIMIT_REMEDY,
            _ => REMEDY,
        };
        let waited = format!(" waited {} ", survey.length(to - from));
        let sentence = sentence![id, waited, analysis.reason_for(id, wait)];
        Some(Missed { victim: id, from, loss: to - from }.case(
            DEVICE_FULL,
            Item::Operation(on),
            sentence,
            remedy,
        ))
    };
    held.filter_map(case).collect()
}
