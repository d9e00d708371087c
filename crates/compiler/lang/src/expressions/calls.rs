//! Calls and the passing of arguments.

use crate::common::*;

/// The same call with its first `count` arguments evaluated from left to right.
pub(super) fn evaluated_in_order(call: &Expr, count: usize) -> Expr {
    match &call.kind {
        Kind::Call(inner) => like(call, Kind::Call(Call { in_order: count, ..inner.clone() })),
        Kind::Build { place, zeroed, steps } => {
            let steps = steps.iter().map(|step| evaluated_in_order(step, count)).collect();
            like(call, Kind::Build { place: *place, zeroed: *zeroed, steps })
        }
        _ => call.clone(),
    }
}

impl Compiler {
    pub(super) fn call(&mut self, callee: Expr, arguments: Vec<Expr>, at: Pos) -> Result<Expr> {
        if let Kind::Overloads(overloads) = &callee.kind {
            return self.call_overloads(overloads, arguments);
        }
        if let Some(class) = self.class_of(callee.ty) {
            self.try_complete(class);
            let operators = self.lookup_in(self[class].scope, self.special.call);
            if !operators.is_empty() {
                let overloads = Overloads {
                    object: Some(callee.clone()),
                    ..Overloads::new(self.special.call, callee.at, operators)
                };
                return self.call_overloads(&overloads, arguments);
            }
        }
        let (mut call, ty) = match &callee.kind {
            Kind::Call(member) if !callee.is_glvalue() && self.is_function(callee.ty) => {
                (member.clone(), callee.ty)
            }
            _ => {
                let pointer = self.scalar_operand(callee.clone())?;
                let ty = self.pointee(pointer.ty).unwrap_or_default();
                (
                    Call {
                        callee: Callee::Pointer(pointer),
                        arguments: Vec::new(),
                        variadic_from: None,
                        in_order: 0,
                    },
                    ty,
                )
            }
        };
        let Some(signature) = self.signature(ty) else {
            bail!(callee.at, "a value of type `{}` cannot be called", self.type_name(callee.ty))
        };
        self.note_indirect_call();
        self.pass_arguments(&mut call, &signature, arguments, at)?;
        self.call_result(call, signature.result, callee.at)
    }

    /// Finds the best function for a call by name, with the object that it is called on.
    pub(super) fn choose_callee(
        &mut self,
        overloads: &Overloads,
        arguments: &[Expr],
    ) -> Result<(FunctionId, Option<Expr>)> {
        let mut overloads = overloads.clone();
        let first = overloads.candidates.first().and_then(|entity| self.function_of(entity));
        let owner = first.and_then(|function| self.scope_class(self[function].home));
        if let (None, Some(class)) = (&overloads.object, owner) {
            let takes_object =
                |entity| self.function_of(entity).is_some_and(|function| self[function].class.is_some());
            if overloads.candidates.iter().any(takes_object) {
                overloads.object = self.implicit_object(class, overloads.name, overloads.at).ok();
            }
        } else if overloads.object.is_none() && !overloads.qualified {
            self.add_argument_dependent(overloads.name, arguments, &mut overloads.candidates);
        }
        let function = self.best_overload(&overloads, arguments)?;
        if let Some(class) = self.scope_class(self[function].home) {
            let entity = self[function]
                .instance_of
                .as_ref()
                .map_or(Entity::Function(function), |of| Entity::Template(of.0));
            let named_in = overloads
                .object
                .as_ref()
                .filter(|_| !overloads.qualified)
                .and_then(|object| self.class_of(object.ty));
            self.check_access(named_in.unwrap_or(class), overloads.name, &entity, overloads.at)?;
        }
        let object = match (self[function].class, overloads.object) {
            (Some(class), None) => Some(self.implicit_object(class, overloads.name, overloads.at)?),
            (class, object) => class.and(object),
        };
        Ok((function, object))
    }

    pub fn call_overloads(&mut self, overloads: &Overloads, arguments: Vec<Expr>) -> Result<Expr> {
        let (function, object) = self.choose_callee(overloads, &arguments)?;
        if self[function].attributes.global && !self.context.unevaluated {
            let name = self.text(overloads.name);
            let error = error!(overloads.at, "`{name}` is a kernel, so it must be launched");
            return Err(error.help(format!("write `{name}<<<blocks, threads>>>(...)`")));
        }
        self.function_call(function, object, arguments, overloads.qualified, overloads.at)
    }

    pub fn function_call(
        &mut self,
        function: FunctionId,
        object: Option<Expr>,
        arguments: Vec<Expr>,
        qualified: bool,
        at: Pos,
    ) -> Result<Expr> {
        let mut call = Call {
            callee: Callee::Function(function),
            arguments: Vec::new(),
            variadic_from: None,
            in_order: 0,
        };
        if let (Some(object), Some(class)) = (object, self[function].class) {
            let object = self.materialize(object)?;
            let object = self.as_base(&object, self[class].ty);
            if self[function].name == self.special.assign
                && self.default_kind(function) == DefaultKind::Trivial
            {
                let source = self.convert(arguments[0].clone(), self[function].signature.parameters[0])?;
                return Ok(assign(object_at(&object, object.ty), load(source)));
            }
            call.arguments.push(self.address_of(&object));
            call.in_order = 1;
        }
        self.use_function(function, at)?;
        let signature = self[function].signature.clone();
        let arguments = self.with_defaults(function, arguments)?;
        self.pass_arguments(&mut call, &signature, arguments, at)?;
        match self[function].virtual_slot.filter(|_| !qualified) {
            Some(slot) => self.virtual_call(slot, call, signature.result, at),
            None => self.call_result(call, signature.result, at),
        }
    }

    fn call_result(&mut self, call: Call, result: Type, at: Pos) -> Result<Expr> {
        if self.is_class(result) && !self.context.unevaluated {
            self.complete_layout(result, at)?;
        }
        Ok(self.of_declared_type(Kind::Call(call), result, at))
    }

    pub(super) fn with_defaults(
        &mut self,
        function: FunctionId,
        mut arguments: Vec<Expr>,
    ) -> Result<Vec<Expr>> {
        while let Some(&Some(default)) = self[function].default_arguments.get(arguments.len()) {
            arguments.push(self.elsewhere(default, Self::initializer_clause)?);
        }
        Ok(arguments)
    }

    pub(super) fn pass_arguments(
        &mut self,
        call: &mut Call,
        signature: &Signature,
        arguments: Vec<Expr>,
        at: Pos,
    ) -> Result<()> {
        let wanted = signature.parameters.len();
        if arguments.len() < wanted || (arguments.len() > wanted && !signature.variadic) {
            bail!(at, "this call needs {wanted} arguments, but has {}", arguments.len());
        }
        call.variadic_from = signature.variadic.then_some(call.arguments.len() + wanted);
        for (index, argument) in arguments.into_iter().enumerate() {
            call.arguments.push(match signature.parameters.get(index) {
                Some(&parameter) if self.is_class(parameter) => {
                    self.convert(argument, parameter).and_then(|copy| self.materialize(copy))?
                }
                Some(&parameter) => self.convert(argument, parameter)?,
                None => self.variadic_argument(argument)?,
            });
        }
        Ok(())
    }

    fn variadic_argument(&mut self, argument: Expr) -> Result<Expr> {
        let value = self.rvalue(argument)?;
        let widened = match self.memory_type(value.ty) {
            Some(_) if self.is_floating(value.ty) => Type::DOUBLE,
            Some(_) => Type::LONG,
            None if self.context.unevaluated => return Ok(value),
            None => {
                let name = self.type_name(value.ty);
                let error =
                    error!(value.at, "a value of type `{name}` cannot be passed to a function like printf");
                return Err(if name.contains("string") { error.help("add `.c_str()`") } else { error });
            }
        };
        // Processors clear the upper half of a 32-bit argument, which a mistaken `%ld` then shows.
        let is_narrow = self.register_type(value.ty) == ir::Type::I32;
        Ok(self.cast_scalar(if is_narrow { retyped(&value, Type::UNSIGNED) } else { value }, widened))
    }
}
