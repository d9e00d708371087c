//! Declaring functions, and keeping track of which ones the program needs.

use super::declarator::Declarator;
use crate::common::*;

impl Compiler {
    /// A function with no name binding, no definition and no attributes.
    pub fn blank_function(&self, name: Symbol, home: ScopeId, signature: Rc<Signature>, at: Pos) -> Function {
        Function {
            name,
            at,
            home,
            unit: self.unit,
            signature,
            class: None,
            attributes: Attributes::default(),
            is_extern_c: false,
            is_deleted: false,
            is_pure: false,
            is_redeclared: false,
            is_defaulted: false,
            default_kind: None,
            virtual_slot: None,
            default_arguments: Vec::new(),
            instance_of: None,
            definition: None,
            progress: Progress::NotStarted,
            body: None,
            uses: Vec::new(),
            calls_indirectly: false,
            is_needed: false,
            generation: 0,
            origin: self.user_place(),
        }
    }

    /// The function that a declarator describes, before it is matched with earlier declarations.
    pub fn function_from(&mut self, declarator: &Declarator) -> Result<Function> {
        let Declarator { name, attributes, .. } = declarator;
        self.note_head(name.at);
        let Some(signature) = self.signature(declarator.ty) else { return Err(self.expected("`(`")) };
        let home = match name.qualifier {
            Some(qualifier) => qualifier,
            None if attributes.is_friend || self.is_local(self.home()) => {
                self.enclosing_namespace(self.scope)
            }
            None => self.home(),
        };
        let text = self.text(name.symbol);
        let is_static =
            attributes.is_static || text.starts_with("operator new") || text.starts_with("operator delete");
        let class = self.scope_class(home).filter(|_| !is_static);
        if attributes.global
            && !signature.result.is_void()
            && !self.context.dependent
            && signature.result != Type::AUTO
        {
            bail!(name.at, "a `__global__` function must return `void`");
        }
        if attributes.global && class.is_some() && name.qualifier.is_none() {
            bail!(name.at, "a member function cannot be `__global__`");
        }
        let is_extern_c = (self.context.extern_c || self.in_c()) && self.is_namespace(home);
        let default_arguments =
            declarator.parameters.list.iter().map(|parameter| parameter.default).collect();
        let blank = self.blank_function(name.symbol, home, signature, name.at);
        Ok(Function { class, attributes: *attributes, is_extern_c, default_arguments, ..blank })
    }

    pub fn same_parameters(&self, first: &Signature, second: &Signature) -> bool {
        (&first.parameters, first.variadic, first.qualifiers, first.needs_rvalue)
            == (&second.parameters, second.variadic, second.qualifiers, second.needs_rvalue)
    }

    pub fn starts_function_body(&self) -> bool {
        matches!(self.word(), "{" | ":" | "try")
    }

    pub fn declare_function(&mut self, declarator: &Declarator) -> Result<FunctionId> {
        let new = self.function_from(declarator)?;
        let name = new.name;
        let home = new.home;
        let at = new.at;
        // Conversion functions share one name, and differ only in their results.
        let is_same = |old: &Signature| {
            self.same_parameters(old, &new.signature)
                && (name != self.special.conversion || old.result == new.signature.result)
        };
        let earlier = self.bindings(home, name).iter().rev().find_map(|binding| match binding.entity {
            Entity::Function(old) if self[old].home == home && is_same(&self[old].signature) => Some(old),
            _ => None,
        });
        let names_template = declarator.name.arguments.is_some();
        let function = match earlier.filter(|&old| !names_template && !self.replaces_built_in(old, &new)) {
            Some(old) => self.merge_declaration(old, &new).map(|()| old)?,
            None if names_template || declarator.name.qualifier.is_some() => {
                return self.matching_instance(declarator, &new);
            }
            None => {
                if self.bindings(home, name).iter().any(|old| self.function_of(&old.entity).is_none()) {
                    self.check_new_name(home, name, at)?;
                }
                self.add_method(new)
            }
        };
        if declarator.name.qualifier.is_none() {
            self.bind_function(Entity::Function(function), function, declarator);
        }
        Ok(function)
    }

    pub fn add_method(&mut self, function: Function) -> FunctionId {
        let class = function.class;
        let id = self.add_function(function);
        if let Some(class) = class {
            self[class].methods.push(id);
        }
        id
    }

    pub fn bind_function(&mut self, entity: Entity, function: FunctionId, declarator: &Declarator) {
        let friend_of = self.scope_class(self.home()).filter(|_| declarator.attributes.is_friend);
        self.bind_friend(self[function].home, self[function].name, entity, declarator.name.at, friend_of);
    }

    /// Whether a user's function stands beside a built-in one, which the headers go on using.
    fn replaces_built_in(&self, old: FunctionId, new: &Function) -> bool {
        let old = &self[old];
        let is_definition = self.starts_function_body() && old.definition.is_some() && !old.is_redeclared;
        let is_replaceable =
            ["operator new", "operator delete"].iter().any(|name| self.text(new.name).starts_with(name));
        let differs =
            old.signature.result != new.signature.result || new.attributes.global || new.attributes.is_static;
        self.tokens[old.at].built_in
            && !self.tokens[new.at].built_in
            && ((is_definition && !is_replaceable) || differs)
    }

    pub fn merge_declaration(&mut self, old: FunctionId, new: &Function) -> Result<()> {
        let before = self[old].signature.result;
        let now = new.signature.result;
        if before != now && !self.has_auto(now) && !self.context.dependent {
            let name = self.function_name(old);
            let before = self.type_name(before);
            bail!(new.at, "`{name}` was declared before as returning `{before}`");
        }
        if self[old].attributes.global && (new.attributes.device || new.attributes.host) {
            bail!(new.at, "`{}` was declared before as `__global__`", self.function_name(old));
        }
        let by_user = !self.tokens[new.at].built_in;
        let is_built_in = self.tokens[self[old].at].built_in;
        let old = &mut self[old];
        old.is_redeclared |= by_user && is_built_in;
        let attributes = &mut old.attributes;
        let more = new.attributes;
        if !old.is_redeclared {
            attributes.host |= more.host;
            attributes.device |= more.device;
            attributes.global |= more.global;
        }
        attributes.is_inline |= more.is_inline;
        attributes.max_threads = attributes.max_threads.or(more.max_threads);
        attributes.registers = attributes.registers.or(more.registers);
        old.default_arguments.resize(new.default_arguments.len(), None);
        for (known, given) in old.default_arguments.iter_mut().zip(&new.default_arguments) {
            *known = known.or(*given);
        }
        Ok(())
    }

    /// Parses `= 0`, `= default` and `= delete`.
    pub fn function_marker(&mut self, function: FunctionId, declarator: &Declarator) -> Result<()> {
        match self.word_ahead(1) {
            _ if self.word() != "=" => return Ok(()),
            "delete" => self[function].is_deleted = true,
            "default" if self[function].class.is_some() => {
                self[function].definition = Some(Definition::Defaulted);
                self[function].is_defaulted = declarator.name.qualifier.is_none();
                if declarator.name.qualifier.is_some() && !self.is_read_on_demand() {
                    self.need_function(function);
                }
            }
            _ if self.text(self.tokens[self.at + 1].symbol) == "0" => self[function].is_pure = true,
            _ => bail!(self.at + 1, "expected `0`, `default` or `delete` after a function and `=`"),
        }
        self.at += 2;
        Ok(())
    }

    /// Parses what follows a function's declarator, and tells whether that was a body.
    pub fn function_tail(&mut self, function: FunctionId, declarator: &Declarator) -> Result<bool> {
        if !self.starts_function_body() {
            return self.function_marker(function, declarator).map(|()| false);
        }
        let name = &declarator.name;
        let body = self.here();
        if self.is_local(self.home()) {
            let error = error!(name.at, "a function cannot be defined inside another");
            return Err(error.help("a `}` may be missing before this line"));
        }
        let on_demand = self.is_read_on_demand();
        let in_class = self.scope_class(self.home()).is_some() && name.qualifier.is_none();
        self.at = self.after_function_body(self.at);
        if let Some(Definition::Written { body: earlier, .. }) = self[function].definition {
            // A specialization wins over the template's own member, whichever is read first.
            if self.in_instance(body.scope) && !self.is_specializing(name) {
                return Ok(true);
            } else if !self.in_instance(earlier.scope) && !self[function].is_redeclared {
                return Err(self.redefinition(name.symbol, name.at, self[function].at));
            }
        }
        self[function].definition =
            Some(Definition::Written { body, parameters: declarator.parameters.clone() });
        self[function].attributes.is_inline |= in_class;
        if std::mem::take(&mut self[function].is_redeclared) {
            self[function].at = name.at;
            self[function].attributes = declarator.attributes;
            self[function].progress = Progress::NotStarted;
        }
        if !on_demand {
            let attributes = self[function].attributes;
            if attributes.global
                || !(attributes.is_inline
                    || attributes.is_constexpr
                    || attributes.is_static && !in_class && name.qualifier.is_none())
            {
                self.need_function(function);
            }
            if self.open_classes > 0 {
                self.postponed.push(function)
            } else {
                self.compile_function(function)
            }
        }
        Ok(true)
    }

    /// Notes that the current function calls another, or takes its address.
    pub fn use_function(&mut self, function: FunctionId, at: Pos) -> Result<()> {
        if let Some(feature) = self[function].attributes.unavailable {
            return Err(Error::unsupported(at, self.text(feature)));
        }
        if self.is_deleted(function) {
            bail!(at, "`{}` is deleted, so it cannot be used", self.function_with_parameters(function));
        }
        if self[function].origin.is_none()
            || (self[function].progress == Progress::NotStarted && !self[function].is_needed)
        {
            self[function].origin = self.user_place();
        }
        if self.has_auto(self[function].signature.result) {
            self.compile_function(function);
            if self[function].progress == Progress::Failed {
                return Err(Error::already_reported());
            } else if self.has_auto(self[function].signature.result) {
                bail!(at, "`{}` is used before its return type is known", self.function_name(function));
            }
        }
        if !self.context.unevaluated {
            self.note_use(function);
        }
        Ok(())
    }

    pub fn note_use(&mut self, function: FunctionId) {
        if let Some(user) = self.context.function {
            self[user].uses.push(function);
        }
        if self.context.function.is_none_or(|user| self[user].is_needed) {
            self.need_function(function);
        }
    }

    pub fn need_function(&mut self, function: FunctionId) {
        if !std::mem::replace(&mut self[function].is_needed, true) {
            self.needed.push(function);
        }
    }

    pub fn compile_needed_functions(&mut self) {
        let mut next = 0;
        while let Some(&function) = self.needed.get(next).filter(|_| !self.halted) {
            self.compile_function(function);
            for used in self[function].uses.clone() {
                self.need_function(used);
            }
            next += 1;
        }
        self.needed.clear();
    }
}
