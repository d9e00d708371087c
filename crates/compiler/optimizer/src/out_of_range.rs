//! What the hardware gives where C++ promises nothing, and the IR's own answer is another.

use crate::query::assign;
use streamlanes_ir::BinaryOp::*;
use streamlanes_ir::Operand::Constant;
use streamlanes_ir::Operation::{Binary, Select, Unary};
use streamlanes_ir::UnaryOp::{ConvertSigned, ConvertUnsigned};
use streamlanes_ir::*;

/// A GPU shifts all bits out when the count is too large. The host turns a float that does not fit
/// into the least integer, and lets a negative one wrap round an unsigned type.
pub fn follow_hardware(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let instructions = std::mem::take(&mut function.blocks[index].instructions);
        let mut writer = Writer { function, output: Vec::new(), location: LocationId(0) };
        for mut instruction in instructions {
            writer.location = instruction.location;
            if let Some(exact) = writer.exact(&instruction) {
                instruction.operation = exact;
            }
            writer.output.push(instruction);
        }
        function.blocks[index].instructions = writer.output;
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    output: Vec<Instruction>,
    location: LocationId,
}

impl Writer<'_> {
    /// Writes what has to come first, and gives the operation to put in the instruction's place.
    fn exact(&mut self, instruction: &Instruction) -> Option<Operation> {
        let ty = self.function.registers[instruction.result?.index()];
        match (self.function.side, &instruction.operation) {
            (
                Side::Device,
                &Binary(operator @ (ShiftLeft | ShiftRight | ShiftRightUnsigned), value, count),
            ) if count.constant().is_none_or(|count| count >= ty.bits().into()) => {
                Some(self.shift(operator, value, count, ty))
            }
            (Side::Host, &Unary(operator @ (ConvertSigned | ConvertUnsigned), value))
                if self.function.operand_type(value).is_float() && !ty.is_float() =>
            {
                Some(if operator == ConvertSigned {
                    self.signed(value, ty)
                } else {
                    self.unsigned(value, ty)
                })
            }
            _ => None,
        }
    }

    fn write(&mut self, ty: Type, operation: Operation) -> Operand {
        let result = self.function.add_register(ty);
        self.output.push(assign(result, operation, self.location));
        Operand::Register(result)
    }

    fn shift(&mut self, operator: BinaryOp, value: Operand, count: Operand, ty: Type) -> Operation {
        let width = u64::from(ty.bits());
        let condition = self.write(Type::I32, Binary(LessUnsigned, count, Constant(ty, width)));
        if operator == ShiftRight {
            let count =
                self.write(ty, Select { condition, if_true: count, if_false: Constant(ty, width - 1) });
            return Binary(operator, value, count);
        }
        Select {
            condition,
            if_true: self.write(ty, Binary(operator, value, count)),
            if_false: Constant(ty, 0),
        }
    }

    fn is_below(&mut self, value: Operand, bound: f64) -> Operand {
        let ty = self.function.operand_type(value);
        let bound = Constant(ty, eval::unary(ConvertSigned, Type::F64, ty, bound.to_bits()));
        self.write(Type::I32, Binary(Less, value, bound))
    }

    fn signed(&mut self, value: Operand, to: Type) -> Operation {
        let least = 1_u64 << (to.bits() - 1);
        let condition = self.is_below(value, least as f64);
        Select {
            condition,
            if_true: self.write(to, Unary(ConvertSigned, value)),
            if_false: Constant(to, least),
        }
    }

    fn unsigned(&mut self, value: Operand, to: Type) -> Operation {
        if to == Type::I32 {
            let wide = self.signed(value, Type::I64);
            return Unary(ConvertUnsigned, self.write(Type::I64, wide));
        }
        let condition = self.is_below(value, 0.0);
        let [if_true, if_false] =
            [ConvertSigned, ConvertUnsigned].map(|way| self.write(to, Unary(way, value)));
        Select { condition, if_true, if_false }
    }
}
