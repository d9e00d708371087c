//! Managed memory that a kernel pulls in by page faults, which a prefetch would move at the link's speed.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::{CallKind, OperationKind, Time};
use streamlanes_present::timeline::words;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let profile = &survey.analysis.profile;
    let mut cases = Vec::new();
    for span in analysis.trace.host.iter().filter(|span| span.call == CallKind::Launch) {
        // All that a launch issues before its kernel moves managed memory.
        let Some((&kernel, migrations)) = span.issued.split_last() else { continue };
        for &id in migrations {
            let migration = analysis.operation(id);
            let OperationKind::Copy { bytes, .. } = migration.kind else { continue };
            let prefetch = profile.copy_latency + (bytes as f64 / profile.upload_speed) as Time;
            let Some(loss) = migration.alone.checked_sub(prefetch) else { continue };
            let times = format!(
                "{}, where a prefetch takes {}.",
                survey.length(migration.alone),
                survey.length(prefetch)
            );
            cases.push(Case {
                sentence: sentence![
                    kernel,
                    format!(
                        " pulls in {} of managed memory by page faults. That takes {times}",
                        words::bytes(bytes)
                    )
                ],
                remedy: Remedy::Prefetch,
                culprit: Some(Item::Operation(id)),
                victim: Some(Item::Operation(kernel)),
                stacks: Vec::new(),
                time: analysis.start_of(id),
                loss: Some(loss),
            });
        }
    }
    cases
}
