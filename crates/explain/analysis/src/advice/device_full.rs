//! Kernels in different streams that take turns because the GPU has no room for both.
//!
//! In a pipeline that overlaps copies with kernels, a full GPU is the aim and no fault.

use super::missed::Missed;
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, Resource};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let priority = |id| analysis.trace.streams[analysis.operation(id).stream as usize].priority;
    let held = survey.held(|cause| matches!(cause, Cause::NoRoom(_) | Cause::KernelLimit));
    let case = |(id, wait, (from, to)): (_, &streamlanes_model::Wait, _)| {
        let on = wait.on?;
        // Whoever sets priorities expects the less urgent kernel to wait, and the urgent one hardly to.
        let is_held_up = priority(id) < priority(on) && to - from > analysis.operation(id).alone;
        if !is_held_up && (priority(on) != priority(id) || survey.engines_overlap_around(from)) {
            return None;
        }
        let remedy = match wait.cause {
            _ if is_held_up => Remedy::ShorterBlocks,
            Cause::NoRoom(Resource::SharedMemory) => Remedy::LessSharedMemory,
            Cause::KernelLimit => Remedy::FewerKernels,
            _ => Remedy::SmallerGrids,
        };
        let waited = format!(" waited {} ", survey.length(to - from));
        let sentence = sentence![id, waited, analysis.reason_for(id, wait)];
        Some(Missed { victim: id, from, loss: to - from }.case(Item::Operation(on), sentence, remedy))
    };
    held.filter_map(case).collect()
}
