//! A long row of kernels that are shorter than the gaps between their launches.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::load::merged;
use crate::sentence::sentence;
use streamlanes_model::{CallKind, EngineKind, OperationId, OperationKind, Time};

const FEWEST_LAUNCHES: usize = 50;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    if analysis.trace.ideal_units {
        return Vec::new();
    }
    let launches = analysis.trace.host.iter().filter(|span| span.call == CallKind::Launch);
    let is_kernel = |&id: &OperationId| matches!(analysis.operation(id).kind, OperationKind::Kernel { .. });
    let kernels: Vec<_> = launches.filter_map(|span| span.issued.last().copied()).filter(is_kernel).collect();
    // A gap in a row is no loss while other work keeps the SMs busy.
    let on_sms = analysis.work().filter(|(_, it)| it.engine.is_some_and(|it| it.kind == EngineKind::Compute));
    let running = merged(on_sms.map(|(id, _)| (analysis.start_of(id), analysis.end_of(id))).collect());
    let case = |row: &[OperationId]| {
        let idle = uncovered(&running, analysis.end_of(row[0]), analysis.start_of(row[row.len() - 1]));
        let busy: Time = row.iter().map(|&id| analysis.end_of(id) - analysis.start_of(id)).sum();
        let sentence = sentence![
            row[0],
            format!(
                " is the first of {} kernels that run for {} in all, while the GPU stands idle for {} between them.",
                row.len(),
                survey.length(busy),
                survey.length(idle)
            )
        ];
        let culprit = Some(Item::Operation(row[0]));
        let time = analysis.start_of(row[0]);
        (idle > busy).then(|| Case {
            sentence,
            remedy: Remedy::LaunchAsGraph,
            culprit,
            victim: row.last().copied().map(Item::Operation),
            stacks: Vec::new(),
            time,
            loss: Some(idle),
        })
    };
    let rows = kernels.chunk_by(|&a, &b| survey.is_overhead(analysis.end_of(a), analysis.start_of(b)));
    rows.filter(|row| row.len() >= FEWEST_LAUNCHES).filter_map(case).collect()
}

/// How much of the time from `from` to `to` lies outside these stretches, which are in order and apart.
fn uncovered(stretches: &[(Time, Time)], from: Time, to: Time) -> Time {
    let first = stretches.partition_point(|&(_, end)| end <= from);
    let within = stretches[first..].iter().take_while(|&&(start, _)| start < to);
    let covered: Time = within.map(|&(start, end)| end.min(to).saturating_sub(start.max(from))).sum();
    to.saturating_sub(from + covered)
}
