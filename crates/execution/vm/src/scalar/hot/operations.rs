//! The code for a routine's registers, arithmetic, loads and stores.

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::ops::Range;

use streamlanes_ir::Type;
use wasm_encoder::ValType;

use super::flow::{Label, REGISTERS, Translation, VISIT};
use super::sites::{Found, LOG_LENGTH, PAGES_KEPT, PLACE_SHIFTS, Site, Visit};
use crate::code::{Addressing, Code, Kind, Op, Pure, Register, ZERO};
use crate::generated::{
    Assembler, Local, at, bits_type, operand_types, reinterpret, result_type, scalar_instructions, value_type,
};
use crate::scalar::{QuickCode, opcode::Opcode};

/// The locals that stand for registers, and a few for addresses.
pub(super) struct Values {
    held: BTreeMap<Register, Held>,
    address: Local,
    offset: Local,
    place: Local,
}

#[derive(Clone, Copy)]
struct Held {
    local: Local,
    ty: Type,
    written: bool,
}

impl Values {
    /// Reads all registers that the operations use. Those of floats get locals of that type.
    pub fn load(code: &Code, quick: &QuickCode, ops: Range<usize>, assembler: &mut Assembler) -> Self {
        let mut types = BTreeMap::new();
        let mut mention = |register: Register, used_as: Option<Type>| {
            let ty = types.entry(register).or_insert(bits_type(code.wide[register]));
            let lasting = register < code.first_temporary;
            *ty = used_as.filter(|it| lasting && it.is_float() && it.size() == ty.size()).unwrap_or(*ty);
        };
        for at in ops {
            let jump = Some(quick.ops[at]).filter(|op| op.opcode.jumps() || op.opcode == Opcode::Draw);
            jump.iter()
                .flat_map(|op| [op.a, op.b, op.step, op.result])
                .for_each(|it| mention(it.into(), None));
            let Some(op) = quick.source(code, at) else { continue };
            op.arguments.into_iter().chain([op.result]).for_each(|register| mention(register, None));
            if let Kind::Pure(pure) = op.kind {
                let operands = op.arguments.into_iter().zip(operand_types(pure, Type::I32));
                operands.for_each(|(register, ty)| mention(register, Some(ty)));
                mention(op.result, Some(result_type(pure, Type::I32)));
            }
        }
        let mut held = BTreeMap::new();
        for (register, ty) in types.into_iter().filter(|&(register, _)| code.constant(register).is_none()) {
            let local = assembler.local(value_type(ty));
            if register < code.first_temporary {
                let mut sink = assembler.code();
                reinterpret(sink.local_get(REGISTERS).i64_load(at(8 * register)), Type::I64, ty);
                sink.local_set(local);
            }
            held.insert(register, Held { local, ty, written: false });
        }
        let [address, offset, place] =
            [ValType::I64, ValType::I64, ValType::I32].map(|ty| assembler.local(ty));
        Self { held, address, offset, place }
    }
}

impl Translation<'_> {
    /// Puts a register's value on the stack.
    pub fn get(&mut self, register: Register, ty: Type) {
        let mut sink = self.assembler.code();
        match self.values.held.get(&register) {
            Some(held) => reinterpret(sink.local_get(held.local), held.ty, ty),
            None => reinterpret(sink.i64_const(self.code.presets[register] as i64), Type::I64, ty),
        }
    }

    pub fn set(&mut self, register: Register, ty: Type) {
        let held = self.values.held.get_mut(&register).expect("constants are not written");
        held.written = true;
        let mut sink = self.assembler.code();
        reinterpret(&mut sink, ty, held.ty);
        sink.local_set(held.local);
    }

    fn type_of(&self, register: Register) -> Type {
        self.values.held.get(&register).map_or(bits_type(self.code.wide[register]), |held| held.ty)
    }

    fn save(&mut self, register: Register) {
        self.assembler.code().local_get(REGISTERS);
        self.get(register, Type::I64);
        self.assembler.code().i64_store(at(8 * register));
    }

    pub fn write_back(&mut self) {
        let lasting = self.values.held.range(..self.code.first_temporary).filter(|(_, held)| held.written);
        lasting.map(|(&register, _)| register).collect::<Vec<_>>().into_iter().for_each(|it| self.save(it));
    }

    /// Saves those that the interpreter needs to go on from an operation.
    pub fn save_temporaries(&mut self, at: usize) {
        let (segment, place) = self.quick.origins[at];
        let segment = &self.code.segments[segment as usize];
        let is_needed = |register: &Register| segment.needs(*register, place as usize);
        let temporaries = self.values.held.range(self.code.first_temporary..).map(|(&register, _)| register);
        temporaries.filter(is_needed).collect::<Vec<_>>().into_iter().for_each(|it| self.save(it));
    }

    pub fn operate(&mut self, at: usize, op: &Op) {
        match (op.kind, self.sites.iter().position(|site| site.op == at)) {
            (Kind::Pure(pure), _) => self.pure(at, pure, op),
            (Kind::Load(addressing) | Kind::Store(addressing), Some(site)) => {
                self.access(site, addressing, op)
            }
            _ => self.hand_back(at),
        }
    }

    /// As the interpreter's `Opcode::Draw`.
    pub fn draw(&mut self, place: usize) {
        let (op, ticks, taken) = (self.quick.ops[place], self.ticks, self.values.offset);
        self.assembler.code().local_get(VISIT).i32_const(op.d as i32);
        self.assembler.call(Visit::draw as *const (), &[ValType::I32; 2], &[ValType::I64]);
        self.assembler.code().local_tee(taken).i64_const(0).i64_lt_s();
        self.open_if();
        self.hand_back(place);
        self.close();
        let mut sink = self.assembler.code();
        sink.local_get(ticks).local_get(taken).i64_sub().i64_const(op.c.into()).i64_sub().local_set(ticks);
        sink.local_get(VISIT).i64_load(at(offset_of!(Visit, drawn)));
        self.set(op.result.into(), Type::I64);
    }

    /// Puts the result on the stack, if WebAssembly has instructions for the operation.
    pub fn compute(&mut self, pure: Pure, inputs: [Register; 3], moved: Type) -> Option<Type> {
        let instructions = scalar_instructions(pure)?;
        inputs.into_iter().zip(operand_types(pure, moved)).for_each(|(input, ty)| self.get(input, ty));
        instructions(&mut self.assembler.code());
        Some(result_type(pure, moved))
    }

    fn pure(&mut self, at: usize, pure: Pure, op: &Op) {
        let (inputs @ [a, b, c], moved) = (op.inputs(), self.type_of(op.result));
        if matches!(pure, Pure::Binary(operator, ty) if operator.is_division() && !ty.is_float()) {
            // Is the divisor 0 or -1?
            self.get(b, Type::I32);
            self.assembler.code().i32_const(1).i32_add().i32_const(2).i32_lt_u();
            self.open_if();
            self.hand_back(at);
            self.close();
        }
        let ty = if pure == Pure::Select {
            [(b, moved), (c, moved), (a, Type::I64)].into_iter().for_each(|(input, ty)| self.get(input, ty));
            self.assembler.code().i64_const(0).i64_ne().select();
            moved
        } else if let Some(ty) = self.compute(pure, inputs, moved) {
            ty
        } else {
            self.assembler.code().local_get(VISIT).i32_const(at as i32);
            inputs.into_iter().for_each(|input| self.get(input, Type::I64));
            let parameters = [ValType::I32, ValType::I32, ValType::I64, ValType::I64, ValType::I64];
            self.assembler.call(Visit::evaluate as *const (), &parameters, &[ValType::I64]);
            Type::I64
        };
        self.set(op.result, ty);
    }

    fn access(&mut self, site: usize, addressing: Addressing, op: &Op) {
        let [base, index, value] = op.inputs();
        self.get(base, Type::I64);
        if index != ZERO {
            self.get(index, if addressing.signed { Type::I32 } else { Type::I64 });
            if addressing.signed {
                self.assembler.code().i64_extend_i32_s();
            }
            self.assembler.code().i64_const(addressing.scale.into()).i64_mul().i64_add();
        }
        self.assembler.code().i64_const(addressing.offset as i64).i64_add().local_set(self.values.address);
        self.locate(site, addressing.size);
        if matches!(op.kind, Kind::Load(_)) {
            let ty =
                if addressing.size < 4 { Type::I32 } else { self.sized_like(op.result, addressing.size) };
            let mut sink = self.assembler.code();
            match (addressing.size, ty) {
                (1, _) => sink.i32_load8_u(at(0)),
                (2, _) => sink.i32_load16_u(at(0)),
                (_, Type::I32) => sink.i32_load(at(0)),
                (_, Type::I64) => sink.i64_load(at(0)),
                (_, Type::F32) => sink.f32_load(at(0)),
                (_, Type::F64) => sink.f64_load(at(0)),
            };
            self.set(op.result, ty);
        } else {
            self.get(value, bits_type(addressing.size == 8));
            let mut sink = self.assembler.code();
            match addressing.size {
                1 => sink.i32_store8(at(0)),
                2 => sink.i32_store16(at(0)),
                4 => sink.i32_store(at(0)),
                _ => sink.i64_store(at(0)),
            };
        }
        if self.watches {
            self.log(site);
        }
    }

    fn sized_like(&self, register: Register, size: u8) -> Type {
        Some(self.type_of(register)).filter(|ty| ty.size() == size.into()).unwrap_or(bits_type(size == 8))
    }

    /// Puts the real address of the element on the stack, or hands back if it has none.
    fn locate(&mut self, site: usize, size: u8) {
        let Values { address, offset, place, .. } = self.values;
        let table = self.sites[site].found.as_ptr().expose_provenance();
        let field = |offset: usize| at(table + offset);
        let mut sink = self.assembler.code();
        for shift in PLACE_SHIFTS {
            sink.local_get(address).i64_const(shift.into()).i64_shr_u().i32_wrap_i64();
        }
        sink.i32_add().i32_const(PAGES_KEPT as i32 - 1).i32_and();
        sink.i32_const(size_of::<Found>() as i32).i32_mul().local_set(place);
        let find_offset = |assembler: &mut Assembler| {
            let start = field(offset_of!(Found, start));
            assembler.code().local_get(address).local_get(place).i64_load(start).i64_sub().local_set(offset);
        };
        find_offset(&mut self.assembler);
        self.open(Label::Other);
        // Rotating makes the number of a misaligned element too large.
        let mut sink = self.assembler.code();
        sink.local_get(offset).i64_const(size.ilog2().into()).i64_rotr();
        sink.local_get(place).i64_load32_u(field(offset_of!(Found, elements))).i64_lt_u();
        self.assembler.branch_if_likely(0);
        self.assembler.code().local_get(VISIT).i32_const(site as i32).local_get(address);
        let parameters = [ValType::I32, ValType::I32, ValType::I64];
        self.assembler.call(Visit::find_page as *const (), &parameters, &[ValType::I32]);
        find_offset(&mut self.assembler);
        self.assembler.code().br_if(0);
        self.hand_back(self.sites[site].op);
        self.close();
        let real = field(offset_of!(Found, real));
        self.assembler.code().local_get(place).i32_load(real).local_get(offset).i32_wrap_i64().i32_add();
    }

    fn log(&mut self, site: usize) {
        let Values { address, place, .. } = self.values;
        let start = std::ptr::from_ref(&self.sites[site]).expose_provenance();
        let (log, logged) = (at(start + offset_of!(Site, log)), at(start + offset_of!(Site, logged)));
        let mut sink = self.assembler.code();
        sink.i32_const(0)
            .i32_load(logged)
            .local_tee(place)
            .i32_const(8)
            .i32_mul()
            .local_get(address)
            .i64_store(log);
        sink.i32_const(0).local_get(place).i32_const(1).i32_add().i32_store(logged);
        self.open(Label::Other);
        self.assembler.code().local_get(place).i32_const(LOG_LENGTH as i32 - 1).i32_lt_u();
        self.assembler.branch_if_likely(0);
        self.assembler.code().local_get(VISIT).i32_const(site as i32);
        self.assembler.call(Visit::report_log as *const (), &[ValType::I32; 2], &[]);
        self.close();
    }
}
