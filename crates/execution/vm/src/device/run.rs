//! Runs a block until it ends or must wait.
//!
//! Lanes that took different branches form groups. The group at the earliest segment runs, and
//! groups that reach the same segment merge, so lanes come together again after each branch and loop.

use streamlanes_ir::{Effect, FunctionId, Index, LocationId};

use super::Kernel;
use super::block::{Block, Group, State};
use super::linear::{Geometry, Linear};
use super::mask::Mask;
use super::registers::Registers;
use super::shared::SharedLayout;
use super::traffic::Home;
use crate::code::{Code, Cost, Exit, Kind, Op, Pure, Register, Segment};
use crate::{Budget, Executable, Fault, Memory};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockStop {
    Finished,
    OutOfFuel,
    /// Until this time, if any; and if it is `polling`, no longer than memory stays as it is.
    Waiting {
        wake: Option<u64>,
        polling: bool,
    },
    AtGridBarrier,
}

/// A block while it runs, and the group of its lanes that is running.
pub(super) struct Run<'a> {
    pub executable: &'a Executable,
    pub memory: &'a mut Memory,
    pub budget: &'a mut Budget,
    pub geometry: &'a Geometry,
    pub shared_layout: &'a SharedLayout,
    pub kernel: &'a mut Kernel,
    pub block: &'a mut Block,
    pub code: &'a Code,
    pub registers: Registers,
    pub mask: Mask,
    pub lane_count: u32,
    /// Whether [`Kernel::rows`] are those of `mask`.
    pub rows_found: bool,
    pub at: usize,
    pub time: u64,
    pub location: LocationId,
    /// The earliest segment at which other lanes of this frame are ready.
    pub next_ready: usize,
    /// Whether a load of this segment has missed the cache.
    pub missed: bool,
    /// Set when the running lanes have been set aside.
    pub stopped: bool,
    /// Fuel is looked at only in loops and calls, so that each run gets somewhere.
    pub out_of_fuel: bool,
    /// Whether to offer the block to compiled code before the next lanes run.
    pub may_hand_over: bool,
}

impl<'a> Run<'a> {
    pub fn new(
        executable: &'a Executable,
        memory: &'a mut Memory,
        budget: &'a mut Budget,
        geometry: &'a Geometry,
        kernel: &'a mut Kernel,
        block: &'a mut Block,
    ) -> Self {
        Self {
            code: executable.code(kernel.launch.kernel),
            shared_layout: executable.shared_layout(kernel.launch.kernel),
            executable,
            memory,
            budget,
            geometry,
            kernel,
            block,
            registers: Registers::default(),
            mask: Mask::default(),
            lane_count: 0,
            rows_found: false,
            at: 0,
            time: 0,
            location: LocationId::default(),
            next_ready: 0,
            missed: false,
            stopped: false,
            out_of_fuel: false,
            may_hand_over: true,
        }
    }

    pub fn run(&mut self) -> Result<BlockStop, Fault> {
        loop {
            if !self.run_ready_lanes()? {
                match self.unblock()? {
                    Some(stop) => return Ok(stop),
                    None => continue,
                }
            }
            if self.block.live.is_empty() {
                self.warm();
                return Ok(BlockStop::Finished);
            }
            if self.out_of_fuel {
                return Ok(BlockStop::OutOfFuel);
            }
        }
    }

    /// Runs some ready lanes until they stop, and says whether there were any.
    #[inline]
    pub(super) fn run_ready_lanes(&mut self) -> Result<bool, Fault> {
        if !self.pick() {
            return Ok(false);
        }
        let frame = self.block.current;
        std::mem::swap(&mut self.registers, &mut self.block.frames[frame].registers);
        let outcome = self.run_group();
        std::mem::swap(&mut self.registers, &mut self.block.frames[frame].registers);
        self.block.latest = self.block.latest.max(self.time);
        outcome.map(|()| true)
    }

    /// Takes up the ready lanes that are earliest in the current frame, or else in the deepest.
    fn pick(&mut self) -> bool {
        let block = &mut *self.block;
        if block.frames[block.current].first_ready().is_none() {
            let ready = block.frames.iter().enumerate().filter(|(_, frame)| frame.first_ready().is_some());
            let Some((deepest, _)) = ready.max_by_key(|(_, frame)| frame.depth) else { return false };
            block.current = deepest;
        }
        let frame = &mut block.frames[block.current];
        let at = frame.first_ready().unwrap_or(0);
        let mask = &mut self.mask;
        let mut time = 0;
        mask.clear();
        frame.groups.retain(|group| {
            let taken = group.at == at && matches!(group.state, State::Ready);
            if taken {
                mask.unite(&group.mask);
                time = group.time.max(time);
            }
            !taken
        });
        let code = self.executable.code(frame.function);
        frame.registers.protect(frame.groups.iter().map(|group| &*code.segments[group.at].live));
        self.next_ready = frame.first_ready().unwrap_or(usize::MAX);
        self.code = code;
        self.at = at;
        self.time = time;
        self.stopped = false;
        self.lane_count = self.mask.count();
        self.rows_found = false;
        true
    }

    #[inline]
    pub(super) fn is_whole_block(&self) -> bool {
        self.lane_count == self.geometry.lanes
    }

    /// Whether something needs to see each access or step of the block, which compiled code does not show.
    pub(super) fn must_interpret(&self) -> bool {
        self.is_probed() || self.is_observed() || self.is_checked() || self.kernel.takes_turns
    }

    /// Sets the running lanes aside, to go on at segment `at`.
    pub(super) fn stop(&mut self, at: usize, state: State) {
        let frame = &mut self.block.frames[self.block.current];
        match state {
            State::Ready => frame.put_ready(&self.mask, at, self.time),
            _ => frame.groups.push(Group { mask: self.mask, at, time: self.time, state }),
        }
        self.stopped = true;
    }

    fn run_group(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.may_hand_over) && self.run_compiled()? {
            return Ok(());
        }
        self.kernel.let_go(self.executable);
        let code = self.code;
        while !self.stopped {
            let segment = &code.segments[self.at];
            let prints_again =
                |op: &Op| self.kernel.has_printed == Some(true) && op.kind == Kind::Effect(Effect::Printf);
            if segment.ops.first().is_some_and(|op| op.is_ordered() && self.is_early(op) || prints_again(op))
            {
                self.stop(self.at, State::Early);
                break;
            }
            if self.is_observed() {
                self.operate_observed(segment)?;
            } else {
                for op in &segment.ops {
                    self.location = op.location;
                    self.operate(op)?;
                }
            }
            self.location = segment.location;
            self.charge(segment);
            match segment.exit {
                Exit::Jump(next) => match segment.ops.last() {
                    Some(op @ Op { kind: Kind::Collective(collective), .. }) => {
                        self.meet(*collective, op, next)
                    }
                    _ => self.go_to(next)?,
                },
                _ => self.leave(segment)?,
            }
        }
        Ok(())
    }

    /// Moves the running lanes to a segment, unless others should run first.
    #[inline]
    pub(super) fn go_to(&mut self, target: usize) -> Result<(), Fault> {
        let repeats = target <= std::mem::replace(&mut self.at, target);
        if repeats {
            self.repeat()?;
        }
        self.out_of_fuel = repeats && self.budget.fuel == 0;
        if !self.stopped && (self.at >= self.next_ready || self.out_of_fuel) {
            self.stop(self.at, State::Ready);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn operate(&mut self, op: &Op) -> Result<(), Fault> {
        if self.is_probed() {
            self.probe(op);
        }
        match op.kind {
            Kind::Pure(Pure::Move) => {
                self.registers.copy(op.result, op.arguments[0], &self.mask, self.geometry)
            }
            Kind::Pure(Pure::Select) => self.select(op),
            Kind::Pure(pure) => return self.compute(pure, op),
            Kind::Load(addressing) => return self.load(addressing, op),
            Kind::Store(addressing) => return self.store(addressing, op),
            Kind::Atomic(operation, ty, addressing) => return self.atomic(operation, ty, addressing, op),
            Kind::Copy | Kind::Fill => return self.copy_or_fill(op),
            Kind::Effect(effect) => return self.effect(effect, op),
            Kind::StackAllocate => return self.allocate_on_stack(op),
            Kind::Index(index) => {
                let linear = self.read_index(index);
                self.registers.set_linear(op.result, linear, &self.mask, self.geometry);
            }
            Kind::Global(id) => {
                self.set(op.result, self.executable.global_address(id, self.kernel.launch.device))
            }
            // It is the last of its segment, and is carried out as that ends.
            Kind::Collective(_) => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn read_index(&mut self, index: Index) -> Linear {
        self.block.individual |= matches!(index, Index::BlockX | Index::BlockY | Index::BlockZ);
        self.index(index)
    }

    pub(super) fn index(&self, index: Index) -> Linear {
        // The variants come in threes: x, y and z.
        let axis = index as usize % 3;
        let values = match index {
            Index::ThreadX | Index::ThreadY | Index::ThreadZ => {
                return Linear::thread_index(axis, self.geometry);
            }
            Index::BlockX | Index::BlockY | Index::BlockZ => self.block.index,
            Index::BlockDimX | Index::BlockDimY | Index::BlockDimZ => self.kernel.launch.block,
            Index::GridDimX | Index::GridDimY | Index::GridDimZ => self.kernel.launch.grid,
        };
        Linear::uniform(values[axis].into())
    }

    pub(super) fn lane(&self, register: Register, lane: usize) -> u64 {
        self.registers.lane(register, lane, self.geometry)
    }

    /// Gives a result, if there is one, the same value in all running lanes.
    pub(super) fn set(&mut self, result: Register, value: u64) {
        self.registers.set_uniform(result, value, &self.mask, self.geometry);
    }

    #[inline]
    fn charge(&mut self, segment: &Segment) {
        self.count_visits(self.block.frames[self.block.current].function, self.at, 1);
        let missed = std::mem::take(&mut self.missed);
        self.time += self.duration(&segment.cost, missed);
        self.burn((segment.ops.len() as u64 + 1) * (15 + 4 * u64::from(self.mask.warp_count())));
    }

    /// Counts visits of the running warps to a segment.
    #[inline]
    pub(super) fn count_visits(&mut self, function: FunctionId, at: usize, times: u64) {
        let meter = &mut self.block.meter;
        let warps = self.geometry.warps;
        let table = if function == self.kernel.launch.kernel {
            &mut meter.visits
        } else {
            let segments = self.executable.code(function).segments.len();
            meter.called.entry(function).or_insert_with(|| vec![0; segments * warps])
        };
        let visits = &mut table[at * warps..];
        self.mask.warps().for_each(|warp| visits[warp] = visits[warp].saturating_add(times));
    }

    /// What a segment adds to the block's own clock.
    #[inline]
    pub(super) fn duration(&self, cost: &Cost, missed: bool) -> u64 {
        let pace = &self.kernel.launch.pace;
        u64::from(cost.steps) * pace.arithmetic
            + u64::from(cost.loads) * if missed { pace.miss } else { pace.hit }
    }

    #[inline]
    pub(super) fn burn(&mut self, fuel: u64) {
        self.block.work += fuel;
        self.budget.burn(fuel, self.executable);
    }

    #[inline]
    pub(super) fn note_write(&mut self, home: Home, ordered: bool) {
        if let Home::Global(_) | Home::Doubtful = home {
            self.block.individual = true;
            if ordered {
                self.kernel.latest_write = self.kernel.latest_write.max(self.time);
            }
        }
    }

    /// Names the thread and the place of a fault.
    pub(super) fn locate(&self, lane: usize, fault: Fault) -> Fault {
        let stack = self.block.stack(self.block.current, self.location);
        Fault { message: format!("in {}: {}", self.describe_thread(lane), fault.message), stack, ..fault }
    }

    pub(super) fn describe_thread(&self, lane: usize) -> String {
        let launch = &self.kernel.launch;
        let show = |[x, y, z]: [u32; 3], size: [u32; 3]| match size {
            [_, 1, 1] => x.to_string(),
            [_, _, 1] => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        };
        let own = |indices: [Index; 3]| indices.map(|it| self.index(it).at(self.geometry.index(lane)) as u32);
        let thread = show(own([Index::ThreadX, Index::ThreadY, Index::ThreadZ]), launch.block);
        let block = show(own([Index::BlockX, Index::BlockY, Index::BlockZ]), launch.grid);
        format!("thread {thread} of block {block} of `{}`", self.executable.function(launch.kernel).name)
    }

    /// Records a fault that a real GPU would not notice, and passes on one that it would.
    pub(super) fn report(&mut self, lane: usize, fault: Fault) -> Result<(), Fault> {
        if fault.fatal {
            return Err(self.locate(lane, fault));
        }
        self.burn(200);
        if self.kernel.faults.is_news(self.location, fault.kind) {
            let fault = self.locate(lane, fault);
            self.kernel.faults.push(fault);
        }
        Ok(())
    }
}
