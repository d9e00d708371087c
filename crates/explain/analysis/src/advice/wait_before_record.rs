//! A stream waits for an event that has not been recorded, which does nothing.
//!
//! A loop that reuses buffers does that on purpose in its first turns, and is left alone.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use std::collections::{HashMap, HashSet};
use streamlanes_model::{OperationKind, Promise};

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let mut first_records = HashMap::new();
    let mut effective = HashSet::new();
    for (id, operation) in analysis.operations() {
        match operation.kind {
            OperationKind::Record { event } => _ = first_records.entry(event).or_insert(id),
            OperationKind::Wait { record: Some(_), .. } => _ = effective.insert(operation.stack),
            _ => {}
        }
    }
    let mut cases = Vec::new();
    for (id, operation) in analysis.operations() {
        let OperationKind::Wait { event, record: None } = operation.kind else { continue };
        let record = first_records.get(&event).copied();
        let marks_earlier_work = record.is_some_and(|record| {
            analysis
                .operation(record)
                .after
                .iter()
                .any(|edge| edge.reason == Promise::StreamOrder && edge.on < id)
        });
        if effective.contains(&operation.stack) && !marks_earlier_work {
            continue;
        }
        let sentence = match record {
            Some(record) => sentence![id, " does nothing, because it is issued before ", record, "."],
            None => sentence![id, " does nothing, because the event is never recorded."],
        };
        cases.push(Case {
            sentence: sentence![sentence, " The stream goes on without waiting."],
            remedy: Remedy::RecordFirst,
            culprit: Some(Item::Operation(id)),
            victim: record.map(Item::Operation),
            stacks: Vec::new(),
            time: operation.issued,
            loss: None,
        });
    }
    cases
}
