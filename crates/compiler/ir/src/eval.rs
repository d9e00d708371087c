//! What each pure operation computes, on the bits of its operands.
//!
//! Values are held as in [`Operand::Constant`](crate::Operand::Constant). The constant evaluator,
//! the optimizer and the executor all call these, so they cannot disagree. The simple ones are
//! always inlined: with a constant operator and type, each becomes one machine instruction.

use crate::{Atomic, BinaryOp, Bits, Math, MemoryType, Type, UnaryOp, elementary};

#[inline(always)]
pub fn as_f32(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline(always)]
pub fn from_f32(value: f32) -> u64 {
    u64::from(value.to_bits())
}

/// Drops the bits that a value of this type does not have.
#[inline(always)]
pub fn wrap(ty: Type, bits: u64) -> u64 {
    if ty.size() == 4 { u64::from(bits as u32) } else { bits }
}

/// An integer's value when read as signed.
#[inline(always)]
pub fn signed(ty: Type, bits: u64) -> i64 {
    if ty.size() == 4 { i64::from(bits as i32) } else { bits as i64 }
}

/// The value that a load gives, from the little-endian bytes at its address.
#[inline(always)]
pub fn extend(ty: MemoryType, bits: u64) -> u64 {
    match ty {
        MemoryType::I8 => u64::from(bits as i8 as u32),
        MemoryType::U8 => u64::from(bits as u8),
        MemoryType::I16 => u64::from(bits as i16 as u32),
        MemoryType::U16 => u64::from(bits as u16),
        _ => wrap(ty.register_type(), bits),
    }
}

#[inline(always)]
pub fn unary(operator: UnaryOp, from: Type, to: Type, value: u64) -> u64 {
    match operator {
        UnaryOp::Negate if from.is_float() => value ^ (1 << (from.bits() - 1)),
        UnaryOp::Negate => wrap(from, value.wrapping_neg()),
        UnaryOp::Not => wrap(from, !value),
        UnaryOp::Narrow(ty) => extend(ty, value),
        UnaryOp::ConvertSigned => convert(from, to, value, true),
        UnaryOp::ConvertUnsigned => convert(from, to, value, false),
        UnaryOp::Reinterpret => value,
    }
}

#[inline(always)]
fn convert(from: Type, to: Type, bits: u64, is_signed: bool) -> u64 {
    macro_rules! cast {
        ($value:expr) => {
            match (to, is_signed) {
                (Type::I32, true) => u64::from($value as i32 as u32),
                (Type::I32, false) => u64::from($value as u32),
                (Type::I64, true) => $value as i64 as u64,
                (Type::I64, false) => $value as u64,
                (Type::F32, _) => from_f32($value as f32),
                (Type::F64, _) => ($value as f64).to_bits(),
            }
        };
    }
    match (from, is_signed) {
        (Type::I32, true) => cast!(bits as i32),
        (Type::I32, false) => cast!(bits as u32),
        (Type::I64, true) => cast!(bits as i64),
        (Type::I64, false) => cast!(bits),
        (Type::F32, _) => cast!(as_f32(bits)),
        (Type::F64, _) => cast!(f64::from_bits(bits)),
    }
}

/// `ty` is the type of the operands. Gives `None` only for an integer division by zero.
#[inline(always)]
pub fn binary(operator: BinaryOp, ty: Type, left: u64, right: u64) -> Option<u64> {
    use BinaryOp::*;
    macro_rules! integer {
        ($unsigned:ty, $signed:ty) => {{
            let a = left as $unsigned;
            let b = right as $unsigned;
            let signed_a = a as $signed;
            let signed_b = b as $signed;
            u64::from(match operator {
                Divide | DivideUnsigned | Remainder | RemainderUnsigned if b == 0 => return None,
                Add => a.wrapping_add(b),
                Subtract => a.wrapping_sub(b),
                Multiply => a.wrapping_mul(b),
                Divide => signed_a.wrapping_div(signed_b) as $unsigned,
                DivideUnsigned => a / b,
                Remainder => signed_a.wrapping_rem(signed_b) as $unsigned,
                RemainderUnsigned => a % b,
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                ShiftLeft => a.wrapping_shl(right as u32),
                ShiftRight => signed_a.wrapping_shr(right as u32) as $unsigned,
                ShiftRightUnsigned => a.wrapping_shr(right as u32),
                Equal => (a == b).into(),
                NotEqual => (a != b).into(),
                Less => (signed_a < signed_b).into(),
                LessUnsigned => (a < b).into(),
                LessEqual => (signed_a <= signed_b).into(),
                LessEqualUnsigned => (a <= b).into(),
            })
        }};
    }
    macro_rules! float {
        ($read:path, $write:path, $remainder:path) => {{
            let a = $read(left);
            let b = $read(right);
            match operator {
                Add => $write(a + b),
                Subtract => $write(a - b),
                Multiply => $write(a * b),
                Divide | DivideUnsigned => $write(a / b),
                Remainder | RemainderUnsigned => $write($remainder(a, b)),
                Equal => (a == b).into(),
                NotEqual => (a != b).into(),
                Less | LessUnsigned => (a < b).into(),
                LessEqual | LessEqualUnsigned => (a <= b).into(),
                // `verify` refuses these for floats.
                And | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned => 0,
            }
        }};
    }
    Some(match ty {
        Type::I32 => integer!(u32, i32),
        Type::I64 => integer!(u64, i64),
        Type::F32 => float!(as_f32, from_f32, libm::fmodf),
        Type::F64 => float!(f64::from_bits, f64::to_bits, libm::fmod),
    })
}

/// Arguments past [`Math::arity`] are ignored.
#[inline(always)]
pub fn math(function: Math, ty: Type, arguments: [u64; 3]) -> u64 {
    if ty == Type::F32 && elementary::has_series(function, as_f32(arguments[0])) {
        return from_f32(elementary::series(function, as_f32(arguments[0])));
    }
    macro_rules! table {
        ($($variant:ident => $single:ident $double:ident ($($index:literal),*)),* $(,)?) => {
            match (function, ty) {$(
                (Math::$variant, Type::F32) => from_f32(libm::$single($(as_f32(arguments[$index])),*)),
                (Math::$variant, _) => libm::$double($(f64::from_bits(arguments[$index])),*).to_bits(),
            )*}
        };
    }
    table! {
        Sqrt => sqrtf sqrt (0), Cbrt => cbrtf cbrt (0), Abs => fabsf fabs (0),
        Floor => floorf floor (0), Ceil => ceilf ceil (0), Trunc => truncf trunc (0),
        Round => roundf round (0), Rint => rintf rint (0),
        Sin => sinf sin (0), Cos => cosf cos (0), Tan => tanf tan (0),
        Asin => asinf asin (0), Acos => acosf acos (0), Atan => atanf atan (0),
        Sinh => sinhf sinh (0), Cosh => coshf cosh (0), Tanh => tanhf tanh (0),
        Asinh => asinhf asinh (0), Acosh => acoshf acosh (0), Atanh => atanhf atanh (0),
        Exp => expf exp (0), Exp2 => exp2f exp2 (0), Exp10 => exp10f exp10 (0), Expm1 => expm1f expm1 (0),
        Log => logf log (0), Log2 => log2f log2 (0), Log10 => log10f log10 (0), Log1p => log1pf log1p (0),
        Erf => erff erf (0), Erfc => erfcf erfc (0),
        Tgamma => tgammaf tgamma (0), Lgamma => lgammaf lgamma (0),
        Pow => powf pow (0, 1), Atan2 => atan2f atan2 (0, 1), Hypot => hypotf hypot (0, 1),
        Fmod => fmodf fmod (0, 1), Remainder => remainderf remainder (0, 1),
        Min => fminf fmin (0, 1), Max => fmaxf fmax (0, 1), CopySign => copysignf copysign (0, 1),
        NextAfter => nextafterf nextafter (0, 1), Fma => fmaf fma (0, 1, 2),
    }
}

/// Only the multiplications read `right`. Zero has as many leading and trailing zeros as bits.
#[inline(always)]
pub fn bits(function: Bits, ty: Type, left: u64, right: u64) -> u64 {
    let width = ty.bits();
    match function {
        Bits::CountOnes => left.count_ones().into(),
        Bits::LeadingZeros => (left.leading_zeros() - (64 - width)).into(),
        Bits::TrailingZeros => left.trailing_zeros().min(width).into(),
        Bits::Reverse => left.reverse_bits() >> (64 - width),
        Bits::MultiplyHigh => {
            wrap(ty, ((i128::from(signed(ty, left)) * i128::from(signed(ty, right))) >> width) as u64)
        }
        Bits::MultiplyHighUnsigned => ((u128::from(left) * u128::from(right)) >> width) as u64,
    }
}

/// What an atomic operation leaves in memory that held `old`. Only a swap reads `expected`.
#[inline(always)]
pub fn atomic(operation: Atomic, ty: Type, old: u64, value: u64, expected: u64) -> u64 {
    let apply = |operator, left, right| binary(operator, ty, left, right).unwrap_or(0);
    let replace_if = |condition| if condition { value } else { old };
    match operation {
        Atomic::Add => apply(BinaryOp::Add, old, value),
        Atomic::Exchange => value,
        Atomic::Min => replace_if(apply(BinaryOp::Less, value, old) != 0),
        Atomic::MinUnsigned => old.min(value),
        Atomic::Max => replace_if(apply(BinaryOp::Less, old, value) != 0),
        Atomic::MaxUnsigned => old.max(value),
        Atomic::And => old & value,
        Atomic::Or => old | value,
        Atomic::Xor => old ^ value,
        Atomic::Increment if old >= value => 0,
        Atomic::Increment => old + 1,
        Atomic::Decrement if old == 0 || old > value => value,
        Atomic::Decrement => old - 1,
        Atomic::CompareAndSwap => replace_if(old == expected),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUS_ONE: u64 = 0xffff_ffff;

    #[test]
    fn integers_wrap_within_their_width() {
        assert_eq!(binary(BinaryOp::Add, Type::I32, MINUS_ONE, 2), Some(1));
        assert_eq!(binary(BinaryOp::Divide, Type::I32, 1 << 31, MINUS_ONE), Some(1 << 31));
        assert_eq!(binary(BinaryOp::ShiftRight, Type::I32, 1 << 31, 63), Some(MINUS_ONE));
        assert_eq!(binary(BinaryOp::Remainder, Type::I64, 1, 0), None);
        assert_eq!(unary(UnaryOp::Narrow(MemoryType::I8), Type::I32, Type::I32, 0x1ff), MINUS_ONE);
    }

    #[test]
    fn conversions_extend_and_saturate() {
        assert_eq!(unary(UnaryOp::ConvertSigned, Type::I32, Type::I64, MINUS_ONE), u64::MAX);
        assert_eq!(unary(UnaryOp::ConvertUnsigned, Type::I32, Type::I64, MINUS_ONE), MINUS_ONE);
        assert_eq!(unary(UnaryOp::ConvertSigned, Type::F32, Type::I32, from_f32(1e20)), 0x7fff_ffff);
        assert_eq!(unary(UnaryOp::ConvertSigned, Type::F64, Type::I32, f64::NAN.to_bits()), 0);
        assert_eq!(unary(UnaryOp::Negate, Type::F32, Type::F32, 0), from_f32(-0.0));
    }

    #[test]
    fn intrinsics_follow_cuda() {
        assert_eq!(bits(Bits::LeadingZeros, Type::I32, 0, 0), 32);
        assert_eq!(bits(Bits::Reverse, Type::I32, 1, 0), 1 << 31);
        assert_eq!(bits(Bits::MultiplyHigh, Type::I32, MINUS_ONE, 5), MINUS_ONE);
        assert_eq!(atomic(Atomic::Increment, Type::I32, 7, 7, 0), 0);
        assert_eq!(atomic(Atomic::Decrement, Type::I32, 0, 7, 0), 7);
        assert_eq!(atomic(Atomic::Min, Type::I32, 3, MINUS_ONE, 0), MINUS_ONE);
        assert_eq!(math(Math::Pow, Type::F32, [from_f32(2.0), from_f32(5.0), 0]), from_f32(32.0));
    }
}
