//! What names mean in expressions.

use crate::common::*;
use crate::declarations::names::Name;

/// The variables that give a thread its place, each with its `x`, `y` and `z`.
const INDEX_VARIABLES: [(&str, [ir::Index; 3]); 4] = {
    use ir::Index::*;
    [
        ("threadIdx", [ThreadX, ThreadY, ThreadZ]),
        ("blockIdx", [BlockX, BlockY, BlockZ]),
        ("blockDim", [BlockDimX, BlockDimY, BlockDimZ]),
        ("gridDim", [GridDimX, GridDimY, GridDimZ]),
    ]
};

impl Compiler {
    pub(super) fn name_expression(&mut self) -> Result<Expr> {
        let start = self.at;
        let name = self.name()?;
        match name.found[..] {
            [Entity::Type(ty) | Entity::Tag(ty)] => self.functional_cast(ty, start),
            [Entity::Template(template)] if self[template].kind == TemplateKind::Class => {
                let ty = self.make_type(Shape::Deduced(template));
                self.functional_cast(ty, start)
            }
            [] => match self.builtin(&name)? {
                Some(value) => Ok(value),
                // The arguments may yet lead to it.
                None if self.word() == "(" && name.qualifier.is_none() => Ok(self.overload_set(name, None)),
                None => Err(self.not_found(&name)),
            },
            _ if self.calls_device_runtime(&name) => self.device_runtime_call(&name),
            _ => self.named_value(name, None),
        }
    }

    pub(super) fn named_value(&mut self, name: Name, object: Option<Expr>) -> Result<Expr> {
        let at = name.at;
        let entity = name.found[0].clone();
        if self.function_of(&entity).is_some() {
            return Ok(self.overload_set(name, object));
        }
        self.note_name(at, &entity);
        let (value, declared) = match entity {
            Entity::Variable(variable) => (self.variable_expression(variable, at)?, self[variable].ty),
            Entity::Template(template) if self[template].kind == TemplateKind::Variable => {
                let Some(arguments) = &name.arguments else {
                    return Err(self.expected("template arguments"));
                };
                let variable = self.variable_instance(template, arguments, at)?;
                (self.variable_expression(variable, at)?, self[variable].ty)
            }
            Entity::Field(class, index) => {
                self.check_access(class, name.symbol, &entity, at)?;
                (self.named_field(object, class, index, at)?, self[class].fields[index].ty)
            }
            Entity::Value(Argument::Value(ty, value)) => (self.integer_constant(value, ty, at), ty),
            Entity::Value(Argument::Function(ty, function)) => {
                (retyped(&self.function_expression(function, at)?, ty), ty)
            }
            Entity::Value(Argument::Variable(ty, variable)) => {
                (retyped(&self.variable_expression(variable, at)?, ty), ty)
            }
            Entity::Pack { .. } => {
                bail!(at, "the pack `{}` must be expanded with `...`", self.text(name.symbol))
            }
            _ => bail!(at, "expected a value, but `{}` is not one", self.text(name.symbol)),
        };
        self.last_named = Some((at, declared));
        Ok(node(value.kind.clone(), value.ty, value.category, at))
    }

    fn overload_set(&self, name: Name, object: Option<Expr>) -> Expr {
        let mut candidates = name.found;
        if let Some(target) = name.conversion {
            candidates.retain(|entity| !matches!(*entity, Entity::Function(function) if self[function].signature.result != target));
        }
        let overloads = Overloads {
            template_arguments: name.arguments,
            object,
            qualified: name.qualifier.is_some(),
            ..Overloads::new(name.symbol, name.at, candidates)
        };
        lvalue(Kind::Overloads(Rc::new(overloads)), Type::UNTYPED, name.at)
    }

    fn named_field(&mut self, object: Option<Expr>, class: ClassId, index: usize, at: Pos) -> Result<Expr> {
        let object = match object {
            Some(object) => object,
            None => self.implicit_object(class, self[class].fields[index].name, at)?,
        };
        // `threadIdx.x` needs no object, only the step that would fill in that member.
        if let Kind::Build { steps, .. } = &object.kind
            && let Some(Kind::Emplace { value, .. }) = steps.get(index).map(|step| &step.kind)
            && matches!(value.kind, Kind::Call(Call { callee: Callee::Intrinsic(_), .. }))
        {
            return Ok(value.clone());
        }
        let object = self.materialize(object)?;
        if object.ty.bare() != self[class].ty && self.derived_offset(object.ty, self[class].ty).is_none() {
            bail!(
                at,
                "`{}` is not a base of `{}`",
                self.type_name(self[class].ty),
                self.type_name(object.ty)
            );
        }
        Ok(self.field_of(&object, class, index))
    }

    /// `*this`, for a member that is named without an object.
    pub(super) fn implicit_object(&mut self, class: ClassId, member: Symbol, at: Pos) -> Result<Expr> {
        if let Ok(this) = self.this(at)
            && let Some(ty) = self.pointee(this.ty)
            && self.class_of(ty).is_some_and(|own| self.base_offset(own, class).is_some())
        {
            return Ok(object_at(&this, ty));
        }
        if self.context.unevaluated {
            return Ok(lvalue(Kind::This, self[class].ty, at));
        }
        let error = error!(
            at,
            "`{}` belongs to an object of `{}`, and there is none here",
            self.text(member),
            self.type_name(self[class].ty)
        );
        Err(if self.current_closure().is_some() { error.help("capture `this` in the lambda") } else { error })
    }

    pub fn field_of(&mut self, object: &Expr, class: ClassId, index: usize) -> Expr {
        let object = self.as_base(object, self[class].ty);
        let field = &self[class].fields[index];
        if self.is_reference(field.ty) {
            let pointer = offset(&object, field.offset as i64, Type::LONG, Category::Lvalue);
            return object_at(&load(pointer), self.referent(field.ty));
        }
        let inherited = object.ty.without(if field.attributes.is_mutable { CONST } else { 0 }).qualifiers();
        let member = offset(&object, field.offset as i64, field.ty.with(inherited), object.category);
        field.bits.map_or(member.clone(), |bits| like(&member, Kind::BitField(member.clone(), bits)))
    }

    pub fn this(&mut self, at: Pos) -> Result<Expr> {
        if let Some(this) = &self.context.this {
            return Ok(this.clone());
        }
        if self.current_closure().is_some() {
            return self.captured(None, at).map(|object| self.address_of(&object));
        }
        self.own_this(at)
            .ok_or_else(|| error!(at, "`this` exists only in member functions that are not static"))
    }

    /// The hidden first parameter of the current function.
    pub(super) fn own_this(&mut self, at: Pos) -> Option<Expr> {
        let function = &self[self.context.function?];
        let object = self[function.class?].ty.with(function.signature.qualifiers);
        Some(prvalue(Kind::This, self.pointer_to(object), at))
    }

    pub fn variable_expression(&mut self, id: VariableId, at: Pos) -> Result<Expr> {
        if self[id].storage.is_some() {
            if let Some(index) = self.index_variable(id, at)? {
                return Ok(index);
            }
            if let Some(feature) = self[id].attributes.unavailable {
                return Err(Error::unsupported(at, self.text(feature)));
            }
            self.complete_variable(id)?;
        } else if self[id].owner != self.context.function && !self.context.unevaluated {
            return self.captured(Some(id), at);
        }
        let Variable { ty, name, initializer, storage, .. } = self[id];
        if self.has_auto(ty) && self.tainted.contains(&name) {
            return Err(Error::already_reported());
        } else if self.has_auto(ty) {
            bail!(at, "`{}` is used before its type is known", self.text(name));
        }
        let mut value = match self.is_reference(ty) {
            true => object_at(&load(lvalue(Kind::Variable(id), Type::LONG, at)), self.referent(ty)),
            false => lvalue(Kind::Variable(id), ty, at),
        };
        if let Some(initializer) = initializer.filter(|_| !self.context.unevaluated) {
            self.note_use(initializer);
            // Each thread initializes its own copy, and arranges to destroy it, when it first uses it.
            if storage == Some(ir::Storage::ThreadLocal)
                && (self[id].data.is_none() || self.is_class(self.innermost(ty)))
                && self[initializer].body.is_some()
            {
                value = comma(self.function_call(initializer, None, Vec::new(), true, at)?, value);
            }
        }
        Ok(value)
    }

    fn index_variable(&mut self, id: VariableId, at: Pos) -> Result<Option<Expr>> {
        let Variable { name, ty, is_defined, .. } = self[id];
        let found = INDEX_VARIABLES.iter().find(|entry| !is_defined && entry.0 == self.text(name));
        let Some((_, indices)) = found else { return Ok(None) };
        self.complete_layout(ty, at)?;
        let member = |place: &Expr, position: usize| {
            let callee = Callee::Intrinsic(ir::Intrinsic::Index(indices[position]));
            let call = Call { callee, arguments: Vec::new(), variadic_from: None, in_order: 0 };
            emplace(
                offset(place, position as i64 * 4, place.ty, Category::Prvalue),
                prvalue(Kind::Call(call), Type::UNSIGNED, at),
            )
        };
        self.build(ty, false, at, |_, place| Ok((0..3).map(|position| member(&place, position)).collect()))
            .map(Some)
    }

    pub fn function_expression(&mut self, function: FunctionId, at: Pos) -> Result<Expr> {
        self.use_function(function, at)?;
        let ty = self.make_type(Shape::Function(self[function].signature.clone()));
        Ok(lvalue(Kind::Function(function), ty, at))
    }

    /// After `&`: a pointer to a data member, which holds the offset plus one so that zero is null.
    pub(super) fn pointer_to_member(&mut self) -> Result<Option<Expr>> {
        let start = self.at;
        if self.is_identifier(start) && matches!(self.word_ahead(1), "::" | "<") {
            let name = self.name()?;
            if let ([Entity::Field(class, index)], Some(_)) = (&name.found[..], name.qualifier) {
                let Field { ty, offset, .. } = self[*class].fields[*index];
                let ty = self.make_type(Shape::MemberPointer { class: self[*class].ty, member: ty });
                return Ok(Some(constant(offset + 1, ty, name.at)));
            }
        }
        self.at = start;
        Ok(None)
    }

    /// A pointer to a member function is the address of a function that takes `this` first.
    pub(super) fn member_function_pointer(
        &mut self,
        function: FunctionId,
        class: ClassId,
        at: Pos,
    ) -> Result<Expr> {
        let target = match self[function].virtual_slot {
            Some(_) => {
                let name = self.intern(&format!("(dispatch to {})", self.text(self[function].name)));
                let blank =
                    self.blank_function(name, self[function].home, self[function].signature.clone(), at);
                let dispatcher = self.add_function(Function { class: Some(class), ..blank });
                self.write_forwarder(dispatcher, |this, arguments| {
                    let object = object_at(&this.this(at)?, this[class].ty);
                    this.function_call(function, Some(object), arguments, false, at)
                })?;
                dispatcher
            }
            None => function,
        };
        let address = self.function_expression(target, at)?;
        let ty = self.make_type(Shape::MemberPointer { class: self[class].ty, member: address.ty });
        Ok(retyped(&address, ty))
    }
}
