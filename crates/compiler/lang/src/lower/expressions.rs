//! Lowering expressions.

use ir::{Operand, Operation, Side};

use super::builder::{Builder, int, long};
use super::globals::TABLE_HEADER_BYTES;
use crate::common::*;

impl Builder<'_, '_> {
    /// Whether the expression needs a place to be built in.
    pub fn is_object(&self, value: &Expr) -> bool {
        !value.is_glvalue() && self.compiler().is_aggregate(value.ty)
    }

    pub fn type_of(&self, value: &Expr) -> ir::Type {
        if value.is_glvalue() { ir::Type::I64 } else { self.compiler().register_type(value.ty) }
    }

    pub fn discard(&mut self, value: &Expr) {
        self.value(value);
    }

    /// A scalar's value, or the address of anything else.
    pub fn value(&mut self, value: &Expr) -> Operand {
        self.deeper(|this| this.evaluate(value)).unwrap_or_else(|| Operand::Constant(self.type_of(value), 0))
    }

    fn evaluate(&mut self, value: &Expr) -> Operand {
        if self.is_object(value) {
            return match &value.kind {
                Kind::Load(object) => self.value(object),
                _ => self.in_temporary(value),
            };
        }
        let ty = self.type_of(value);
        self.at = value.at;
        let operation = match &value.kind {
            Kind::Constant(bits) => return Operand::Constant(ty, *bits),
            Kind::IsDevice => return int((self.side == Side::Device).into()),
            Kind::This => return self.this,
            Kind::VariadicArguments => return self.variadic_arguments,
            Kind::Bound(id) => return self.bound.get(id).copied().unwrap_or(Operand::Constant(ty, 0)),
            Kind::Variable(variable) => return self.variable_address(*variable),
            Kind::String(bytes) => Operation::SymbolAddress(self.linker.string(bytes, value.at)),
            Kind::Function(function) => Operation::SymbolAddress(
                self.linker.function_address(*function, self.side, value.at, self.blame),
            ),
            Kind::TypeInfo(of) => Operation::SymbolAddress(self.linker.type_info(*of, value.at)),
            Kind::VirtualTable(class, index) => {
                let table = self.linker.virtual_table(*class, *index, self.side, value.at, self.blame);
                Operation::Binary(BinaryOp::Add, self.symbol_address(table), long(TABLE_HEADER_BYTES))
            }
            Kind::Load(object) => {
                let (address, offset) = self.address(object);
                let volatile = object.ty.is_volatile();
                Operation::Load { ty: self.memory_type(value), address, offset, volatile }
            }
            Kind::Offset(operand, bytes) => {
                let base = self.value(operand);
                return self.add(base, *bytes);
            }
            Kind::BitField(unit, _) => return self.value(unit),
            Kind::Unary(operator, operand) => Operation::Unary(*operator, self.value(operand)),
            Kind::Binary { operator, left, right, swapped } => {
                let first = self.value(left);
                let second = self.value(right);
                if *swapped {
                    Operation::Binary(*operator, second, first)
                } else {
                    Operation::Binary(*operator, first, second)
                }
            }
            _ => return self.value_with_effects(value),
        };
        self.at = value.at;
        self.compute(ty, operation)
    }

    fn value_with_effects(&mut self, value: &Expr) -> Operand {
        match &value.kind {
            Kind::Assign { target, value } => {
                self.note_assignment(target, value);
                return self.assign(target, value);
            }
            Kind::Call(call) => return self.call(call, None, value),
            Kind::Materialize(temporary) => {
                let address = self.in_temporary(temporary);
                self.destroy_temporary_later(address, temporary.ty);
                return address;
            }
            Kind::StackAllocate { bytes, reused } => return self.stack_allocate(bytes, *reused),
            Kind::CopyBytes(operands) | Kind::FillBytes(operands) => {
                let [to, from, bytes] = operands.each_ref().map(|operand| self.value(operand));
                self.at = value.at;
                let is_copy = matches!(value.kind, Kind::CopyBytes(_));
                self.effect(if is_copy {
                    Operation::CopyBytes { to, from, bytes }
                } else {
                    Operation::FillBytes { to, byte: from, bytes }
                });
                return to;
            }
            Kind::Emplace { address, value } => {
                let address = self.value(address);
                self.initialize(address, value);
            }
            Kind::Repeat { element, first, count, stride, body } => {
                self.repeat(*element, [first, count], *stride, body)
            }
            Kind::Conditional(..) if !value.ty.is_void() => {
                let result = self.output.add_register(self.type_of(value));
                self.through(value, &mut |this, arm| {
                    let bits = this.value(arm);
                    this.set(
                        result,
                        if arm.ty.is_void() { Operand::Constant(this.type_of(value), 0) } else { bits },
                    );
                });
                return Operand::Register(result);
            }
            _ => {
                let mut result = Operand::Constant(self.type_of(value), 0);
                self.through(value, &mut |this, last| result = this.value(last));
                return result;
            }
        }
        long(0)
    }

    /// Lowers what leads up to the part or parts that give an expression's result, and hands on those.
    fn through(&mut self, value: &Expr, result: &mut dyn FnMut(&mut Self, &Expr)) {
        match &value.kind {
            Kind::Comma(first, second) => {
                self.discard(first);
                result(self, second);
            }
            Kind::Let(id, bound, body) => {
                let operand = self.value(bound);
                self.bound.insert(*id, operand);
                result(self, body);
            }
            Kind::Statements(statements, last) => self.full_expression(|this| {
                statements.iter().for_each(|statement| this.statement(statement));
                result(this, last);
            }),
            Kind::Conditional(condition, if_true, if_false) => {
                let [then, otherwise, done] = [(); 3].map(|()| self.new_block());
                self.branch(condition, then, otherwise);
                self.conditional_depth += 1;
                for (block, arm) in [(then, if_true), (otherwise, if_false)] {
                    self.start(block);
                    result(self, arm);
                    self.jump(done);
                }
                self.conditional_depth -= 1;
                self.start(done);
            }
            _ => {}
        }
    }

    fn memory_type(&self, value: &Expr) -> MemoryType {
        self.compiler().memory_type(value.ty).filter(|_| !value.is_glvalue()).unwrap_or(MemoryType::I64)
    }

    /// The address of an object, with a constant part kept apart.
    fn address(&mut self, object: &Expr) -> (Operand, i64) {
        match &object.kind {
            Kind::Offset(base, bytes) => (self.value(base), *bytes),
            _ => (self.value(object), 0),
        }
    }

    fn in_temporary(&mut self, value: &Expr) -> Operand {
        let layout = self.compiler().layout(value.ty);
        let address = self.temporary(layout.size, layout.align);
        self.initialize(address, value);
        address
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> Operand {
        let source = self.value(value);
        let (address, offset) = self.address(target);
        self.at = target.at;
        if self.is_object(value) {
            let to = self.add(address, offset);
            self.copy(to, source, value.ty);
            return to;
        }
        self.effect(Operation::Store {
            ty: self.memory_type(value),
            address,
            offset,
            value: source,
            volatile: target.ty.is_volatile(),
        });
        self.add(address, offset)
    }

    fn copy(&mut self, to: Operand, from: Operand, ty: Type) {
        let bytes = self.compiler().data_size(ty);
        if bytes > 0 {
            self.effect(Operation::CopyBytes { to, from, bytes: long(bytes) });
        }
    }

    pub fn initialize(&mut self, address: Operand, value: &Expr) {
        match &value.kind {
            Kind::Build { place, zeroed, steps } => {
                let bytes = self.compiler().data_size(value.ty);
                if *zeroed && bytes > 0 {
                    self.effect(Operation::FillBytes { to: address, byte: int(0), bytes: long(bytes) });
                }
                self.bound.insert(*place, address);
                steps.iter().for_each(|step| self.discard(step));
            }
            _ if value.ty.is_void() => self.discard(value),
            _ if !self.is_object(value) => {
                let bits = self.value(value);
                self.effect(Operation::Store {
                    ty: self.memory_type(value),
                    address,
                    offset: 0,
                    value: bits,
                    volatile: false,
                });
            }
            Kind::Load(object) => {
                let from = self.value(object);
                self.copy(address, from, value.ty);
            }
            Kind::Call(call) => drop(self.call(call, Some(address), value)),
            _ => {
                self.through(value, &mut |this, last| _ = this.deeper(|this| this.initialize(address, last)))
            }
        }
    }

    fn repeat(&mut self, element: BindingId, operands: [&Expr; 2], stride: i64, body: &Expr) {
        let [first, count] = operands.map(|operand| self.value(operand));
        let index = self.output.add_register(ir::Type::I64);
        let header = self.new_block();
        self.set(index, long(0));
        self.start(header);
        let more = self.compute(
            ir::Type::I32,
            Operation::Binary(BinaryOp::LessUnsigned, Operand::Register(index), count),
        );
        let (inside, done) = self.fork(more);
        self.start(inside);
        let bytes = self.compute(
            ir::Type::I64,
            Operation::Binary(BinaryOp::Multiply, Operand::Register(index), long(stride as u64)),
        );
        let address = self.compute(ir::Type::I64, Operation::Binary(BinaryOp::Add, first, bytes));
        self.bound.insert(element, address);
        self.full_expression(|this| this.discard(body));
        self.emit(Some(index), Operation::Binary(BinaryOp::Add, Operand::Register(index), long(1)));
        self.jump(header);
        self.start(done);
    }

    /// Stack memory is released only on return, so an array declared in a loop keeps what it has.
    fn stack_allocate(&mut self, bytes: &Expr, reused: bool) -> Operand {
        let bytes = self.value(bytes);
        if !reused || !self.is_in_loop() {
            return self.compute(ir::Type::I64, Operation::StackAllocate { bytes });
        }
        let [address, capacity] = [(); 2].map(|()| self.register_starting_at_zero(ir::Type::I64));
        let is_short = self.compute(
            ir::Type::I32,
            Operation::Binary(BinaryOp::LessUnsigned, Operand::Register(capacity), bytes),
        );
        let (grow, done) = self.fork(is_short);
        self.start(grow);
        self.emit(Some(capacity), Operation::Binary(BinaryOp::Add, Operand::Register(capacity), bytes));
        self.emit(Some(address), Operation::StackAllocate { bytes: Operand::Register(capacity) });
        self.start(done);
        Operand::Register(address)
    }
}
