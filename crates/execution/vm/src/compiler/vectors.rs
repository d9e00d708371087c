//! The WebAssembly instructions for pure operations on vectors.

use streamlanes_ir::{BinaryOp, Bits, Math, MemoryType, Type, UnaryOp};

use super::assembler::{Assembler, ENTRY, Instruction, Shorthand};
use super::scalars::scalar_instructions;
use crate::code::Pure;
use crate::linking;

#[derive(Clone, Copy)]
pub(super) enum VectorForm {
    /// One instruction on all the operands.
    Plain(Instruction),
    /// Sets all bits of the lanes in which it holds.
    Compare(Instruction),
    /// Takes its count as one number.
    Shift(Instruction),
    /// Makes two wide lanes from the two low narrow ones.
    Widen(Instruction),
    /// Is applied to two vectors of wide lanes. These words of the results are the narrow lanes.
    Narrow(Instruction, [u8; 4]),
    /// Of 32-bit integers, for which there is no instruction.
    Divide {
        signed: bool,
        remainder: bool,
    },
    /// The low and the high two products.
    MultiplyHigh(Instruction, Instruction),
    /// `fmin` or `fmax`.
    Extreme,
    Select,
    /// A scalar instruction for each lane.
    ByLane(Instruction),
}

/// `by_one_number` says that all lanes have the same second operand.
pub(super) fn vector_form(pure: Pure, by_one_number: bool) -> Option<VectorForm> {
    true_vector_form(pure, by_one_number)
        .or_else(|| scalar_instructions(pure).filter(|_| !pure.is_integer_division()).map(VectorForm::ByLane))
}

fn true_vector_form(pure: Pure, by_one_number: bool) -> Option<VectorForm> {
    use {Type::*, VectorForm::*};
    match pure {
        Pure::Binary(operator, ty) if operator.is_comparison() => comparison(operator, ty).map(Compare),
        Pure::Binary(operator, I32) if operator.is_division() => Some(Divide {
            signed: matches!(operator, BinaryOp::Divide | BinaryOp::Remainder),
            remainder: matches!(operator, BinaryOp::Remainder | BinaryOp::RemainderUnsigned),
        }),
        Pure::Binary(operator, ty) => arithmetic(operator, ty)
            .map(Plain)
            .or_else(|| shift(operator, ty).filter(|_| by_one_number).map(Shift)),
        Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned, I64, I32) => {
            Some(Narrow(|code| code, [0, 2, 4, 6]))
        }
        Pure::Unary(operator, from, to) => {
            let apply = unary(operator, from, to)?;
            Some(match (from.size(), to.size()) {
                (4, 8) => Widen(apply),
                (8, 4) => Narrow(apply, [0, 1, 4, 5]),
                _ => Plain(apply),
            })
        }
        Pure::Math(Math::Min | Math::Max, _) => Some(Extreme),
        Pure::Math(Math::Fma, ty) => multiply_add(ty).map(Plain),
        Pure::Math(function, ty) => math(function, ty).map(Plain),
        Pure::Bits(Bits::MultiplyHigh, I32) => Some(MultiplyHigh(
            |code| code.i64x2_extmul_low_i32x4_s(),
            |code| code.i64x2_extmul_high_i32x4_s(),
        )),
        Pure::Bits(Bits::MultiplyHighUnsigned, I32) => Some(MultiplyHigh(
            |code| code.i64x2_extmul_low_i32x4_u(),
            |code| code.i64x2_extmul_high_i32x4_u(),
        )),
        Pure::Select => Some(Select),
        _ => None,
    }
}

fn arithmetic(operator: BinaryOp, ty: Type) -> Option<Instruction> {
    use {BinaryOp::*, Type::*};
    instruction_table! { (operator, ty);
        (Add, I32) => i32x4_add, (Add, I64) => i64x2_add, (Add, F32) => f32x4_add, (Add, F64) => f64x2_add,
        (Subtract, I32) => i32x4_sub, (Subtract, I64) => i64x2_sub, (Subtract, F32) => f32x4_sub, (Subtract, F64) => f64x2_sub,
        (Multiply, I32) => i32x4_mul, (Multiply, I64) => i64x2_mul, (Multiply, F32) => f32x4_mul, (Multiply, F64) => f64x2_mul,
        (Divide, F32) => f32x4_div, (Divide, F64) => f64x2_div,
        (And, I32 | I64) => v128_and, (Or, I32 | I64) => v128_or, (Xor, I32 | I64) => v128_xor,
    }
}

fn shift(operator: BinaryOp, ty: Type) -> Option<Instruction> {
    use {BinaryOp::*, Type::*};
    instruction_table! { (operator, ty);
        (ShiftLeft, I32) => i32x4_shl, (ShiftRight, I32) => i32x4_shr_s, (ShiftRightUnsigned, I32) => i32x4_shr_u,
        (ShiftLeft, I64) => i64x2_shl, (ShiftRight, I64) => i64x2_shr_s, (ShiftRightUnsigned, I64) => i64x2_shr_u,
    }
}

fn comparison(operator: BinaryOp, ty: Type) -> Option<Instruction> {
    use {BinaryOp::*, Type::*};
    instruction_table! { (operator, ty);
        (Equal, I32) => i32x4_eq, (Equal, I64) => i64x2_eq, (Equal, F32) => f32x4_eq, (Equal, F64) => f64x2_eq,
        (NotEqual, I32) => i32x4_ne, (NotEqual, I64) => i64x2_ne, (NotEqual, F32) => f32x4_ne, (NotEqual, F64) => f64x2_ne,
        (Less, I32) => i32x4_lt_s, (Less, I64) => i64x2_lt_s, (Less, F32) => f32x4_lt, (Less, F64) => f64x2_lt,
        (LessEqual, I32) => i32x4_le_s, (LessEqual, I64) => i64x2_le_s, (LessEqual, F32) => f32x4_le, (LessEqual, F64) => f64x2_le,
        (LessUnsigned, I32) => i32x4_lt_u, (LessEqualUnsigned, I32) => i32x4_le_u,
    }
}

fn unary(operator: UnaryOp, from: Type, to: Type) -> Option<Instruction> {
    use {Type::*, UnaryOp::*};
    instruction_table! { (operator, from, to);
        (Negate, I32, I32) => i32x4_neg, (Negate, F32, F32) => f32x4_neg, (Negate, F64, F64) => f64x2_neg,
        (Negate, I64, I64) => i64x2_neg, (Not, I32 | I64, _) => v128_not,
        (Narrow(MemoryType::U16), I32, I32) => i32_const(0xffff) i32x4_splat v128_and,
        (Narrow(MemoryType::I16), I32, I32) => i32_const(16) i32x4_shl i32_const(16) i32x4_shr_s,
        (Narrow(MemoryType::U8), I32, I32) => i32_const(0xff) i32x4_splat v128_and,
        (Narrow(MemoryType::I8), I32, I32) => i32_const(24) i32x4_shl i32_const(24) i32x4_shr_s,
        (ConvertSigned, I32, I64) => i64x2_extend_low_i32x4_s, (ConvertUnsigned, I32, I64) => i64x2_extend_low_i32x4_u,
        (ConvertSigned, I32, F32) => f32x4_convert_i32x4_s, (ConvertUnsigned, I32, F32) => f32x4_convert_i32x4_u,
        (ConvertSigned, I32, F64) => f64x2_convert_low_i32x4_s, (ConvertUnsigned, I32, F64) => f64x2_convert_low_i32x4_u,
        (ConvertUnsigned, F32, I32) => i32x4_trunc_sat_f32x4_u,
        (ConvertSigned, F32, I32) => i32x4_trunc_sat_f32x4_s, (ConvertSigned, F64, I32) => i32x4_trunc_sat_f64x2_s_zero,
        (ConvertSigned, F32, F64) => f64x2_promote_low_f32x4, (ConvertSigned, F64, F32) => f32x4_demote_f64x2_zero,
    }
}

fn math(function: Math, ty: Type) -> Option<Instruction> {
    instruction_table! { (function, ty);
        (Math::Abs, Type::F32) => f32x4_abs, (Math::Abs, Type::F64) => f64x2_abs,
        (Math::Sqrt, Type::F32) => f32x4_sqrt, (Math::Sqrt, Type::F64) => f64x2_sqrt,
        (Math::Floor, Type::F32) => f32x4_floor, (Math::Floor, Type::F64) => f64x2_floor,
        (Math::Ceil, Type::F32) => f32x4_ceil, (Math::Ceil, Type::F64) => f64x2_ceil,
        (Math::Trunc, Type::F32) => f32x4_trunc, (Math::Trunc, Type::F64) => f64x2_trunc,
        (Math::Rint, Type::F32) => f32x4_nearest, (Math::Rint, Type::F64) => f64x2_nearest,
    }
}

/// Relaxed SIMD's multiply-add, where that rounds only once.
pub(super) fn multiply_add(ty: Type) -> Option<Instruction> {
    instruction_table! { (ty, linking::fuses(multiply_add_probe));
        (Type::F32, true) => f32x4_relaxed_madd, (Type::F64, true) => f64x2_relaxed_madd,
    }
}

/// Gives 1 if the last bit of (1 + 2^-12)^2 is still there after the rest has been taken away.
fn multiply_add_probe() -> Vec<u8> {
    let factor = 1.0 + 2_f32.powi(-12);
    let rest = 1.0 + 2_f32.powi(-11);
    let mut assembler = Assembler::default();
    let mut code = assembler.code();
    // Adding the parameter, which is 0, keeps a compiler from working it out by rules of its own.
    for operand in [factor, factor, -rest] {
        code.local_get(ENTRY).pointer_to_i32().i32_const(operand.to_bits() as i32).i32_add().i32x4_splat();
    }
    code.f32x4_relaxed_madd().i32x4_extract_lane(0).i32_const(0).i32_ne();
    assembler.finish()
}
