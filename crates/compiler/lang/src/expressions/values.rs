//! Building blocks of the tree: loads, stores, temporaries and scalar conversions.

use ir::eval;

use crate::common::*;

impl Compiler {
    /// A node for the result of a function or a cast that is declared as `ty`.
    pub fn of_declared_type(&self, kind: Kind, ty: Type, at: Pos) -> Expr {
        match self.shape(ty) {
            Shape::Reference(referent) => lvalue(kind, referent, at),
            Shape::RvalueReference(referent) if self.is_function(referent) => lvalue(kind, referent, at),
            Shape::RvalueReference(referent) => node(kind, referent, Category::Xvalue, at),
            _ => prvalue(kind, ty.bare(), at),
        }
    }

    /// The number that the bits of an integer type stand for.
    pub fn integer_value(&self, bits: u64, ty: Type) -> i64 {
        let memory = self.memory_type(ty).unwrap_or(MemoryType::I64);
        let bits = eval::extend(memory, bits);
        if self.is_signed(ty) { eval::signed(memory.register_type(), bits) } else { bits as i64 }
    }

    pub fn integer_constant(&self, value: i64, ty: Type, at: Pos) -> Expr {
        constant(eval::extend(self.memory_type(ty).unwrap_or(MemoryType::I64), value as u64), ty, at)
    }

    /// Evaluates `value` once, for any number of uses in `body`.
    pub fn with_value(
        &mut self,
        value: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        match &value.kind {
            Kind::Constant(_) | Kind::Variable(_) | Kind::Bound(_) | Kind::This => body(self, value),
            Kind::BitField(unit, bits) => {
                let id = self.new_binding();
                let body = body(self, like(&value, Kind::BitField(like(unit, Kind::Bound(id)), *bits)))?;
                Ok(like(&body, Kind::Let(id, unit.clone(), body.clone())))
            }
            _ => {
                let id = self.new_binding();
                let body = body(self, like(&value, Kind::Bound(id)))?;
                Ok(like(&body, Kind::Let(id, value, body.clone())))
            }
        }
    }

    /// A prvalue that is initialized by steps, which are given a pointer to it.
    pub fn build(
        &mut self,
        ty: Type,
        zeroed: bool,
        at: Pos,
        steps: impl FnOnce(&mut Self, Expr) -> Result<Vec<Expr>>,
    ) -> Result<Expr> {
        let place = self.new_binding();
        let ty = ty.bare();
        let pointer = prvalue(Kind::Bound(place), self.pointer_to(ty), at);
        Ok(prvalue(Kind::Build { place, zeroed, steps: steps(self, pointer)? }, ty, at))
    }

    /// Runs `body` on a pointer to each of `count` objects from `first` on.
    pub fn repeat(
        &mut self,
        first: &Expr,
        count: Expr,
        backwards: bool,
        body: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let element = self.new_binding();
        let at = first.at;
        let size = self.layout(self.pointee(first.ty).unwrap_or_default()).size as i64;
        let body = body(self, prvalue(Kind::Bound(element), first.ty, at))?;
        self.with_value(count, |this, count| {
            let mut start = first.clone();
            if backwards {
                let bytes = this.binary_node(
                    BinaryOp::Multiply,
                    count.clone(),
                    constant(size as u64, Type::SIZE, at),
                    Type::SIZE,
                );
                start = offset(
                    &this.binary_node(BinaryOp::Add, start, bytes, first.ty),
                    -size,
                    first.ty,
                    Category::Prvalue,
                );
            }
            let stride = if backwards { -size } else { size };
            Ok(prvalue(Kind::Repeat { element, first: start, count, stride, body }, Type::VOID, at))
        })
    }

    /// Runs `body` on a pointer to each innermost element of the array that `array` points to.
    pub fn for_each_element(
        &mut self,
        array: &Expr,
        backwards: bool,
        body: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let ty = self.pointee(array.ty).unwrap_or_default();
        let element = self.innermost(ty);
        let total = self.size_expression(ty, array.at)?;
        let each = self.layout(element).size.max(1);
        let count = self.binary_node(
            BinaryOp::DivideUnsigned,
            total,
            constant(each, Type::SIZE, array.at),
            Type::SIZE,
        );
        let first = retyped(array, self.pointer_to(element));
        self.repeat(&first, count, backwards, body)
    }

    pub fn size_expression(&mut self, ty: Type, at: Pos) -> Result<Expr> {
        let is_variable =
            self.type_contains(ty, &|shape| matches!(shape, Shape::Array(_, Length::Variable(_))));
        let (element, count) = match self.shape(ty) {
            Shape::Array(element, Length::Variable(count)) => {
                (element, load(self.variable_expression(count, at)?))
            }
            Shape::Array(element, Length::Known(count)) if is_variable => {
                (element, constant(count, Type::SIZE, at))
            }
            _ => return Ok(constant(self.complete_layout(ty, at)?.size, Type::SIZE, at)),
        };
        let each = self.size_expression(element, at)?;
        Ok(self.binary_node(BinaryOp::Multiply, count, each, Type::SIZE))
    }

    pub fn binary_node(&self, operator: BinaryOp, left: Expr, right: Expr, ty: Type) -> Expr {
        let at = left.at;
        self.ordered_binary(operator, [left, right], false, ty, at)
    }

    pub fn ordered_binary(
        &self,
        operator: BinaryOp,
        [left, right]: [Expr; 2],
        swapped: bool,
        ty: Type,
        at: Pos,
    ) -> Expr {
        let folded = left.constant().zip(right.constant()).and_then(|(first, second)| {
            let (first, second) = if swapped { (second, first) } else { (first, second) };
            eval::binary(operator, self.register_type(left.ty), first, second)
        });
        prvalue(folded.map_or(Kind::Binary { operator, left, right, swapped }, Kind::Constant), ty, at)
    }

    pub fn unary_node(&self, operator: UnaryOp, operand: Expr, ty: Type) -> Expr {
        let from = self.register_type(operand.ty);
        let to = self.register_type(ty);
        let at = operand.at;
        let folded = operand.constant().map(|bits| eval::unary(operator, from, to, bits));
        prvalue(folded.map_or(Kind::Unary(operator, operand), Kind::Constant), ty, at)
    }

    /// Converts a scalar prvalue as a cast would, with no regard for base classes.
    pub fn cast_scalar(&self, value: Expr, to: Type) -> Expr {
        let from = value.ty;
        let to = to.bare();
        let at = value.at;
        if from == to {
            return value;
        }
        if self.underlying(to) == Type::BOOL {
            return self.binary_node(BinaryOp::NotEqual, value, constant(0, from, at), to);
        }
        let source = self.register_type(from);
        let memory = self.memory_type(to).unwrap_or(MemoryType::I64);
        let mut value = value;
        if source != memory.register_type() {
            let is_signed = match (source.is_float(), self.is_floating(to)) {
                (true, true) => true,
                (true, false) => self.is_signed(to) || memory.size() < 4,
                (false, _) => self.is_signed(from),
            };
            value = self.unary_node(
                if is_signed { UnaryOp::ConvertSigned } else { UnaryOp::ConvertUnsigned },
                value,
                to,
            );
        }
        if memory.size() < 4 && self.memory_type(from) != Some(memory) {
            value = self.unary_node(UnaryOp::Narrow(memory), value, to);
        }
        if value.ty == to { value } else { retyped(&value, to) }
    }

    pub fn address_of(&mut self, object: &Expr) -> Expr {
        retyped(object, self.pointer_to(object.ty))
    }

    /// The subobject of a glvalue that has type `base`, which is its class or a base of it.
    pub fn as_base(&mut self, object: &Expr, base: Type) -> Expr {
        match self.derived_offset(object.ty, base) {
            Some(bytes) => {
                offset(object, bytes as i64, base.bare().with(object.ty.qualifiers()), object.category)
            }
            None => object.clone(),
        }
    }

    /// Makes a glvalue of a prvalue.
    pub fn materialize(&mut self, value: Expr) -> Result<Expr> {
        if value.is_glvalue() {
            return Ok(value);
        }
        self.complete_layout(value.ty, value.at)?;
        self.require_destructor(value.ty, value.at)?;
        Ok(node(Kind::Materialize(value.clone()), value.ty, Category::Xvalue, value.at))
    }

    /// An expression that is evaluated only for its effects.
    pub fn discard(&mut self, value: Expr) -> Result<Expr> {
        let value = self.resolve(value)?;
        let names_object = matches!(value.kind, Kind::Variable(_) | Kind::Offset(..)) && value.is_glvalue();
        if names_object && value.ty.is_volatile() && !self.is_aggregate(value.ty) {
            return Ok(load(value));
        }
        if self.is_aggregate(value.ty) && !self.context.unevaluated {
            self.materialize(value)
        } else {
            Ok(value)
        }
    }

    /// The value of an expression: arrays and functions decay, and classes are left as they are.
    pub fn rvalue(&mut self, value: Expr) -> Result<Expr> {
        let value = self.resolve(value)?;
        match self.shape(value.ty) {
            Shape::Array(..) | Shape::Function(_) => {
                let object = if self.is_function(value.ty) { value } else { self.materialize(value)? };
                Ok(retyped(&object, self.decayed(object.ty)))
            }
            Shape::Class(_) | Shape::Void => Ok(value),
            _ if value.is_glvalue() => self.read(&value),
            _ => Ok(value),
        }
    }

    /// Loads as far inside the expression as it can, so that no variable has its address taken.
    fn read(&mut self, object: &Expr) -> Result<Expr> {
        self.deeper(object.at, |this| this.read_inside(object))
    }

    fn read_inside(&mut self, object: &Expr) -> Result<Expr> {
        let value = match &object.kind {
            Kind::Variable(variable) if self[*variable].is_constant && self.pointee(object.ty).is_none() => {
                let value = load(object.clone());
                self.evaluate_bits(&value).map_or(value.clone(), |bits| like(&value, Kind::Constant(bits)))
            }
            Kind::BitField(unit, bits) => self.read_bits(unit, *bits),
            Kind::Conditional(condition, if_true, if_false) => {
                let [if_true, if_false] =
                    [self.read(if_true)?, self.read(if_false)?].map(|arm| self.cast_scalar(arm, object.ty));
                conditional(condition.clone(), if_true, if_false)
            }
            Kind::Comma(first, second) => comma(first.clone(), self.read(second)?),
            Kind::Let(id, bound, body) => {
                let body = self.read(body)?;
                like(&body, Kind::Let(*id, bound.clone(), body.clone()))
            }
            Kind::Assign { target, value } => self.with_value(value.clone(), |_, value| {
                Ok(comma(assign(target.clone(), value.clone()), value))
            })?,
            _ => load(object.clone()),
        };
        Ok(value)
    }

    fn read_bits(&self, unit: &Expr, bits: Bits) -> Expr {
        let number = |value: u32| constant(value.into(), Type::LONG, unit.at);
        let whole = self.cast_scalar(load(self.bit_unit(unit)), Type::LONG);
        let top =
            self.binary_node(BinaryOp::ShiftLeft, whole, number(64 - bits.shift - bits.width), Type::LONG);
        let shift = if self.is_signed(unit.ty) { BinaryOp::ShiftRight } else { BinaryOp::ShiftRightUnsigned };
        let value = self.binary_node(shift, top, number(64 - bits.width), Type::LONG);
        let is_promoted = bits.width < 32 && !self.is_enum(unit.ty) && self.layout(unit.ty).size >= 4;
        self.cast_scalar(value, if is_promoted { Type::INT } else { unit.ty })
    }

    /// The integer that holds a bit-field, with `bool` seen as a byte.
    fn bit_unit(&self, unit: &Expr) -> Expr {
        if self.underlying(unit.ty) == Type::BOOL {
            object_at(unit, Type::UNSIGNED_CHAR)
        } else {
            unit.clone()
        }
    }

    /// Assigns a value of the target's own type. A bit-field's target may be evaluated twice.
    pub fn store(&self, target: Expr, value: Expr) -> Expr {
        let Kind::BitField(unit, bits) = &target.kind else { return assign(target, value) };
        let unit = self.bit_unit(unit);
        let mask = (u64::MAX >> (64 - bits.width.max(1))) << bits.shift;
        let with = |operator, left, right: u64| {
            self.binary_node(operator, left, constant(right, Type::LONG, unit.at), Type::LONG)
        };
        let new = with(
            BinaryOp::And,
            with(BinaryOp::ShiftLeft, self.cast_scalar(value, Type::LONG), bits.shift.into()),
            mask,
        );
        let kept = with(BinaryOp::And, self.cast_scalar(load(unit.clone()), Type::LONG), !mask);
        let merged = self.cast_scalar(self.binary_node(BinaryOp::Or, new, kept, Type::LONG), unit.ty);
        comma(assign(unit, merged), target)
    }
}
