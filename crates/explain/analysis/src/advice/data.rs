//! Which operations need each other's data. A wait for needed data is never a fault.

use crate::Analysis;
use std::collections::VecDeque;
use streamlanes_model::{BufferRange, Operation, OperationId};

/// How many of a buffer's latest uses are compared with the next.
const REMEMBERED: usize = 48;

/// For each operation, the earlier one on the same data that ended last.
pub(super) fn needs(analysis: &Analysis) -> Vec<Option<OperationId>> {
    let mut recent = vec![VecDeque::<(OperationId, BufferRange, bool)>::new(); analysis.trace.buffers.len()];
    let need = |(id, operation): (OperationId, &Operation)| {
        let reads = operation.reads.iter().filter(|range| !operation.writes.contains(range));
        let mut needed = None;
        for (&range, writes) in
            reads.map(|it| (it, false)).chain(operation.writes.iter().map(|it| (it, true)))
        {
            let recent = &mut recent[range.buffer as usize];
            let clashing = recent.iter().filter(|&&(other, other_range, other_writes)| {
                other != id && (writes || other_writes) && intersect(range, other_range)
            });
            needed = clashing.map(|it| it.0).chain(needed).max_by_key(|&other| analysis.end_of(other));
            recent.truncate(REMEMBERED - 1);
            recent.push_front((id, range, writes));
        }
        needed
    };
    analysis.operations().map(need).collect()
}

fn intersect(a: BufferRange, b: BufferRange) -> bool {
    a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes
}
