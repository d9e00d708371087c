//! What is known of a value in all the lanes of a block, before the kernel runs.

use streamlanes_ir::{BinaryOp, Type, UnaryOp, eval};

use crate::code::Pure;

/// Larger strides could overflow within a strip.
const LONGEST_STRIDE: i64 = 1 << 20;

/// How a value differs between the running lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Uniform,
    /// A number for each strip, which grows by this much from each lane to the next.
    Strided(i64),
    Varying,
}

/// The memory that a value points into, if it is a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Unknown,
    /// Probably the shared variable with this window. Each access still checks that.
    Shared(u32),
    Mixed,
    /// Perhaps local memory, where one address means another word in each lane.
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub shape: Shape,
    pub(super) origin: Origin,
    /// Whether the value in each strip's first lane is a multiple of the strip's length.
    pub is_round: bool,
    /// Whether its stride also holds from each strip to the next.
    pub is_affine: bool,
}

/// What must be checked as the code runs, for a result to have its shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    /// The operand does not wrap between the first running lane and the last.
    NoWrap,
    NotNegative,
}

impl Shape {
    pub fn stride(self) -> Option<i64> {
        match self {
            Self::Uniform => Some(0),
            Self::Strided(stride) => Some(stride),
            Self::Varying => None,
        }
    }

    fn strided(stride: Option<i64>) -> Self {
        stride.filter(|it| it.unsigned_abs() <= LONGEST_STRIDE as u64).map_or(Self::Varying, Self::Strided)
    }

    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.stride() == other.stride() => Self::Strided(0),
            _ => Self::Varying,
        }
    }
}

impl Origin {
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Shared(a), Self::Shared(b)) if a != b => Self::Mixed,
            _ => self.max(other),
        }
    }
}

impl Facts {
    pub(super) fn of(shape: Shape) -> Self {
        Self { shape, origin: Origin::Unknown, is_round: false, is_affine: shape == Shape::Uniform }
    }

    /// Whether one number, that of lane 0, stands for it in the whole block.
    pub fn is_block_wide(self) -> bool {
        self.shape == Shape::Uniform || self.is_affine && self.shape != Shape::Varying
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self {
            shape: self.shape.join(other.shape),
            origin: self.origin.join(other.origin),
            is_round: self.is_round && other.is_round,
            is_affine: self.is_affine && other.is_affine,
        }
    }
}

/// An operand's facts, and its value if that is constant.
pub(super) type Operand = (Facts, Option<u64>);

/// The facts of a result, which is then the operation on the first lanes of the operands unless it is varying.
pub(super) fn apply(pure: Pure, operands: &[Operand], strip: usize) -> (Facts, Option<Guard>) {
    let all = operands.iter().fold(Facts::of(Shape::Uniform), |all, (facts, _)| all.join(*facts));
    let (shape, guard) = match all.shape {
        Shape::Uniform | Shape::Strided(0) => (all.shape, None),
        _ => strided_result(pure, operands, strip).unwrap_or((Shape::Varying, None)),
    };
    let round = |index: usize| operands[index].0.is_round;
    let is_round = match pure {
        Pure::Binary(BinaryOp::Add | BinaryOp::Subtract, Type::I32 | Type::I64) => round(0) && round(1),
        Pure::Binary(BinaryOp::Multiply, Type::I32 | Type::I64) => round(0) || round(1),
        Pure::Binary(BinaryOp::ShiftLeft, ty) => {
            round(0) || operands[1].1.is_some_and(|by| by % u64::from(ty.bits()) >= strip.ilog2().into())
        }
        Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned, from, to) => {
            round(0) && !from.is_float() && !to.is_float()
        }
        _ => false,
    };
    let is_linear = match pure {
        Pure::Binary(operator, _) => {
            matches!(operator, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::ShiftLeft)
        }
        _ => true,
    };
    let is_affine = all.is_affine && (shape == Shape::Uniform || is_linear && shape != Shape::Varying);
    (Facts { shape, origin: all.origin, is_round, is_affine }, guard)
}

fn strided_result(pure: Pure, operands: &[Operand], strip: usize) -> Option<(Shape, Option<Guard>)> {
    use {BinaryOp::*, Type::*, UnaryOp::*};
    let a = operands[0].0.shape.stride()?;
    let stride = match pure {
        Pure::Unary(ConvertSigned | ConvertUnsigned, I32, I64) => {
            return Some((Shape::Strided(a), Some(Guard::NoWrap)));
        }
        Pure::Unary(ConvertSigned | ConvertUnsigned, I64, I32) => Some(a),
        Pure::Unary(Negate | Not, I32 | I64, _) => Some(-a),
        Pure::Binary(operator, ty @ (I32 | I64)) => {
            let b = operands[1].0.shape.stride()?;
            let constant = |index: usize| operands[index].1.map(|bits| eval::signed(ty, bits));
            let power = || constant(1).and_then(|by| 1_i64.checked_shl(by as u32 % ty.bits()));
            // A divisor that is a multiple of the strip leaves its lanes together, as in `threadIdx.x / 32`.
            let keeps_strips = |divisor: Option<i64>| {
                a == 1 && operands[0].0.is_round && divisor.is_some_and(|it| it > 0 && it % strip as i64 == 0)
            };
            let guard = matches!(operator, Divide | Remainder).then_some(Guard::NotNegative);
            let modulus = constant(1).and_then(|bits| bits.checked_add(1)).filter(|it| it.count_ones() == 1);
            match operator {
                Add => Some(a + b),
                Subtract => Some(a - b),
                Multiply => constant(1).map_or_else(|| b.checked_mul(constant(0)?), |by| a.checked_mul(by)),
                ShiftLeft => a.checked_mul(power()?),
                ShiftRight | ShiftRightUnsigned if keeps_strips(power()) => Some(0),
                And if keeps_strips(modulus) => Some(1),
                Divide | DivideUnsigned if keeps_strips(constant(1)) => {
                    return Some((Shape::Strided(0), guard));
                }
                Remainder | RemainderUnsigned if keeps_strips(constant(1)) => {
                    return Some((Shape::Strided(1), guard));
                }
                _ => None,
            }
        }
        _ => None,
    };
    Some((Shape::strided(stride), None))
}
