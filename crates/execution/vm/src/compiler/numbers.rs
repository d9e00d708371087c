//! The code of the values that are one number for the block or for a strip.

use super::Stop;
use super::assembler::{Instruction, Local, STATE, Shorthand, at};
use super::lanes::{extract, splat};
use super::passes::SegmentCode;
use super::plan::{Id, Node, Value};
use super::scalars::{bits_type, load, reinterpret, scalar_instructions, store, value_type};
use super::server::Request;
use super::shapes::Guard;
use super::state::{BLOCK_INDEX, DRAW_TICKS, DRAWS_LEFT, GRID_SIZE};
use super::vectors::multiply_add;
use crate::code::{Op, Pure};
use streamlanes_ir::{BinaryOp, ExternId, Index, Math, Type, UnaryOp};
use wasm_encoder::ValType::{I32, I64};

fn multiply_add_of(pure: Pure) -> Option<Instruction> {
    match pure {
        Pure::Math(Math::Fma, ty) => multiply_add(ty),
        _ => None,
    }
}

impl SegmentCode<'_, '_> {
    /// Puts a value that is one number on the stack. That of a strided one is the strip's first lane's,
    /// or outside a strip lane 0's.
    pub fn get(&mut self, id: Id, wanted: Type) {
        let value = &self.plan.values[id];
        let is_block_wide = value.facts.is_block_wide();
        let row = self.row(id).filter(|_| !is_block_wide);
        let mut ty = value.ty;
        let mut code = self.function.assembler.code();
        match (self.scalars[id], row, value.node) {
            (Some(local), ..) => _ = code.local_get(local),
            (_, Some(row), _) => {
                let strip = self.strip.expect("the code is within a strip");
                load(code.local_get(strip.places[ty.size() as usize / 8]), ty, ty.size() as u8, row);
            }
            (.., Node::Constant(bits)) if wanted.size() == 4 => {
                (_, ty) = (code.i32_const(bits as i32), Type::I32)
            }
            (.., Node::Constant(bits)) => (_, ty) = (code.i64_const(bits as i64), Type::I64),
            (.., Node::Register(register)) => {
                let held = self.function.uniforms[&register];
                (_, ty) = (code.local_get(held.0), held.1);
            }
            (.., Node::Index(Index::ThreadX)) => _ = code.i32_const(0),
            (.., Node::Index(index)) => {
                let of_block = matches!(index, Index::BlockX | Index::BlockY | Index::BlockZ);
                let start = if of_block { BLOCK_INDEX } else { GRID_SIZE };
                code.local_get(STATE).i32_load(at(start + 4 * (index as usize % 3)));
            }
            _ => unreachable!("a value is computed before it is used"),
        }
        let stride = value.facts.shape.stride().filter(|&stride| is_block_wide && stride != 0);
        if let Some((strip, stride)) = self.strip.zip(stride) {
            let bits = bits_type(ty.size() == 8);
            reinterpret(&mut code, std::mem::replace(&mut ty, bits), bits);
            code.local_get(strip.lane).i32_const(stride as i32).i32_mul();
            match bits {
                Type::I64 => code.i64_extend_i32_s().i64_add(),
                _ => code.i32_add(),
            };
        }
        reinterpret(&mut code, ty, wanted);
    }

    pub fn write_scalar(&mut self, id: Id) {
        let value = &self.plan.values[id];
        let local = self.function.assembler.local(value_type(value.ty));
        let scope = self.function.assembler.scope();
        match value.node {
            Node::Interpreted(op) => return self.interpret(id, op),
            Node::Pure(pure, Some(Guard::NoWrap), _) => self.extend_strided(pure, value.inputs[0]),
            Node::Pure(pure, guard, op) => {
                if guard.is_some() {
                    self.get(value.inputs[0], value.ty);
                    self.test_constant(BinaryOp::Less, value.ty, 0);
                    self.hand_back_if();
                }
                self.compute(value, pure, op, local);
            }
            Node::LaneBits(operator, ty) => self.compare_strided(id, (operator, ty), local),
            Node::Access(access) if access.writes() => return self.store_one(id, &access),
            Node::Access(access) => self.load_one(id, &access),
            Node::Draw(generator) => self.draw(generator, value.ty),
            _ => unreachable!("other values are leaves, or vary"),
        }
        self.code().local_set(local);
        self.function.assembler.release(scope);
        self.scalars[id] = Some(local);
        if let Some(row) = self.rows[id] {
            let place = self.strip().places[value.ty.size() as usize / 8];
            store(self.code().local_get(place).local_get(local), value.ty, value.ty.size() as u8, row);
        }
    }

    /// Hands the segment back to the interpreter if the value on the stack is not zero.
    fn hand_back_if(&mut self) {
        self.function.assembler.when_rarely();
        self.function.leave(Stop::At(self.segment));
        self.function.assembler.end();
    }

    pub fn apply(&mut self, operator: BinaryOp, ty: Type) {
        scalar_instructions(Pure::Binary(operator, ty)).expect("it is a plain one")(&mut self.code());
    }

    /// Applies an operator to the integer on the stack and a constant.
    pub fn test_constant(&mut self, operator: BinaryOp, ty: Type, constant: i64) {
        reinterpret(self.code().i64_const(constant), Type::I64, ty);
        self.apply(operator, ty);
    }

    /// Puts the result on the stack. `scratch` has its type.
    fn compute(&mut self, value: &Value, pure: Pure, op: Op, scratch: Local) {
        let inputs = &value.inputs;
        let operand = pure.operand_type().unwrap_or(value.ty);
        let fused = multiply_add_of(pure);
        match (pure, scalar_instructions(pure)) {
            (Pure::Select, _) => {
                [(1, operand), (2, operand), (0, Type::I32)]
                    .into_iter()
                    .for_each(|(at, ty)| self.get(inputs[at], ty));
                self.code().select();
            }
            (Pure::Math(function @ (Math::Min | Math::Max), ty), _) => {
                // As `fmin` and `fmax`, which pass over a NaN.
                let [kept, other] = if function == Math::Min { [0, 1] } else { [1, 0] };
                [kept, other, 0, 1].into_iter().for_each(|at| self.get(inputs[at], ty));
                self.apply(BinaryOp::Less, ty);
                [other; 2].into_iter().for_each(|at| self.get(inputs[at], ty));
                self.apply(BinaryOp::NotEqual, ty);
                self.code().i32_or().select();
            }
            (_, Some(instruction)) => {
                // WebAssembly traps on a divisor of 0, and may on one of -1.
                let divisor = inputs.get(1).and_then(|&id| self.plan.constant(id));
                let is_odd = |bits: u64| bits == 0 || bits as u32 == u32::MAX;
                let may_trap = pure.is_integer_division() && divisor.is_none_or(is_odd);
                if may_trap {
                    self.get(inputs[1], operand);
                    self.test_constant(BinaryOp::Add, operand, 1);
                    self.test_constant(BinaryOp::LessUnsigned, operand, 2);
                    self.function.assembler.when_rarely();
                    self.evaluate(value, op);
                    self.code().local_set(scratch);
                    self.function.assembler.otherwise();
                }
                inputs.iter().for_each(|&input| self.get(input, operand));
                instruction(&mut self.code());
                if may_trap {
                    self.code().local_set(scratch);
                    self.function.assembler.end();
                    self.code().local_get(scratch);
                }
            }
            _ if let Some(fused) = fused => {
                for &input in inputs {
                    self.get(input, operand);
                    splat(&mut self.code(), operand);
                }
                extract(fused(&mut self.code()), operand, 0);
            }
            _ => self.evaluate(value, op),
        }
    }

    /// Puts on the stack what a strided 32-bit value is in 64 bits, counting back from its first running lane.
    fn extend_strided(&mut self, pure: Pure, input: Id) {
        let stride = self.plan.shape(input).stride().unwrap_or(0) as i32;
        let is_signed = matches!(pure, Pure::Unary(UnaryOp::ConvertSigned, ..));
        let ends = self.strip.map_or_else(|| self.block_ends(), |strip| strip.ends);
        let [from_first, from_last] = ends.map(|lane| {
            self.code().local_get(lane).i32_const(stride).i32_mul();
            let distance = self.function.assembler.keep(I32);
            self.get(input, Type::I32);
            let mut code = self.code();
            code.local_get(distance).i32_add();
            if is_signed {
                code.i64_extend_i32_s()
            } else {
                code.i64_extend_i32_u()
            };
            code.local_get(distance).i64_extend_i32_s().i64_sub();
            self.function.assembler.keep(I64)
        });
        self.code().local_get(from_first).local_get(from_last).i64_ne();
        self.hand_back_if();
        self.code().local_get(from_first);
    }

    /// Puts the next random number on the stack.
    fn draw(&mut self, generator: ExternId, ty: Type) {
        let fuel = self.function.fuel;
        let draws = self.function.layout.draws;
        self.code().local_get(STATE).i32_load(at(DRAWS_LEFT)).i32_eqz();
        self.function.assembler.when_rarely();
        self.ask(Request::Draw, generator.index());
        self.function.assembler.end();
        self.code().local_get(STATE).i32_load(at(DRAWS_LEFT)).i32_const(1).i32_sub();
        let left = self.function.assembler.keep(I32);
        let mut code = self.code();
        code.local_get(STATE).local_get(left).i32_store(at(DRAWS_LEFT));
        code.local_get(fuel).local_get(STATE).i64_load(at(DRAW_TICKS)).i64_sub().local_set(fuel);
        load(code.local_get(STATE).advance(left, 8), ty, ty.size() as u8, draws);
    }
}
