//! One running kernel: which of its resident blocks runs next, and which need not run at all.

mod parts;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use streamlanes_ir::LocationId;
use streamlanes_model::workload::Chain;

use super::block::{Block, State};
use super::ledger::{Ledger, LineWaste};
use super::linear::Geometry;
use super::run::{BlockStop, Run};
use super::sampling::{BlockSampler, FEWEST_SAMPLES, Sample, representative};
use super::thread_races::{ThreadCheck, ThreadRaces, ThreadReport};
use super::{Finished, GridStop, Kernel, Launch, Print, fits_in_block};
use crate::code::FRACTION;
use crate::estimate::allowance;
use crate::{Budget, Executable, Fault, Memory};

pub use parts::{Part, PartEnd, Readiness};

const TICKS_PER_CYCLE: u64 = FRACTION as u64;
/// Blocks that keep in step with the rest of the simulation may be this many cycles ahead of it.
const LEAD: u64 = 1000;
const NEVER: u64 = u64::MAX;

/// Its clock is SM cycles since time 0.
pub struct Grid {
    geometry: Geometry,
    /// Whether blocks may run before they are resident, so that the GPU's size cannot move their counts.
    runs_ahead: bool,
    /// The blocks before this one have been taken up.
    taken: u64,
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
    /// A block that has ended, for the sake of its memory.
    spare: Option<Box<Block>>,
    ledger: Ledger,
    sampler: BlockSampler,
    finished: Vec<Finished>,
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
        let runs_ahead = !executable.shows_pace(launch.kernel);
        let ledger = Ledger::new(executable, &launch);
        let mut kernel = Kernel::new(launch, geometry.warps);
        Self {
            fault: kernel.prepare(executable, memory).err(),
            geometry,
            runs_ahead,
            taken: 0,
            kernel,
            pending: VecDeque::new(),
            interrupted: None,
            waiting: BTreeMap::new(),
            pollers: 0,
            checked_version: 0,
            at_barrier: Vec::new(),
            in_parts: BTreeMap::new(),
            spare: None,
            ledger,
            sampler: BlockSampler::default(),
            finished: Vec::new(),
        }
    }

    /// Makes blocks resident. They are numbered with x changing fastest.
    pub fn start(&mut self, blocks: Range<u64>, cycle: u64) {
        let blocks = blocks.start.max(self.taken)..blocks.end;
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
            let stop = self.run_blocks(&mut World { executable, memory, budget, now: ticks(now) });
            self.kernel.let_go(executable);
            match stop {
                Ok(stop) => return stop,
                Err(fault) => self.fault = Some(fault),
            }
        }
        self.fault.clone().map_or(GridStop::Idle, GridStop::Fault)
    }

    pub fn take_finished(&mut self) -> Vec<Finished> {
        std::mem::take(&mut self.finished)
    }

    /// Once all blocks have ended: the sum of their chains, and the lines that waste most.
    pub fn conclude(&mut self, executable: &Executable) -> (Chain, Vec<LineWaste>) {
        self.ledger.conclude(executable, &self.kernel.launch)
    }

    pub fn take_prints(&mut self) -> Vec<Print> {
        std::mem::take(&mut self.kernel.prints)
    }

    /// The faults that did not stop it, one for each place.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        self.kernel.faults.take()
    }

    /// The addresses that it has read, and those that it has written, with those of `READS` and `WRITES`.
    pub fn take_reach(&mut self) -> [Vec<Range<u64>>; 2] {
        self.kernel.reach.take()
    }

    /// Has the accesses of its threads checked against each other. Call it before it runs.
    pub fn check_threads(&mut self, check: ThreadCheck) {
        let blocks = self.total_blocks();
        let is_needed = blocks > 1 || self.kernel.launch.block != [1; 3] || self.kernel.shared_bytes > 0;
        self.kernel.thread_races = is_needed.then(|| Box::new(ThreadRaces::new(check, blocks)));
    }

    pub fn take_thread_report(&mut self) -> Option<ThreadReport> {
        self.kernel.thread_races.take().map(|races| races.into_report())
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
        self.kernel.launch.blocks()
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
        Run::new(world.executable, world.memory, world.budget, &self.geometry, &mut self.kernel, block)
    }

    /// Starts a block that has not run yet, or finishes some by the sample that stands for them.
    fn next_pending(&mut self, world: &mut World) -> Result<Option<(Box<Block>, Role)>, Fault> {
        let (blocks, cycle) = self.pending[0].clone();
        if let Some(sample) = self.sampler.sample.as_ref().filter(|it| it.blocks.contains(&blocks.start)) {
            let blocks = blocks.start..blocks.end.min(sample.blocks.end);
            let finished = sample.share(blocks, cycle);
            self.take_pending(finished.blocks.end);
            self.finished.push(finished);
            return Ok(None);
        }
        let total = self.total_blocks().max(blocks.end);
        let earlier = world.executable.even_launches(self.kernel.launch.kernel);
        let plan = world
            .budget
            .estimate
            .then(|| self.sampler.plan(blocks.start, total, allowance(world.executable), &earlier.borrow()));
        let [width, height, _] = self.kernel.launch.grid.map(|size| u64::from(size.max(1)));
        let (number, role) = match plan.flatten() {
            Some(sampled) => (representative(&sampled), Role::Sample(sampled)),
            None => {
                self.take_pending(blocks.start + 1);
                (blocks.start, Role::Leader)
            }
        };
        let mut block = self.spare.take().unwrap_or_default();
        block.index = [number % width, number / width % height, number / width / height].map(|it| it as u32);
        block.number = number;
        block.start = ticks(cycle);
        block.probe = self.ledger.probe_for(number, &self.kernel);
        self.with(world, &mut block).begin()?;
        Ok(Some((block, role)))
    }

    /// Removes the first pending blocks, up to `end`.
    fn take_pending(&mut self, end: u64) {
        self.taken = end;
        while self.pending.pop_front_if(|(blocks, _)| blocks.end <= end).is_some() {}
        if let Some((blocks, _)) = self.pending.front_mut() {
            blocks.start = blocks.start.max(end);
        }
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
        let total = self.total_blocks();
        let estimates = world.budget.estimate;
        // Keeping time with others would start every resident block, and an estimate cannot afford that.
        let unordered = estimates && total > FEWEST_SAMPLES && !self.sampler.forbidden;
        self.kernel.horizon = if unordered { NEVER } else { ticks(world.budget.horizon) };
        self.kernel.in_step_until = if unordered { NEVER } else { world.now + LEAD * TICKS_PER_CYCLE };
        if estimates {
            self.kernel.loop_allowance = allowance(world.executable) / total.clamp(1, FEWEST_SAMPLES);
        }
        let kernel = self.kernel.launch.kernel;
        let is_alone = (unordered || world.budget.horizon == NEVER) && !world.executable.needs_clock(kernel);
        self.kernel.keeps_in_step = world.executable.shows_pace(kernel) && !is_alone;
        // A watch tells apart the blocks that have read a flag.
        let may_go_on = matches!(role, Role::Leader)
            && self.sampler.sample.is_none()
            && (self.runs_ahead || world.memory.watch.is_none());
        let alike = self.end_of_alike(block.number + 1, cycles(block.start)).filter(|_| may_go_on);
        // Compiled code must not go on into a last block that is checked.
        let is_last_checked = self.kernel.thread_races.as_ref().is_some_and(|races| races.sees(total - 1));
        let unseen_until = self.ledger.steady_until().min(total - u64::from(is_last_checked));
        self.kernel.course.until = alike.map_or(0, |end| end.min(unseen_until));
        let work_per_block = self.kernel.work_per_block;
        let mut run = self.with(world, &mut block);
        run.enter_watch();
        let mut stop = run.run();
        while let (Ok(BlockStop::Waiting { polling: false, .. }), Role::Sample(_)) = (&stop, &role) {
            run.wake(Some(NEVER), 0)?;
            stop = if run.budget.fuel == 0 { Ok(BlockStop::OutOfFuel) } else { run.run() };
        }
        run.leave_watch();
        if block.repeats > 0 {
            self.retire_repeats(&mut block, work_per_block);
        }
        if block.individual {
            world.memory.touch();
        }
        match (stop?, role) {
            (BlockStop::OutOfFuel, role) => self.interrupted = Some((block, role)),
            (BlockStop::Finished, role) => {
                if self.retire(world.executable, block, role) == total {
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
        self.runs_ahead = false;
        if let BlockStop::Waiting { wake, polling } = stop {
            block.waited |= polling;
            self.pollers += usize::from(polling);
            self.waiting.insert((wake.unwrap_or(NEVER), block.number), (block, polling));
        } else {
            block.meter.is_clocked = true;
            self.at_barrier.push(*block);
        }
    }

    fn open_barrier(&mut self, world: &mut World) {
        let time = self.at_barrier.iter().map(|block| block.latest).fold(world.now, u64::max);
        world.memory.watch.iter_mut().for_each(|watch| watch.join_blocks());
        for mut block in std::mem::take(&mut self.at_barrier) {
            self.with(world, &mut block).release_barrier(time);
            self.waiting.insert((world.now, block.number), (Box::new(block), false));
        }
    }

    fn retire_repeats(&mut self, block: &mut Block, work: u64) {
        let repeats = std::mem::take(&mut block.repeats);
        self.sampler.measure_repeats(repeats, work);
        self.take_pending(block.number + 1);
        let blocks = block.number - repeats..block.number;
        let (counts, chain) = self.ledger.repeat(repeats);
        let end =
            cycles(block.start) + cycles(chain.length(self.kernel.launch.pace.with(counts.working_set)));
        self.finished.push(Finished { blocks, end, waited: false, chain, counts });
    }

    /// Gives the end of the blocks that it stood for.
    fn retire(&mut self, executable: &Executable, mut block: Box<Block>, role: Role) -> u64 {
        let start = cycles(block.start);
        let waited = block.waited;
        let visits = block.meter.tables(self.kernel.launch.kernel).flat_map(|(_, visits)| visits);
        self.sampler.measure(block.work, visits.copied().fold(0, u64::saturating_add));
        let mut blocks = block.number..block.number + 1;
        match &role {
            Role::Sample(sampled) => blocks = sampled.clone(),
            Role::Leader if !block.individual => {
                if let Some(end) = self.end_of_alike(blocks.end, start) {
                    blocks.end = end;
                    self.take_pending(end);
                    // Such a grid costs one block for each wave at most, and needs no estimate.
                    self.sampler = BlockSampler::default();
                }
            }
            _ => {}
        }
        let (counts, chain) =
            self.ledger.settle(executable, &self.kernel, &mut block, blocks.end - blocks.start);
        let end = match waited || block.meter.is_clocked {
            true => cycles(block.latest),
            false => start + cycles(chain.length(self.kernel.launch.pace.with(counts.working_set))),
        };
        let last = blocks.end;
        if let Role::Sample(_) = role {
            self.sampler.sample = Some(Sample { blocks, counts, chain, cycles: end - start, waited });
            self.kernel.skipped_work = true;
        } else {
            self.finished.push(Finished { blocks, end, waited, chain, counts });
        }
        self.spare = Some(block);
        last
    }

    /// How far the blocks from `next` on must do just what one did that began at the cycle `start` and
    /// never looked at its index.
    fn end_of_alike(&self, next: u64, start: u64) -> Option<u64> {
        match self.pending.front() {
            _ if self.runs_ahead => Some(self.total_blocks()).filter(|&total| total > next),
            Some((alike, cycle)) if alike.start == next && *cycle == start => Some(alike.end),
            _ => None,
        }
    }
}

fn ticks(cycle: u64) -> u64 {
    cycle.min(1 << 58) * TICKS_PER_CYCLE
}

fn cycles(ticks: u64) -> u64 {
    ticks.div_ceil(TICKS_PER_CYCLE)
}
