//! The buffer ranges that a kernel has touched, or may touch.

use crate::commands::Command;
use crate::machine::Machine;
use crate::repeats::Reach;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_model::{BufferRange, OperationId};

/// With more ranges than this in one buffer, the smallest gaps are closed.
const MOST_RANGES: usize = 8;
const MOST_UNNAMED: usize = 1000;

/// Kernels that have touched a variable before any call made it a buffer, by the variable's region.
pub(crate) type Unnamed = FxHashMap<u32, Vec<(OperationId, Rc<Reach>, bool)>>;

impl Machine {
    pub(super) fn record_accesses(&mut self, id: OperationId, reach: Rc<Reach>, is_sampled: bool) {
        for range in reach.reads.iter().chain(&reach.writes) {
            if self.executable.global_at(range.start).is_some()
                && let Some(region) = self.memory.find(range.start)
                && !self.recorder.buffer_ids.contains_key(&region.id)
            {
                let kernels = self.recorder.unnamed.entry(region.id).or_default();
                if kernels.len() < MOST_UNNAMED && kernels.last().is_none_or(|last| last.0 != id) {
                    kernels.push((id, reach.clone(), is_sampled));
                }
            }
        }
        self.set_accesses(id, &reach, is_sampled);
    }

    /// A variable has become a buffer. A kernel's ranges must not depend on whether it ended before that.
    pub fn record_earlier_accesses(&mut self, region: u32) {
        for (id, reach, is_sampled) in self.recorder.unnamed.remove(&region).unwrap_or_default() {
            self.set_accesses(id, &reach, is_sampled);
        }
    }

    fn set_accesses(&mut self, id: OperationId, reach: &Reach, is_sampled: bool) {
        let [reads, writes] = [&reach.reads, &reach.writes].map(|it| self.touched_ranges(it, is_sampled));
        self.driver.set_accesses(id, reads, writes);
    }

    /// `addresses` are in order. Blocks that an estimate has skipped lie between those that it has run.
    pub fn touched_ranges(&self, addresses: &[Range<u64>], is_sampled: bool) -> Vec<BufferRange> {
        let ranges =
            addresses.iter().filter_map(|range| self.buffer_range(range.start, range.end - range.start));
        let ranges: Vec<_> = ranges.filter(|range| range.bytes > 0).collect();
        let most = if is_sampled { 1 } else { MOST_RANGES };
        ranges.chunk_by(|a, b| a.buffer == b.buffer).flat_map(|ranges| coarsened(ranges, most)).collect()
    }

    /// What an operation reads and writes. Until a kernel has ended, that is all that its arguments point to.
    pub fn possible_accesses(&self, id: OperationId) -> [Vec<BufferRange>; 2] {
        if let Some(Command::Kernel(launch)) = self.gpu.issued.get(&id).map(|issued| &issued.command) {
            let reachable =
                launch.pointers.iter().filter_map(|&address| self.buffer_range(address, u64::MAX));
            let reachable: Vec<_> = reachable.collect();
            return [reachable.clone(), reachable];
        }
        let operation = self.driver.operation(id);
        [operation.reads.clone(), operation.writes.clone()]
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
