//! Many copies of one buffer, each so small that its overhead outweighs its bytes.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{Cause, Direction, Operation, OperationId, OperationKind, Time};
use streamlanes_present::timeline::words;

const FEWEST_COPIES: usize = 32;
/// A framework such as PyTorch can spend this long on each copy, which one large copy would save too.
const FRAMEWORK_OVERHEAD: Time = 100_000;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let profile = &survey.analysis.profile;
    if analysis.trace.ideal_units {
        return Vec::new();
    }
    let overhead = profile.start_latency + profile.copy_latency;
    let moving = |operation: &Operation| match operation.kind {
        OperationKind::Copy { direction: Direction::Upload, bytes, .. } => {
            Some((bytes, (bytes as f64 / profile.upload_speed) as Time))
        }
        OperationKind::Copy { direction: Direction::Download, bytes, .. } => {
            Some((bytes, (bytes as f64 / profile.download_speed) as Time))
        }
        _ => None,
    };
    let is_small = |operation: &Operation| moving(operation).is_some_and(|(_, time)| time < overhead);
    // Copies of one place again and again are a measurement, or follow changes of its value.
    let continues = |&(earlier, a): &(OperationId, &Operation), &(later, b): &(OperationId, &Operation)| {
        // Under WDDM, copies that were issued without a pause still reach the GPU in bursts.
        let is_batched = b.waits.iter().any(|wait| wait.cause == Cause::Batched);
        let is_brief = |from: Time, to: Time| survey.is_overhead(from, to) || to < from + FRAMEWORK_OVERHEAD;
        let follows_closely = is_brief(analysis.end_of(earlier), analysis.start_of(later))
            || is_batched && is_brief(a.issued, b.issued);
        is_small(a)
            && is_small(b)
            && a.engine == b.engine
            && a.stack == b.stack
            && a.reads != b.reads
            && a.writes != b.writes
            && follows_closely
    };
    let work: Vec<_> = analysis.work().collect();
    let case = |run: &[(OperationId, &Operation)]| {
        let first = run[0].0;
        let last = run[run.len() - 1].0;
        let (bytes, needed) = run
            .iter()
            .filter_map(|(_, it)| moving(it))
            .fold((0, overhead), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let from = analysis.start_of(first);
        let to = analysis.end_of(last);
        let sentence = sentence![
            first,
            format!(
                " is the first of {} copies that take {} to move {}. One copy would take {}.",
                run.len(),
                survey.length(to.saturating_sub(from)),
                words::bytes(bytes),
                survey.length(needed)
            )
        ];
        let loss = Some(to.saturating_sub(from + needed));
        Case {
            sentence,
            remedy: Remedy::JoinCopies,
            culprit: Some(Item::Operation(first)),
            victim: Some(Item::Operation(last)),
            stacks: Vec::new(),
            time: from,
            loss,
        }
    };
    work.chunk_by(continues).filter(|run| run.len() >= FEWEST_COPIES).map(case).collect()
}
