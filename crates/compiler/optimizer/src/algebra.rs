//! Identities that give a simpler operation for the same value. Floats are never reassociated.

use streamlanes_ir::Operand::Constant;
use streamlanes_ir::Operation::{Binary, Move, Select, Unary};
use streamlanes_ir::{BinaryOp::*, UnaryOp::*, *};

/// What is known of the registers that are assigned once.
pub struct Facts<'a> {
    pub function: &'a Function,
    pub definitions: &'a [Option<Operation>],
}

const ZERO: Operand = Constant(Type::I32, 0);
const ONE: Operand = Constant(Type::I32, 1);

impl<'a> Facts<'a> {
    pub fn definition(&self, operand: Operand) -> Option<&'a Operation> {
        self.definitions.get(operand.register()?.index())?.as_ref()
    }

    /// One step towards the simplest form of an operation whose result has type `ty`.
    pub fn rewrite(&self, operation: &Operation, ty: Type) -> Option<Operation> {
        match *operation {
            Unary(operator, value) => self.unary(operator, value, ty),
            Binary(operator, left, right) => match self.function.operand_type(left) {
                Type::F32 | Type::F64 => float_binary(operator, left, right),
                _ if operator.is_comparison() => self.comparison(operator, left, right),
                _ => self.arithmetic(operator, left, right, ty),
            },
            Select { condition, if_true, if_false } => self.select(condition, if_true, if_false),
            _ => None,
        }
    }

    /// What a condition really tests, and whether it holds when that is zero.
    pub fn condition(&self, condition: Operand) -> (Operand, bool) {
        match self.definition(condition) {
            Some(&Binary(operator @ (Equal | NotEqual), value, ZERO)) => (value, operator == Equal),
            _ => (condition, false),
        }
    }

    fn is_boolean(&self, value: Operand) -> bool {
        let is_comparison =
            |value| matches!(self.definition(value), Some(Binary(test, ..)) if test.is_comparison());
        let is_plain = |value| is_comparison(value) || value == ZERO || value == ONE;
        match self.definition(value) {
            Some(&Select { if_true: a, if_false: b, .. } | &Binary(And | Or, a, b)) => {
                is_plain(a) && is_plain(b)
            }
            _ => is_plain(value),
        }
    }

    fn unary(&self, operator: UnaryOp, value: Operand, to: Type) -> Option<Operation> {
        let from = self.function.operand_type(value);
        Some(match (operator, self.definition(value)) {
            (ConvertSigned | ConvertUnsigned | Reinterpret, _) if from == to => Move(value),
            (Narrow(ty), _) if ty.size() == 4 || self.is_boolean(value) => Move(value),
            (Narrow(ty), Some(&Unary(Narrow(inner), _) | &Operation::Load { ty: inner, .. }))
                if ty == inner =>
            {
                Move(value)
            }
            (Narrow(ty), Some(&Unary(Narrow(inner), original))) if ty.size() <= inner.size() => {
                Unary(operator, original)
            }
            (Negate | Not | Reinterpret, Some(&Unary(inner, original))) if inner == operator => {
                Move(original)
            }
            (ConvertSigned | ConvertUnsigned, Some(&Unary(ConvertSigned | ConvertUnsigned, original)))
                if (self.function.operand_type(original), from, to) == (Type::I32, Type::I64, Type::I32) =>
            {
                Move(original)
            }
            _ => return None,
        })
    }

    fn comparison(&self, operator: BinaryOp, left: Operand, right: Operand) -> Option<Operation> {
        let is_address =
            matches!(self.definition(left), Some(Operation::SlotAddress(_) | Operation::SymbolAddress(_)));
        let truth = |holds: bool| Move(if holds { ONE } else { ZERO });
        Some(match (operator, left, right) {
            _ if left == right => truth(matches!(operator, Equal | LessEqual | LessEqualUnsigned)),
            (Equal | NotEqual, Constant(..), _) => Binary(operator, right, left),
            (Equal | NotEqual, _, Constant(_, 0)) if is_address => truth(operator == NotEqual),
            (LessUnsigned, _, Constant(_, 0)) => truth(false),
            (LessEqualUnsigned, Constant(_, 0), _) => truth(true),
            (NotEqual, _, ZERO) if self.is_boolean(left) => Move(left),
            (Equal, _, ZERO) => return self.opposite(left),
            _ => return None,
        })
    }

    /// The comparison that holds exactly when the one that gave `value` does not.
    fn opposite(&self, value: Operand) -> Option<Operation> {
        let &Binary(operator, left, right) = self.definition(value)? else { return None };
        Some(match operator {
            Equal => Binary(NotEqual, left, right),
            NotEqual => Binary(Equal, left, right),
            // With a NaN, neither order holds.
            _ if self.function.operand_type(left).is_float() => return None,
            Less => Binary(LessEqual, right, left),
            LessEqual => Binary(Less, right, left),
            LessUnsigned => Binary(LessEqualUnsigned, right, left),
            LessEqualUnsigned => Binary(LessUnsigned, right, left),
            _ => return None,
        })
    }

    fn arithmetic(&self, operator: BinaryOp, left: Operand, right: Operand, ty: Type) -> Option<Operation> {
        let constant = |bits| Constant(ty, eval::wrap(ty, bits));
        let associates = matches!(operator, Add | Multiply | And | Or | Xor);
        let Constant(_, bits) = right else {
            return Some(match (operator, self.definition(left)) {
                _ if associates && left.constant().is_some() => Binary(operator, right, left),
                (Subtract | Xor, _) if left == right => Move(constant(0)),
                (And | Or, _) if left == right => Move(left),
                (Subtract, Some(&Binary(Add, base, distance))) if base == right => Move(distance),
                _ => return None,
            });
        };
        let all_ones = right == constant(u64::MAX);
        Some(match (operator, bits) {
            (Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, 0) => Move(left),
            (Multiply | Divide | DivideUnsigned, 1) => Move(left),
            (Multiply | And, 0) | (Remainder, 1) => Move(constant(0)),
            (And, _) if all_ones || (bits & 1 == 1 && self.is_boolean(left)) => Move(left),
            (Xor, 1) if self.is_boolean(left) => Binary(Equal, left, ZERO),
            (Subtract, _) => Binary(Add, left, constant(bits.wrapping_neg())),
            (DivideUnsigned, _) if bits.is_power_of_two() => {
                Binary(ShiftRightUnsigned, left, constant(bits.trailing_zeros().into()))
            }
            (RemainderUnsigned, _) if bits.is_power_of_two() => Binary(And, left, constant(bits - 1)),
            _ => match *self.definition(left)? {
                Binary(inner, value, Constant(_, first)) if associates && inner == operator => {
                    Binary(operator, value, constant(eval::binary(operator, ty, first, bits)?))
                }
                _ => return None,
            },
        })
    }

    fn select(&self, condition: Operand, if_true: Operand, if_false: Operand) -> Option<Operation> {
        Some(match self.condition(condition) {
            (Constant(_, bits), false) => Move(if bits != 0 { if_true } else { if_false }),
            _ if if_true == if_false => Move(if_true),
            (tested, true) => Select { condition: tested, if_true: if_false, if_false: if_true },
            (tested, false) if tested != condition => Select { condition: tested, if_true, if_false },
            _ if (if_true, if_false) == (ONE, ZERO) => Binary(NotEqual, condition, ZERO),
            _ if (if_true, if_false) == (ZERO, ONE) => Binary(Equal, condition, ZERO),
            _ => return None,
        })
    }
}

/// Dividing by a power of two is exactly multiplying by its reciprocal.
fn float_binary(operator: BinaryOp, left: Operand, right: Operand) -> Option<Operation> {
    let (Divide, Constant(ty, bits)) = (operator, right) else { return None };
    let divisor = f64::from_bits(eval::unary(ConvertSigned, ty, Type::F64, bits));
    let is_exact = divisor.to_bits() << 12 == 0 && (1e-30..1e30).contains(&divisor.abs());
    let reciprocal = eval::unary(ConvertSigned, Type::F64, ty, divisor.recip().to_bits());
    is_exact.then_some(Binary(Multiply, left, Constant(ty, reciprocal)))
}
