//! Automatic variables, `auto`, and structured bindings.

use super::declarator::Declarator;
use super::specifiers::Specifiers;
use crate::common::*;
use crate::expressions::initialization::Initializer;

/// `auto &[a, b]`.
pub struct BindingPattern {
    ty: Type,
    names: Vec<Pos>,
}

impl Compiler {
    pub fn new_variable(&mut self, name: Symbol, ty: Type, at: Pos) -> VariableId {
        self.add_variable(Variable {
            name,
            at,
            ty,
            home: self.home(),
            unit: self.unit,
            owner: self.context.function,
            storage: None,
            attributes: Attributes::default(),
            is_defined: true,
            instance_of: None,
            pending: None,
            data: None,
            is_constant: false,
            initializer: None,
        })
    }

    /// An automatic variable that has no name, with its value already of the right type.
    pub fn declare_hidden(&mut self, ty: Type, value: Expr) -> Result<VariableId> {
        let variable = self.new_variable(self.special.none, ty, value.at);
        self.require_destructor(ty, value.at)?;
        self.emit(Stmt::Declare(variable, value));
        Ok(variable)
    }

    pub fn declare_variable(&mut self, declarator: Declarator) -> Result<VariableId> {
        let attributes = declarator.attributes;
        let is_static = attributes.is_static
            || attributes.is_extern
            || attributes.is_thread_local
            || attributes.memory.is_some();
        if is_static || !self.is_local(self.home()) {
            return self.declare_static(declarator);
        }
        let variable = self.declare_automatic(&declarator)?;
        let initializer = self.initializer()?;
        self.define_automatic(variable, initializer)?;
        Ok(variable)
    }

    pub fn declare_automatic(&mut self, declarator: &Declarator) -> Result<VariableId> {
        let name = declarator.name.symbol;
        let at = declarator.name.at;
        let attributes = declarator.attributes;
        self.check_new_name(self.home(), name, at)?;
        let ty = self.qualified(declarator.ty, if attributes.is_constexpr { CONST } else { 0 });
        let variable = self.new_variable(name, ty, at);
        self[variable].attributes = attributes;
        self.bind(self.home(), name, Entity::Variable(variable), at);
        Ok(variable)
    }

    pub fn define_automatic(&mut self, variable: VariableId, initializer: Initializer) -> Result<()> {
        let is_variable_length = |shape: &Shape| matches!(shape, Shape::Array(_, Length::Variable(_)));
        if self.element(self[variable].ty).is_some()
            && self.type_contains(self[variable].ty, &is_variable_length)
        {
            return self.define_variable_length_array(variable, initializer);
        }
        let value = self.initial_value(variable, initializer)?;
        let Variable { ty, at, attributes, .. } = self[variable];
        if attributes.is_constexpr
            || (ty.is_const() && !ty.is_volatile() && (self.is_arithmetic(ty) || self.is_enum(ty)))
        {
            match self.evaluate_object(variable, &value) {
                Ok(data) => {
                    let variable = &mut self[variable];
                    variable.data = Some(Rc::new(data));
                    variable.is_constant = true;
                    variable.storage = Some(ir::Storage::ReadOnly);
                    return Ok(());
                }
                Err(error) if attributes.is_constexpr => return Err(error),
                Err(_) => {}
            }
        }
        let value = self.extend_temporary(value, &mut |this, value| this.declare_hidden(value.ty, value))?;
        self.require_destructor(ty, at)?;
        self.emit(Stmt::Declare(variable, value));
        Ok(())
    }

    /// The array is reached through a reference to memory from the stack.
    fn define_variable_length_array(&mut self, variable: VariableId, initializer: Initializer) -> Result<()> {
        let Variable { ty, at, .. } = self[variable];
        self.complete_layout(self.innermost(ty), at)?;
        let bytes = self.size_expression(ty, at)?;
        self[variable].ty = self.reference_to(ty);
        self.emit(Stmt::Declare(variable, lvalue(Kind::StackAllocate { bytes, reused: true }, ty, at)));
        let array = self.variable_expression(variable, at)?;
        let address = retyped(&array, self.pointer_to(ty));
        let value = self.initialize(ty, initializer, at)?;
        if matches!(value.kind, Kind::Build { zeroed: true, .. }) {
            let bytes = self.size_expression(ty, at)?;
            let zero = Kind::FillBytes([address.clone(), constant(0, Type::INT, at), bytes]);
            self.emit(Stmt::Expression(prvalue(zero, Type::VOID, at)));
        }
        self.emit(Stmt::Expression(emplace(address.clone(), value)));
        if let Some(action) = self.destruction(&address)? {
            self.emit(Stmt::Defer { action, only_on_throw: false });
        }
        Ok(())
    }

    /// Completes the variable's type from its initializer, and converts that to it.
    pub(super) fn initial_value(&mut self, variable: VariableId, initializer: Initializer) -> Result<Expr> {
        let Variable { name, at, .. } = self[variable];
        let ty = self.deduce_declared_type(self[variable].ty, &initializer, at)?;
        self[variable].ty = ty;
        if ty.is_void() {
            bail!(at, "the variable `{}` cannot have the type `void`", self.text(name));
        }
        let needs_value = self.is_reference(ty) || (ty.is_const() && !self.is_aggregate(ty) && !self.in_c());
        if needs_value && matches!(initializer, Initializer::None) {
            bail!(at, "`{}` needs an initial value, since it cannot be given one later", self.text(name));
        }
        let value = self.initialize(ty, initializer, at)?;
        if matches!(self.shape(ty), Shape::Array(_, Length::Unknown)) {
            self[variable].ty = value.ty.with(ty.qualifiers());
        }
        self.complete_layout(self[variable].ty, at)?;
        if !self.is_reference(ty) {
            self.check_not_abstract(ty, at)?;
        }
        Ok(value)
    }

    /// Moves a temporary that a variable refers to into a variable of its own.
    pub(super) fn extend_temporary(
        &mut self,
        value: Expr,
        keep: &mut dyn FnMut(&mut Self, Expr) -> Result<VariableId>,
    ) -> Result<Expr> {
        let kind = match &value.kind {
            Kind::Materialize(temporary) => Kind::Variable(keep(self, temporary.clone())?),
            Kind::Offset(whole, bytes) if value.is_glvalue() && whole.is_glvalue() => {
                Kind::Offset(self.extend_temporary(whole.clone(), keep)?, *bytes)
            }
            Kind::Let(id, array, list) if self.list_element(value.ty).is_some() && !value.is_glvalue() => {
                Kind::Let(*id, self.extend_temporary(array.clone(), keep)?, list.clone())
            }
            _ => return Ok(value),
        };
        if let (Kind::Variable(variable), Kind::Materialize(list)) = (&kind, &value.kind)
            && self.list_element(list.ty).is_some()
            && self[*variable].storage.is_none()
        {
            // The list's array has to outlive the statement too, and is declared before the list.
            self.context.body.statements.pop();
            let list = self.extend_temporary(list.clone(), keep)?;
            self.emit(Stmt::Declare(*variable, list));
        }
        Ok(like(&value, kind))
    }

    pub fn starts_structured_binding(&self, specifiers: &Specifiers) -> bool {
        let bracket = self.at + usize::from(matches!(self.word(), "&" | "&&"));
        specifiers.ty.is_some_and(|ty| ty.bare() == Type::AUTO) && self.word_at(bracket) == "["
    }

    pub fn binding_pattern(&mut self, specifiers: &Specifiers) -> Result<BindingPattern> {
        if !self.is_local(self.home()) {
            return Err(Error::unsupported(self.at, "structured bindings outside of functions"));
        }
        let ty = self.pointer_operators(specifiers.ty.unwrap_or_default(), &mut Attributes::default())?;
        self.expect("[")?;
        let names = self.comma_list("]", |this| this.identifier().map(|_| this.at - 1))?;
        self.expect("]")?;
        Ok(BindingPattern { ty, names })
    }

    pub fn declare_bindings(&mut self, pattern: BindingPattern, initializer: Initializer) -> Result<()> {
        let at = pattern.names.first().copied().unwrap_or(self.at);
        let whole = match initializer {
            Initializer::Copy(array)
                if !self.is_reference(pattern.ty) && self.element(array.ty).is_some() =>
            {
                let copy = self.copy_memberwise(array)?;
                self.declare_hidden(copy.ty, copy)?
            }
            _ => {
                let whole = self.new_variable(self.special.none, pattern.ty, at);
                self.define_automatic(whole, initializer).map(|()| whole)?
            }
        };
        let whole = self.variable_expression(whole, at)?;
        let parts = self.decompose(&whole, pattern.names.len())?;
        if parts.len() != pattern.names.len() {
            bail!(
                at,
                "`{}` has {} parts, not {}",
                self.type_name(whole.ty),
                parts.len(),
                pattern.names.len()
            );
        }
        for (part, at) in parts.into_iter().zip(pattern.names) {
            let name = self.tokens[at].symbol;
            let is_copy = !part.is_glvalue() || matches!(part.kind, Kind::BitField(..));
            let ty = if is_copy { part.ty } else { self.reference_to(part.ty) };
            let value = if is_copy { self.convert(part, ty)? } else { part };
            let variable = self.declare_hidden(ty, value)?;
            self[variable].name = name;
            self.check_new_name(self.home(), name, at)?;
            self.bind(self.home(), name, Entity::Variable(variable), at);
        }
        Ok(())
    }

    fn decompose(&mut self, whole: &Expr, wanted: usize) -> Result<Vec<Expr>> {
        if let Shape::Array(element, Length::Known(count)) = self.shape(whole.ty) {
            let size = self.layout(element).size;
            let count = count.min(wanted as u64 + 1);
            return Ok((0..count)
                .map(|index| offset(whole, (index * size) as i64, element, Category::Lvalue))
                .collect());
        }
        let Some(class) = self.class_of(whole.ty) else {
            bail!(whole.at, "`{}` has no parts to name", self.type_name(whole.ty))
        };
        let size = self
            .std_instance("tuple_size", &[Argument::Type(whole.ty.bare())])
            .and_then(|size| self.class_of(size));
        let Some(size) = size.filter(|&size| self.try_complete(size)) else {
            let holder = self.all_bases(class).into_iter().find(|base| !self[base.class].fields.is_empty());
            let class = holder.map_or(class, |base| base.class);
            return Ok(self
                .own_fields(class)
                .into_iter()
                .map(|(index, _)| self.field_of(whole, class, index))
                .collect());
        };
        let value = self.intern("value");
        let get = self.intern("get");
        let count = match self.lookup_in(self[size].scope, value)[..] {
            [Entity::Variable(count)] => {
                self.variable_expression(count, whole.at).and_then(|count| self.evaluate_integer(&count))?
            }
            _ => wanted as i64,
        };
        let members = self.lookup_in(self[class].scope, get);
        let part = |index| {
            let mut overloads = Overloads::new(get, whole.at, members.clone());
            overloads.template_arguments = Some(Rc::new([Argument::Value(Type::SIZE, index)]));
            overloads.object = (!members.is_empty()).then(|| whole.clone());
            self.call_overloads(&overloads, if members.is_empty() { vec![whole.clone()] } else { Vec::new() })
        };
        (0..count.min(wanted as i64 + 1)).map(part).collect()
    }

    /// `union { ... };` in a block makes its members variables there.
    pub(super) fn anonymous_union(&mut self, specifiers: &Specifiers) -> Result<()> {
        let class = specifiers.ty.and_then(|ty| self.anonymous_class(ty));
        let Some(class) = class.filter(|&class| self[class].is_union) else { return Ok(()) };
        let ty = self[class].ty;
        let at = specifiers.at;
        if !self.is_local(self.home()) {
            return Err(Error::unsupported(at, "anonymous unions outside of functions and classes"));
        }
        let mut declarator = self.unnamed_declarator(ty, specifiers.attributes);
        declarator.name.at = at;
        let whole = self.declare_variable(declarator)?;
        let whole = self.variable_expression(whole, at)?;
        for (index, field) in self[class].fields.clone().into_iter().enumerate() {
            let ty = self.reference_to(field.ty);
            let member = self.field_of(&whole, class, index);
            let variable = self.declare_hidden(ty, member)?;
            self.bind(self.home(), field.name, Entity::Variable(variable), at);
        }
        Ok(())
    }
}
