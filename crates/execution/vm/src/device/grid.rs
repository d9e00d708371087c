//! One running kernel: which of its resident blocks runs next, and which need not run at all.

mod parts;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use streamlanes_ir::LocationId;

use super::block::{Block, State};
use super::linear::Geometry;
use super::meter::Footprint;
use super::run::{BlockStop, Run};
use super::sampling::{BlockSampler, FEWEST_SAMPLES, Sample, are_close, representative};
use super::{Counts, Finished, GridStop, Kernel, Launch, Print, fits_in_block};
use crate::code::FRACTION;
use crate::estimate::allowance;
use crate::{Budget, Executable, Fault, Memory};

pub use parts::{Part, PartEnd, Readiness};

const TICKS_PER_CYCLE: u64 = FRACTION as u64;
/// Blocks that keep in step with the rest of the simulation may be this many cycles ahead of it.
const LEAD: u64 = 1000;
/// Blocks in a batch share their time and counts evenly, which would show in a smaller grid.
const FEWEST_BATCHED: u32 = 64;
const NEVER: u64 = u64::MAX;

/// Its clock is SM cycles since time 0.
pub struct Grid {
    geometry: Geometry,
    /// Set if small blocks may run side by side, and so share the cost of each instruction.
    batch: Option<Geometry>,
    kernel: Kernel,
    /// Resident blocks that have not run yet, and the cycle at which they became so.
    pending: VecDeque<(Range<u64>, u64)>,
    /// The block that was running when the fuel ran out.
    interrupted: Option<(Box<Block>, Role)>,
    /// Blocks by the time at which they go on and their number, with whether they poll meanwhile.
    waiting: BTreeMap<(u64, u64), (Box<Block>, bool)>,
    pollers: usize,
    /// The version of memory for which they have been checked.
    checked_version: u64,
    at_barrier: Vec<Block>,
    /// All resident blocks, if the caller runs them part by part.
    in_parts: BTreeMap<u32, Box<Block>>,
    /// A block and a batch that have ended, for the sake of their memory.
    spare: [Option<Box<Block>>; 2],
    footprint: Footprint,
    sampler: BlockSampler,
    finished: Vec<Finished>,
    /// The start of the last of those.
    finished_start: u64,
    fault: Option<Fault>,
}

/// For which blocks a running one stands.
enum Role {
    Itself,
    /// For all that became resident with it, if it proves to be like them.
    Leader,
    Sample(Range<u64>),
}

/// What one call of [`Grid::run`] works with.
struct World<'a> {
    executable: &'a Executable,
    memory: &'a mut Memory,
    budget: &'a mut Budget,
    now: u64,
}

impl Grid {
    pub fn new(executable: &Executable, memory: &mut Memory, launch: Launch) -> Self {
        let geometry = Geometry::new(if fits_in_block(launch.block) { launch.block } else { [1; 3] });
        let batches = launch.grid.into_iter().fold(1, u32::saturating_mul) >= FEWEST_BATCHED
            && executable.has_independent_warps(launch.kernel);
        let batch = batches.then(|| Geometry::batch(geometry.dimensions)).flatten();
        let mut kernel = Kernel::new(launch, batch.as_ref().unwrap_or(&geometry).warps);
        Self {
            fault: kernel.prepare(executable, memory).err(),
            geometry,
            batch,
            kernel,
            pending: VecDeque::new(),
            interrupted: None,
            waiting: BTreeMap::new(),
            pollers: 0,
            checked_version: 0,
            at_barrier: Vec::new(),
            in_parts: BTreeMap::new(),
            spare: [None, None],
            footprint: Footprint::default(),
            sampler: BlockSampler::default(),
            finished: Vec::new(),
            finished_start: 0,
        }
    }

    /// Makes blocks resident. They are numbered with x changing fastest.
    pub fn start(&mut self, blocks: Range<u64>, cycle: u64) {
        match self.pending.back_mut() {
            _ if blocks.is_empty() => {}
            Some((last, at)) if last.end == blocks.start && *at == cycle => last.end = blocks.end,
            _ => self.pending.push_back((blocks, cycle)),
        }
    }

    /// Runs the resident blocks as far as they can go at the cycle `now`.
    pub fn run(
        &mut self,
        executable: &Executable,
        memory: &mut Memory,
        now: u64,
        budget: &mut Budget,
    ) -> GridStop {
        if self.fault.is_none() {
            match self.run_blocks(&mut World { executable, memory, budget, now: ticks(now) }) {
                Ok(stop) => return stop,
                Err(fault) => self.fault = Some(fault),
            }
        }
        self.fault.clone().map_or(GridStop::Idle, GridStop::Fault)
    }

    pub fn take_finished(&mut self) -> Vec<Finished> {
        std::mem::take(&mut self.finished)
    }

    pub fn take_prints(&mut self) -> Vec<Print> {
        std::mem::take(&mut self.kernel.prints)
    }

    /// The faults that did not stop it, one for each place.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.kernel.faults.take()
    }

    /// The ranges of `READS` and `WRITES`: address, bytes, and whether they are written.
    pub fn take_declared(&mut self) -> Vec<(u64, u64, bool)> {
        std::mem::take(&mut self.kernel.declared)
    }

    /// Where some block polls, or else waits at a barrier, with the calls that led there.
    pub fn waiting_at(&self) -> Vec<LocationId> {
        let places = self.waiting_blocks().flat_map(|block| {
            block.groups().filter_map(move |(frame, group)| match &group.state {
                State::Parked(parked) => Some((0, block, frame, parked.location)),
                State::Meeting(meeting) => Some((1, block, frame, meeting.location)),
                _ => None,
            })
        });
        places
            .min_by_key(|place| place.0)
            .map_or(Vec::new(), |(_, block, frame, location)| block.stack(frame, location))
    }

    /// The addresses that its lanes poll.
    pub fn polled(&self) -> Vec<u64> {
        let parked =
            self.waiting_blocks().flat_map(Block::groups).filter_map(|(_, group)| match &group.state {
                State::Parked(parked) => Some(parked),
                _ => None,
            });
        parked.flat_map(|parked| parked.polled()).collect()
    }

    fn waiting_blocks(&self) -> impl Iterator<Item = &Block> {
        let boxed = self.waiting.values().map(|(block, _)| block).chain(self.in_parts.values());
        boxed.map(|block| &**block).chain(&self.at_barrier)
    }

    /// Whether an estimate has skipped blocks or trips, so that values cannot be trusted.
    pub fn skipped_work(&self) -> bool {
        self.kernel.skipped_work
    }

    /// Frees the memory of its arguments.
    pub fn release(&mut self, memory: &mut Memory) {
        for address in self.kernel.owned.drain(..) {
            memory.free(address);
        }
    }

    fn total_blocks(&self) -> u64 {
        self.kernel.launch.grid.into_iter().fold(1, |total: u64, size| total.saturating_mul(size.into()))
    }

    fn run_blocks(&mut self, world: &mut World) -> Result<GridStop, Fault> {
        loop {
            let (block, role) = if let Some(interrupted) = self.interrupted.take() {
                interrupted
            } else if !self.pending.is_empty() {
                let Some(next) = self.next_pending(world)? else { continue };
                next
            } else if let Some(block) = self.next_waiting(world)? {
                (block, Role::Itself)
            } else if self.waiting.is_empty() && self.at_barrier.is_empty() {
                return Ok(GridStop::Idle);
            } else {
                let wake = self.waiting.keys().next().map(|key| key.0).filter(|&time| time != NEVER);
                return Ok(GridStop::Waiting { wake: wake.map(cycles), polling: self.pollers > 0 });
            };
            self.run_block(world, block, role)?;
            if self.interrupted.is_some()
                || (world.budget.fuel == 0 && !(self.pending.is_empty() && self.waiting.is_empty()))
            {
                return Ok(GridStop::OutOfFuel);
            }
        }
    }

    fn with<'a>(&'a mut self, world: &'a mut World, block: &'a mut Block) -> Run<'a> {
        let geometry = self.batch.as_ref().filter(|_| block.is_batch).unwrap_or(&self.geometry);
        Run::new(world.executable, world.memory, world.budget, geometry, &mut self.kernel, block)
    }

    /// Starts a block that has not run yet, or finishes some by the sample that stands for them.
    fn next_pending(&mut self, world: &mut World) -> Result<Option<(Box<Block>, Role)>, Fault> {
        let (blocks, cycle) = self.pending[0].clone();
        if let Some(sample) = self.sampler.sample.as_ref().filter(|it| it.blocks.contains(&blocks.start)) {
            let blocks = blocks.start..blocks.end.min(sample.blocks.end);
            let (counts, end, waited) =
                (sample.share(&blocks), cycle.saturating_add(sample.cycles), sample.waited);
            self.take_pending(blocks.end);
            self.finish(Finished { blocks, end, waited, counts }, cycle);
            return Ok(None);
        }
        let total = self.total_blocks().max(blocks.end);
        let earlier = world.executable.even_launches(self.kernel.launch.kernel);
        let plan = world
            .budget
            .estimate
            .then(|| self.sampler.plan(blocks.start, total, allowance(world.executable), &earlier.borrow()));
        let [width, height, _] = self.kernel.launch.grid.map(|size| u64::from(size.max(1)));
        // The first block runs alone, as it may turn out to stand for all.
        let fits = |size: &u64| {
            blocks.start > 0 && *size <= (blocks.end - blocks.start).min(width - blocks.start % width)
        };
        let batch = self.batch.as_ref().map(|batch| u64::from(batch.blocks)).filter(fits);
        let (number, is_batch, role) = match plan.flatten() {
            Some(sampled) => (representative(&sampled), false, Role::Sample(sampled)),
            None => {
                self.take_pending(blocks.start + batch.unwrap_or(1));
                (blocks.start, batch.is_some(), Role::Leader)
            }
        };
        let mut block = self.spare[usize::from(is_batch)].take().unwrap_or_default();
        block.index = [number % width, number / width % height, number / width / height].map(|it| it as u32);
        (block.number, block.is_batch, block.start) = (number, is_batch, ticks(cycle));
        self.with(world, &mut block).begin()?;
        Ok(Some((block, role)))
    }

    /// Removes the first pending blocks, up to `end`.
    fn take_pending(&mut self, end: u64) {
        self.pending[0].0.start = end;
        self.pending.pop_front_if(|(blocks, _)| blocks.is_empty());
    }

    /// Wakes the block that has waited until now.
    fn next_waiting(&mut self, world: &mut World) -> Result<Option<Box<Block>>, Fault> {
        let changed_at = world.now.max(self.kernel.latest_write);
        if self.pollers > 0 && self.checked_version != world.memory.version() {
            self.checked_version = world.memory.version();
            world.budget.burn(50 * self.waiting.len() as u64, world.executable);
            let mut waiting = std::mem::take(&mut self.waiting);
            let disturbed: Vec<_> = waiting
                .extract_if((changed_at.saturating_add(1), 0).., |_, (block, polls)| {
                    *polls && self.with(world, block).is_disturbed()
                })
                .collect();
            waiting.extend(disturbed.into_iter().map(|((_, number), entry)| ((changed_at, number), entry)));
            self.waiting = waiting;
        }
        while let Some(entry) = self.waiting.first_entry().filter(|entry| entry.key().0 <= world.now) {
            let (mut block, polls) = entry.remove();
            self.pollers -= usize::from(polls);
            let now = world.now;
            let mut run = self.with(world, &mut block);
            if run.wake(Some(now), now)? {
                return Ok(Some(block));
            }
            // What had changed has changed back, as a lock does that another block has taken.
            match run.unblock()? {
                Some(stop) => self.set_aside(block, stop),
                None => return Ok(Some(block)),
            }
        }
        Ok(None)
    }

    fn run_block(&mut self, world: &mut World, mut block: Box<Block>, role: Role) -> Result<(), Fault> {
        let (total, estimates) = (self.total_blocks(), world.budget.estimate);
        // Keeping time with others would start every resident block, and an estimate cannot afford that.
        let unordered = estimates && total > FEWEST_SAMPLES && !self.sampler.forbidden;
        self.kernel.horizon = if unordered { NEVER } else { ticks(world.budget.horizon) };
        self.kernel.in_step_until = if unordered { NEVER } else { world.now + LEAD * TICKS_PER_CYCLE };
        if estimates {
            self.kernel.loop_allowance = allowance(world.executable) / total.clamp(1, FEWEST_SAMPLES);
        }
        let mut run = self.with(world, &mut block);
        let mut stop = run.run();
        while let (Ok(BlockStop::Waiting { polling: false, .. }), Role::Sample(_)) = (&stop, &role) {
            run.wake(Some(NEVER), 0)?;
            stop = if run.budget.fuel == 0 { Ok(BlockStop::OutOfFuel) } else { run.run() };
        }
        if block.individual {
            world.memory.touch();
        }
        match (stop?, role) {
            (BlockStop::OutOfFuel, role) => self.interrupted = Some((block, role)),
            (BlockStop::Finished, role) => {
                let last = if let Role::Sample(blocks) = &role { blocks.end } else { block.number + 1 };
                self.retire(block, role);
                if last == total {
                    let earlier = world.executable.even_launches(self.kernel.launch.kernel);
                    self.sampler.conclude(total, &mut earlier.borrow_mut());
                }
            }
            (_, Role::Sample(_)) => self.sampler.forbidden = true,
            (stop, _) => {
                self.set_aside(block, stop);
                if self.at_barrier.len() as u64 == total {
                    self.open_barrier(world);
                }
            }
        }
        Ok(())
    }

    fn set_aside(&mut self, mut block: Box<Block>, stop: BlockStop) {
        let waits = !matches!(stop, BlockStop::Waiting { polling: false, .. });
        self.sampler.forbidden |= waits;
        if let BlockStop::Waiting { wake, polling } = stop {
            block.waited |= polling;
            self.pollers += usize::from(polling);
            self.waiting.insert((wake.unwrap_or(NEVER), block.number), (block, polling));
        } else {
            self.at_barrier.push(*block);
        }
    }

    fn open_barrier(&mut self, world: &mut World) {
        let time = self.at_barrier.iter().map(|block| block.latest).fold(world.now, u64::max);
        for mut block in std::mem::take(&mut self.at_barrier) {
            self.with(world, &mut block).release_barrier(time);
            self.waiting.insert((world.now, block.number), (Box::new(block), false));
        }
    }

    fn retire(&mut self, block: Box<Block>, role: Role) {
        let (start, end, waited) = (cycles(block.start), cycles(block.latest), block.waited);
        let size = self.batch.as_ref().filter(|_| block.is_batch).map_or(1, |batch| batch.blocks.into());
        self.sampler.measure(block.work, size);
        let (mut blocks, spare) = (block.number..block.number + size, usize::from(block.is_batch));
        match (role, self.pending.front()) {
            (Role::Sample(blocks), _) => {
                let counts = self.footprint.settle(&block.meter, blocks.end - blocks.start, size);
                self.sampler.sample = Some(Sample { blocks, counts, cycles: end - start, waited });
                self.kernel.skipped_work = true;
                self.spare[spare] = Some(block);
                return;
            }
            (Role::Leader, Some((alike, cycle)))
                if !block.individual && alike.start == blocks.end && *cycle == start =>
            {
                blocks.end = alike.end;
                self.take_pending(blocks.end);
                // Such a grid costs one block for each wave, and needs no estimate.
                self.sampler = BlockSampler::default();
            }
            _ => {}
        }
        let counts = self.footprint.settle(&block.meter, blocks.end - blocks.start, size);
        self.finish(Finished { blocks, end, waited, counts }, start);
        self.spare[spare] = Some(block);
    }

    fn finish(&mut self, next: Finished, start: u64) {
        let same_start = std::mem::replace(&mut self.finished_start, start) == start;
        match self.finished.last_mut().filter(|last| same_start && are_alike(last, &next, start)) {
            Some(last) => {
                (last.blocks.end, last.end) = (next.blocks.end, last.end.max(next.end));
                last.counts = Counts::zip(last.counts, next.counts, u64::saturating_add);
            }
            None => self.finished.push(next),
        }
    }
}

/// Whether two runs of blocks with one start follow each other and differ by a few percent at most.
fn are_alike(a: &Finished, b: &Finished, start: u64) -> bool {
    let issue = |it: &Finished| it.counts.issue / (it.blocks.end - it.blocks.start);
    let in_time = if a.waited { a.end == b.end } else { are_close(a.end - start, b.end - start) };
    a.blocks.end == b.blocks.start && a.waited == b.waited && in_time && are_close(issue(a), issue(b))
}

fn ticks(cycle: u64) -> u64 {
    cycle.min(1 << 58) * TICKS_PER_CYCLE
}

fn cycles(ticks: u64) -> u64 {
    ticks.div_ceil(TICKS_PER_CYCLE)
}
