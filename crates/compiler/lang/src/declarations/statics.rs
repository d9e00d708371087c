//! Variables that outlive a call: globals, statics, and those in the GPU's memories.

use super::declarator::Declarator;
use crate::common::*;
use crate::expressions::initialization::Initializer;

impl Compiler {
    pub(super) fn declare_static(&mut self, declarator: Declarator) -> Result<VariableId> {
        let name = &declarator.name;
        let attributes = declarator.attributes;
        let has_initializer = matches!(self.word(), "=" | "{" | "(");
        let in_class = self.scope_class(self.home()).is_some() && name.qualifier.is_none();
        let is_dynamic_shared = attributes.is_extern && attributes.memory == Some(ir::Storage::Shared);
        let is_definition = match in_class {
            true => has_initializer || attributes.is_inline,
            false => has_initializer || !attributes.is_extern || is_dynamic_shared,
        };
        let variable = match self.earlier_variable(&declarator, is_dynamic_shared)? {
            Some(earlier) => earlier,
            None => self.new_static(&declarator),
        };
        if name.qualifier.is_none() {
            self.bind(self.home(), name.symbol, Entity::Variable(variable), name.at);
        }
        if matches!(self.shape(self[variable].ty), Shape::Array(_, Length::Unknown)) {
            self[variable].ty = declarator.ty.with(self[variable].ty.qualifiers());
        }
        let was_defined = self[variable].is_defined;
        self[variable].is_defined |= is_definition;
        let is_initialized = self[variable].pending.is_some() || self[variable].initializer.is_some();
        if was_defined && is_definition && !is_dynamic_shared {
            // C may define a variable again, and C++ repeats a constant member outside its class.
            let is_repetition = self.in_c() || name.qualifier.is_some();
            if !is_repetition {
                return Err(self.redefinition(name.symbol, name.at, self[variable].at));
            } else if !has_initializer || (is_initialized && !self.is_specializing(name)) {
                self.at = self.element_end(self.at);
                return Ok(variable);
            }
        }
        if !is_definition || is_dynamic_shared {
            return Ok(variable);
        }
        if self.is_local(self.home()) {
            self.define_local_static(variable)?;
        } else if self.is_read_on_demand()
            || (in_class && self.is_class(declarator.ty) && self.open_classes > 0 && !attributes.is_constexpr)
        {
            self[variable].pending = Some(self.here());
            self.at = self.element_end(self.at);
        } else {
            self.define_global(variable)?;
        }
        Ok(variable)
    }

    fn earlier_variable(
        &mut self,
        declarator: &Declarator,
        is_dynamic_shared: bool,
    ) -> Result<Option<VariableId>> {
        let name = &declarator.name;
        let is_linked = declarator.attributes.is_extern && !is_dynamic_shared && self.is_local(self.home());
        let home = if is_linked { self.enclosing_namespace(self.scope) } else { self.home() };
        let is_own = |binding: &&Binding| {
            self.tokens[binding.at].built_in == self.tokens[name.at].built_in
                || declarator.attributes.is_extern
        };
        match self.bindings(home, name.symbol).iter().rev().find(is_own).map(|binding| binding.entity.clone())
        {
            Some(Entity::Variable(earlier)) if self[earlier].storage.is_some() => {
                let before = self[earlier].ty;
                let now = declarator.ty;
                if self.innermost(before).bare() != self.innermost(now).bare() && !self.has_auto(before) {
                    bail!(
                        name.at,
                        "`{}` was declared before as `{}`",
                        self.text(name.symbol),
                        self.type_name(before)
                    );
                }
                Ok(Some(earlier))
            }
            _ if name.qualifier.is_some() => Err(self.not_found(name)),
            _ => self.check_new_name(self.home(), name.symbol, name.at).map(|()| None),
        }
    }

    pub fn new_static(&mut self, declarator: &Declarator) -> VariableId {
        let attributes = declarator.attributes;
        let in_device_function = self.context.function.is_some_and(|function| {
            let attributes = self[function].attributes;
            attributes.global || (attributes.device && !attributes.host)
        });
        let storage = match attributes.memory {
            Some(ir::Storage::Shared) if attributes.is_extern => ir::Storage::DynamicShared,
            Some(memory) => memory,
            None if attributes.device || (in_device_function && !attributes.is_extern) => ir::Storage::Device,
            None if attributes.is_thread_local => ir::Storage::ThreadLocal,
            None => ir::Storage::Host,
        };
        let ty = self.qualified(declarator.ty, if attributes.is_constexpr { CONST } else { 0 });
        let id = self.new_variable(declarator.name.symbol, ty, declarator.name.at);
        if attributes.is_extern && storage != ir::Storage::DynamicShared && self.is_local(self.home()) {
            self[id].home = self.enclosing_namespace(self.scope);
        }
        let variable = &mut self[id];
        variable.storage = Some(storage);
        variable.attributes = attributes;
        variable.is_defined = false;
        id
    }

    /// Reads an initializer that was put off.
    pub fn complete_variable(&mut self, variable: VariableId) -> Result<()> {
        if !self[variable].is_defined {
            self.read_outside_members(self[variable].home);
        }
        let Some(source) = self[variable].pending.take() else { return Ok(()) };
        let result = self.detached(source, |this| this.define_global(variable));
        result.map_err(|error| {
            self.report(error);
            Error::already_reported()
        })
    }

    pub fn define_global(&mut self, variable: VariableId) -> Result<()> {
        let Variable { at, home, .. } = self[variable];
        let name = self.intern(&format!("(initializer of {})", self.variable_link_name(variable)));
        let owner = self.add_function(self.blank_function(name, home, Rc::default(), at));
        self[variable].initializer = Some(owner);
        if !self.is_read_on_demand() {
            self.need_function(owner);
        }
        self.write_body(owner, |this| {
            let statements = this.collect_statements(|this| this.initialize_static(variable))?;
            let is_thread_local = this[variable].storage == Some(ir::Storage::ThreadLocal);
            Ok(if is_thread_local {
                this.once(variable, statements).into_iter().collect()
            } else {
                statements
            })
        })
    }

    fn define_local_static(&mut self, variable: VariableId) -> Result<()> {
        let statements = self.collect_statements(|this| this.initialize_static(variable))?;
        if let Some(guarded) = self.once(variable, statements) {
            self.emit(guarded);
        }
        Ok(())
    }

    /// Runs the statements only the first time that they are reached.
    fn once(&mut self, variable: VariableId, mut statements: Vec<Stmt>) -> Option<Stmt> {
        if statements.is_empty() {
            return None;
        }
        let at = self[variable].at;
        // Volatile, so that the race check sees one thread's initialization ordered before another's use.
        let done = lvalue(
            Kind::Variable(self.companion(variable, "guard", Type::BOOL)),
            Type::BOOL.with(VOLATILE),
            at,
        );
        statements.push(Stmt::Expression(assign(done.clone(), constant(1, Type::BOOL, at))));
        Some(Stmt::If(load(done), Box::new(Stmt::group(Vec::new())), Box::new(Stmt::group(statements))))
    }

    /// A hidden variable that lives and links as `variable` does.
    fn companion(&mut self, variable: VariableId, role: &str, ty: Type) -> VariableId {
        let name = self.intern(&format!("({role} of {})", self.variable_link_name(variable)));
        let companion = self.new_variable(name, ty, self[variable].at);
        self[companion].storage = self[variable].storage;
        companion
    }

    /// Gives the variable its data, and emits whatever is left to do at run time.
    fn initialize_static(&mut self, variable: VariableId) -> Result<()> {
        let Variable { at, attributes, storage, .. } = self[variable];
        let initializer = self.initializer()?;
        let is_written = !matches!(initializer, Initializer::None);
        if self
            .type_contains(self[variable].ty, &|shape| matches!(shape, Shape::Array(_, Length::Variable(_))))
        {
            let error = error!(at, "the size of `{}` must be a constant", self.text(self[variable].name));
            let hint = "for a size chosen at run time, write `extern __shared__` with `[]` and give the bytes at the launch";
            return Err(if storage == Some(ir::Storage::Shared) { error.help(hint) } else { error });
        }
        if storage == Some(ir::Storage::Shared) {
            if is_written {
                bail!(at, "a `__shared__` variable cannot have an initializer");
            }
            return self.complete_layout(self[variable].ty, at).map(drop);
        }
        let value = self.initial_value(variable, initializer)?;
        let value = self.extend_temporary(value, &mut |this, value| {
            let temporary = this.companion(variable, "temporary", value.ty);
            this.give_value(temporary, value).map(|()| temporary)
        })?;
        self.give_value(variable, value)?;
        let ty = self[variable].ty;
        let is_fixed = (ty.is_const() && !ty.is_volatile()) || self.is_reference(ty);
        // The host can write even a `const` variable on the GPU, with cudaMemcpyToSymbol.
        let may_fold = attributes.memory.is_none() && (attributes.is_constexpr || !self.is_aggregate(ty));
        self[variable].is_constant = is_fixed && may_fold && self[variable].data.is_some();
        let is_table = is_fixed
            && self.tokens[at].built_in
            && !self.is_class(self.innermost(ty))
            && self[variable].data.is_some();
        if (self[variable].is_constant || is_table) && storage == Some(ir::Storage::Host) {
            self[variable].storage = Some(ir::Storage::ReadOnly);
        }
        Ok(())
    }

    fn give_value(&mut self, variable: VariableId, value: Expr) -> Result<()> {
        let Variable { ty, at, attributes, storage, .. } = self[variable];
        let address = retyped(&lvalue(Kind::Variable(variable), ty, at), self.pointer_to(ty));
        let on_host = matches!(storage, Some(ir::Storage::Host | ir::Storage::ThreadLocal));
        match self.evaluate_object(variable, &value) {
            Ok(data) => self[variable].data = Some(Rc::new(data)),
            Err(error) if attributes.is_constexpr => return Err(error),
            Err(error) if !on_host => {
                return Err(error.help("a variable on the GPU needs a constant initializer"));
            }
            Err(_) => self.emit(Stmt::Expression(emplace(address.clone(), value))),
        }
        if on_host && self.require_destructor(ty, at)?.is_some() {
            let name = self.intern(&format!("(destructor of {})", self.variable_link_name(variable)));
            let destroy = self.add_function(self.blank_function(name, self.global, Rc::default(), at));
            self.write_body(destroy, |this| {
                Ok(this.destruction(&address)?.into_iter().map(Stmt::Expression).collect())
            })?;
            let destroy = self.function_expression(destroy, at)?;
            let register = if storage == Some(ir::Storage::Host) { "atexit" } else { "__sl_at_thread_exit" };
            let registration = self.call_support(register, vec![destroy])?;
            self.emit(Stmt::Expression(registration));
        }
        Ok(())
    }
}
