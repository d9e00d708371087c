//! The WebAssembly instructions for pure operations on vectors.
//!
//! Each of these has a vector loop in the interpreter too, so both use the same fuel.

use streamlanes_ir::{BinaryOp, Math, MemoryType, Type, UnaryOp};

use super::Instruction;
use crate::code::Pure;

#[derive(Clone, Copy)]
pub(crate) enum VectorForm {
    Unary(Instruction),
    Binary(Instruction),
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
}

#[inline]
pub(crate) fn vector_form(pure: Pure) -> Option<VectorForm> {
    use {Type::*, VectorForm::*};
    match pure {
        Pure::Binary(operator, ty) if operator.is_comparison() => comparison(operator, ty).map(Compare),
        Pure::Binary(operator, I32) if operator.is_division() => Some(Divide {
            signed: matches!(operator, BinaryOp::Divide | BinaryOp::Remainder),
            remainder: matches!(operator, BinaryOp::Remainder | BinaryOp::RemainderUnsigned),
        }),
        Pure::Binary(operator, ty) => {
            arithmetic(operator, ty).map(Binary).or_else(|| shift(operator, ty).map(Shift))
        }
        Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned, I64, I32) => {
            Some(Narrow(|code| code, [0, 2, 4, 6]))
        }
        Pure::Unary(operator, from, to) => {
            let apply = unary(operator, from, to)?;
            Some(match (from.size(), to.size()) {
                (4, 8) => Widen(apply),
                (8, 4) => Narrow(apply, [0, 1, 4, 5]),
                _ => Unary(apply),
            })
        }
        Pure::Math(function, ty) => math(function, ty).map(Unary),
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
        (Not, I32, I32) => v128_not,
        (Narrow(MemoryType::U8), I32, I32) => i32_const(0xff) i32x4_splat v128_and,
        (Narrow(MemoryType::I8), I32, I32) => i32_const(24) i32x4_shl i32_const(24) i32x4_shr_s,
        (ConvertSigned, I32, I64) => i64x2_extend_low_i32x4_s, (ConvertUnsigned, I32, I64) => i64x2_extend_low_i32x4_u,
        (ConvertSigned, I32, F32) => f32x4_convert_i32x4_s, (ConvertUnsigned, I32, F32) => f32x4_convert_i32x4_u,
        (ConvertSigned, I32, F64) => f64x2_convert_low_i32x4_s, (ConvertUnsigned, I32, F64) => f64x2_convert_low_i32x4_u,
        (ConvertSigned, F32, I32) => i32x4_trunc_sat_f32x4_s, (ConvertSigned, F64, I32) => i32x4_trunc_sat_f64x2_s_zero,
        (ConvertSigned, F32, F64) => f64x2_promote_low_f32x4, (ConvertSigned, F64, F32) => f32x4_demote_f64x2_zero,
    }
}

fn math(function: Math, ty: Type) -> Option<Instruction> {
    instruction_table! { (function, ty);
        (Math::Abs, Type::F32) => f32x4_abs, (Math::Abs, Type::F64) => f64x2_abs,
        (Math::Sqrt, Type::F32) => f32x4_sqrt, (Math::Sqrt, Type::F64) => f64x2_sqrt,
    }
}
