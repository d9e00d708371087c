//! Folds the arithmetic of `a[i]` into the access, which saves three operations on 64 bits.

use rustc_hash::FxHashMap;
use streamlanes_ir::{BinaryOp, Type, UnaryOp};

use super::lower::Draft;
use super::{Exit, Kind, Op, Pure, Register, ZERO};

/// `base + index * scale + offset`, where a missing register is [`ZERO`].
#[derive(Clone, Copy, Default)]
struct Sum {
    base: Register,
    index: Register,
    signed: bool,
    scale: u32,
    offset: u64,
}

/// What is known at one point of a segment.
struct Facts<'a> {
    constants: &'a [Option<u64>],
    /// For each register, the step at which it was last written.
    written: Vec<usize>,
    sums: FxHashMap<Register, Sum>,
}

pub(super) fn fold(draft: &mut Draft) {
    let written = vec![0; draft.types.len()];
    let mut facts = Facts { constants: &draft.constants, written, sums: FxHashMap::default() };
    let mut step = 0;
    let mut joins = vec![false; draft.segments.len()];
    for (at, segment) in draft.segments.iter().enumerate() {
        for target in segment.exit.successors(at) {
            joins[target] |= !matches!(segment.exit, Exit::Jump(next) if next == at + 1);
        }
    }
    for (segment, joins) in draft.segments.iter_mut().zip(joins) {
        // What is known holds on across a cut, such as that before an atomic operation.
        if joins {
            facts.sums.clear();
        }
        for op in &mut segment.ops {
            step += 1;
            if let Kind::Load(addressing) | Kind::Store(addressing) | Kind::Atomic(_, _, addressing) =
                &mut op.kind
            {
                let sum = facts.sum(op.arguments[0]);
                (op.arguments[0], op.arguments[1]) = (sum.base, sum.index);
                addressing.signed = sum.signed;
                addressing.scale = sum.scale;
                addressing.offset = addressing.offset.wrapping_add(sum.offset);
            }
            if op.result != ZERO {
                match facts.derive(op).filter(|_| draft.types[op.result] == Type::I64) {
                    Some(sum) => facts.sums.insert(op.result, sum),
                    None => facts.sums.remove(&op.result),
                };
                facts.written[op.result] = step;
            }
        }
    }
}

impl Facts<'_> {
    fn plain(&self, register: Register) -> Sum {
        match self.constants[register] {
            Some(offset) if (offset as i64).unsigned_abs() < 1 << 31 => Sum { offset, ..Sum::default() },
            _ => Sum { base: register, ..Sum::default() },
        }
    }

    fn sum(&self, register: Register) -> Sum {
        let holds = |sum: &&Sum| {
            [sum.base, sum.index].iter().all(|&part| self.written[part] < self.written[register])
        };
        self.sums.get(&register).filter(holds).copied().unwrap_or_else(|| self.plain(register))
    }

    fn derive(&self, op: &Op) -> Option<Sum> {
        let (Kind::Pure(pure), [a, b, _]) = (op.kind, op.inputs()) else { return None };
        match pure {
            Pure::Move => Some(self.sum(a)),
            Pure::Unary(operator @ (UnaryOp::ConvertSigned | UnaryOp::ConvertUnsigned), Type::I32, _) => {
                Some(Sum { index: a, signed: operator == UnaryOp::ConvertSigned, scale: 1, ..Sum::default() })
            }
            Pure::Binary(BinaryOp::Add, _) => (add(self.sum(a), self.sum(b)))
                .or_else(|| add(self.plain(a), self.sum(b)))
                .or_else(|| add(self.plain(a), self.plain(b))),
            Pure::Binary(BinaryOp::Multiply, _) => match (self.constants[a], self.constants[b]) {
                (_, Some(factor)) => self.times(a, factor),
                (factor, None) => self.times(b, factor?),
            },
            Pure::Binary(BinaryOp::ShiftLeft, _) => self.times(a, 1 << (self.constants[b]? % 64)),
            _ => None,
        }
    }

    fn times(&self, register: Register, factor: u64) -> Option<Sum> {
        let sum = as_index(self.sum(register)).or_else(|| as_index(self.plain(register)))?;
        let scale = sum.scale.checked_mul(u32::try_from(factor).ok()?)?;
        Some(Sum { scale, offset: sum.offset.wrapping_mul(factor), ..sum })
    }
}

/// The same sum without a base.
fn as_index(sum: Sum) -> Option<Sum> {
    match (sum.base, sum.index) {
        (ZERO, _) => Some(sum),
        (index, ZERO) => Some(Sum { base: ZERO, index, signed: false, scale: 1, ..sum }),
        _ => None,
    }
}

fn add(left: Sum, right: Sum) -> Option<Sum> {
    let right = if left.base == ZERO { right } else { as_index(right)? };
    let indexed = match (left.index, right.index) {
        (_, ZERO) => left,
        (ZERO, _) => right,
        _ => return None,
    };
    Some(Sum { base: left.base.max(right.base), offset: left.offset.wrapping_add(right.offset), ..indexed })
}
