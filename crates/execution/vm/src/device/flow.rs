//! Branches, calls and returns of many lanes.

use streamlanes_ir::{FunctionId, Side};

use super::Run;
use super::block::{Frame, Group, State};
use super::linear::Linear;
use super::mask::{Mask, WARP};
use crate::code::{Exit, Op, Register, Segment, Target};
use crate::memory::{LOCAL_WINDOW, offset_of, window_base};
use crate::{Fault, FaultKind};

/// The local memory that CUDA allows a thread.
const MOST_LOCAL_BYTES: u64 = 512 << 10;
/// These bound the real memory that deep recursion takes.
const DEEPEST_CALL: usize = 4096;
const MOST_REGISTER_BYTES: usize = 256 << 20;

impl Run<'_> {
    /// Readies the block to run the kernel from its start.
    pub(super) fn begin(&mut self) -> Result<(), Fault> {
        let kernel = self.twin(self.kernel.launch.kernel);
        self.code = self.executable.code(kernel);
        let block = &mut *self.block;
        let shared_bytes = self.kernel.shared_bytes;
        block.free_frames.clear();
        block.free_frames.extend((0..block.frames.len()).rev());
        block.frames.iter_mut().for_each(|frame| frame.groups.clear());
        block.shared.clear();
        block.shared.resize(shared_bytes, 0);
        block.meter.reset();
        block.meter.visits.resize(self.code.segments.len() * self.geometry.warps, 0);
        block.live = self.geometry.all;
        block.latest = block.start;
        block.current = 0;
        block.work = 0;
        (block.sampler, block.individual, block.waited) = Default::default();
        self.time = block.start;
        // No block may stand for the one that a debugger waits for.
        self.block.individual = self.follower_of_launch().is_some();
        self.location = self.executable.function(self.kernel.launch.kernel).location;
        self.burn(60 + shared_bytes as u64 / 32);
        self.open_frame(kernel, None, self.geometry.all)?;
        for (&parameter, &value) in self.code.parameters.iter().zip(&self.kernel.arguments) {
            self.block.frames[0].registers.overwrite(parameter, Linear::uniform(value));
        }
        Ok(())
    }

    /// Carries out the exit of a segment.
    #[inline]
    pub(super) fn leave(&mut self, segment: &Segment) -> Result<(), Fault> {
        let exit = &segment.exit;
        match *exit {
            Exit::Branch { condition, if_true, if_false } => match self.registers.uniform(condition) {
                Some(value) => self.go_to(if value != 0 { if_true } else { if_false }),
                None => self.branch(condition, if_true, if_false),
            },
            Exit::Call { target, ref arguments, .. } => self.call(target, arguments),
            Exit::Return(value) => {
                self.finish_call(value);
                Ok(())
            }
            Exit::Unreachable => {
                let name = &self.executable.function(self.block.frames[self.block.current].function).name;
                Err(self.locate(self.mask.first_lane(), Fault::unreachable(name)))
            }
            Exit::Jump(_) | Exit::Switch { .. } => {
                let mut parts = self.partition(exit.selector(), |value| exit.target(value).unwrap_or(0));
                parts.sort_unstable_by_key(|(target, _)| *target);
                parts[1..].iter().for_each(|(target, mask)| self.part_from(mask, *target));
                self.go_to(parts[0].0)
            }
        }
    }

    #[inline(never)]
    fn branch(&mut self, condition: Register, if_true: usize, if_false: usize) -> Result<(), Fault> {
        let later = self.lanes_where(condition, if_true > if_false);
        if later == self.mask || if_true == if_false {
            return self.go_to(if_true.max(if_false));
        }
        if !later.is_empty() {
            self.part_from(&later, if_true.max(if_false));
        }
        self.go_to(if_true.min(if_false))
    }

    /// Leaves some of the running lanes ready at a segment.
    fn part_from(&mut self, lanes: &Mask, at: usize) {
        self.block.frames[self.block.current].put_ready(lanes, at, self.time);
        self.registers.protect_too(&self.code.segments[at].live);
        self.next_ready = self.next_ready.min(at);
        self.mask.remove(lanes);
        self.lane_count -= lanes.count();
        self.rows_found = false;
    }

    /// Sorts the running lanes by a key of a register's value.
    #[inline(never)]
    fn partition<K: PartialEq>(&self, register: Register, key: impl Fn(u64) -> K) -> Vec<(K, Mask)> {
        if let Some(value) = self.registers.uniform(register) {
            return vec![(key(value), self.mask)];
        }
        let mut parts: Vec<(K, Mask)> = Vec::new();
        for lane in self.mask.lanes() {
            let key = key(self.lane(register, lane));
            match parts.iter_mut().find(|(known, _)| *known == key) {
                Some((_, mask)) => mask.add_lane(lane),
                None => parts.push((key, Mask::only(lane))),
            }
        }
        parts
    }

    #[inline(never)]
    fn call(&mut self, target: Target, arguments: &[Register]) -> Result<(), Fault> {
        let caller = self.block.current;
        match target {
            Target::Function(function) => self.call_with(function, caller, self.mask, arguments)?,
            Target::Pointer(pointer) => {
                for (address, mask) in self.partition(pointer, |address| address) {
                    let callee = self.executable.callee_at(address, Side::Device);
                    let callee = callee.map_err(|fault| self.locate(mask.first_lane(), fault))?;
                    self.call_with(self.twin(callee), caller, mask, arguments)?;
                }
            }
            Target::Extern(id) => {
                let message = format!(
                    "`{}` works only on the host",
                    self.executable.program().externs[id.index()].name
                );
                return Err(self.locate(self.mask.first_lane(), Fault::fatal(FaultKind::BadCall, message)));
            }
        }
        if let Some(&Group { state: State::Calling(callee), .. }) = self.block.frames[caller].groups.last() {
            self.block.current = callee;
        }
        self.stopped = true;
        self.out_of_fuel = self.budget.fuel == 0;
        Ok(())
    }

    fn call_with(
        &mut self,
        function: FunctionId,
        caller: usize,
        mask: Mask,
        arguments: &[Register],
    ) -> Result<(), Fault> {
        let callee = self.open_frame(function, Some(caller), mask)?;
        let registers = &mut self.block.frames[callee].registers;
        for (&parameter, &argument) in self.executable.code(function).parameters.iter().zip(arguments) {
            registers.receive(parameter, &mut self.registers, argument, &mask, self.geometry);
        }
        let waiting = Group { mask, at: self.at + 1, time: self.time, state: State::Calling(callee) };
        self.block.frames[caller].groups.push(waiting);
        self.burn(100);
        Ok(())
    }

    /// Makes a frame in which these lanes are ready to start, and gives its number.
    fn open_frame(
        &mut self,
        function: FunctionId,
        caller: Option<usize>,
        mask: Mask,
    ) -> Result<usize, Fault> {
        let code = self.executable.code(function);
        let block = &mut *self.block;
        let below = caller
            .map(|caller| &block.frames[caller])
            .map(|it| (it.depth + 1, it.register_bytes, it.stack_top));
        let (depth, register_bytes, top) = below.unwrap_or((0, 0, window_base(LOCAL_WINDOW)));
        if depth > DEEPEST_CALL || register_bytes > MOST_REGISTER_BYTES {
            let name = &self.executable.function(function).name;
            let message = format!("`{name}`, called {depth} deep, does not fit in the thread's stack");
            return Err(self.locate(mask.first_lane(), Fault::fatal(FaultKind::StackOverflow, message)));
        }
        let number = block.free_frames.pop().unwrap_or_else(|| {
            block.frames.push(Frame::default());
            block.frames.len() - 1
        });
        let frame = &mut block.frames[number];
        let slots = top.next_multiple_of(code.frame_align);
        let bytes = match frame.layout {
            Some((laid_out, bytes)) if laid_out == function => bytes,
            _ => frame.registers.lay_out(code, self.geometry),
        };
        frame.registers.start(code, slots);
        frame.groups.push(Group { mask, at: 0, time: self.time, state: State::Ready });
        frame.function = function;
        frame.layout = Some((function, bytes));
        frame.register_bytes = register_bytes + bytes;
        frame.caller = caller.unwrap_or(0);
        frame.called_at = self.location;
        frame.depth = depth;
        self.grow_stack(number, slots, code.frame_bytes).map(|()| number)
    }

    fn grow_stack(&mut self, frame: usize, start: u64, bytes: u64) -> Result<(), Fault> {
        let needed = offset_of(start).saturating_add(bytes);
        if needed > MOST_LOCAL_BYTES {
            let message =
                format!("its local variables need {needed} bytes, and a thread may have {MOST_LOCAL_BYTES}");
            return Err(self.locate(self.mask.first_lane(), Fault::fatal(FaultKind::StackOverflow, message)));
        }
        self.block.frames[frame].stack_top = start + bytes;
        let rows = needed.div_ceil(4) as usize * self.geometry.warps;
        if self.block.local.len() < rows {
            self.block.local.resize(rows, [0; WARP]);
        }
        Ok(())
    }

    pub(super) fn allocate_on_stack(&mut self, op: &Op) -> Result<(), Fault> {
        let bytes = self.mask.lanes().map(|lane| self.lane(op.arguments[0], lane)).max().unwrap_or(0);
        let start = self.block.frames[self.block.current].stack_top.next_multiple_of(16);
        self.set(op.result, start);
        self.grow_stack(self.block.current, start, bytes)
    }

    #[inline(never)]
    fn finish_call(&mut self, value: Register) {
        self.stopped = true;
        let callee = self.block.current;
        if callee == 0 {
            self.block.live.remove(&self.mask);
            return self.check_barrier_left_behind();
        }
        let number = self.block.frames[callee].caller;
        let caller = &mut self.block.frames[number];
        let inside =
            caller.groups.iter().position(|it| matches!(it.state, State::Calling(frame) if frame == callee));
        let mut inside = caller.groups.swap_remove(inside.expect("a call is recorded in its caller"));
        let code = self.executable.code(caller.function);
        if let Exit::Call { result, .. } = code.segments[inside.at - 1].exit {
            caller.registers.protect(caller.groups.iter().map(|group| &*code.segments[group.at].live));
            caller.registers.receive(result, &mut self.registers, value, &self.mask, self.geometry);
        }
        caller.put_ready(&self.mask, inside.at, self.time);
        inside.mask.remove(&self.mask);
        if inside.mask.is_empty() {
            self.block.free_frames.push(callee);
            self.block.current = number;
        } else {
            caller.groups.push(inside);
        }
    }
}
