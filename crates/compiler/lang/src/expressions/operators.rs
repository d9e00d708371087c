//! The built-in operators, and passing operands of class type on to overloads.

use crate::common::*;

impl Compiler {
    pub fn unary(&mut self, operator: &str, operand: Expr, at: Pos) -> Result<Expr> {
        if let Some(call) = self.overloaded_operator(operator, std::slice::from_ref(&operand), at)? {
            return Ok(call);
        }
        match operator {
            "&" => return self.take_address(operand, at),
            "*" => return self.dereference(operand, at),
            "++" | "--" => {
                return self.assignment(
                    if operator == "++" { "+=" } else { "-=" },
                    operand,
                    constant(1, Type::INT, at),
                    at,
                );
            }
            "!" => {
                let value = self.condition(operand)?;
                return Ok(self.binary_node(BinaryOp::Equal, value, constant(0, Type::BOOL, at), Type::BOOL));
            }
            _ => {}
        }
        let value = self.scalar_operand(operand)?;
        let is_valid =
            if operator == "~" { self.is_integral(value.ty) } else { self.is_arithmetic(value.ty) };
        if operator == "+" && self.pointee(value.ty).is_some() {
            return Ok(value);
        } else if !is_valid {
            bail!(at, "`{operator}` cannot be applied to a value of type `{}`", self.type_name(value.ty));
        }
        let ty = self.promoted(value.ty);
        let value = self.cast_scalar(value, ty);
        Ok(match operator {
            "-" => self.unary_node(UnaryOp::Negate, value, ty),
            "~" => self.unary_node(UnaryOp::Not, value, ty),
            _ => retyped(&value, ty),
        })
    }

    fn take_address(&mut self, operand: Expr, at: Pos) -> Result<Expr> {
        match &operand.kind {
            Kind::Overloads(overloads) => Ok(like(
                &operand,
                Kind::Overloads(Rc::new(Overloads { address_taken: true, ..(**overloads).clone() })),
            )),
            Kind::BitField(..) => bail!(at, "a bit-field has no address"),
            _ if !operand.is_lvalue() => {
                bail!(at, "`&` needs a variable or another object, but this is a temporary value")
            }
            _ => Ok(self.address_of(&operand)),
        }
    }

    pub(super) fn dereference(&mut self, pointer: Expr, at: Pos) -> Result<Expr> {
        let pointer = self.scalar_operand(pointer)?;
        match self.pointee(pointer.ty) {
            Some(ty) if ty.is_void() => Err(error!(at, "a `void *` points to no type of value")
                .help("cast it to another pointer type first")),
            Some(ty) => Ok(lvalue(object_at(&pointer, ty).kind.clone(), ty, at)),
            None => bail!(at, "a value of type `{}` is not a pointer", self.type_name(pointer.ty)),
        }
    }

    pub(super) fn subscript(&mut self, base: Expr, index: Expr, at: Pos) -> Result<Expr> {
        if let Some(call) = self.overloaded_operator("[]", &[base.clone(), index.clone()], at)? {
            return Ok(call);
        }
        let base = self.scalar_operand(base)?;
        let index = self.scalar_operand(index)?;
        let (pointer, index) = if self.pointee(index.ty).is_some() { (index, base) } else { (base, index) };
        if self.pointee(pointer.ty).is_none() {
            bail!(at, "`[]` needs an array or a pointer, but this is `{}`", self.type_name(pointer.ty));
        } else if !self.is_integral(index.ty) {
            bail!(index.at, "an index must be an integer, but this is `{}`", self.type_name(index.ty));
        }
        let address = self.advance_pointer(pointer, index, BinaryOp::Add, at)?;
        self.dereference(address, at)
    }

    fn pointee_size(&mut self, pointer: Type, at: Pos) -> Result<Expr> {
        match self.pointee(pointer).filter(|ty| !ty.is_void()) {
            Some(ty) => self.size_expression(ty, at),
            None => Ok(constant(1, Type::SIZE, at)),
        }
    }

    fn advance_pointer(&mut self, pointer: Expr, index: Expr, operator: BinaryOp, at: Pos) -> Result<Expr> {
        let ty = pointer.ty;
        let size = self.pointee_size(pointer.ty, at)?;
        let index = self.cast_scalar(index, Type::LONG);
        let bytes = if size.constant() == Some(1) {
            index
        } else {
            self.binary_node(BinaryOp::Multiply, index, size, Type::LONG)
        };
        Ok(match (bytes.constant(), operator) {
            (Some(bytes), BinaryOp::Add) if pointer.constant().is_none() => {
                offset(&pointer, bytes as i64, ty, Category::Prvalue)
            }
            _ => self.ordered_binary(operator, [pointer, bytes], false, ty, at),
        })
    }

    pub fn binary(&mut self, operator: &str, left: Expr, right: Expr, at: Pos) -> Result<Expr> {
        if let Some(call) = self.overloaded_operator(operator, &[left.clone(), right.clone()], at)? {
            return Ok(call);
        }
        match operator {
            "," => Ok(comma(self.discard(left)?, self.resolve(right)?)),
            "&&" | "||" => {
                let left = self.condition(left)?;
                let right = self.condition(right)?;
                let decided = constant((operator == "||").into(), Type::BOOL, at);
                let (if_true, if_false) = if operator == "&&" { (right, decided) } else { (decided, right) };
                Ok(select(left, if_true, if_false))
            }
            ".*" => self.apply_member_pointer(left, right, at),
            "->*" => {
                let object = self.dereference(left, at)?;
                self.apply_member_pointer(object, right, at)
            }
            _ => self.scalar_binary(operator, left, right, at),
        }
    }

    fn scalar_binary(&mut self, operator: &str, left: Expr, right: Expr, at: Pos) -> Result<Expr> {
        let types = (left.ty, right.ty);
        let left = self.scalar_operand(left)?;
        let right = self.scalar_operand(right)?;
        let is_comparison = matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=");
        let takes_floats = is_comparison || matches!(operator, "+" | "-" | "*" | "/");
        let accepts = |ty| if takes_floats { self.is_arithmetic(ty) } else { self.is_integral(ty) };
        let pointees = (self.pointee(left.ty), self.pointee(right.ty));
        let common = match (operator, pointees) {
            ("<<" | ">>", _) if accepts(left.ty) && accepts(right.ty) => Some(self.promoted(left.ty)),
            _ if accepts(left.ty) && accepts(right.ty) => {
                Some(self.common_arithmetic_type(left.ty, right.ty))
            }
            ("+", (Some(_), None)) if self.is_integral(right.ty) => {
                return self.advance_pointer(left, right, BinaryOp::Add, at);
            }
            ("+", (None, Some(_))) if self.is_integral(left.ty) => {
                return self.advance_pointer(right, left, BinaryOp::Add, at);
            }
            ("-", (Some(_), None)) if self.is_integral(right.ty) => {
                return self.advance_pointer(left, right, BinaryOp::Subtract, at);
            }
            ("-", (Some(first), Some(second))) if first.bare() == second.bare() => {
                let size = self.pointee_size(left.ty, at)?;
                let bytes = self.binary_node(BinaryOp::Subtract, left, right, Type::LONG);
                return Ok(self.binary_node(BinaryOp::Divide, bytes, size, Type::LONG));
            }
            _ if is_comparison => self.common_scalar_type(&left, &right),
            _ => None,
        };
        let Some(common) = common else {
            let left = self.type_name(types.0);
            let right = self.type_name(types.1);
            bail!(at, "`{operator}` cannot be applied to values of type `{left}` and `{right}`");
        };
        let operands = [self.convert_scalar(left, common)?, self.convert_scalar(right, common)?];
        let is_signed = self.is_signed(common) || self.is_floating(common);
        let result = if is_comparison { Type::BOOL } else { common };
        Ok(self.ordered_binary(
            instruction(operator, is_signed),
            operands,
            matches!(operator, ">" | ">="),
            result,
            at,
        ))
    }

    fn common_arithmetic_type(&self, first: Type, second: Type) -> Type {
        let first = self.promoted(first);
        let second = self.promoted(second);
        match first.higher_ranked(second) {
            Type::LONG_LONG if first == Type::SIZE || second == Type::SIZE => Type::UNSIGNED_LONG_LONG,
            common => common,
        }
    }

    /// The type in which pointers, null and the like are compared or chosen between.
    fn common_scalar_type(&mut self, left: &Expr, right: &Expr) -> Option<Type> {
        let qualifiers = [left, right].map(|side| self.pointee(side.ty).map_or(0, Type::qualifiers));
        let mut candidates = [left.ty, right.ty].into_iter();
        self.memory_type(left.ty).and(self.memory_type(right.ty))?;
        candidates.find_map(|ty| {
            let ty = self.pointee(ty).map_or(ty, |pointee| {
                self.pointer_to(self.qualified(pointee, qualifiers[0] | qualifiers[1]))
            });
            let fits = ty != Type::BOOL
                && [left, right].iter().all(|side| self.standard_conversion(side, ty).is_some());
            fits.then_some(ty)
        })
    }

    fn apply_member_pointer(&mut self, object: Expr, pointer: Expr, at: Pos) -> Result<Expr> {
        let object = self.materialize(object)?;
        let pointer = self.rvalue(pointer)?;
        let Shape::MemberPointer { class, member } = self.shape(pointer.ty) else {
            bail!(at, "`{}` is not a pointer to a member", self.type_name(pointer.ty));
        };
        let object = self.as_base(&object, class);
        if object.ty.bare() != class {
            bail!(at, "`{}` is not a `{}`", self.type_name(object.ty), self.type_name(class));
        }
        let this = self.address_of(&object);
        if self.is_function(member) {
            // A call that still lacks its other arguments.
            let call = Call {
                callee: Callee::Pointer(pointer),
                arguments: vec![this],
                variadic_from: None,
                in_order: 1,
            };
            return Ok(prvalue(Kind::Call(call), member, at));
        }
        let address = self.binary_node(BinaryOp::Add, this, pointer, Type::LONG);
        Ok(offset(&address, -1, member.with(object.ty.qualifiers()), object.category))
    }

    pub fn assignment(&mut self, operator: &str, target: Expr, value: Expr, at: Pos) -> Result<Expr> {
        let is_plain_copy = operator == "="
            && self.class_of(target.ty).is_some_and(|class| self.try_complete(class) && self[class].is_plain)
            && target.ty.bare() == value.ty.bare()
            && target.is_lvalue();
        if !is_plain_copy
            && let Some(call) = self.overloaded_operator(operator, &[target.clone(), value.clone()], at)?
        {
            return Ok(call);
        }
        if self.is_class(target.ty) && !is_plain_copy && !target.ty.is_const() {
            let target = self.type_name(target.ty);
            let value = self.type_name(value.ty);
            bail!(at, "`{operator}` cannot be applied to values of type `{target}` and `{value}`");
        }
        self.check_assignable(&target, at)?;
        if operator == "=" {
            let value = self.convert(value, target.ty)?;
            if !matches!(target.kind, Kind::BitField(..)) {
                return Ok(lvalue(Kind::Assign { target: target.clone(), value }, target.ty, at));
            }
            return self.with_value(target, |this, target| Ok(this.store(target, value)));
        }
        let value = self.scalar_operand(value)?;
        self.with_value(value, |this, value| {
            this.with_value(target, |this, target| {
                this.update(&operator[..operator.len() - 1], target.clone(), [target, value], at)
            })
        })
    }

    /// Stores the result of an operator in `target`.
    fn update(&mut self, operator: &str, target: Expr, [left, right]: [Expr; 2], at: Pos) -> Result<Expr> {
        let result = self.scalar_binary(operator, left, right, at)?;
        let result = self.convert(result, target.ty)?;
        Ok(self.store(target, result))
    }

    pub(super) fn postfix_step(&mut self, operator: &str, target: Expr, at: Pos) -> Result<Expr> {
        if let Some(call) =
            self.overloaded_operator(operator, &[target.clone(), constant(0, Type::INT, at)], at)?
        {
            return Ok(call);
        }
        self.check_assignable(&target, at)?;
        self.with_value(target, |this, target| {
            let old = this.rvalue(target.clone())?;
            this.with_value(old, |this, old| {
                Ok(comma(
                    this.update(&operator[..1], target, [old.clone(), constant(1, Type::INT, at)], at)?,
                    old,
                ))
            })
        })
    }

    fn check_assignable(&mut self, target: &Expr, at: Pos) -> Result<()> {
        let target = self.resolve(target.clone())?;
        if self.element(target.ty).is_some() {
            Err(error!(at, "a whole array cannot be assigned")
                .help("copy its elements, for example with memcpy"))
        } else if !target.is_lvalue() || self.is_function(target.ty) {
            bail!(at, "this value is not a variable, so it cannot be changed")
        } else if target.ty.is_const() {
            bail!(at, "this value is `{}`, so it cannot be changed", self.type_name(target.ty))
        } else {
            Ok(())
        }
    }

    /// `condition ? if_true : if_false`.
    pub(super) fn choice(&mut self, condition: Expr, if_true: Expr, if_false: Expr, at: Pos) -> Result<Expr> {
        let condition = self.condition(condition)?;
        let first = self.resolve(if_true)?;
        let second = self.resolve(if_false)?;
        if first.ty.is_void() || second.ty.is_void() {
            // One of them may be a `throw`, which gives no value and never has to.
            let ty = self.decayed(if first.ty.is_void() { second.ty } else { first.ty });
            let mut arm = |value: Expr| if value.ty.is_void() { Ok(value) } else { self.convert(value, ty) };
            return Ok(prvalue(Kind::Conditional(condition, arm(first)?, arm(second)?), ty, at));
        }
        let (first, second) = match first.is_glvalue() && second.is_glvalue() {
            true => (self.as_base(&first, second.ty), self.as_base(&second, first.ty)),
            false => (first, second),
        };
        let is_object = |value: &Expr| value.is_glvalue() && !matches!(value.kind, Kind::BitField(..));
        if is_object(&first)
            && is_object(&second)
            && first.category == second.category
            && first.ty.bare() == second.ty.bare()
        {
            let ty = first.ty.with(second.ty.qualifiers());
            let category = first.category;
            return Ok(node(Kind::Conditional(condition, first, second), ty, category, at));
        }
        let first = self.rvalue(first)?;
        let second = self.rvalue(second)?;
        let common = match (first.ty.bare(), second.ty.bare()) {
            (one, other) if one == other => Some(one),
            (one, other) if self.is_arithmetic(one) && self.is_arithmetic(other) => {
                Some(self.common_arithmetic_type(one, other))
            }
            (one, other) if self.is_class(one) || self.is_class(other) => self
                .conversion(&second, one)
                .map(|_| one)
                .or_else(|| self.conversion(&first, other).map(|_| other)),
            _ => self.common_scalar_type(&first, &second),
        };
        let Some(common) = common else {
            bail!(
                at,
                "the two results of `?:` have the unrelated types `{}` and `{}`",
                self.type_name(first.ty),
                self.type_name(second.ty)
            );
        };
        Ok(select(condition, self.convert(first, common)?, self.convert(second, common)?))
    }
}

fn select(condition: Expr, if_true: Expr, if_false: Expr) -> Expr {
    match condition.constant() {
        Some(0) => if_false,
        Some(_) => if_true,
        None => conditional(condition, if_true, if_false),
    }
}

/// `>` and `>=` give the instruction for swapped operands.
fn instruction(operator: &str, is_signed: bool) -> BinaryOp {
    use BinaryOp::*;
    let pick = |signed, unsigned| if is_signed { signed } else { unsigned };
    match operator {
        "+" => Add,
        "-" => Subtract,
        "*" => Multiply,
        "/" => pick(Divide, DivideUnsigned),
        "%" => pick(Remainder, RemainderUnsigned),
        "&" => And,
        "|" => Or,
        "^" => Xor,
        "<<" => ShiftLeft,
        ">>" => pick(ShiftRight, ShiftRightUnsigned),
        "==" => Equal,
        "!=" => NotEqual,
        "<" | ">" => pick(Less, LessUnsigned),
        _ => pick(LessEqual, LessEqualUnsigned),
    }
}
