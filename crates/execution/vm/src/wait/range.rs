//! Bounds on what an operation gives, from bounds on its operands.

use streamlanes_ir::{BinaryOp, Math, MemoryType, Type, UnaryOp, eval};

use crate::code::Pure;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Range {
    Point(u64),
    /// The integers from `first` up to `first + span`, going round at the end of their type.
    Integers {
        first: u64,
        span: u64,
    },
    /// The bits of the least and the greatest float. None is NaN.
    Floats(u64, u64),
    Unknown,
}

impl Range {
    pub fn point(self) -> Option<u64> {
        match self {
            Self::Point(value) => Some(value),
            _ => None,
        }
    }

    /// The values of `start + n * step` for `n` in `first..=last`.
    pub fn progression(ty: Type, start: u64, step: u64, first: u64, last: u64) -> Self {
        let step = eval::signed(ty, step);
        let lowest = start.wrapping_add((step as u64).wrapping_mul(if step < 0 { last } else { first }));
        Self::integers(ty, lowest, u128::from(step.unsigned_abs()) * u128::from(last - first))
    }

    pub fn of(pure: Pure, inputs: [Self; 3]) -> Self {
        let range = match (pure, inputs) {
            (_, [Self::Point(a), Self::Point(b), Self::Point(c)]) => {
                pure.evaluate([a, b, c]).map(Self::Point)
            }
            (Pure::Select, [Self::Point(condition), a, b]) => Some(if condition != 0 { a } else { b }),
            (Pure::Unary(operator, from, to), [a, ..]) => unary(operator, from, to, a),
            (Pure::Binary(operator, ty), [a, b, _]) if operator.is_comparison() => {
                compare(operator, ty, a, b)
            }
            (Pure::Binary(operator, ty), [a, b, _]) if ty.is_float() => float_binary(operator, ty, a, b),
            (Pure::Binary(operator, ty), [a, b, _]) => integer_binary(operator, ty, a, b),
            (Pure::Math(Math::Floor | Math::Ceil | Math::Trunc | Math::Round | Math::Rint, ty), [a, ..]) => a
                .ends(ty, true)
                .and_then(|ends| Self::floats(ty, &ends.map(|end| pure.evaluate([end, 0, 0])))),
            _ => None,
        };
        range.unwrap_or(Self::Unknown)
    }

    fn integers(ty: Type, first: u64, span: u128) -> Self {
        match span {
            0 => Self::Point(eval::wrap(ty, first)),
            _ if span >> ty.bits() != 0 => Self::Unknown,
            _ => Self::Integers { first: eval::wrap(ty, first), span: span as u64 },
        }
    }

    fn between(ty: Type, [least, greatest]: [u64; 2]) -> Self {
        Self::integers(ty, least, eval::wrap(ty, greatest.wrapping_sub(least)).into())
    }

    /// The least range that holds all these floats, if they are finite.
    fn floats(ty: Type, corners: &[Option<u64>]) -> Option<Self> {
        let value = |bits| f64::from_bits(eval::unary(UnaryOp::ConvertSigned, ty, Type::F64, bits));
        let mut least = corners[0]?;
        let mut greatest = corners[0]?;
        for &corner in corners {
            let corner = corner.filter(|&corner| value(corner).is_finite())?;
            least = if value(corner).total_cmp(&value(least)).is_lt() { corner } else { least };
            greatest = if value(corner).total_cmp(&value(greatest)).is_gt() { corner } else { greatest };
        }
        Some(if least == greatest { Self::Point(least) } else { Self::Floats(least, greatest) })
    }

    fn first_and_span(self) -> Option<(u64, u128)> {
        match self {
            Self::Point(value) => Some((value, 0)),
            Self::Integers { first, span } => Some((first, span.into())),
            _ => None,
        }
    }

    /// The least and the greatest value. Integers that go round have those of their type.
    fn ends(self, ty: Type, signed: bool) -> Option<[u64; 2]> {
        match self {
            Self::Point(value) => return Some([value; 2]),
            Self::Floats(least, greatest) if ty.is_float() => return Some([least, greatest]),
            _ if ty.is_float() => return None,
            _ => {}
        }
        let bias = u64::from(signed) << (ty.bits() - 1);
        let straight = self
            .first_and_span()
            .filter(|&(first, span)| (u128::from(first ^ bias) + span) >> ty.bits() == 0);
        let (first, span) = straight.unwrap_or((bias, u64::MAX.into()));
        Some([first, eval::wrap(ty, first.wrapping_add(span as u64))])
    }
}

fn unary(operator: UnaryOp, from: Type, to: Type, a: Range) -> Option<Range> {
    let apply = |value| eval::unary(operator, from, to, value);
    match operator {
        UnaryOp::Narrow(ty) => {
            let [least, greatest] = a.ends(from, !matches!(ty, MemoryType::U8 | MemoryType::U16))?;
            (apply(least) == least && apply(greatest) == greatest).then_some(a)
        }
        UnaryOp::Negate | UnaryOp::Not if !from.is_float() => {
            let (first, span) = a.first_and_span()?;
            Some(Range::integers(to, apply(first.wrapping_add(span as u64)), span))
        }
        UnaryOp::Reinterpret | UnaryOp::Not => None,
        _ if (from, to) == (Type::I64, Type::I32) => {
            a.first_and_span().map(|(first, span)| Range::integers(to, first, span))
        }
        _ => {
            let ends = a.ends(from, operator == UnaryOp::ConvertSigned)?.map(apply);
            if to.is_float() { Range::floats(to, &ends.map(Some)) } else { Some(Range::between(to, ends)) }
        }
    }
}

fn compare(operator: BinaryOp, ty: Type, a: Range, b: Range) -> Option<Range> {
    let holds = |operator, a, b| eval::binary(operator, ty, a, b) == Some(1);
    let either = Range::Integers { first: 0, span: 1 };
    if matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual) {
        let apart = match (a.first_and_span(), b.first_and_span()) {
            (Some((a, a_span)), Some((b, b_span))) if !ty.is_float() => {
                let distance = |from: u64, to: u64| u128::from(eval::wrap(ty, to.wrapping_sub(from)));
                distance(a, b) > a_span && distance(b, a) > b_span
            }
            _ => {
                let a = a.ends(ty, true)?;
                let b = b.ends(ty, true)?;
                holds(BinaryOp::Less, a[1], b[0]) || holds(BinaryOp::Less, b[1], a[0])
            }
        };
        return Some(if apart { Range::Point((operator == BinaryOp::NotEqual).into()) } else { either });
    }
    let signed = matches!(operator, BinaryOp::Less | BinaryOp::LessEqual);
    let a = a.ends(ty, signed)?;
    let b = b.ends(ty, signed)?;
    let always = holds(operator, a[1], b[0]);
    let ever = holds(operator, a[0], b[1]);
    Some(if always == ever { Range::Point(always.into()) } else { either })
}

/// Rounding keeps order, so the extremes are at the corners.
fn float_binary(operator: BinaryOp, ty: Type, a: Range, b: Range) -> Option<Range> {
    let a = a.ends(ty, true)?;
    let b = b.ends(ty, true)?;
    let one_sign = (b[0] ^ b[1]) >> (ty.bits() - 1) == 0;
    match operator {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {}
        BinaryOp::Divide if one_sign => {}
        _ => return None,
    }
    Range::floats(ty, &[(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| eval::binary(operator, ty, a[i], b[j])))
}

fn integer_binary(operator: BinaryOp, ty: Type, a: Range, b: Range) -> Option<Range> {
    use BinaryOp::*;
    let apply = |operator, a, b| eval::binary(operator, ty, a, b);
    let at_ends =
        |operator, ends: [u64; 2], b| Some([apply(operator, ends[0], b)?, apply(operator, ends[1], b)?]);
    match (operator, a, b) {
        (Add | Subtract, ..) => {
            let (a, a_span) = a.first_and_span()?;
            let (b, b_span) = b.first_and_span()?;
            let b = if operator == Add { b } else { b.wrapping_add(b_span as u64) };
            Some(Range::integers(ty, apply(operator, a, b)?, a_span + b_span))
        }
        (Multiply | And | Or, Range::Point(_), _) if b.point().is_none() => {
            integer_binary(operator, ty, b, a)
        }
        (Multiply, _, Range::Point(factor)) => {
            let (first, span) = a.first_and_span()?;
            Some(Range::progression(ty, first.wrapping_mul(factor), factor, 0, span as u64))
        }
        (ShiftLeft, _, Range::Point(count)) => {
            integer_binary(Multiply, ty, a, Range::Point(apply(ShiftLeft, 1, count)?))
        }
        (ShiftRight | ShiftRightUnsigned, _, Range::Point(count)) => {
            Some(Range::between(ty, at_ends(operator, a.ends(ty, operator == ShiftRight)?, count)?))
        }
        (Divide | DivideUnsigned, _, Range::Point(divisor)) if eval::signed(ty, divisor) > 0 => {
            Some(Range::between(ty, at_ends(operator, a.ends(ty, operator == Divide)?, divisor)?))
        }
        (Remainder | RemainderUnsigned, _, Range::Point(divisor)) if eval::signed(ty, divisor) > 0 => {
            let ends = a.ends(ty, operator == Remainder)?;
            let [low, high] =
                at_ends(if operator == Remainder { Divide } else { DivideUnsigned }, ends, divisor)?;
            (low == high).then_some(Range::between(ty, at_ends(operator, ends, divisor)?))
        }
        (And, _, Range::Point(mask)) if mask.wrapping_add(1).is_power_of_two() => {
            integer_binary(RemainderUnsigned, ty, a, Range::Point(mask + 1))
                .or(Some(Range::between(ty, [0, mask])))
        }
        (Or, _, Range::Point(0)) => Some(a),
        (Or, Range::Integers { first: 0, span: 1 }, Range::Point(1)) => Some(b),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;

    fn holds(range: Range, ty: Type, value: u64) -> bool {
        match range {
            Range::Point(point) => point == value,
            Range::Integers { first, span } => eval::wrap(ty, value.wrapping_sub(first)) <= span,
            Range::Floats(least, greatest) => [(least, value), (value, greatest)]
                .iter()
                .all(|&(a, b)| eval::binary(BinaryOp::LessEqual, ty, a, b) == Some(1)),
            Range::Unknown => true,
        }
    }

    #[test]
    fn a_range_holds_every_value_that_the_operation_gives() {
        use BinaryOp::*;
        let edge =
            || (0..4_u64, -40..40_i64).prop_map(|(quarter, near)| (quarter << 30).wrapping_add_signed(near));
        let operand = || (edge(), prop_oneof![Just(0), 0..60_u64, 0..1_u64 << 32], any::<u64>());
        let config = ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
        let check = |operands: [(u64, u64, u64); 2]| {
            for ty in [Type::I32, Type::I64] {
                let [a, b] = operands.map(|(first, span, _)| Range::integers(ty, first, span.into()));
                let [x, y] =
                    operands.map(|(first, span, pick)| eval::wrap(ty, first.wrapping_add(pick % (span + 1))));
                let comparisons = [Equal, NotEqual, Less, LessUnsigned, LessEqual, LessEqualUnsigned];
                let divisions = [Divide, DivideUnsigned, Remainder, RemainderUnsigned];
                let others = [Add, Subtract, Multiply, And, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned];
                let binaries =
                    comparisons.iter().chain(&divisions).chain(&others).map(|&it| (Pure::Binary(it, ty), ty));
                let conversions = [Type::I32, Type::I64, Type::F32].into_iter().flat_map(|to| {
                    [UnaryOp::ConvertSigned, UnaryOp::ConvertUnsigned].map(|it| (Pure::Unary(it, ty, to), to))
                });
                for (pure, to) in binaries.chain(conversions) {
                    let range = Range::of(pure, [a, b, Range::Point(0)]);
                    let value = pure.evaluate([x, y, 0]);
                    prop_assert!(
                        value.is_none_or(|value| holds(range, to, value)),
                        "{pure:?} gave {range:?}"
                    );
                }
            }
            Ok(())
        };
        TestRunner::new(config).run(&[operand(), operand()], check).unwrap();
    }
}
