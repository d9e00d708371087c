//! Which buffer each address lies in, and so the ranges that a kernel has touched.

use crate::locals::LocalBuffers;
use crate::repeats::Reach;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_driver::Driver;
use streamlanes_model::{BufferId, BufferRange, OperationId, StackId, ThreadId};
use streamlanes_vm::{Executable, Memory};

/// With more ranges than this in one buffer, the smallest gaps are closed.
const MOST_RANGES: usize = 8;
const MOST_UNNAMED: usize = 1000;

#[derive(Default)]
pub(crate) struct BufferTable {
    /// By the id of the memory region.
    pub ids: FxHashMap<u32, BufferId>,
    pub locals: LocalBuffers,
    /// One for each buffer.
    pub histories: Vec<History>,
    /// Kernels that have touched a variable before any call made it a buffer, by the variable's region.
    unnamed: FxHashMap<u32, Vec<(OperationId, Rc<Reach>, bool)>>,
}

/// What the trace does not say of a buffer.
pub(crate) struct History {
    pub address: u64,
    /// The one that the call which made it a buffer named.
    pub variable: Option<String>,
    /// The thread that allocated it, and the call that freed it.
    pub thread: ThreadId,
    pub freed: Option<StackId>,
}

impl BufferTable {
    /// The part of a known buffer that starts at `address`, cut at the buffer's end.
    pub fn range(&self, address: u64, bytes: u64, memory: &Memory) -> Option<BufferRange> {
        if let Some(range) = self.locals.range(address, bytes) {
            return Some(range);
        }
        let region = memory.find(address)?;
        let offset = address - region.base;
        let buffer = *self.ids.get(&region.id)?;
        Some(BufferRange { buffer, offset, bytes: bytes.min(region.bytes.saturating_sub(offset)) })
    }

    pub fn record_accesses(
        &mut self,
        id: OperationId,
        reach: Rc<Reach>,
        is_sampled: bool,
        executable: &Executable,
        memory: &Memory,
        driver: &mut Driver,
    ) {
        for range in reach.reads.iter().chain(&reach.writes) {
            if executable.global_at(range.start).is_some()
                && let Some(region) = memory.find(range.start)
                && !self.ids.contains_key(&region.id)
            {
                let kernels = self.unnamed.entry(region.id).or_default();
                if kernels.len() < MOST_UNNAMED && kernels.last().is_none_or(|last| last.0 != id) {
                    kernels.push((id, reach.clone(), is_sampled));
                }
            }
        }
        self.set_accesses(id, &reach, is_sampled, memory, driver);
    }

    /// A variable has become a buffer. A kernel's ranges must not depend on whether it ended before that.
    pub fn record_earlier_accesses(&mut self, region: u32, memory: &Memory, driver: &mut Driver) {
        for (id, reach, is_sampled) in self.unnamed.remove(&region).unwrap_or_default() {
            self.set_accesses(id, &reach, is_sampled, memory, driver);
        }
    }

    pub fn set_accesses(
        &mut self,
        id: OperationId,
        reach: &Reach,
        is_sampled: bool,
        memory: &Memory,
        driver: &mut Driver,
    ) {
        let [reads, writes] =
            [&reach.reads, &reach.writes].map(|it| self.touched_ranges(it, is_sampled, memory));
        driver.set_accesses(id, reads, writes);
    }

    /// `addresses` are in order. Blocks that an estimate has skipped lie between those that it has run.
    pub fn touched_ranges(
        &self,
        addresses: &[Range<u64>],
        is_sampled: bool,
        memory: &Memory,
    ) -> Vec<BufferRange> {
        let ranges =
            addresses.iter().filter_map(|range| self.range(range.start, range.end - range.start, memory));
        let ranges: Vec<_> = ranges.filter(|range| range.bytes > 0).collect();
        let most = if is_sampled { 1 } else { MOST_RANGES };
        ranges.chunk_by(|a, b| a.buffer == b.buffer).flat_map(|ranges| coarsened(ranges, most)).collect()
    }
}

/// At most `most` ranges that cover these, which are of one buffer and in order.
fn coarsened(ranges: &[BufferRange], most: usize) -> Vec<BufferRange> {
    let end = |range: &BufferRange| range.offset + range.bytes;
    let mut cuts: Vec<usize> = (1..ranges.len()).collect();
    cuts.sort_by_key(|&index| std::cmp::Reverse(ranges[index].offset - end(&ranges[index - 1])));
    cuts.truncate(most - 1);
    cuts.extend([0, ranges.len()]);
    cuts.sort_unstable();
    let joined =
        |first: BufferRange, last: &BufferRange| BufferRange { bytes: end(last) - first.offset, ..first };
    cuts.windows(2).map(|cut| joined(ranges[cut[0]], &ranges[cut[1] - 1])).collect()
}
