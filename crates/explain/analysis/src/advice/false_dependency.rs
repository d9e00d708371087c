//! Work that was ready, with its engine free, and was held by the way the hardware queues it.

use super::missed::{Constraint, Missed};
use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use streamlanes_model::Cause;

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut cases = Vec::new();
    for (id, wait, (from, to)) in
        survey.held(|cause| matches!(cause, Cause::QueueHead | Cause::DelayedSignal))
    {
        let Some(on) = wait.on else { continue };
        let (remedy, missed) = match wait.cause {
            Cause::DelayedSignal => {
                (Remedy::CopyAfterEachKernel, survey.missed_by_stream(id, (from, to), Constraint::Promises))
            }
            // The scheduler blames a queue only while the engine has room.
            _ => (
                if analysis.profile.hardware_queues == 0 {
                    Remedy::IssueInRunningOrder
                } else {
                    Remedy::MoreQueues
                },
                Some(Missed { victim: id, from: wait.from, loss: wait.to - wait.from }),
            ),
        };
        let waited = format!(" was ready, but waited {} ", survey.length(wait.to - wait.from));
        let sentence = sentence![id, waited, analysis.reason_for(id, wait)];
        cases.extend(missed.map(|missed| missed.case(Item::Operation(on), sentence, remedy)));
    }
    cases
}
