//! A copy whose size is the number of a buffer's elements, and not of its bytes.

use super::{Case, Remedy, Survey};
use crate::Item;
use crate::sentence::sentence;
use std::collections::BTreeMap;
use streamlanes_model::{BufferRange, Direction, OperationId, OperationKind};

const ELEMENT_SIZES: [u64; 2] = [4, 8];
/// A smaller copy is more likely of one value.
const FEWEST_ELEMENTS: u64 = 10;

/// How far into one device buffer the operations of each kind reach.
#[derive(Default)]
struct Reach {
    /// By uploads, then by downloads, with the first of each that reaches so far.
    copies: [Option<(u64, OperationId)>; 2],
    /// By kernels' reads, then by their writes.
    kernels: [u64; 2],
    /// By anything else that writes it.
    other_writes: u64,
}

pub(super) fn cases(survey: &Survey) -> Vec<Case> {
    let analysis = survey.analysis;
    let trace = &survey.analysis.trace;
    let end = |range: &BufferRange| range.offset + range.bytes;
    let mut buffers = BTreeMap::<_, Reach>::new();
    for (id, operation) in analysis.work() {
        for (side, ranges) in [&operation.reads, &operation.writes].into_iter().enumerate() {
            for range in ranges {
                let reach = buffers.entry(range.buffer).or_default();
                let copy = match (&operation.kind, side) {
                    (OperationKind::Copy { direction: Direction::Upload, .. }, 1) => &mut reach.copies[0],
                    (OperationKind::Copy { direction: Direction::Download, .. }, 0) => &mut reach.copies[1],
                    (OperationKind::Kernel { .. }, _) => {
                        reach.kernels[side] = reach.kernels[side].max(end(range));
                        continue;
                    }
                    _ => {
                        reach.other_writes = reach.other_writes.max(end(range) * side as u64);
                        continue;
                    }
                };
                if copy.is_none_or(|(known, _)| known < end(range)) {
                    *copy = Some((end(range), id));
                }
            }
        }
    }
    let mut cases = Vec::new();
    for (buffer, reach) in buffers {
        let buffer = &trace.buffers[buffer as usize];
        for (side, copy) in reach.copies.into_iter().enumerate() {
            let Some((copied, id)) = copy else { continue };
            let operation = analysis.operation(id);
            let is_count =
                ELEMENT_SIZES.iter().any(|size| copied * size == buffer.bytes) && copied >= FEWEST_ELEMENTS;
            let fits_scaled = |range: &BufferRange| {
                trace.buffers[range.buffer as usize].bytes - range.offset >= buffer.bytes
            };
            let is_whole = operation
                .reads
                .iter()
                .chain(&operation.writes)
                .all(|range| range.bytes == copied && fits_scaled(range));
            let rest_matters = reach.kernels[side] > copied && (side == 1 || reach.other_writes <= copied);
            if is_count && is_whole && rest_matters {
                let sentence = sentence![
                    id,
                    format!(
                        " moves {copied} bytes of `{}`, which has {} times as many, and kernels use the rest too.",
                        buffer.name,
                        buffer.bytes / copied
                    )
                ];
                let culprit = Some(Item::Operation(id));
                let time = operation.issued;
                cases.push(Case {
                    sentence,
                    remedy: Remedy::SizeInBytes,
                    culprit,
                    victim: None,
                    stacks: Vec::new(),
                    time,
                    loss: None,
                });
            }
        }
    }
    cases
}
