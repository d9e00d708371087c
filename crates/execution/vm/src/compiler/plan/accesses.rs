//! How a load, a store or an atomic finds its elements, and in which pass.

use streamlanes_ir::{Atomic, BinaryOp, Type, UnaryOp};

use super::{Id, Node, Planner};
use crate::code::{Addressing, Kind, Op, Pure};
use crate::compiler::shapes::{Facts, Origin, Shape};

/// With longer steps between lanes, too many strips would lie in two pages.
const LONGEST_STEP: i64 = 128;

/// Its inputs are the base, the index, and for a write the value.
#[derive(Clone, Copy)]
pub(in crate::compiler) struct Access {
    pub op: Op,
    pub addressing: Addressing,
    pub route: Route,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::compiler) enum Route {
    /// The elements of a strip lie this many bytes apart, so one check serves them all.
    Span(usize),
    /// Each lane has an index of its own: 32 bits from one base, or else a whole address.
    Lanes,
}

impl Access {
    pub fn writes(&self) -> bool {
        !matches!(self.op.kind, Kind::Load(_))
    }
}

/// Whether it is one instruction on the old value.
pub(super) fn is_plain_atomic(operation: Atomic, ty: Type) -> bool {
    operation == Atomic::Add || !ty.is_float() && matches!(operation, Atomic::And | Atomic::Or | Atomic::Xor)
}

impl Planner<'_> {
    pub(super) fn access(&mut self, mut addressing: Addressing, op: &Op) -> Id {
        let [mut base, mut index, value] = op.inputs().map(|register| self.read(register));
        let writes = !matches!(op.kind, Kind::Load(_));
        let facts = |id: Id| self.plan.values[id].facts;
        let address = facts(base).join(facts(index));
        let stored = facts(value);
        let origin = address.origin;
        self.plan.stores_local_address |= writes && stored.origin == Origin::Local;

        let step = self.step(addressing, [base, index], origin).filter(|&step| match op.kind {
            Kind::Load(_) => true,
            // Of lanes that store to one address, the last has the last word.
            Kind::Store(_) => step > 0 || address.shape.join(stored.shape) == Shape::Uniform,
            _ => false,
        });
        let shape = if step == Some(0) { address.shape } else { Shape::Varying };
        if step.is_none() {
            let is_narrow = self.plan.values[index].ty.size() == 4
                && self.plan.shape(base).stride() == Some(0)
                && addressing.scale.is_multiple_of(addressing.size.into());
            if !is_narrow {
                index = self.whole_address(addressing, [base, index], op);
                base = self.constant(Type::I64, 0);
                addressing = Addressing { signed: false, scale: 1, offset: 0, ..addressing };
            }
            index = self.spread(index);
        }
        let value = writes.then(|| if step.is_none() { self.spread(value) } else { value });

        if self.strips_store || writes && self.strips_load {
            self.next_pass();
        }
        if shape != Shape::Uniform {
            self.strips_load = true;
            self.strips_store = writes;
        }
        let access = Access { op: *op, addressing, route: step.map_or(Route::Lanes, Route::Span), origin };
        let facts = Facts { origin: self.loaded_origin(op), ..Facts::of(shape) };
        let inputs = [base, index].into_iter().chain(value).collect();
        // An access by lanes is a stage of its own, and a store ends one.
        self.plan.last_stage += usize::from(step.is_none());
        let ty = if addressing.size == 8 { Type::I64 } else { Type::I32 };
        let id = self.push(Node::Access(access), inputs, ty, facts);
        self.plan.last_stage += usize::from(step.is_none());
        id
    }

    /// The bytes from each lane's element to the next, if that is a small constant.
    fn step(&self, addressing: Addressing, [base, index]: [Id; 2], origin: Origin) -> Option<usize> {
        let [base, index] = [self.plan.shape(base).stride()?, self.plan.shape(index).stride()?];
        let step = base + index * i64::from(addressing.scale);
        let size = i64::from(addressing.size);
        if origin == Origin::Local {
            // The lanes' copies of a word lie side by side.
            return ([base, index, size] == [0, 0, 4]).then_some(4);
        }
        let is_plain = base >= 0 && index >= 0 && step <= LONGEST_STEP && step % size == 0;
        is_plain.then_some(step as usize)
    }

    fn whole_address(&mut self, addressing: Addressing, [base, mut index]: [Id; 2], op: &Op) -> Id {
        if self.plan.values[index].ty.size() == 4 {
            let extension = if addressing.signed { UnaryOp::ConvertSigned } else { UnaryOp::ConvertUnsigned };
            index = self.pure(Pure::Unary(extension, Type::I32, Type::I64), vec![index], op);
        }
        // Vectors of 64-bit integers have no quick multiplication.
        let (operator, by) = match addressing.scale {
            scale if scale.is_power_of_two() => (BinaryOp::ShiftLeft, scale.ilog2()),
            scale => (BinaryOp::Multiply, scale),
        };
        let [by, offset] = [by.into(), addressing.offset].map(|bits| self.constant(Type::I64, bits));
        let scaled = self.pure(Pure::Binary(operator, Type::I64), vec![index, by], op);
        let add = Pure::Binary(BinaryOp::Add, Type::I64);
        let start = self.pure(add, vec![base, offset], op);
        self.pure(add, vec![start, scaled], op)
    }
}
