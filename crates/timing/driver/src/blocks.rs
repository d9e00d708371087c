//! Matching the blocks that the scheduler has placed with what they did, and telling it their cost.

use crate::Driver;
use crate::account::Account;
use std::collections::BTreeMap;
use std::ops::Range;
use streamlanes_cost::{BlockCost, Costs, Crowd};
use streamlanes_model::workload::{BlockRun, Chain, Counts, Kernel, Latency};
use streamlanes_model::{OperationId, Profile, Time};
use streamlanes_scheduler::blocks_per_sm;

/// Neighbours that differ by one part in this many, or less, leave their SMs together.
const ALIKE_PART: u64 = 32;

/// The blocks of one kernel. Both maps are by the first block of each run.
pub(crate) struct Grid {
    blocks: u64,
    /// How many blocks the empty GPU holds.
    capacity: u64,
    /// The kernel's length, if that is stated.
    length: Option<Time>,
    /// Placed blocks whose cost the scheduler has not been told: the end of the run, and when it was placed.
    resident: BTreeMap<u64, (u64, Time)>,
    /// What blocks did, with how many of each run have yet to be costed.
    known: BTreeMap<u64, (BlockRun, u64)>,
    pub account: Account,
}

/// Neighbouring blocks that were placed together and take about as long.
struct Group {
    blocks: Range<u64>,
    placed: Time,
    length: Time,
    waited: bool,
    counts: Counts,
}

impl Grid {
    pub fn new(kernel: Kernel, length: Option<Time>, profile: &Profile) -> Self {
        let capacity = u64::from(blocks_per_sm(profile, kernel.shape) * profile.sms).max(1);
        let mut grid = Self {
            blocks: kernel.blocks(),
            capacity,
            length,
            resident: BTreeMap::new(),
            known: BTreeMap::new(),
            account: Account::new(&kernel, profile),
        };
        kernel.runs.into_iter().for_each(|run| grid.add(run));
        grid
    }

    fn add(&mut self, run: BlockRun) {
        let count = run.len();
        if let Some((_, (last, left))) = self.known.range_mut(..run.blocks.start).next_back()
            && last.extend(&run)
        {
            *left += count;
        } else {
            self.known.insert(run.blocks.start, (run, count));
        }
    }

    /// Takes the resident blocks whose cost is known by `now`. Also gives the time at which more will be.
    fn take_known(&mut self, now: Time, costs: &Costs) -> (Vec<Group>, Option<Time>) {
        let mut groups = Vec::<Group>::new();
        let mut next_known = None::<Time>;
        for (mut start, (end, placed)) in std::mem::take(&mut self.resident) {
            while start < end {
                let Some((run, left)) = self.run_with(start) else {
                    let next = self.known.range(start..end).next().map_or(end, |(&next, _)| next);
                    self.resident.insert(start, (next, placed));
                    start = next;
                    continue;
                };
                let blocks = start..run.blocks.end.min(end);
                start = blocks.end;
                let (length, known_at, waited) = match run.latency {
                    Latency::Chain(chain) => {
                        (costs.chain_time(&chain, run.counts.working_set), placed, false)
                    }
                    Latency::Clocked { length, known_after, waited } => {
                        (length, placed + known_after, waited)
                    }
                };
                if known_at > now {
                    self.resident.insert(blocks.start, (blocks.end, placed));
                    next_known = Some(next_known.map_or(known_at, |time| time.min(known_at)));
                    continue;
                }
                let group = Group { counts: run.part(blocks.clone()).counts, blocks, placed, length, waited };
                *left -= group.len();
                if *left == 0 {
                    let first = run.blocks.start;
                    self.known.remove(&first);
                }
                if !groups.last_mut().is_some_and(|last| last.take_in(&group)) {
                    groups.push(group);
                }
            }
        }
        (groups, next_known)
    }

    fn run_with(&mut self, block: u64) -> Option<&mut (BlockRun, u64)> {
        let (_, entry) = self.known.range_mut(..=block).next_back()?;
        entry.0.blocks.contains(&block).then_some(entry)
    }

    fn cost(&self, group: &Group, now: Time, costs: &Costs) -> BlockCost {
        let end = group.placed + group.length;
        match self.length {
            None if group.waited => costs.blocks(&group.counts, end),
            None => {
                let crowd = Crowd { is_first_wave: group.blocks.start < self.capacity, ..self.account.crowd };
                costs.crowded_blocks(&group.counts, group.len(), group.placed, group.length, crowd)
            }
            Some(_) if group.waited => BlockCost::until(end),
            Some(length) => BlockCost::until(now + self.share_of(length, group.blocks.start)),
        }
    }

    /// A block's part of the kernel's length, such that its waves add up exactly.
    fn share_of(&self, length: Time, block: u64) -> Time {
        let wave = block / self.capacity;
        let waves = self.blocks.div_ceil(self.capacity);
        let until = |wave| (u128::from(length) * u128::from(wave) / u128::from(waves)) as Time;
        until(wave + 1) - until(wave)
    }
}

impl Group {
    fn len(&self) -> u64 {
        self.blocks.end - self.blocks.start
    }

    fn take_in(&mut self, next: &Self) -> bool {
        let are_close = |a: u64, b: u64| a.abs_diff(b) <= a.min(b) / ALIKE_PART;
        let instructions = |group: &Self| group.counts.issue / group.len();
        let is_alike = self.blocks.end == next.blocks.start
            && self.placed == next.placed
            && self.waited == next.waited
            && self.counts.working_set == next.counts.working_set
            && (if self.waited { self.length == next.length } else { are_close(self.length, next.length) })
            && are_close(instructions(self), instructions(next));
        if is_alike {
            self.blocks.end = next.blocks.end;
            self.length = self.length.max(next.length);
            self.counts = self.counts.zip(next.counts, u64::saturating_add);
        }
        is_alike
    }
}

impl Driver {
    pub(crate) fn blocks_placed(&mut self, id: OperationId, blocks: Range<u64>) {
        let now = self.now();
        if let Some(grid) = self.grids.get_mut(&id) {
            grid.resident.insert(blocks.start, (blocks.end, now));
        }
    }

    /// When a block was placed whose cost has not been settled.
    pub fn placed_at(&self, id: OperationId, block: u64) -> Option<Time> {
        let (_, &(end, placed)) = self.grids.get(&id)?.resident.range(..=block).next_back()?;
        (block < end).then_some(placed)
    }

    /// Says what blocks did, placed yet or not.
    pub fn add_blocks(&mut self, id: OperationId, run: BlockRun) {
        self.recording.add_blocks(id, &run);
        if let Some(grid) = self.grids.get_mut(&id) {
            grid.add(run);
        }
    }

    /// Nothing is known of the kernel's blocks but the length of the whole.
    pub(crate) fn add_blank_blocks(&mut self, id: OperationId) {
        if let Some(grid) = self.grids.get_mut(&id).filter(|grid| grid.known.is_empty()) {
            let latency = Latency::Chain(Chain::default());
            grid.add(BlockRun { blocks: 0..grid.blocks, counts: Counts::default(), latency });
        }
    }

    /// Tells the scheduler the cost of the kernel's resident blocks, as far as it is known. Gives the time
    /// at which more will be.
    pub fn settle_blocks(&mut self, id: OperationId) -> Option<Time> {
        let now = self.now();
        let grid = self.grids.get_mut(&id)?;
        let (groups, next_known) = grid.take_known(now, &self.costs);
        for group in groups {
            if grid.length.is_none() {
                grid.account.add(group.len(), group.counts, group.length);
            }
            let cost = grid.cost(&group, now, &self.costs);
            self.scheduler.finish_blocks(id, group.blocks, cost);
        }
        next_known
    }

    /// After a fault: the kernel places no more blocks, and those that it has leave after `delay`.
    pub fn abandon_blocks(&mut self, id: OperationId, delay: Time) {
        self.recording.abandon();
        self.scheduler.abandon_blocks(id);
        let cost = BlockCost::until(self.now() + delay);
        let resident = self.grids.get_mut(&id).map(|grid| std::mem::take(&mut grid.resident));
        for (start, (end, _)) in resident.into_iter().flatten() {
            self.scheduler.finish_blocks(id, start..end, cost);
        }
    }
}
