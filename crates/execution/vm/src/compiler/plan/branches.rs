//! Where a segment's lanes go next.

use std::collections::BTreeMap;

use streamlanes_ir::{BinaryOp, Type};

use super::{Condition, Id, Node, Planner};
use crate::code::{self, Exit, Kind, Op, Pure, Segment, ZERO};
use crate::compiler::shapes::{Facts, Shape};

/// A switch is a chain of comparisons here, and a longer one is quicker in the interpreter.
const MOST_CASES: usize = 64;

impl Planner<'_> {
    /// Gives `None` if the interpreter must carry out this exit.
    pub(super) fn leave(&mut self, segment: &Segment, at: usize) -> Option<()> {
        let source = Op {
            kind: Kind::Pure(Pure::Move),
            result: ZERO,
            arguments: [ZERO; 4],
            location: segment.location,
        };
        self.plan.default = match segment.exit {
            Exit::Jump(next) => Some(next),
            Exit::Branch { condition, if_true, if_false } => {
                let condition = self.read(condition);
                self.branch(condition, if_true, if_false, &source);
                Some(if_false)
            }
            Exit::Switch { value, ref cases, default } if cases.len() <= MOST_CASES => {
                let ty = self.register_type(value);
                let value = self.read(value);
                let mut conditions = BTreeMap::new();
                for &(case, target) in cases {
                    let case = self.constant(ty, case);
                    let mut holds = self.pure(Pure::Binary(BinaryOp::Equal, ty), vec![value, case], &source);
                    if let Some(&earlier) = conditions.get(&target) {
                        holds =
                            self.pure(Pure::Binary(BinaryOp::Or, Type::I32), vec![earlier, holds], &source);
                    }
                    conditions.insert(target, holds);
                }
                conditions
                    .into_iter()
                    .for_each(|(target, holds)| self.branch(holds, target, default, &source));
                Some(default)
            }
            Exit::Call { target: code::Target::Extern(id), result, .. }
                if self.target.executable.is_generator(id) && result != ZERO =>
            {
                let ty = self.register_type(result);
                let drawn = self.push(Node::Draw(id), Vec::new(), ty, Facts::of(Shape::Uniform));
                self.write(result, drawn);
                Some(at + 1)
            }
            Exit::Return(_) if self.target.device.is_some() => None,
            _ => return None,
        };
        Some(())
    }

    fn branch(&mut self, condition: Id, target: usize, default: usize, source: &Op) {
        if target != default {
            let is_varying = self.plan.shape(condition) == Shape::Varying;
            let bits = is_varying.then(|| self.lane_bits(condition, source)).flatten();
            self.plan.branches.push((bits.map_or(Condition::NotZero(condition), Condition::Bits), target));
        }
    }

    /// A truth value as bits, if it needs no vectors. `i < n` is nearly always the same in a whole strip.
    fn lane_bits(&mut self, id: Id, source: &Op) -> Option<Id> {
        let value = &self.plan.values[id];
        let (Node::Pure(pure, ..), inputs) = (value.node, value.inputs.clone()) else { return None };
        let constant = |index: usize| self.plan.constant(inputs[index]);
        let (operator, sides) = match pure {
            Pure::Binary(operator, ty @ (Type::I32 | Type::I64)) if operator.is_comparison() => {
                inputs.iter().try_for_each(|&input| self.plan.shape(input).stride().map(drop))?;
                let facts = Facts::of(Shape::Strided(0));
                return Some(self.push(Node::LaneBits(operator, ty), inputs, Type::I32, facts));
            }
            Pure::Binary(operator @ (BinaryOp::And | BinaryOp::Or), Type::I32) => (operator, [0, 1]),
            Pure::Select if constant(2) == Some(0) => (BinaryOp::And, [0, 1]),
            Pure::Select if constant(1) == Some(1) => (BinaryOp::Or, [0, 2]),
            _ => return None,
        };
        let bits =
            sides.into_iter().map(|side| self.lane_bits(inputs[side], source)).collect::<Option<_>>()?;
        Some(self.pure(Pure::Binary(operator, Type::I32), bits, source))
    }
}
