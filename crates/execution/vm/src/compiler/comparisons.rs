//! The code of a comparison of strided values, which is nearly always the same in a whole strip or block.

use super::assembler::{Local, Shorthand};
use super::passes::SegmentCode;
use super::plan::Id;
use super::scalars::{reinterpret, value_type};
use super::vectors::{VectorForm, vector_form};
use crate::code::Pure;
use streamlanes_ir::{BinaryOp, Type};
use wasm_encoder::ValType::I32;

impl SegmentCode<'_, '_> {
    /// Puts on the stack a bit for each lane in which the comparison holds.
    pub fn compare_strided(&mut self, id: Id, test @ (_, ty): (BinaryOp, Type), bits: Local) {
        let inputs = &self.plan.values[id].inputs;
        let width = self.function.layout.strip as i32;
        let strides = [0, 1].map(|at| self.plan.shape(inputs[at]).stride().unwrap_or(0));
        let done = self.function.assembler.block();
        // It is settled as 1 if it holds in no lane, and as 2 if in all.
        if let Some(settled) = self.settled[id] {
            self.code().i32_const(1).local_get(settled).i32_sub().local_set(bits).local_get(settled);
            self.function.assembler.jump_if(done);
        }
        let firsts = [0, 1].map(|at| {
            self.get(inputs[at], ty);
            self.function.assembler.keep(value_type(ty))
        });
        self.code().i32_const(0);
        self.compare(test, firsts);
        self.code().i32_sub().local_set(bits);
        if let Some((settled, last_lane)) = self.settled[id].zip(self.last_lane) {
            let lane = self.strip().lane;
            self.code().local_get(last_lane).local_get(lane).i32_sub();
            let lasts = self.sides_further(ty, firsts, strides);
            self.push_outcome_may_change(test, [firsts, lasts], strides);
            self.code().i32_eqz();
            self.function.assembler.when();
            self.code().i32_const(1).local_get(bits).i32_sub().local_set(settled);
            self.function.assembler.jump(done);
            self.function.assembler.end();
        }
        self.code().i32_const(width - 1);
        let lasts = self.sides_further(ty, firsts, strides);
        self.push_outcome_may_change(test, [firsts, lasts], strides);
        self.function.assembler.when();
        self.compare_each(test, firsts, strides, bits);
        self.function.assembler.end();
        self.function.assembler.end();
        self.code().local_get(bits);
    }

    fn compare(&mut self, (operator, ty): (BinaryOp, Type), [a, b]: [Local; 2]) {
        self.code().local_get(a).local_get(b);
        self.apply(operator, ty);
    }

    /// The sides of a comparison as many lanes further on as the stack says.
    fn sides_further(&mut self, ty: Type, sides: [Local; 2], strides: [i64; 2]) -> [Local; 2] {
        reinterpret(&mut self.code(), Type::I32, ty);
        let lanes = self.function.assembler.keep(value_type(ty));
        [0, 1].map(|at| {
            self.code().local_get(sides[at]).local_get(lanes);
            self.test_constant(BinaryOp::Multiply, ty, strides[at]);
            self.apply(BinaryOp::Add, ty);
            self.function.assembler.keep(value_type(ty))
        })
    }

    /// Sides that do not wrap, and that are in the same order at both ends, are so in between.
    fn push_outcome_may_change(
        &mut self,
        (operator, ty): (BinaryOp, Type),
        ends: [[Local; 2]; 2],
        strides: [i64; 2],
    ) {
        use BinaryOp::*;
        let less = if matches!(operator, LessUnsigned | LessEqualUnsigned) { LessUnsigned } else { Less };
        let orders =
            if matches!(operator, Equal | NotEqual) { vec![Less, LessEqual] } else { vec![operator] };
        self.code().i32_const(0);
        for order in orders {
            ends.into_iter().for_each(|sides| self.compare((order, ty), sides));
            self.code().i32_xor().i32_or();
        }
        for at in (0..2).filter(|&at| strides[at] != 0) {
            let [first, last] = ends.map(|sides| sides[at]);
            self.compare((less, ty), if strides[at] > 0 { [last, first] } else { [first, last] });
            self.code().i32_or();
        }
    }

    /// Sets `bits` by vectors if the sides have 32 bits, and else lane by lane.
    fn compare_each(
        &mut self,
        (operator, ty): (BinaryOp, Type),
        sides: [Local; 2],
        strides: [i64; 2],
        bits: Local,
    ) {
        let width = self.function.layout.strip;
        let mut code = self.code();
        code.i32_const(0);
        if let (Type::I32, Some(VectorForm::Compare(compare))) =
            (ty, vector_form(Pure::Binary(operator, ty), false))
        {
            for first in (0..width as i64).step_by(4) {
                for (side, stride) in sides.into_iter().zip(strides) {
                    code.local_get(side).i32_const((first * stride) as i32).i32_add().i32x4_splat();
                    if stride != 0 {
                        code.words([0, 1, 2, 3].map(|lane| (lane * stride) as u32)).i32x4_add();
                    }
                }
                compare(&mut code).i32x4_bitmask().i32_const(first as i32).i32_shl().i32_or();
            }
            code.local_set(bits);
            return;
        }
        code.local_tee(bits);
        let lane = self.function.assembler.keep(I32);
        let repeat = self.function.assembler.repeat();
        self.code().local_get(lane);
        let sides = self.sides_further(ty, sides, strides);
        self.compare((operator, ty), sides);
        let mut code = self.code();
        code.local_get(lane).i32_shl().local_get(bits).i32_or().local_set(bits);
        code.increase(lane, 1).local_get(lane).i32_const(width as i32).i32_ne();
        self.function.assembler.jump_if(repeat);
        self.function.assembler.end();
    }
}
