//! Keeps the fields of slots in registers, where no address of theirs gets away.

use crate::layout::{Field, Layout, Place};
use crate::query::{assign, is_built_in};
use streamlanes_ir::Operation::{Binary, Move, Unary};
use streamlanes_ir::{BinaryOp::*, UnaryOp::*, *};

/// Says whether any access was replaced. The addresses are left for a later sweep.
pub fn promote(function: &mut Function, program: &Program) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    // `memcpy` is how device code reads at an odd address, where a load would fault.
    let on_device = function.side == Side::Device;
    let layout = Layout::new(function, |copy| on_device && is_built_in(copy.location, program));
    if !layout.promotes_any() {
        return false;
    }
    let registers = (layout.fields.iter())
        .map(|fields| {
            fields.iter().flatten().map(|field| function.add_register(field.ty.register_type())).collect()
        })
        .collect();
    let mut rewriter =
        Rewriter { function, layout: &layout, registers, output: Vec::new(), location: LocationId(0) };
    let mut changed = false;
    for index in 0..rewriter.function.blocks.len() {
        rewriter.output.reserve(rewriter.function.blocks[index].instructions.len());
        for instruction in std::mem::take(&mut rewriter.function.blocks[index].instructions) {
            rewriter.location = instruction.location;
            match rewriter.rewrite(&instruction) {
                Some(()) => changed = true,
                None => rewriter.output.push(instruction),
            }
        }
        rewriter.function.blocks[index].instructions = std::mem::take(&mut rewriter.output);
    }
    changed
}

struct Rewriter<'a> {
    function: &'a mut Function,
    layout: &'a Layout,
    /// One for each field of each slot. It holds what a load of the field's type would give.
    registers: Vec<Vec<Register>>,
    output: Vec<Instruction>,
    location: LocationId,
}

fn integer_type(ty: MemoryType) -> Type {
    if ty.size() == 8 { Type::I64 } else { Type::I32 }
}

impl Rewriter<'_> {
    /// Gives `None` for an instruction that touches no promoted slot.
    fn rewrite(&mut self, instruction: &Instruction) -> Option<()> {
        let layout = self.layout;
        match instruction.operation {
            Operation::Load { ty, address, offset, .. } => {
                let value = self.read(layout.promoted(address, offset)?, ty);
                self.output
                    .extend(instruction.result.map(|result| assign(result, Move(value), self.location)));
            }
            Operation::Store { ty, address, offset, value, .. } => {
                self.write(layout.promoted(address, offset)?, ty, value)
            }
            Operation::FillBytes { to, byte, bytes } => {
                let place = layout.promoted(to, 0)?;
                let pattern = u64::from_le_bytes([byte.constant()? as u8; 8]);
                for &Field { offset, ty } in layout.fields_in(place, bytes.constant()? as i64) {
                    let value = Operand::Constant(ty.register_type(), eval::extend(ty, pattern));
                    self.write(Place { offset, ..place }, ty, value);
                }
            }
            Operation::CopyBytes { to, from, bytes } => {
                let place = layout.promoted(to, 0).or(layout.promoted(from, 0))?;
                let fields = layout.fields_in(place, bytes.constant()? as i64);
                self.copy(
                    to,
                    from,
                    fields.iter().map(|field| Field { offset: field.offset - place.offset, ..*field }),
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads all before it writes any, since the ends may overlap.
    fn copy(&mut self, to: Operand, from: Operand, fields: impl Iterator<Item = Field>) {
        let read = |field @ Field { offset, ty }| {
            let operation = match self.layout.promoted(from, offset) {
                Some(place) => Move(self.read(place, ty)),
                None => Operation::Load { ty, address: from, offset, volatile: false },
            };
            (field, self.emit(operation, ty.register_type()))
        };
        for (Field { offset, ty }, value) in fields.map(read).collect::<Vec<_>>() {
            match self.layout.promoted(to, offset) {
                Some(place) => self.write(place, ty, value),
                None => {
                    let operation = Operation::Store { ty, address: to, offset, value, volatile: false };
                    self.output.push(Instruction { result: None, operation, location: self.location });
                }
            }
        }
    }

    fn emit(&mut self, operation: Operation, ty: Type) -> Operand {
        let result = self.function.add_register(ty);
        self.output.push(assign(result, operation, self.location));
        Operand::Register(result)
    }

    /// The field that holds a place, its register, and how many bits into it the place lies.
    fn holder(&self, place: Place) -> (MemoryType, Register, u64) {
        let field = self.layout.fields_in(place, 1)[0];
        let register = self.registers[place.slot][self.layout.overlapping(place, 1).start];
        (field.ty, register, (place.offset - field.offset) as u64 * 8)
    }

    /// A value's bits in an integer of type `to`, cut or extended with zeros.
    fn bits_of(&mut self, value: Operand, ty: MemoryType, to: Type) -> Operand {
        let bits = self.emit(Unary(Reinterpret, value), integer_type(ty));
        self.emit(Unary(ConvertUnsigned, bits), to)
    }

    /// The value of this type that the low bits of an integer hold.
    fn value_from(&mut self, bits: Operand, ty: MemoryType) -> Operand {
        let bits = self.emit(Unary(ConvertUnsigned, bits), integer_type(ty));
        self.emit(Unary(if ty.size() < 4 { Narrow(ty) } else { Reinterpret }, bits), ty.register_type())
    }

    fn read(&mut self, place: Place, ty: MemoryType) -> Operand {
        let (held, register, shift) = self.holder(place);
        if held == ty {
            return Operand::Register(register);
        }
        let wide = integer_type(held);
        let bits = self.bits_of(Operand::Register(register), held, wide);
        let bits = self.emit(Binary(ShiftRightUnsigned, bits, Operand::Constant(wide, shift)), wide);
        self.value_from(bits, ty)
    }

    fn write(&mut self, place: Place, ty: MemoryType, mut value: Operand) {
        let (held, register, shift) = self.holder(place);
        if held != ty || ty.size() < 4 {
            let wide = integer_type(held);
            let mut bits = self.bits_of(value, ty, wide);
            if ty.size() < held.size() {
                let constant = |bits| Operand::Constant(wide, eval::wrap(wide, bits));
                let mask = ((1 << (ty.size() * 8)) - 1) << shift;
                let old = self.bits_of(Operand::Register(register), held, wide);
                let others = self.emit(Binary(And, old, constant(!mask)), wide);
                bits = self.emit(Binary(ShiftLeft, bits, constant(shift)), wide);
                bits = self.emit(Binary(And, bits, constant(mask)), wide);
                bits = self.emit(Binary(Or, others, bits), wide);
            }
            value = self.value_from(bits, held);
        }
        self.output.push(assign(register, Move(value), self.location));
    }
}
