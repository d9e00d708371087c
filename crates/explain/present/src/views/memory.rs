//! Which parts of each buffer have been written, and by which operation.

use crate::views::{has_ended, is_running};
use rangemap::RangeMap;
use std::ops::Range;
use streamlanes_model::{BufferId, BufferRange, Operation, OperationId, OperationKind, Time, Trace};

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub bytes: Range<u64>,
    pub by: OperationId,
    /// The operation is still running.
    pub in_progress: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Strip {
    pub buffer: BufferId,
    /// Each with its last writer, in order of offset.
    pub written: Vec<Part>,
    pub being_read: Vec<Part>,
}

/// How much of a range a running operation has got through. A copy or fill goes from front to back;
/// a kernel may be anywhere in it.
fn reached(operation: &Operation, range: &BufferRange, now: Time) -> Range<u64> {
    let in_order = matches!(operation.kind, OperationKind::Copy { .. } | OperationKind::Memset { .. });
    let bytes = match operation.started.zip(operation.ended) {
        Some((start, end)) if in_order && now < end => {
            (u128::from(range.bytes) * u128::from(now - start) / u128::from(end - start)) as u64
        }
        _ => range.bytes,
    };
    range.offset..range.offset.saturating_add(bytes)
}

/// A strip for each buffer that exists at this moment and that some operation of the run touches.
pub fn strips(trace: &Trace, now: Time) -> Vec<Strip> {
    let mut touched = vec![false; trace.buffers.len()];
    let mut written = vec![RangeMap::new(); trace.buffers.len()];
    let mut being_read = vec![Vec::new(); trace.buffers.len()];
    let mut begun = Vec::new();
    for (id, operation) in (0..).zip(&trace.operations) {
        operation
            .reads
            .iter()
            .chain(&operation.writes)
            .for_each(|range| touched[range.buffer as usize] = true);
        if is_running(operation, now) || has_ended(operation, now) {
            begun.push((id, operation));
        }
    }
    begun.sort_by_key(|(_, operation)| operation.ended.unwrap_or(Time::MAX));
    for (by, operation) in begun {
        let in_progress = !has_ended(operation, now);
        for range in &operation.writes {
            let bytes = reached(operation, range, now);
            if !bytes.is_empty() {
                written[range.buffer as usize].insert(bytes, (by, in_progress));
            }
        }
        for range in operation.reads.iter().filter(|_| in_progress) {
            let bytes = range.offset..range.offset.saturating_add(range.bytes);
            being_read[range.buffer as usize].push(Part { bytes, by, in_progress });
        }
    }
    let exists = |&buffer: &BufferId| {
        let found = &trace.buffers[buffer as usize];
        touched[buffer as usize] && found.allocated <= now && found.freed.is_none_or(|freed| now <= freed)
    };
    let strip = |buffer: BufferId| {
        let parts = written[buffer as usize].iter();
        let written = parts.map(|(bytes, &(by, in_progress))| Part { bytes: bytes.clone(), by, in_progress });
        Strip {
            buffer,
            written: written.collect(),
            being_read: std::mem::take(&mut being_read[buffer as usize]),
        }
    };
    (0..trace.buffers.len() as BufferId).filter(exists).map(strip).collect()
}
