//! Runs a hot segment's arithmetic and loads as one generated loop over the lanes.
//!
//! The interpreter still goes through each operation, for its formulas, checks and counts, so times
//! are the same. Only the work on lanes is put off, until something else needs its results.

mod plan;
mod vectors;

pub(crate) use plan::Fusion;

use super::Run;
use super::linear::Linear;
use super::mask::WARP;
use super::traffic::{Addresses, Home, Request};
use crate::Fault;
use crate::code::{Addressing, Kind, Op, Pure, Register, SCRATCH, Segment};
use crate::memory::{Reader, offset_of, window_of};
use plan::{Action, Input, MOST_LOADS, MOST_STEPS, Plan};

/// The steps that one operation may add, with its write.
const STEPS_OF_OPERATION: usize = 8;

/// A plan while it is being made.
#[derive(Default)]
pub(super) struct Deferred {
    plan: Plan,
    /// For each register, and the list of those that are not the default.
    uses: Vec<Use>,
    used: Vec<Register>,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// The step that has the register's value.
    step: Option<Input>,
    /// Whether that value has yet to be written to its rows.
    owed: bool,
    /// Whether a step reads those, so that they must stay as they are.
    read: bool,
}

struct Fuser<'r, 'a> {
    run: &'r mut Run<'a>,
    deferred: &'r mut Deferred,
    fusion: &'r Fusion,
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn should_fuse(&self, segment: &Segment) -> bool {
        segment.ops.len() > 1 && segment.fusion.is_hot(self.mask.warp_count(), segment.ops.len() as u32)
    }

    #[inline(never)]
    pub(super) fn operate_fused(&mut self, segment: &Segment) -> Result<(), Fault> {
        let mut deferred = self.kernel.deferred.take().unwrap_or_default();
        if deferred.uses.len() < self.code.wide.len() {
            deferred.uses.resize(self.code.wide.len(), Use::default());
        }
        let last_uses = segment.fusion.last_uses(self.code, segment);
        let mut fuser = Fuser { run: self, deferred: &mut deferred, fusion: &segment.fusion };
        for (op, last_uses) in segment.ops.iter().zip(last_uses) {
            fuser.operate(op)?;
            for (input, _) in op.inputs().into_iter().zip(last_uses).filter(|(_, last)| **last) {
                fuser.deferred.uses[input].owed = false;
            }
        }
        fuser.flush();
        self.kernel.deferred = Some(deferred);
        Ok(())
    }
}

impl Fuser<'_, '_> {
    #[inline(always)]
    fn operate(&mut self, op: &Op) -> Result<(), Fault> {
        self.run.location = op.location;
        if self.deferred.plan.steps.len() + self.deferred.used.len() + STEPS_OF_OPERATION > MOST_STEPS {
            self.flush();
        }
        let [a, b, c] = op.inputs();
        match op.kind {
            Kind::Pure(Pure::Move) => self.copy(op.result, a),
            Kind::Pure(Pure::Select) => match self.run.registers.uniform(a) {
                Some(condition) => self.copy(op.result, if condition != 0 { b } else { c }),
                None => self.compute(Pure::Select, op),
            },
            Kind::Pure(pure) => match self.run.linear_result(pure, op) {
                Some(linear) => self.set_linear(op.result, linear),
                None if vectors::supports(pure, self.run.registers.uniform(b)) => self.compute(pure, op),
                None => return self.interpret(op),
            },
            Kind::Index(index) => {
                let linear = self.run.read_index(index);
                self.set_linear(op.result, linear);
            }
            Kind::Load(addressing) => return self.load(addressing, op),
            _ => return self.interpret(op),
        }
        Ok(())
    }

    #[inline(never)]
    fn interpret(&mut self, op: &Op) -> Result<(), Fault> {
        self.flush();
        self.run.operate(op)
    }

    fn compute(&mut self, pure: Pure, op: &Op) {
        let inputs = &op.arguments[..vectors::arity(pure)];
        inputs.iter().for_each(|&input| self.make_room(input));
        let mut steps = [0; 3];
        steps.iter_mut().zip(inputs).for_each(|(step, &input)| *step = self.input(input));
        let step =
            self.deferred.plan.push(Action::Pure(pure), steps, self.run.registers.is_wide(op.result), 0);
        self.assign(op.result, step);
    }

    fn copy(&mut self, to: Register, from: Register) {
        match self.run.registers.linear(from) {
            Some(&linear) => self.set_linear(to, linear),
            None => {
                let step = self.input(from);
                self.assign(to, step);
            }
        }
    }

    /// As [`super::registers::Registers::set_linear`].
    #[inline(always)]
    fn set_linear(&mut self, register: Register, linear: Linear) {
        if !self.run.registers.is_protected(register) {
            self.overwrite(register, linear);
        } else if self.run.registers.linear(register) != Some(&linear) {
            let scratch = self.run.registers.scratch_for(register);
            self.overwrite(scratch, linear);
            self.make_room(scratch);
            let step = self.input(scratch);
            self.assign(register, step);
        }
    }

    #[inline(always)]
    fn overwrite(&mut self, register: Register, linear: Linear) {
        let used = &mut self.deferred.uses[register];
        (used.step, used.owed) = (None, false);
        self.run.registers.overwrite(register, linear);
    }

    /// A formula is spread over its register's rows, which may hold an older value that a step reads.
    fn make_room(&mut self, register: Register) {
        let used = self.deferred.uses[register];
        if used.read && used.step.is_none() && self.run.registers.uniform(register).is_none() {
            self.flush();
        }
    }

    fn note(&mut self, register: Register, step: Input) -> &mut Use {
        let used = &mut self.deferred.uses[register];
        if used.step.replace(step).is_none() {
            self.deferred.used.push(register);
        }
        used
    }

    /// The step with a register's value.
    fn input(&mut self, register: Register) -> Input {
        if let Some(step) = self.deferred.uses[register].step {
            return step;
        }
        let (registers, plan) = (&mut self.run.registers, &mut self.deferred.plan);
        let wide = registers.is_wide(register);
        if let Some(value) = registers.uniform(register) {
            return plan.push(Action::Uniform, [0; 3], wide, value);
        }
        registers.source(register, self.run.geometry);
        let step = plan.push(Action::Read, [0; 3], wide, registers.address(register) as u64);
        self.note(register, step).read = true;
        step
    }

    /// A protected register is never a formula again once it has varied, so no step reads rows that this spreads.
    fn assign(&mut self, register: Register, mut step: Input) {
        if self.run.registers.is_protected(register) {
            self.run.registers.spread_to_all(register, self.run.geometry);
            let (old, wide) = (self.input(register), self.run.registers.is_wide(register));
            step = self.deferred.plan.push(Action::Blend, [step, old, 0], wide, 0);
        }
        self.run.registers.mark_varying(register);
        self.note(register, step).owed = true;
    }

    fn load(&mut self, addressing: Addressing, op: &Op) -> Result<(), Fault> {
        let [base, index, _] = op.inputs();
        let linear = self.run.linear_address(addressing, base, index);
        if linear.is_none() {
            self.settle([base, index]);
        }
        let request = self.run.request_load(addressing, op);
        if let Some(step) = self.load_in_place(&request, addressing.size.into(), op.result) {
            self.assign(op.result, step);
            return Ok(());
        }
        let is_uniform = linear.is_some_and(|it| it.is_uniform()) && !matches!(request.home, Home::Local);
        if is_uniform && !self.run.registers.is_protected(op.result) {
            self.overwrite(op.result, Linear::default());
        } else {
            self.settle([op.result, SCRATCH[0], SCRATCH[1]]);
        }
        self.run.load_into(op.result, &request, addressing.size)
    }

    /// Has the plan read memory itself, if each warp's elements are in bounds and evenly spaced.
    fn load_in_place(&mut self, request: &Request, size: u64, result: Register) -> Option<Input> {
        let (run, plan, wide) = (&*self.run, &mut self.deferred.plan, size == 8);
        let Addresses::Linear(linear) = request.addresses else { return None };
        let (stride, number) = (u64::from(u16::try_from(linear.steps[0]).ok()?), plan.loads);
        let aligned =
            linear.steps.iter().fold(linear.base, |all, &step| all | step as u64).is_multiple_of(size);
        let in_rows = run.geometry.dimensions[0].is_multiple_of(WARP as u32)
            || run.geometry.rows_for(&linear).len() == 1;
        let suits = size >= 4 && wide == run.registers.is_wide(result) && number < MOST_LOADS;
        if !(suits && aligned && in_rows) || linear.is_uniform() {
            return None;
        }
        let reader = match request.home {
            Home::Shared(start, end) => Reader::Flat(&run.block.shared[start..end]),
            Home::Global(_) => run.memory.reader(window_of(request.first)),
            Home::Local | Home::Doubtful => return None,
        };
        let offsets =
            Linear { base: linear.base.wrapping_sub(request.first - offset_of(request.first)), ..linear };
        plan.place(reader, (&offsets, run.geometry.rows_for(&linear)), &run.mask, size)?;
        Some(plan.push(
            Action::Load { number: number as u8, contiguous: stride == size },
            [0; 3],
            wide,
            stride,
        ))
    }

    /// Makes these registers' rows the interpreter's to read and write.
    fn settle<const COUNT: usize>(&mut self, registers: [Register; COUNT]) {
        if registers.iter().map(|&it| self.deferred.uses[it]).any(|used| used.step.is_some() || used.read) {
            self.flush();
        }
    }

    #[inline]
    fn flush(&mut self) {
        let Deferred { plan, uses, used } = &mut *self.deferred;
        let computed = plan.steps.len();
        for register in used.drain(..) {
            if let Use { step: Some(step), owed: true, .. } = std::mem::take(&mut uses[register]) {
                let registers = &mut self.run.registers;
                plan.push(
                    Action::Write,
                    [step, 0, 0],
                    registers.is_wide(register),
                    registers.address(register) as u64,
                );
            }
        }
        if plan.steps.len() > computed {
            // SAFETY: a register that varies has a row for each warp, and loads were checked warp by warp.
            // Nothing that moves rows or writes memory has run since, as all such operations flush first.
            unsafe { self.fusion.run(plan, &self.run.mask) };
        }
        plan.steps.clear();
        plan.loads = 0;
    }
}
