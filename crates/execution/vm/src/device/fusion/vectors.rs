//! Turns a plan's steps into a loop of vector instructions, on four lanes at a time.
//!
//! A value of 32 bits takes one vector, and one of 64 bits takes two.

use std::mem::offset_of;

use wasm_encoder::{BlockType, InstructionSink, ValType};

use super::plan::{Action, Plan, Step};
use crate::code::Pure;
use crate::device::mask::{MOST_WARPS, WARP};
use crate::generated::{Assembler, Local, VectorForm, at, vector_form};

const LANES: usize = 4;
/// A loop's body is repeated until it has about this many steps.
const UNROLLED_STEPS: usize = 48;

/// A routine's parameters: the plan, a bit for each running warp, and their words of running lanes.
const PLAN: Local = 0;
const WARPS: Local = 1;
const LANE_WORDS: Local = 2;

/// `uniform` is the second operand, if that is the same in all lanes.
pub(super) fn supports(pure: Pure, uniform: Option<u64>) -> bool {
    match vector_form(pure) {
        Some(VectorForm::Shift(_)) => uniform.is_some(),
        Some(VectorForm::Divide { .. }) => matches!(uniform, Some(2..0x8000_0000)),
        form => form.is_some(),
    }
}

pub(super) fn arity(pure: Pure) -> usize {
    match pure {
        Pure::Select => 3,
        Pure::Binary(..) => 2,
        _ => 1,
    }
}

/// The locals of one step.
#[derive(Clone, Copy)]
struct Locals {
    halves: [Local; 2],
    /// The low half of its value in the plan; for a division, the shift.
    value: Local,
    /// Where the next elements are; for a division, a vector of the reciprocal.
    extra: Local,
}

struct Loop<'a> {
    assembler: Assembler,
    steps: &'a [Step],
    locals: Vec<Locals>,
    warp: Local,
    /// The first lane of this trip, in the block.
    lane: Local,
    /// The warp's word of running lanes, shifted to this trip.
    running: Local,
    spare: [Local; 3],
}

pub(super) fn assemble(steps: &[Step]) -> Assembler {
    let mut assembler = Assembler::new();
    let mut locals_of = |step: &Step| {
        let extra = if matches!(step.action, Action::Pure(_)) { ValType::V128 } else { ValType::I32 };
        let [low, high, value, extra] =
            [ValType::V128, ValType::V128, ValType::I32, extra].map(|ty| assembler.local(ty));
        Locals { halves: [low, high], value, extra }
    };
    let locals = steps.iter().map(&mut locals_of).collect();
    let [warp, lane, running] = [ValType::I32; 3].map(|ty| assembler.local(ty));
    let spare = [ValType::V128; 3].map(|ty| assembler.local(ty));
    let mut lanes = Loop { assembler, steps, locals, warp, lane, running, spare };
    (0..steps.len()).for_each(|number| lanes.prepare(number));
    lanes.each_warp();
    lanes.assembler.code().i32_const(0);
    lanes.assembler
}

/// The bytes that take these words of two vectors.
fn words(words: [u8; 4]) -> [u8; 16] {
    std::array::from_fn(|byte| words[byte / 4] * 4 + byte as u8 % 4)
}

fn splat<'a, 'b>(code: &'a mut InstructionSink<'b>, value: i32) -> &'a mut InstructionSink<'b> {
    code.i32_const(value).i32x4_splat()
}

impl Loop<'_> {
    /// What a step needs that is the same for all warps.
    fn prepare(&mut self, number: usize) {
        let (step, Locals { halves, value, extra }) = (self.steps[number], self.locals[number]);
        let in_plan = at(offset_of!(Plan, values) + 8 * number);
        let mut code = self.assembler.code();
        code.local_get(PLAN).i32_load(in_plan).local_set(value);
        match step.action {
            Action::Uniform if step.wide => {
                code.local_get(PLAN).v128_load64_splat(in_plan).local_tee(halves[0]).local_set(halves[1]);
            }
            Action::Uniform => _ = code.local_get(value).i32x4_splat().local_set(halves[0]),
            Action::Pure(pure) if matches!(vector_form(pure), Some(VectorForm::Divide { .. })) => {
                // As `Sweep::divide`.
                let divisor = self.locals[usize::from(step.inputs[1])].value;
                code.i32_const(31)
                    .local_get(divisor)
                    .i32_const(1)
                    .i32_sub()
                    .i32_clz()
                    .i32_sub()
                    .local_set(value);
                code.i64_const(2).local_get(value).i64_extend_i32_u().i64_shl();
                code.local_get(divisor).i64_extend_i32_u().i64_sub().i64_const(32).i64_shl();
                code.local_get(divisor).i64_extend_i32_u().i64_div_u().i64_const(1).i64_add();
                code.i32_wrap_i64().i32x4_splat().local_set(extra);
            }
            _ => {}
        }
    }

    fn each_warp(&mut self) {
        let Self { warp, lane, running, .. } = *self;
        let unrolled = 1 << (UNROLLED_STEPS / self.steps.len()).clamp(1, WARP / LANES).ilog2();
        let advance = (unrolled * LANES) as i32;
        let mut code = self.assembler.code();
        code.loop_(BlockType::Empty);
        code.local_get(WARPS).i32_ctz().local_tee(warp).i32_const(WARP as i32).i32_mul().local_set(lane);
        code.local_get(warp)
            .i32_const(4)
            .i32_mul()
            .local_get(LANE_WORDS)
            .i32_add()
            .i32_load(at(0))
            .local_set(running);
        for (step, locals) in self.steps.iter().zip(&self.locals) {
            if let Action::Load { number, .. } = step.action {
                let places = at(offset_of!(Plan, places) + usize::from(number) * 4 * MOST_WARPS);
                code.local_get(warp)
                    .i32_const(4)
                    .i32_mul()
                    .local_get(PLAN)
                    .i32_add()
                    .i32_load(places)
                    .local_set(locals.extra);
            }
        }
        code.loop_(BlockType::Empty);
        for first in (0..unrolled * LANES).step_by(LANES) {
            (0..self.steps.len()).for_each(|number| self.step(number, first));
        }
        let mut code = self.assembler.code();
        for (step, Locals { extra, .. }) in self.steps.iter().zip(&self.locals) {
            if let Action::Load { contiguous: true, .. } = step.action {
                code.local_get(*extra)
                    .i32_const(advance * (4 << i32::from(step.wide)))
                    .i32_add()
                    .local_set(*extra);
            }
        }
        if advance < WARP as i32 {
            code.local_get(running).i32_const(advance).i32_shr_u().local_set(running);
            code.local_get(lane)
                .i32_const(advance)
                .i32_add()
                .local_tee(lane)
                .i32_const(WARP as i32 - 1)
                .i32_and()
                .br_if(0);
        }
        code.end();
        code.local_get(WARPS)
            .local_get(WARPS)
            .i32_const(1)
            .i32_sub()
            .i32_and()
            .local_tee(WARPS)
            .br_if(0)
            .end();
    }

    /// A step for the four lanes from `first` in this trip.
    fn step(&mut self, number: usize, first: usize) {
        let (step, Locals { halves, value, extra }) = (self.steps[number], self.locals[number]);
        let [a, b, c] = step.inputs.map(|input| self.locals[usize::from(input)].halves);
        let (size, halves) = (4 << usize::from(step.wide), &halves[..1 + usize::from(step.wide)]);
        let element = |half: usize| at(first * size + 16 * half);
        let mut code = self.assembler.code();
        match step.action {
            Action::Uniform => {}
            Action::Read | Action::Write => {
                for (half, &result) in halves.iter().enumerate() {
                    code.local_get(self.lane).i32_const(size as i32).i32_mul().local_get(value).i32_add();
                    match step.action {
                        Action::Read => code.v128_load(element(half)).local_set(result),
                        _ => code.local_get(a[half]).v128_store(element(half)),
                    };
                }
            }
            Action::Load { contiguous: true, .. } => {
                for (half, &result) in halves.iter().enumerate() {
                    code.local_get(extra).v128_load(element(half)).local_set(result);
                }
            }
            Action::Load { .. } => {
                for (&result, lane) in
                    halves.iter().flat_map(|half| (0..16 / size as u8).map(move |lane| (half, lane)))
                {
                    code.local_get(extra);
                    match (step.wide, lane) {
                        (false, 0) => code.v128_load32_zero(at(0)),
                        (true, 0) => code.v128_load64_zero(at(0)),
                        (false, _) => code.local_get(result).v128_load32_lane(at(0), lane),
                        (true, _) => code.local_get(result).v128_load64_lane(at(0), lane),
                    };
                    code.local_set(result).local_get(extra).local_get(value).i32_add().local_set(extra);
                }
            }
            Action::Blend => {
                let bits = (0..LANES).fold(0, |bits, lane| bits | 1_i128 << (32 * lane + first + lane));
                code.local_get(self.running)
                    .i32x4_splat()
                    .v128_const(bits)
                    .v128_and()
                    .v128_const(bits)
                    .i32x4_eq();
                self.choose(halves, a, b);
            }
            Action::Pure(Pure::Select) => {
                splat(code.local_get(a[0]), 0).i32x4_eq();
                self.choose(halves, c, b);
            }
            Action::Pure(pure) => {
                self.compute(vector_form(pure).expect("only such steps are planned"), number)
            }
        }
    }

    /// Takes `a` in the lanes that are set in the vector on the stack, and `b` in the others.
    fn choose(&mut self, results: &[Local], a: [Local; 2], b: [Local; 2]) {
        let (mut code, taken) = (self.assembler.code(), self.spare[0]);
        code.local_set(taken);
        for (half, &result) in results.iter().enumerate() {
            code.local_get(a[half]).local_get(b[half]).local_get(taken);
            if results.len() > 1 {
                code.local_get(taken).i8x16_shuffle(words([0, 0, 1, 1].map(|word| word + 2 * half as u8)));
            }
            code.v128_bitselect().local_set(result);
        }
    }

    fn compute(&mut self, form: VectorForm, number: usize) {
        let (step, results) = (self.steps[number], self.locals[number].halves);
        let [a, b, _] = step.inputs.map(|input| self.locals[usize::from(input)]);
        let halves = 1 + usize::from(step.wide || self.steps[usize::from(step.inputs[0])].wide);
        let mut code = self.assembler.code();
        for half in 0..halves {
            let (left, right) = (a.halves[half], b.halves[half]);
            match form {
                VectorForm::Unary(apply) | VectorForm::Narrow(apply, _) => apply(code.local_get(left)),
                VectorForm::Binary(apply) | VectorForm::Compare(apply) => {
                    apply(code.local_get(left).local_get(right))
                }
                VectorForm::Shift(apply) => apply(code.local_get(left).local_get(b.value)),
                VectorForm::Widen(apply) if half == 0 => apply(code.local_get(left)),
                VectorForm::Widen(apply) => apply(
                    code.local_get(a.halves[0]).local_get(a.halves[0]).i8x16_shuffle(words([2, 3, 2, 3])),
                ),
                VectorForm::Divide { signed, remainder } => return self.divide(number, signed, remainder),
            };
        }
        match form {
            VectorForm::Narrow(_, taken) => _ = code.i8x16_shuffle(words(taken)),
            VectorForm::Compare(_) if halves == 2 => _ = code.i8x16_shuffle(words([0, 2, 4, 6])),
            _ => {}
        }
        if let VectorForm::Compare(_) = form {
            code.i32_const(31).i32x4_shr_u();
        }
        results[..=usize::from(step.wide)].iter().rev().for_each(|&result| _ = code.local_set(result));
    }

    fn divide(&mut self, number: usize, signed: bool, remainder: bool) {
        let Locals { halves: [result, _], value: shift, extra: reciprocal } = self.locals[number];
        let [dividend, divisor, _] =
            self.steps[number].inputs.map(|input| self.locals[usize::from(input)].halves[0]);
        let ([magnitude, high, sign], mut code) = (self.spare, self.assembler.code());
        code.local_get(dividend);
        if signed {
            code.i32x4_abs();
        }
        code.local_tee(magnitude).local_get(reciprocal).i64x2_extmul_low_i32x4_u();
        code.local_get(magnitude).local_get(reciprocal).i64x2_extmul_high_i32x4_u();
        code.i8x16_shuffle(words([1, 3, 5, 7])).local_tee(high);
        code.local_get(magnitude).local_get(high).i32x4_sub().i32_const(1).i32x4_shr_u().i32x4_add();
        code.local_get(shift).i32x4_shr_u().local_set(result);
        if remainder {
            code.local_get(magnitude)
                .local_get(result)
                .local_get(divisor)
                .i32x4_mul()
                .i32x4_sub()
                .local_set(result);
        }
        if signed {
            code.local_get(dividend).i32_const(31).i32x4_shr_s().local_tee(sign);
            code.local_get(result).v128_xor().local_get(sign).i32x4_sub().local_set(result);
        }
    }
}
