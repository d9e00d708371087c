//! The orderings between streams that the program asked for.

use serde::{Deserialize, Serialize};
use streamlanes_model::{OperationId, OperationKind, Trace};

/// From the work that an event marks to the work that waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrow {
    pub from: OperationId,
    pub to: OperationId,
    /// The record and the wait; the same as the ends for an edge of a graph.
    pub through: [OperationId; 2],
}

pub(crate) fn arrows(trace: &Trace, drawn: impl Fn(OperationId) -> bool) -> Vec<Arrow> {
    let operations = &trace.operations;
    let before = nearest_work(trace, 0..operations.len());
    let after = nearest_work(trace, (0..operations.len()).rev());
    let or_itself = |work: &[Option<OperationId>], id: OperationId| {
        work[id as usize].filter(|&work| drawn(work)).unwrap_or(id)
    };
    let mut arrows = Vec::new();
    for (id, operation) in (0..).zip(operations) {
        if let OperationKind::Wait { record: Some(record), .. } = operation.kind {
            arrows.push(Arrow {
                from: or_itself(&before, record),
                to: or_itself(&after, id),
                through: [record, id],
            });
        }
        for edge in operation.after.iter().filter(|edge| operation.waits_directly(edge)) {
            if operations[edge.on as usize].stream != operation.stream {
                arrows.push(Arrow { from: edge.on, to: id, through: [edge.on, id] });
            }
        }
    }
    arrows.retain(|arrow| arrow.from != arrow.to && drawn(arrow.from) && drawn(arrow.to));
    arrows
}

/// For each operation, the last one of its stream that takes an engine, visiting them in `order`.
fn nearest_work(trace: &Trace, order: impl Iterator<Item = usize>) -> Vec<Option<OperationId>> {
    let mut latest = vec![None; trace.streams.len()];
    let mut nearest = vec![None; trace.operations.len()];
    for index in order {
        let operation = &trace.operations[index];
        if operation.engine.is_some() {
            latest[operation.stream as usize] = Some(index as OperationId);
        }
        nearest[index] = latest[operation.stream as usize];
    }
    nearest
}
