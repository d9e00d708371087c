//! The WebAssembly instructions for pure operations on single values.

use streamlanes_ir::{BinaryOp, Bits, Math, MemoryType, Type, UnaryOp};
use wasm_encoder::{InstructionSink, ValType};

use super::assembler::{Instruction, at};
use crate::code::Pure;

pub(super) fn value_type(ty: Type) -> ValType {
    match ty {
        Type::I32 => ValType::I32,
        Type::I64 => ValType::I64,
        Type::F32 => ValType::F32,
        Type::F64 => ValType::F64,
    }
}

pub(super) fn bits_type(wide: bool) -> Type {
    if wide { Type::I64 } else { Type::I32 }
}

/// Gives the value on the stack another type, with the same low bits.
pub(super) fn reinterpret(code: &mut InstructionSink, from: Type, to: Type) {
    use Type::*;
    match (from, to) {
        _ if from == to => {}
        (F32, _) => reinterpret(code.i32_reinterpret_f32(), I32, to),
        (F64, _) => reinterpret(code.i64_reinterpret_f64(), I64, to),
        (I32, F32) => _ = code.f32_reinterpret_i32(),
        (I64, F64) => _ = code.f64_reinterpret_i64(),
        (I32, _) => reinterpret(code.i64_extend_i32_u(), I64, to),
        (I64, _) => reinterpret(code.i32_wrap_i64(), I32, to),
    }
}

/// What turns the operands on the stack into the result, if WebAssembly has it. Integer division
/// traps on a divisor of 0 or -1, so the caller must rule those out.
pub(super) fn scalar_instructions(pure: Pure) -> Option<Instruction> {
    use {Bits::*, Math::*, Type::*};
    match pure {
        Pure::Binary(operator, ty) => binary(operator, ty),
        Pure::Unary(operator, from, to) => unary(operator, from, to),
        Pure::Math(function, ty) => instruction_table! { (function, ty);
            (Abs, F32) => f32_abs, (Abs, F64) => f64_abs, (Sqrt, F32) => f32_sqrt, (Sqrt, F64) => f64_sqrt,
            (Floor, F32) => f32_floor, (Floor, F64) => f64_floor, (Ceil, F32) => f32_ceil, (Ceil, F64) => f64_ceil,
            (Trunc, F32) => f32_trunc, (Trunc, F64) => f64_trunc, (Rint, F32) => f32_nearest, (Rint, F64) => f64_nearest,
            (CopySign, F32) => f32_copysign, (CopySign, F64) => f64_copysign,
        },
        Pure::Bits(function, ty) => instruction_table! { (function, ty);
            (CountOnes, I32) => i32_popcnt, (CountOnes, I64) => i64_popcnt,
            (LeadingZeros, I32) => i32_clz, (LeadingZeros, I64) => i64_clz,
            (TrailingZeros, I32) => i32_ctz, (TrailingZeros, I64) => i64_ctz,
        },
        Pure::Move | Pure::Select => None,
    }
}

fn binary(operator: BinaryOp, ty: Type) -> Option<Instruction> {
    use {BinaryOp::*, Type::*};
    instruction_table! { (operator, ty);
        (Add, I32) => i32_add, (Add, I64) => i64_add, (Add, F32) => f32_add, (Add, F64) => f64_add,
        (Subtract, I32) => i32_sub, (Subtract, I64) => i64_sub, (Subtract, F32) => f32_sub, (Subtract, F64) => f64_sub,
        (Multiply, I32) => i32_mul, (Multiply, I64) => i64_mul, (Multiply, F32) => f32_mul, (Multiply, F64) => f64_mul,
        (Divide, I32) => i32_div_s, (Divide, I64) => i64_div_s, (Divide, F32) => f32_div, (Divide, F64) => f64_div,
        (DivideUnsigned, I32) => i32_div_u, (DivideUnsigned, I64) => i64_div_u,
        (Remainder, I32) => i32_rem_s, (Remainder, I64) => i64_rem_s,
        (RemainderUnsigned, I32) => i32_rem_u, (RemainderUnsigned, I64) => i64_rem_u,
        (And, I32) => i32_and, (And, I64) => i64_and, (Or, I32) => i32_or, (Or, I64) => i64_or,
        (Xor, I32) => i32_xor, (Xor, I64) => i64_xor,
        (ShiftLeft, I32) => i32_shl, (ShiftLeft, I64) => i64_shl,
        (ShiftRight, I32) => i32_shr_s, (ShiftRight, I64) => i64_shr_s,
        (ShiftRightUnsigned, I32) => i32_shr_u, (ShiftRightUnsigned, I64) => i64_shr_u,
        (Equal, I32) => i32_eq, (Equal, I64) => i64_eq, (Equal, F32) => f32_eq, (Equal, F64) => f64_eq,
        (NotEqual, I32) => i32_ne, (NotEqual, I64) => i64_ne, (NotEqual, F32) => f32_ne, (NotEqual, F64) => f64_ne,
        (Less, I32) => i32_lt_s, (Less, I64) => i64_lt_s, (Less, F32) => f32_lt, (Less, F64) => f64_lt,
        (LessEqual, I32) => i32_le_s, (LessEqual, I64) => i64_le_s, (LessEqual, F32) => f32_le, (LessEqual, F64) => f64_le,
        (LessUnsigned, I32) => i32_lt_u, (LessUnsigned, I64) => i64_lt_u,
        (LessEqualUnsigned, I32) => i32_le_u, (LessEqualUnsigned, I64) => i64_le_u,
    }
}

fn unary(operator: UnaryOp, from: Type, to: Type) -> Option<Instruction> {
    use {Type::*, UnaryOp::*};
    instruction_table! { (operator, from, to);
        (Negate, I32, _) => i32_const(-1) i32_mul, (Negate, I64, _) => i64_const(-1) i64_mul,
        (Negate, F32, _) => f32_neg, (Negate, F64, _) => f64_neg,
        (Not, I32, _) => i32_const(-1) i32_xor, (Not, I64, _) => i64_const(-1) i64_xor,
        (Narrow(MemoryType::I8), I32, I32) => i32_extend8_s, (Narrow(MemoryType::U8), I32, I32) => i32_const(0xff) i32_and,
        (Narrow(MemoryType::I16), I32, I32) => i32_extend16_s, (Narrow(MemoryType::U16), I32, I32) => i32_const(0xffff) i32_and,
        (ConvertSigned | ConvertUnsigned, I64, I32) => i32_wrap_i64,
        (ConvertSigned | ConvertUnsigned, F32, F64) => f64_promote_f32,
        (ConvertSigned | ConvertUnsigned, F64, F32) => f32_demote_f64,
        (ConvertSigned, I32, I64) => i64_extend_i32_s, (ConvertUnsigned, I32, I64) => i64_extend_i32_u,
        (ConvertSigned, I32, F32) => f32_convert_i32_s, (ConvertUnsigned, I32, F32) => f32_convert_i32_u,
        (ConvertSigned, I32, F64) => f64_convert_i32_s, (ConvertUnsigned, I32, F64) => f64_convert_i32_u,
        (ConvertSigned, I64, F32) => f32_convert_i64_s, (ConvertUnsigned, I64, F32) => f32_convert_i64_u,
        (ConvertSigned, I64, F64) => f64_convert_i64_s, (ConvertUnsigned, I64, F64) => f64_convert_i64_u,
        (ConvertSigned, F32, I32) => i32_trunc_sat_f32_s, (ConvertUnsigned, F32, I32) => i32_trunc_sat_f32_u,
        (ConvertSigned, F32, I64) => i64_trunc_sat_f32_s, (ConvertUnsigned, F32, I64) => i64_trunc_sat_f32_u,
        (ConvertSigned, F64, I32) => i32_trunc_sat_f64_s, (ConvertUnsigned, F64, I32) => i32_trunc_sat_f64_u,
        (ConvertSigned, F64, I64) => i64_trunc_sat_f64_s, (ConvertUnsigned, F64, I64) => i64_trunc_sat_f64_u,
    }
}

/// Loads `size` bytes at an offset from the address on the stack. Fewer than four are extended with zeros.
pub(super) fn load(code: &mut InstructionSink, ty: Type, size: u8, offset: usize) {
    match (size, ty) {
        (1, _) => code.i32_load8_u(at(offset)),
        (2, _) => code.i32_load16_u(at(offset)),
        (_, Type::I32) => code.i32_load(at(offset)),
        (_, Type::I64) => code.i64_load(at(offset)),
        (_, Type::F32) => code.f32_load(at(offset)),
        (_, Type::F64) => code.f64_load(at(offset)),
    };
}

pub(super) fn store(code: &mut InstructionSink, ty: Type, size: u8, offset: usize) {
    match (size, ty) {
        (1, _) => code.i32_store8(at(offset)),
        (2, _) => code.i32_store16(at(offset)),
        (_, Type::I32) => code.i32_store(at(offset)),
        (_, Type::I64) => code.i64_store(at(offset)),
        (_, Type::F32) => code.f32_store(at(offset)),
        (_, Type::F64) => code.f64_store(at(offset)),
    };
}
