//! Making the class, type, variable or function that a template gives for some arguments.

use super::deduction::{Deduction, same_argument};
use crate::common::*;
use crate::declarations::declarator::{Declarator, Place};

const MAX_GENERATIONS: u32 = 900;

impl Compiler {
    /// The type that a class or alias template gives.
    pub fn template_type(&mut self, template: TemplateId, given: &[Argument], at: Pos) -> Result<Type> {
        let key = (template, Arguments::from(given));
        if let Some(&Ok(Entity::Type(known))) = self.instances.get(&key) {
            return Ok(known);
        }
        let dependent = given.iter().any(|argument| self.is_dependent_argument(argument));
        let ty = match self[template].kind {
            TemplateKind::Alias => self.alias_instance(template, given, dependent, at)?,
            _ if dependent => {
                self.make_type(Shape::Specialization(Argument::Template(template), given.into()))
            }
            _ => {
                let arguments = self.complete_arguments(template, given, at)?;
                self.class_instance(template, arguments)
            }
        };
        self.instances.insert(key, Ok(Entity::Type(ty)));
        Ok(ty)
    }

    fn class_instance(&mut self, template: TemplateId, arguments: Arguments) -> Type {
        let key = (template, arguments);
        if let Some(&Ok(Entity::Type(known))) = self.instances.get(&key) {
            return known;
        }
        let class =
            self.new_class(self[template].name, self[template].home, self[template].declaration.source.at);
        self[class].instance_of = Some(key.clone());
        self.instances.insert(key, Ok(Entity::Type(self[class].ty)));
        self[class].ty
    }

    fn alias_instance(
        &mut self,
        template: TemplateId,
        given: &[Argument],
        dependent: bool,
        at: Pos,
    ) -> Result<Type> {
        let pattern = self[template].declaration.clone();
        let expand = |this: &mut Self| {
            let known = this.distribute(&pattern.parameters, given, at)?;
            let (_, scope) = this.bind_arguments(&pattern, known, at)?;
            this.detached(Source { scope, ..pattern.source }, |this| {
                this.context.dependent = dependent;
                let ty = this.alias_definition()?.1;
                if this.word() == ";" { Ok(ty) } else { Err(this.expected("`;`")) }
            })
        };
        let is_open = |argument: &Argument| matches!(*argument, Argument::Type(ty) if matches!(self.shape(ty), Shape::Expansion(_)));
        match given.iter().position(is_open) {
            // The common `template <size_t... I> using sequence = basic<size_t, I...>` stays deducible.
            Some(_) => Ok(self.forwarded_pack(template, given).unwrap_or(Type::DEPENDENT)),
            None if dependent => Ok(expand(self).unwrap_or(Type::DEPENDENT)),
            None => expand(self),
        }
    }

    /// Expands an alias whose only parameter is a pack, given the expansion of another pack.
    fn forwarded_pack(&mut self, template: TemplateId, given: &[Argument]) -> Option<Type> {
        let pattern = self[template].declaration.clone();
        let (&[Argument::Type(expansion)], [parameter]) = (given, &pattern.parameters[..]) else {
            return None;
        };
        let Shape::Expansion(element) = self.shape(expansion) else { return None };
        let single = Pattern {
            parameters: Rc::new([TemplateParameter { is_pack: false, ..parameter.clone() }]),
            ..pattern
        };
        let (_, scope) =
            self.bind_arguments(&single, vec![Some(Argument::Type(element))], single.source.at).ok()?;
        let expanded = self.detached(Source { scope, ..single.source }, |this| {
            this.context.dependent = true;
            this.alias_definition()
        });
        expanded.ok().map(|alias| alias.1).filter(|_| parameter.is_pack)
    }

    /// The scope with a partial pattern's parameters bound, if it matches the arguments.
    fn match_partial(
        &mut self,
        template: TemplateId,
        partial: &Partial,
        arguments: &[Argument],
    ) -> Option<ScopeId> {
        let mut deduction = Deduction::new(&partial.pattern.parameters);
        let at = partial.arguments_at;
        self.deduce_list(&partial.arguments, arguments, &mut deduction, true).then_some(())?;
        let (_, scope) = self.bind_arguments(&partial.pattern, deduction.values, at).ok()?;
        let written = self.detached(Source { at, scope }, Self::template_arguments).ok()?;
        let complete = self.complete_arguments(template, &written, at).ok()?;
        same_argument(&Argument::Pack(complete), &Argument::Pack(arguments.into())).then_some(scope)
    }

    /// The most specialized definition that matches, ready to parse.
    fn select_pattern(&mut self, template: TemplateId, arguments: &[Argument]) -> Option<(Source, MadeFrom)> {
        let mut best: Option<(Partial, ScopeId)> = None;
        for partial in self[template].partial_specializations.clone() {
            let Some(scope) = self.match_partial(template, &partial, arguments) else { continue };
            if best
                .as_ref()
                .is_none_or(|(best, _)| self.covers(best, &partial) && !self.covers(&partial, best))
            {
                best = Some((partial, scope));
            }
        }
        if let Some((partial, scope)) = best {
            return Some((Source { scope, ..partial.pattern.source }, MadeFrom::Partial(partial.arguments)));
        }
        let pattern = self[template].definition.clone()?;
        let known = self.distribute(&pattern.parameters, arguments, pattern.source.at).ok()?;
        let (_, scope) = self.bind_arguments(&pattern, known, pattern.source.at).ok()?;
        Some((Source { scope, ..pattern.source }, MadeFrom::PrimaryTemplate))
    }

    fn covers(&mut self, general: &Partial, special: &Partial) -> bool {
        self.deduce_list(
            &general.arguments,
            &special.arguments,
            &mut Deduction::new(&general.pattern.parameters),
            true,
        )
    }

    pub fn select_class_pattern(&mut self, class: ClassId) -> Option<Source> {
        let (template, arguments) = self[class].instance_of.clone()?;
        // Matching may ask about this very class, which must then count as incomplete.
        self[class].progress = Progress::Started;
        let selected = self.nested(|this| Ok(this.select_pattern(template, &arguments))).ok().flatten();
        self[class].progress = Progress::NotStarted;
        let (source, made_from) = selected?;
        self[class].made_from = made_from;
        Some(source)
    }

    /// Reads the definitions that stand outside of the class templates around a scope.
    pub fn read_outside_members(&mut self, scope: ScopeId) {
        let classes: Vec<ClassId> =
            self.scope_chain(scope).filter_map(|scope| self.scope_class(scope)).collect();
        for class in classes.into_iter().rev() {
            let Some((template, arguments)) = self[class].instance_of.clone() else { continue };
            if self[class].progress != Progress::Done {
                continue;
            }
            while let Some(member) =
                self[template].outside_members.get(self[class].outside_members_read).cloned()
            {
                self[class].outside_members_read += 1;
                let is_for = |partial: &Partial| partial.arguments == member.arguments;
                let belongs = match &self[class].made_from {
                    MadeFrom::Itself => false,
                    MadeFrom::PrimaryTemplate => !self[template].partial_specializations.iter().any(is_for),
                    MadeFrom::Partial(arguments) => *arguments == member.arguments,
                };
                let Some(scope) =
                    belongs.then(|| self.match_partial(template, &member, &arguments)).flatten()
                else {
                    continue;
                };
                if let Err(error) =
                    self.detached(Source { scope, ..member.pattern.source }, Self::declaration)
                {
                    self.report(error);
                }
            }
        }
    }

    pub fn variable_instance(
        &mut self,
        template: TemplateId,
        given: &[Argument],
        at: Pos,
    ) -> Result<VariableId> {
        let arguments = self.complete_arguments(template, given, at)?;
        if let Some(&Ok(Entity::Variable(known))) = self.instances.get(&(template, arguments.clone())) {
            return Ok(known);
        }
        let Some((source, _)) = self.select_pattern(template, &arguments) else {
            return Err(Error::already_reported());
        };
        self.detached(source, |this| {
            let specifiers = this.specifiers()?;
            let declarator = this.declarator(&specifiers, Place::Member)?;
            this.variable_instance_from(template, arguments, &declarator)
        })
    }

    pub(super) fn variable_instance_from(
        &mut self,
        template: TemplateId,
        arguments: Arguments,
        declarator: &Declarator,
    ) -> Result<VariableId> {
        let id = self.new_static(declarator);
        let source = self.here();
        let variable = &mut self[id];
        variable.instance_of = Some(arguments.clone());
        variable.pending = Some(source);
        variable.is_defined = true;
        self.instances.insert((template, arguments), Ok(Entity::Variable(id)));
        Ok(id)
    }

    fn start_deduction(
        &self,
        template: TemplateId,
        explicit: Option<&Arguments>,
        at: Pos,
    ) -> Result<Deduction> {
        let parameters = &self[template].declaration.parameters;
        let known = self.distribute(parameters, explicit.map_or(&[], |explicit| explicit), at)?;
        Ok(Deduction::starting_with(parameters, known))
    }

    /// The instance of a function template for a call, or why there is none.
    pub fn instance_for_call(
        &mut self,
        template: TemplateId,
        explicit: Option<&Arguments>,
        arguments: &[Expr],
        at: Pos,
    ) -> Result<FunctionId> {
        let TemplateKind::Function(function) = self[template].kind else {
            return Err(Error::already_reported());
        };
        let mut deduction = self.start_deduction(template, explicit, at)?;
        let signature = self[function].signature.clone();
        if !self.deduce_call(&signature.parameters, arguments, &mut deduction) {
            bail!(at, "its template arguments cannot be deduced from them");
        }
        self.function_instance(template, deduction.values, at)
    }

    /// The instance of a function template that has a certain type, or any if all arguments are given.
    pub fn instance_of_type(
        &mut self,
        template: TemplateId,
        explicit: Option<&Arguments>,
        wanted: Option<&Signature>,
        at: Pos,
    ) -> Result<FunctionId> {
        let TemplateKind::Function(function) = self[template].kind else {
            return Err(Error::already_reported());
        };
        let mut deduction = self.start_deduction(template, explicit, at)?;
        if let Some(wanted) = wanted {
            let own = (*self[function].signature).clone();
            let result = if self.has_auto(own.result) || self.has_auto(wanted.result) {
                own.result
            } else {
                wanted.result
            };
            let pattern = self.function_type(own);
            let actual = self.function_type(Signature { result, ..wanted.clone() });
            if !self.deduce_type(pattern, actual, &mut deduction, false) {
                bail!(at, "the template does not have this type");
            }
        }
        self.function_instance(template, deduction.values, at)
    }

    /// The instance of a conversion function template that gives `target`.
    pub fn instance_for_conversion(
        &mut self,
        template: TemplateId,
        target: Type,
        at: Pos,
    ) -> Result<FunctionId> {
        let TemplateKind::Function(function) = self[template].kind else {
            return Err(Error::already_reported());
        };
        let mut deduction = self.start_deduction(template, None, at)?;
        let pattern = self.referent(self[function].signature.result);
        self.deduce_type(pattern, self.referent(target).bare(), &mut deduction, true);
        self.function_instance(template, deduction.values, at)
    }

    pub(super) fn function_instance(
        &mut self,
        template: TemplateId,
        known: Vec<Option<Argument>>,
        at: Pos,
    ) -> Result<FunctionId> {
        let TemplateKind::Function(prototype) = self[template].kind else {
            return Err(Error::already_reported());
        };
        let cached = |this: &Self, arguments: Arguments| match this.instances.get(&(template, arguments))? {
            Ok(entity) => this.function_of(entity).map(Ok),
            Err(error) => Some(Err(error.clone())),
        };
        if let Some(found) =
            known.iter().cloned().collect::<Option<Arguments>>().and_then(|all| cached(self, all))
        {
            return found;
        }
        let pattern = self[template].declaration.clone();
        let (arguments, scope) = self.nested(|this| this.bind_arguments(&pattern, known, at))?;
        let key = (template, Arguments::from(arguments));
        if let Some(found) = cached(self, key.1.clone()) {
            return found;
        }
        self.instances
            .insert(key.clone(), Err(error!(at, "the declaration of this template depends on itself")));
        let declarator =
            self.detached(Source { scope, ..pattern.source }, |this| this.instance_declarator(prototype));
        self.instances.remove(&key);
        let declarator = declarator?;
        let Some(signature) = self.signature(declarator.ty) else { return Err(Error::already_reported()) };
        let mut function = self[prototype].clone();
        function.signature = signature;
        function.default_arguments =
            declarator.parameters.list.iter().map(|parameter| parameter.default).collect();
        function.attributes.max_threads = declarator.attributes.max_threads;
        function.attributes.registers = declarator.attributes.registers;
        function.instance_of = Some(key.clone());
        function.origin = None;
        function.generation = self.context.function.map_or(0, |user| self[user].generation + 1);
        if function.generation > MAX_GENERATIONS {
            return Err(self
                .halt(format!("templates instantiate one another more than {MAX_GENERATIONS} levels deep")));
        }
        let function = self.add_function(function);
        self.instances.insert(key, Ok(Entity::Function(function)));
        Ok(function)
    }

    fn instance_declarator(&mut self, prototype: FunctionId) -> Result<Declarator> {
        if self[prototype].class.is_some_and(|class| self[class].closure.is_some()) {
            return self.lambda_declarator();
        }
        if self.is_deduction_guide() {
            return self.guide_declarator();
        }
        let specifiers = self.specifiers()?;
        self.declarator(&specifiers, Place::Member)
    }

    /// Finds the definition of an instance, or of a member of one, among those of its template.
    pub fn find_definition(&mut self, function: FunctionId) -> Result<()> {
        self.read_outside_members(self[function].home);
        let Some((template, arguments)) = self[function].instance_of.clone() else { return Ok(()) };
        let Some(pattern) = self[template].definition.clone().filter(|_| self[function].definition.is_none())
        else {
            return Ok(());
        };
        let (_, scope) =
            self.bind_arguments(&pattern, arguments.iter().cloned().map(Some).collect(), pattern.source.at)?;
        self.detached(Source { scope, ..pattern.source }, |this| {
            let declarator = this.instance_declarator(function)?;
            let attributes = &mut this[function].attributes;
            attributes.max_threads = attributes.max_threads.or(declarator.attributes.max_threads);
            this[function].definition =
                Some(Definition::Written { body: this.here(), parameters: declarator.parameters });
            Ok(())
        })
    }

    /// The instance that an explicit specialization or instantiation, or a friend, declares.
    pub fn matching_instance(&mut self, declarator: &Declarator, declared: &Function) -> Result<FunctionId> {
        let name = &declarator.name;
        let mut best: Option<(TemplateId, FunctionId)> = None;
        for entity in self.lookup_in(declared.home, name.symbol) {
            let Entity::Template(template) = entity else { continue };
            let Ok(instance) =
                self.instance_of_type(template, name.arguments.as_ref(), Some(&declared.signature), name.at)
            else {
                continue;
            };
            let fits = self.same_parameters(&self[instance].signature, &declared.signature);
            if fits && best.is_none_or(|(best, _)| self.is_more_specialized(template, best, usize::MAX)) {
                best = Some((template, instance));
            }
        }
        match best {
            Some((_, instance)) => self.merge_declaration(instance, declared).map(|()| instance),
            None if name.qualifier.is_some() => Err(self.no_such_member(declared)),
            None => bail!(name.at, "no template named `{}` matches this declaration", self.text(name.symbol)),
        }
    }
}
