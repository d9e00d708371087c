//! Running one block or one warp at a time, in an order that the caller chooses.
//!
//! Lanes that wait for their turn are kept in the state `Early`.

use streamlanes_ir::Collective;

use super::super::block::{Block, Group, State};
use super::super::mask::Mask;
use super::super::run::Run;
use super::{Grid, GridStop, NEVER, Role, World, ticks};
use crate::{Budget, Executable, Fault, Memory};

/// A block, or one warp of it.
pub type Part = (u32, Option<u32>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Ready,
    /// It polls memory, and will give up after a time.
    Patient,
    /// It polls memory for as long as it takes.
    Polling,
}

/// How a part's turn ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PartEnd {
    #[default]
    Plain,
    /// It has gone round a loop that may be a wait, and gives others a chance.
    Yielded,
    /// It was the last to come to a barrier of its block, or of the grid.
    OpenedBarrier { of_grid: bool },
}

impl Grid {
    /// Whether memory has changed under some of its polling lanes.
    pub fn is_disturbed(&mut self, executable: &Executable, memory: &mut Memory) -> bool {
        let budget = &mut Budget { fuel: u64::MAX, horizon: NEVER, estimate: false };
        let world = &mut World { executable, memory, budget, now: 0 };
        let mut waiting = std::mem::take(&mut self.waiting);
        let disturbed =
            waiting.values_mut().any(|(block, polls)| *polls && self.with(world, block).is_disturbed());
        self.waiting = waiting;
        disturbed
    }

    /// The resident blocks, or their warps, that have not ended and wait at no barrier.
    pub fn parts(
        &mut self,
        executable: &Executable,
        memory: &mut Memory,
        by_warp: bool,
    ) -> Vec<(Part, Readiness)> {
        let budget = &mut Budget { fuel: u64::MAX, horizon: NEVER, estimate: false };
        let world = &mut World { executable, memory, budget, now: 0 };
        if self.fault.is_none() {
            self.fault = self.begin_parts(world, by_warp).err();
        }
        if self.fault.is_some() {
            return vec![((0, None), Readiness::Ready)];
        }
        let warps = if by_warp { (0..self.geometry.warps as u32).map(Some).collect() } else { vec![None] };
        let mut blocks = std::mem::take(&mut self.in_parts);
        let mut parts = Vec::new();
        for (&number, block) in &mut blocks {
            let run = self.with(world, block);
            parts.extend(warps.iter().filter_map(|&warp| Some(((number, warp), run.readiness(warp)?))));
        }
        self.in_parts = blocks;
        parts
    }

    /// Runs a part until it ends, waits or is about to print again. `starts` is false if the turn
    /// goes on after [`GridStop::OutOfFuel`].
    pub fn run_part(
        &mut self,
        executable: &Executable,
        memory: &mut Memory,
        now: u64,
        budget: &mut Budget,
        (part, starts): (Part, bool),
    ) -> (GridStop, PartEnd) {
        let world = &mut World { executable, memory, budget, now: ticks(now) };
        match self.fault.clone().map_or_else(|| self.take_turn(world, part, starts), Err) {
            Ok(None) => (GridStop::OutOfFuel, PartEnd::Plain),
            Ok(Some(end)) => (GridStop::Idle, end),
            Err(fault) => (GridStop::Fault(self.fault.insert(fault).clone()), PartEnd::Plain),
        }
    }

    fn begin_parts(&mut self, world: &mut World, by_warp: bool) -> Result<(), Fault> {
        self.kernel.horizon = NEVER;
        self.kernel.in_step_until = NEVER;
        self.kernel.takes_turns = true;
        while !self.pending.is_empty() {
            let Some((mut block, _)) = self.next_pending(world)? else { continue };
            let whole = block.frames[0].groups.pop().expect("a block begins as one group");
            let masks: Vec<_> = match by_warp {
                true => whole.mask.warps().map(|warp| lanes_of(&whole.mask, warp)).collect(),
                false => vec![whole.mask],
            };
            let group = |mask| Group { mask, at: whole.at, time: whole.time, state: State::Early };
            block.frames[0].groups.extend(masks.into_iter().map(group));
            self.in_parts.insert(block.number as u32, block);
        }
        Ok(())
    }

    /// Gives `None` if the fuel ran out.
    fn take_turn(
        &mut self,
        world: &mut World,
        (number, warp): Part,
        starts: bool,
    ) -> Result<Option<PartEnd>, Fault> {
        let Some(mut block) = self.in_parts.remove(&number) else { return Ok(Some(PartEnd::Plain)) };
        let now = world.now;
        let mut run = self.with(world, &mut block);
        if starts {
            run.kernel.has_printed = warp.map(|_| false);
            let gives_up = run.readiness(warp) == Some(Readiness::Patient);
            run.ready_part(warp, now, true, gives_up)?;
        }
        let mut end = run.run_part(warp)?;
        world.memory.touch();
        if block.live.is_empty() {
            self.retire(world.executable, block, Role::Itself);
            return Ok(end);
        }
        self.in_parts.insert(number, block);
        if self.in_parts.len() as u64 == self.total_blocks()
            && self.in_parts.values().all(|it| is_at_grid_barrier(it))
        {
            let mut blocks = std::mem::take(&mut self.in_parts);
            for block in blocks.values_mut() {
                let mut run = self.with(world, block);
                run.release_barrier(now);
                run.hold_ready_lanes();
            }
            self.in_parts = blocks;
            end = Some(PartEnd::OpenedBarrier { of_grid: true });
        }
        Ok(end)
    }
}

fn lanes_of(mask: &Mask, warp: usize) -> Mask {
    let mut lanes = Mask::default();
    lanes.add(warp, mask.in_warp(warp));
    lanes
}

fn belongs_to(group: &Group, warp: Option<u32>) -> bool {
    warp.is_none_or(|warp| group.mask.in_warp(warp as usize) != 0)
}

fn has_all_met(block: &Block) -> bool {
    block.groups().all(|(_, group)| matches!(group.state, State::Meeting(_) | State::Calling(_)))
}

fn is_at_grid_barrier(block: &Block) -> bool {
    let waits_for_grid =
        |group: &Group| matches!(&group.state, State::Meeting(it) if it.collective == Collective::SyncGrid);
    has_all_met(block) && block.groups().any(|(_, group)| waits_for_grid(group))
}

impl Run<'_> {
    fn readiness(&self, warp: Option<u32>) -> Option<Readiness> {
        let own = self.block.groups().filter(|(_, group)| belongs_to(group, warp));
        own.filter_map(|(_, group)| match &group.state {
            State::Ready | State::Early => Some(Readiness::Ready),
            State::Parked(parked) if self.disturbs(parked) => Some(Readiness::Ready),
            State::Parked(parked) => {
                Some(parked.deadline().map_or(Readiness::Polling, |_| Readiness::Patient))
            }
            State::Calling(_) | State::Meeting(_) => None,
        })
        .min()
    }

    /// Readies the part's lanes under which memory has changed; if asked, also those that are
    /// `held` and those that can give up. Says whether there were any.
    fn ready_part(&mut self, warp: Option<u32>, now: u64, held: bool, gives_up: bool) -> Result<bool, Fault> {
        let mut any = false;
        for frame in 0..self.block.frames.len() {
            for index in 0..self.block.frames[frame].groups.len() {
                let group = &self.block.frames[frame].groups[index];
                let mut time = match &group.state {
                    _ if !belongs_to(group, warp) => continue,
                    State::Early if held => group.time.max(now),
                    State::Parked(parked) if self.disturbs(parked) => group.time.max(now),
                    State::Parked(parked) if gives_up && parked.deadline().is_some() => NEVER,
                    _ => continue,
                };
                let state =
                    std::mem::replace(&mut self.block.frames[frame].groups[index].state, State::Ready);
                if let State::Parked(parked) = state {
                    time = self.in_frame(frame, |run| run.end_wait(&parked, time))?;
                }
                self.block.frames[frame].groups[index].time = time;
                any = true;
            }
        }
        Ok(any)
    }

    fn run_part(&mut self, warp: Option<u32>) -> Result<Option<PartEnd>, Fault> {
        while !self.block.live.is_empty() {
            if self.out_of_fuel {
                return Ok(None);
            }
            if self.run_ready_lanes()? {
                continue;
            }
            self.out_of_fuel = self.budget.fuel == 0;
            if self.release_warps(false) || self.ready_part(warp, self.block.latest, false, false)? {
                continue;
            }
            if !has_all_met(self.block) || is_at_grid_barrier(self.block) {
                let is_held = |group: &Group| belongs_to(group, warp) && matches!(group.state, State::Early);
                let yielded =
                    self.kernel.has_printed != Some(true) && self.block.groups().any(|(_, it)| is_held(it));
                return Ok(Some(if yielded { PartEnd::Yielded } else { PartEnd::Plain }));
            }
            if !self.release_warps(true) {
                self.release_barrier(0);
            }
            if warp.is_some() {
                self.hold_ready_lanes();
                return Ok(Some(PartEnd::OpenedBarrier { of_grid: false }));
            }
        }
        Ok(Some(PartEnd::Plain))
    }

    fn hold_ready_lanes(&mut self) {
        let groups = self.block.frames.iter_mut().flat_map(|frame| &mut frame.groups);
        groups
            .filter(|group| matches!(group.state, State::Ready))
            .for_each(|group| group.state = State::Early);
    }
}
