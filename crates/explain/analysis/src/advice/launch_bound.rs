//! A long row of kernels that are shorter than the gaps between their launches.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{CallKind, OperationId, OperationKind, Time};

const FEWEST_LAUNCHES: usize = 50;
/// A longer pause, in launches, has another cause than launching.
const LONGEST_GAP: Time = 4;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let profile = &survey.analysis.profile;
    if analysis.trace.ideal_units {
        return Vec::new();
    }
    let launches = analysis.trace.host.iter().filter(|span| span.call == CallKind::Launch);
    let is_kernel = |&id: &OperationId| matches!(analysis.operation(id).kind, OperationKind::Kernel { .. });
    let kernels: Vec<_> = launches.filter_map(|span| span.issued.last().copied()).filter(is_kernel).collect();
    let launch = profile.call_cost + profile.start_latency;
    let gap = |a, b| analysis.start_of(b).saturating_sub(analysis.end_of(a));
    let case = |row: &[OperationId]| {
        let idle: Time = row.windows(2).map(|pair| gap(pair[0], pair[1])).sum();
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
    let rows = kernels.chunk_by(|&a, &b| gap(a, b) <= LONGEST_GAP * launch);
    rows.filter(|row| row.len() >= FEWEST_LAUNCHES).filter_map(case).collect()
}
