//! Separates the constant part of an address from the rest: `a[i + 1]` is `a[i]` and 4 bytes.

use crate::algebra::Facts;
use streamlanes_ir::*;

const MAX_DEPTH: u32 = 6;
/// A constant is taken out of a 32-bit index only if it is this small. The address then changes only
/// where that index overflows, which C leaves undefined.
const MAX_INDEX_DISTANCE: u64 = 1 << 20;

/// What is left to compute.
pub enum Term {
    Value(Operand),
    /// From `I32` to `I64`, as signed.
    Widened(Box<Term>),
    Binary(BinaryOp, Box<[Term; 2]>),
}

/// `None` if the address has no constant part.
pub fn split(facts: &Facts, address: Operand) -> Option<(Term, i64)> {
    split_within(facts, address, MAX_DEPTH)
}

fn split_within(facts: &Facts, value: Operand, depth: u32) -> Option<(Term, i64)> {
    let depth = depth.checked_sub(1)?;
    let ty = facts.function.operand_type(value);
    let part = |operand| split_within(facts, operand, depth).unwrap_or((Term::Value(operand), 0));
    let (term, distance) = match *facts.definition(value)? {
        Operation::Binary(BinaryOp::Add, left, Operand::Constant(_, bits)) => {
            let (term, distance) = part(left);
            (term, distance.wrapping_add(bits as i64))
        }
        Operation::Binary(BinaryOp::Add, left, right) => {
            let (left, first) = part(left);
            let (right, second) = part(right);
            (Term::Binary(BinaryOp::Add, Box::new([left, right])), first.wrapping_add(second))
        }
        Operation::Binary(operator @ (BinaryOp::Multiply | BinaryOp::ShiftLeft), left, right) => {
            let bits = right.constant()?;
            let (term, distance) = split_within(facts, left, depth)?;
            let scaled = eval::binary(operator, ty, distance as u64, bits)?;
            (Term::Binary(operator, Box::new([term, Term::Value(right)])), scaled as i64)
        }
        Operation::Unary(UnaryOp::ConvertSigned, index)
            if (facts.function.operand_type(index), ty) == (Type::I32, Type::I64) =>
        {
            let (term, distance) = split_within(facts, index, depth)?;
            (distance.unsigned_abs() <= MAX_INDEX_DISTANCE)
                .then(|| (Term::Widened(Box::new(term)), distance))?
        }
        _ => return None,
    };
    Some((term, eval::signed(ty, distance as u64))).filter(|&(_, distance)| distance != 0)
}
