//! The machine instructions behind each operation, as `tests/conformance/mechanisms` and `nvcc`'s output show them.

use streamlanes_ir::{BinaryOp, Bits, Collective, Effect, Math, Native, Type, UnaryOp};

use crate::code::Pure;

/// The cycles from one simple instruction to the next that depends on it. All latencies here are in such cycles.
pub(crate) const STEP: f64 = 4.0;

/// Warp instructions: all, and those for each unit of which an SM has few.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Instructions {
    pub issue: f64,
    pub logic: f64,
    pub multiply: f64,
    pub double: f64,
    pub special: f64,
    /// Turns at the crossbar of shared memory, for shuffles.
    pub passes: f64,
}

impl Instructions {
    pub fn add(&mut self, other: Self, times: f64) {
        self.issue += other.issue * times;
        self.logic += other.logic * times;
        self.multiply += other.multiply * times;
        self.double += other.double * times;
        self.special += other.special * times;
        self.passes += other.passes * times;
    }

    /// The cycles that one warp needs to start them all.
    pub fn cycles(&self) -> f64 {
        self.issue.max(2.0 * self.logic.max(self.multiply).max(self.double)).max(8.0 * self.special)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Price {
    pub instructions: Instructions,
    pub latency: f64,
    /// It has a branch to a slow path, and nothing is moved across that.
    pub branches: bool,
}

impl Price {
    pub fn new(issue: f64, latency: f64) -> Self {
        Self { instructions: Instructions { issue, ..Instructions::default() }, latency, branches: false }
    }

    fn with(mut self, change: impl FnOnce(&mut Instructions)) -> Self {
        change(&mut self.instructions);
        self
    }

    pub fn logic(issue: f64) -> Self {
        Self::new(issue, STEP + issue - 0.5).with(|it| it.logic = issue)
    }

    pub fn multiply(issue: f64, latency: f64) -> Self {
        Self::new(issue, latency).with(|it| it.multiply = issue)
    }

    fn special(issue: f64, special: f64, latency: f64) -> Self {
        Self::new(issue, latency).with(|it| it.special = special)
    }

    fn double(issue: f64, double: f64, latency: f64) -> Self {
        Self::new(issue, latency).with(|it| it.double = double)
    }

    fn branching(self) -> Self {
        Self { branches: true, ..self }
    }
}

/// What is known of an operation's right operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Constant(u64),
    /// It has been divided by before, so that its reciprocal is at hand.
    Familiar,
    Unknown,
}

const CONVERSION: f64 = 17.0;

pub(super) fn of_pure(pure: Pure, right: Operand) -> Price {
    use BinaryOp::*;
    let words = |ty: Type| f64::from(ty.size() / 4);
    match pure {
        Pure::Move | Pure::Unary(UnaryOp::Negate | UnaryOp::Reinterpret, ..) | Pure::Math(Math::Abs, _) => {
            Price::default()
        }
        Pure::Unary(UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned, from, to) => match (from, to) {
            (Type::I32 | Type::I64, Type::I32 | Type::I64) => Price::default(),
            (Type::I32, Type::F32) => Price::logic(1.0),
            _ => Price::special(1.0, 1.0, CONVERSION),
        },
        Pure::Unary(_, ty, _) => Price::logic(words(ty)),
        Pure::Select => Price::logic(1.0),
        Pure::Binary(operator, ty) if operator.is_division() => division(operator, ty, right),
        Pure::Binary(_, Type::F64) | Pure::Math(Math::Fma, Type::F64) => Price::double(1.0, 1.0, 2.0 * STEP),
        Pure::Binary(Add | Subtract, Type::I64) => Price::new(2.0, 1.5 * STEP),
        Pure::Binary(Add | Subtract, _) | Pure::Binary(Multiply, Type::F32) | Pure::Math(Math::Fma, _) => {
            Price::new(1.0, STEP)
        }
        Pure::Binary(Multiply, Type::I64) if !matches!(right, Operand::Constant(..0x8000_0000)) => {
            Price::multiply(4.0, 10.0)
        }
        Pure::Binary(Multiply | ShiftLeft, ty) => Price::multiply(words(ty), STEP),
        Pure::Binary(_, ty) => Price::logic(words(ty)),
        Pure::Bits(Bits::MultiplyHigh | Bits::MultiplyHighUnsigned, ty) => {
            Price::multiply(2.0 * words(ty) * words(ty), 10.0)
        }
        Pure::Bits(_, ty) => Price::special(words(ty), words(ty), CONVERSION),
        Pure::Math(Math::Pow, ty) if right == Operand::Constant(two(ty)) => of_math(Math::Exp, ty),
        Pure::Math(function, ty) => of_math(function, ty),
    }
}

fn two(ty: Type) -> u64 {
    if ty == Type::F32 { 2_f32.to_bits().into() } else { 2_f64.to_bits() }
}

fn division(operator: BinaryOp, ty: Type, divisor: Operand) -> Price {
    let signed = f64::from(matches!(operator, BinaryOp::Divide | BinaryOp::Remainder));
    let remainder = f64::from(matches!(operator, BinaryOp::Remainder | BinaryOp::RemainderUnsigned));
    let words = f64::from(ty.size() / 4);
    match (ty, divisor) {
        // A power of two has no fraction, and an exact reciprocal.
        (Type::F32, Operand::Constant(bits)) if bits.trailing_zeros() >= 23 => Price::new(1.0, STEP),
        (Type::F64, Operand::Constant(bits)) if bits.trailing_zeros() >= 52 => {
            Price::double(1.0, 1.0, 2.0 * STEP)
        }
        (Type::F32, _) => Price::special(13.0, 1.9, 57.0).branching(),
        (Type::F64, _) => Price::double(24.0, 9.0, 118.0).branching(),
        (_, Operand::Constant(bits)) if bits.is_power_of_two() => {
            let steps = 1.0 + signed * (1.0 + remainder);
            Price { latency: steps * STEP, ..Price::logic(steps * words) }
        }
        (_, Operand::Constant(_)) => {
            Price::multiply((2.0 + remainder) * words * words, 20.0 + STEP * remainder)
                .with(|it| it.issue += 2.0 + signed)
        }
        (Type::I32, Operand::Familiar) => {
            Price::new(13.0 + 6.0 * signed, 50.0 + 8.0 * signed).with(|it| it.logic = 5.0 + 3.0 * signed)
        }
        (Type::I32, _) => {
            Price::special(22.0 + 7.0 * signed, 3.0, 118.0).with(|it| it.logic = 7.0 + 4.0 * signed)
        }
        // This is for operands that fit in 32 bits. The probe sees how often they do not.
        _ => Price::special(24.0, 3.0, 140.0).branching(),
    }
}

pub(super) fn of_math(function: Math, ty: Type) -> Price {
    use Math::*;
    let single = match function {
        Abs | Min | Max | CopySign | Fma => return Price::logic(if ty == Type::F32 { 1.0 } else { 3.0 }),
        Floor | Ceil | Trunc | Rint => return Price::special(1.0, 1.0, CONVERSION),
        Round => return Price::special(3.0, 1.0, CONVERSION + 2.0 * STEP),
        Exp2 => Price::special(4.0, 1.0, 38.0),
        Exp | Exp10 => Price::special(9.0, 1.0, 43.0),
        Sqrt => Price::special(12.0, 1.0, 56.0).branching(),
        Tanh | Sinh | Cosh | Expm1 | Cbrt | NextAfter | Hypot => Price::special(18.0, 2.0, 60.0),
        Erf => Price::special(27.0, 1.0, 62.0),
        Log | Log2 | Log10 | Log1p => Price::new(27.0, 80.0),
        Asin | Acos | Atan => Price::special(27.0, 1.0, 92.0),
        Sin | Cos => Price::special(28.0, 1.0, 88.0).branching(),
        Fmod | Remainder => Price::special(33.0, 2.0, 180.0).branching(),
        Tan | Atan2 | Asinh | Acosh | Atanh | Erfc => Price::special(46.0, 2.0, 195.0).branching(),
        Pow | Tgamma | Lgamma => Price::special(76.0, 2.0, 210.0).branching(),
    };
    if ty == Type::F32 {
        return single;
    }
    let double = match function {
        Sqrt => Price::double(26.0, 9.0, 90.0),
        Exp | Exp2 | Exp10 => Price::double(38.0, 16.0, 142.0),
        Sin | Cos => Price::double(54.0, 18.0, 215.0),
        Log | Log2 | Log10 | Log1p => Price::double(95.0, 34.0, 270.0),
        _ => Price::double(
            3.0 * single.instructions.issue,
            1.2 * single.instructions.issue,
            3.1 * single.latency,
        ),
    };
    double.branching()
}

/// For one result of this type.
pub(super) fn of_native(native: Native, ty: Type) -> Price {
    match (native, ty) {
        (Native::Free, _) => Price::default(),
        (Native::Simple, _) => Price::new(1.0, STEP + 1.0),
        (Native::Paired, _) => Price::new(0.5, STEP + 1.0),
        (Native::Special, Type::F64) => Price::double(18.0, 6.0, 66.0).branching(),
        (Native::Special, _) => Price::special(3.5, 1.0, 34.0),
    }
}

pub(super) fn of_collective(collective: Collective) -> Price {
    match collective {
        Collective::Shuffle => Price::new(1.0, 26.0).with(|it| it.passes = 1.0),
        // A scheduler passes a warp through a barrier no faster than through a special function.
        Collective::SyncThreads | Collective::SyncThreadsCount => Price::special(1.0, 1.0, 20.0),
        Collective::SyncGrid => Price::new(50.0, 2000.0),
        Collective::Ballot => Price::new(1.0, 14.0),
        Collective::SyncWarp | Collective::ActiveMask => Price::new(1.0, STEP),
    }
}

pub(super) fn of_effect(effect: Effect) -> Price {
    match effect {
        Effect::DeviceMalloc | Effect::DeviceFree => Price::new(50.0, 2000.0),
        Effect::Printf => Price::new(500.0, 20_000.0),
        Effect::DeclareRead | Effect::DeclareWrite | Effect::Step | Effect::Show => Price::default(),
        Effect::Fence => Price::new(1.0, 500.0).branching(),
        _ => Price::new(1.0, STEP),
    }
}

/// Whether one instruction does both, if nothing else needs the first's result.
pub(super) fn fuses(first: Pure, second: Pure) -> bool {
    use BinaryOp::*;
    match (first, second) {
        (Pure::Binary(first, _), Pure::Binary(second, ty)) => match (first, second) {
            (Multiply | ShiftLeft, Add | Subtract) => true,
            (Add | Subtract, Add | Subtract) => !ty.is_float(),
            (And | Or | Xor, And | Or | Xor | Equal | NotEqual) => true,
            (first, And | Or | Equal | NotEqual) if first.is_comparison() => true,
            _ => false,
        },
        (Pure::Unary(UnaryOp::Not, ..), Pure::Binary(And | Or | Xor, _)) => true,
        _ => false,
    }
}

/// The floating-point operations that a thread does for it, as a profiler would count them.
pub(super) fn flops(pure: Pure) -> Option<(Type, f64)> {
    match pure {
        Pure::Binary(operator, ty) if ty.is_float() && !operator.is_comparison() => Some((ty, 1.0)),
        Pure::Math(Math::Fma, ty) => Some((ty, 2.0)),
        Pure::Math(function, ty) => Some((ty, (of_math(function, ty).instructions.issue - 3.0).max(0.0))),
        _ => None,
    }
}
