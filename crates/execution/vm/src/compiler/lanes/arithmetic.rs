//! The code of pure operations on vectors.

use super::{Stage, Vectors, extract};
use crate::code::Pure;
use crate::compiler::assembler::{Instruction, Local, Shorthand};
use crate::compiler::plan::{Id, Node};
use crate::compiler::server::{Request, Site};
use crate::compiler::vectors::{VectorForm, vector_form};
use streamlanes_ir::{BinaryOp, Math, Type};
use wasm_encoder::InstructionSink;
use wasm_encoder::ValType::{I32, V128};

/// Adding this rounds a double to a whole number, which is then in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;

/// A reciprocal that is this much too large gives exact quotients of 32-bit numbers, once they are truncated.
const SLIGHTLY_MORE: f64 = 1.0 + 1.0 / (1_u64 << 50) as f64;

fn replace(code: &mut InstructionSink, ty: Type, lane: u8) {
    match ty {
        Type::I32 => code.i32x4_replace_lane(lane),
        Type::I64 => code.i64x2_replace_lane(lane),
        Type::F32 => code.f32x4_replace_lane(lane),
        Type::F64 => code.f64x2_replace_lane(lane),
    };
}

impl Stage<'_, '_, '_> {
    /// Gives `None` if the result is a truth.
    pub fn compute(&mut self, id: Id, pure: Pure, inputs: &[Id]) -> Option<Vectors> {
        let plan = self.segment.plan;
        if let Some(truths) = self.combine_truths(pure, inputs) {
            self.truths.insert(id, truths);
            return None;
        }
        let by_one_number = inputs.get(1).is_some_and(|&id| plan.shape(id).stride() == Some(0));
        let form = vector_form(pure, by_one_number).expect("the interpreter does the others");
        let operands: Vec<_> = match form {
            VectorForm::Select => {
                vec![self.truths(inputs[0]), self.numbers(inputs[1]), self.numbers(inputs[2])]
            }
            VectorForm::Shift(_) => vec![self.numbers(inputs[0])],
            _ => inputs.iter().map(|&input| self.numbers(input)).collect(),
        };
        let size = self.size(id);
        let from = pure.operand_type().unwrap_or(Type::I32);
        let to = plan.values[id].ty;
        let apply = |code: &mut InstructionSink, instruction: Instruction, index: usize| {
            operands.iter().for_each(|vectors| _ = code.local_get(vectors[index]));
            instruction(code);
        };
        let narrow = |code: &mut InstructionSink, instruction: Instruction, index: usize, words: [u8; 4]| {
            (0..2).for_each(|half| apply(code, instruction, 2 * index + half));
            code.shuffle(words);
        };
        Some(match form {
            VectorForm::Plain(instruction) => self.each(size, |code, index| apply(code, instruction, index)),
            VectorForm::Compare(instruction) => {
                let truths = self.each(4, |code, index| match from.size() {
                    4 => apply(code, instruction, index),
                    _ => narrow(code, instruction, index, [0, 2, 4, 6]),
                });
                self.truths.insert(id, truths);
                return None;
            }
            VectorForm::Narrow(instruction, words) => {
                self.each(4, |code, index| narrow(code, instruction, index, words))
            }
            VectorForm::Widen(instruction) => self.widen(&operands[0], instruction),
            VectorForm::Shift(instruction) => {
                self.segment.get(inputs[1], Type::I32);
                let count = self.segment.function.assembler.keep(I32);
                self.each(size, |code, index| {
                    _ = instruction(code.local_get(operands[0][index]).local_get(count))
                })
            }
            VectorForm::Divide { signed, remainder } => self.divide(id, signed, remainder),
            VectorForm::MultiplyHigh(low, high) => self.each(4, |code, index| {
                [low, high].into_iter().for_each(|half| apply(code, half, index));
                code.shuffle([1, 3, 5, 7]);
            }),
            VectorForm::Extreme => self.each(size, |code, index| {
                // As `fmin` and `fmax`, which pass over a NaN.
                let a = operands[0][index];
                let b = operands[1][index];
                let (kept, other) = if matches!(pure, Pure::Math(Math::Min, _)) { (a, b) } else { (b, a) };
                code.local_get(kept).local_get(other).local_get(a).local_get(b);
                match size {
                    4 => code.f32x4_lt().local_get(other).local_get(other).f32x4_ne(),
                    _ => code.f64x2_lt().local_get(other).local_get(other).f64x2_ne(),
                };
                code.v128_or().v128_bitselect();
            }),
            VectorForm::Select => {
                let mut truths = operands[0].clone();
                if size == 8 {
                    truths = self.widen(&truths, |code| code.i64x2_extend_low_i32x4_s());
                }
                self.each(size, |code, index| {
                    code.local_get(operands[1][index]).local_get(operands[2][index]).local_get(truths[index]);
                    code.v128_bitselect();
                })
            }
            VectorForm::ByLane(instruction) => self.each(size, |code, index| {
                let lanes = 16 / size;
                let operand_lanes = 16 / from.size() as usize;
                code.v128_const(0);
                for lane in index * lanes..(index + 1) * lanes {
                    for vectors in &operands {
                        extract(
                            code.local_get(vectors[lane / operand_lanes]),
                            from,
                            (lane % operand_lanes) as u8,
                        );
                    }
                    replace(instruction(code), to, (lane % lanes) as u8);
                }
            }),
        })
    }

    /// `&&`, `||` and `!` of comparisons.
    fn combine_truths(&mut self, pure: Pure, inputs: &[Id]) -> Option<Vectors> {
        let constant = |index: usize| self.segment.plan.constant(inputs[index]);
        let (other, instruction): (usize, Instruction) = match pure {
            Pure::Binary(BinaryOp::And, Type::I32) => (1, |code| code.v128_and()),
            Pure::Binary(BinaryOp::Or, Type::I32) => (1, |code| code.v128_or()),
            Pure::Binary(BinaryOp::Equal, Type::I32) if constant(1) == Some(0) => {
                (0, |code| code.drop().v128_not())
            }
            Pure::Select if constant(2) == Some(0) => (1, |code| code.v128_and()),
            Pure::Select if constant(1) == Some(1) => (2, |code| code.v128_or()),
            _ => return None,
        };
        let [a, b] = [self.truths.get(&inputs[0])?.clone(), self.truths.get(&inputs[other])?.clone()];
        Some(self.each(4, |code, index| _ = instruction(code.local_get(a[index]).local_get(b[index]))))
    }

    fn widen(&mut self, narrow: &[Local], instruction: Instruction) -> Vectors {
        self.each(8, |code, index| {
            code.local_get(narrow[index / 2]);
            if index % 2 == 1 {
                code.local_get(narrow[index / 2]).shuffle([2, 3, 2, 3]);
            }
            instruction(code);
        })
    }

    /// A GPU gives all ones for a division by zero.
    fn divide(&mut self, id: Id, signed: bool, remainder: bool) -> Vectors {
        let plan = self.segment.plan;
        let [dividend, divisor] = [0, 1].map(|at| plan.values[id].inputs[at]);
        let dividends = self.numbers(dividend);
        let divisors = self.numbers(divisor);
        let quotients = self.quotients(dividend, divisor, signed);
        let results = self.each(4, |code, index| match remainder {
            true => {
                _ = code
                    .local_get(dividends[index])
                    .local_get(quotients[index])
                    .local_get(divisors[index])
                    .i32x4_mul()
                    .i32x4_sub()
            }
            false => _ = code.local_get(quotients[index]),
        });
        if plan.constant(divisor).is_some_and(|bits| bits != 0) {
            return results;
        }
        // The lanes of one number need not be told apart, unless it is 0.
        let is_one_number = plan.shape(divisor).stride() == Some(0);
        let zeros = self.each(4, |code, index| _ = code.local_get(divisors[index]).v128_const(0).i32x4_eq());
        let mut code = self.code();
        code.local_get(zeros[0]);
        zeros[1..].iter().filter(|_| !is_one_number).for_each(|&more| _ = code.local_get(more).v128_or());
        code.v128_any_true();
        self.segment.function.assembler.when_rarely();
        for (&result, &zero) in results.iter().zip(&zeros) {
            self.code().local_get(result).local_get(zero).v128_or().local_set(result);
        }
        self.report_division(id, &zeros);
        self.segment.function.assembler.end();
        results
    }

    /// Divides by way of doubles.
    fn quotients(&mut self, dividend: Id, divisor: Id, signed: bool) -> Vectors {
        if let Some(quotients) = self.quotients.get(&(dividend, divisor, signed)) {
            return quotients.clone();
        }
        let convert: Instruction = match signed {
            true => |code| code.f64x2_convert_low_i32x4_s(),
            false => |code| code.f64x2_convert_low_i32x4_u(),
        };
        let dividends = self.numbers(dividend);
        let divisors = self.numbers(divisor);
        let (operands, operator): (Vectors, Instruction) = if self.segment.plan.shape(divisor).stride()
            == Some(0)
        {
            convert(self.code().f64_const(SLIGHTLY_MORE.into()).f64x2_splat().local_get(divisors[0]))
                .f64x2_div();
            (vec![self.segment.function.assembler.keep(V128); 2 * divisors.len()], |code| code.f64x2_mul())
        } else {
            (self.widen(&divisors, convert), |code| code.f64x2_div())
        };
        let doubles = self.widen(&dividends, convert);
        let quotients = self.each(4, |code, index| {
            for half in 2 * index..2 * index + 2 {
                operator(code.local_get(doubles[half]).local_get(operands[half])).f64x2_trunc();
                code.f64_const(ROUNDER.into()).f64x2_splat().f64x2_add();
            }
            code.shuffle([0, 2, 4, 6]);
        });
        self.quotients.insert((dividend, divisor, signed), quotients.clone());
        quotients
    }

    fn report_division(&mut self, id: Id, zeros: &[Local]) {
        let Node::Pure(_, _, op) = self.segment.plan.values[id].node else { return };
        let mask = self.mask;
        let strip = self.segment.strip();
        self.push_bits(zeros);
        self.code().local_get(mask).i32_and();
        let lanes = self.segment.function.assembler.keep(I32);
        self.code().local_get(lanes);
        self.segment.function.assembler.when();
        let site = self.segment.add_site(Site::new(op));
        let first = self.first;
        self.segment.begin_request(Request::Evaluate, site);
        let mut code = self.code();
        code.i64_const(0).i64_const(0).local_get(strip.lane);
        first.into_iter().for_each(|first| _ = code.local_get(first).i32_add());
        code.i64_extend_i32_u().i64_const(32).i64_shl().local_get(lanes).i64_extend_i32_u().i64_or();
        self.segment.end_request();
        self.code().drop();
        self.segment.function.assembler.end();
    }
}
