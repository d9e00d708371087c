//! Which operations seem to need each other's data. A wait for needed data is never a fault.
//!
//! A kernel that declares nothing is taken to read and write from each of its pointers to the end of
//! that buffer. That would tie all chunks of a pipeline together, so two patterns are recognized.

use crate::Analysis;
use std::collections::VecDeque;
use streamlanes_model::{BufferRange, Operation, OperationId, OperationKind};

/// How many of a buffer's latest uses are compared with the next.
const REMEMBERED: usize = 48;

/// What one place in the code issued.
#[derive(Clone, Default)]
struct Site {
    count: u32,
    first_reads: Vec<BufferRange>,
    /// Its operations work on different parts of memory.
    moves_on: bool,
}

struct Uses<'a> {
    analysis: &'a Analysis,
    sites: Vec<Site>,
    /// For each operation, how many its site issued before it.
    turns: Vec<u32>,
}

/// For each operation, the earlier one on the same data that ended last.
pub(super) fn needs(analysis: &Analysis) -> Vec<Option<OperationId>> {
    let trace = &analysis.trace;
    let mut uses = Uses { analysis, sites: vec![Site::default(); trace.stacks.len()], turns: Vec::new() };
    for operation in &trace.operations {
        let site = &mut uses.sites[operation.stack as usize];
        if site.count == 0 {
            site.first_reads.clone_from(&operation.reads);
        }
        site.moves_on |= site.first_reads != operation.reads;
        uses.turns.push(site.count);
        site.count += 1;
    }
    let mut recent = vec![VecDeque::<(OperationId, BufferRange, bool)>::new(); trace.buffers.len()];
    let need = |(id, operation): (OperationId, &Operation)| {
        let reads = operation.reads.iter().filter(|range| !operation.writes.contains(range));
        let mut needed = None;
        for (&range, writes) in
            reads.map(|it| (it, false)).chain(operation.writes.iter().map(|it| (it, true)))
        {
            let recent = &mut recent[range.buffer as usize];
            let clashing = recent.iter().filter(|&&(other, other_range, other_writes)| {
                other != id
                    && (writes || other_writes)
                    && intersect(range, other_range)
                    && !uses.are_apart(other, id)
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

impl Uses<'_> {
    fn is_guessed(&self, operation: &Operation) -> bool {
        let reaches_end = |range: &BufferRange| {
            range.offset + range.bytes == self.analysis.trace.buffers[range.buffer as usize].bytes
        };
        matches!(operation.kind, OperationKind::Kernel { .. })
            && operation.reads == operation.writes
            && operation.reads.iter().all(reaches_end)
    }

    /// Whether they only seem to clash, because a kernel's accesses were guessed.
    fn are_apart(&self, a: OperationId, b: OperationId) -> bool {
        let (first, second) = (self.analysis.operation(a), self.analysis.operation(b));
        let site = |operation: &Operation| &self.sites[operation.stack as usize];
        // In one loop over chunks, a launch belongs to the copy of the same turn.
        let are_other_chunks = |kernel, copy| {
            site(copy).moves_on
                && site(copy).count == site(kernel).count
                && self.turns[a as usize] != self.turns[b as usize]
        };
        match (self.is_guessed(first), self.is_guessed(second)) {
            // One kernel launched into two streams with different pointers has two jobs.
            (true, true) => {
                first.label == second.label
                    && first.stream != second.stream
                    && first.reads.iter().any(|range| !second.reads.contains(range))
            }
            (true, false) => are_other_chunks(first, second),
            (false, true) => are_other_chunks(second, first),
            (false, false) => false,
        }
    }
}
