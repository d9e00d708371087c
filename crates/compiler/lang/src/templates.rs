//! Templates. A declaration is parsed once with its parameters standing for themselves, as far as
//! deduction needs, and its tokens are parsed again for each instance with the arguments bound.

mod arguments;
mod deduction;
mod guides;
mod instances;
mod packs;

use crate::common::*;
use crate::declarations::declarator::{Declarator, Place};

impl Compiler {
    pub fn template_declaration(&mut self) -> Result<()> {
        self.advance();
        if self.word() != "<" {
            return self.explicit_instantiation();
        }
        if self.word_ahead(1) == ">" {
            self.at += 2;
            return self.nested(Self::explicit_specialization);
        }
        let scope = self.scope;
        self.with_parameters_in_scope(|this| {
            let parameters = this.template_parameters()?.into();
            this.templated_declaration(Pattern { parameters, source: Source { at: this.at, scope } })
        })
    }

    /// Runs `work` in a new scope for template parameters that have no arguments.
    pub fn with_parameters_in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context.dependent, true);
        let result = self.in_new_scope(ScopeKind::Template, work);
        self.context.dependent = outer;
        result
    }

    pub fn template_parameters(&mut self) -> Result<Vec<TemplateParameter>> {
        self.expect("<")?;
        let mut parameters = Vec::new();
        loop {
            let parameter = self.with_angle(Angle::TemplateArguments, Self::template_parameter)?;
            self.bind_placeholder(&parameter, parameters.len());
            parameters.push(parameter);
            if !self.eat(",") {
                return self.expect(">").map(|()| parameters);
            }
        }
    }

    pub fn bind_placeholder(&mut self, parameter: &TemplateParameter, index: usize) {
        let ty = self.make_type(Shape::Parameter(index));
        let is_value = matches!(parameter.kind, ParameterKind::Value(..));
        let entity = if is_value { Entity::Value(Argument::Type(ty)) } else { Entity::Type(ty) };
        self.bind(self.scope, parameter.name, entity, self.at);
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let mut kind = ParameterKind::Type;
        if self.eat("template") {
            self.at = self.after_angles(self.at).ok_or_else(|| self.expected("template parameters"))?;
            kind = ParameterKind::Template;
        }
        let is_named_type = self.is_identifier(self.at + 1) && !matches!(self.word_ahead(2), "," | ">" | "=");
        let (name, is_pack) =
            if matches!(self.word(), "class" | "typename") && !is_named_type && self.word_ahead(1) != "::" {
                self.advance();
                let is_pack = self.eat("...");
                (self.eat_identifier().unwrap_or(self.special.none), is_pack)
            } else {
                let specifiers = self.required_specifiers()?;
                let declarator = self.declarator(&specifiers, Place::Parameter)?;
                kind = ParameterKind::Value(specifiers.at, self.decayed(declarator.ty));
                (declarator.name.symbol, declarator.is_pack || self.eat("..."))
            };
        let default = self.eat("=").then_some(self.at);
        self.at = if default.is_some() { self.element_end(self.at) } else { self.at };
        Ok(TemplateParameter { name, kind, is_pack, default })
    }

    fn templated_declaration(&mut self, pattern: Pattern) -> Result<()> {
        let end = self.after_declaration(self.at);
        if let Some(owner) = self.outside_member_owner() {
            self.at = owner;
            let (template, partial) = self.partial(pattern)?;
            self[template].outside_members.push(partial);
            self.at = end;
            return Ok(());
        }
        let is_friend =
            (self.at..self.find_stop(self.at, &["(", "{"])).any(|at| self.word_at(at) == "friend");
        if let Some(class) = self.scope_class(self.home()).filter(|_| is_friend) {
            self[class].has_friends = true;
            if !(self.at..end).any(|at| self.word_at(at) == "{") {
                self.at = end;
                return Ok(());
            }
        }
        if self.word() == "using" {
            self.advance();
            let name = self.tokens[self.at].symbol;
            let source = Source { at: self.at, ..pattern.source };
            self.declare_template(name, TemplateKind::Alias, Pattern { source, ..pattern }, true)?;
            self.at = self.find_stop(self.at, &[]);
            return self.expect(";");
        }
        if let Some(name) = self.class_template_name() {
            self.at = name;
            return self.class_template(pattern);
        }
        if self.is_deduction_guide() {
            return self.deduction_guide(pattern);
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers, Place::Member)?;
        if self.is_function(declarator.ty) {
            return self.function_template(pattern, &declarator);
        }
        if declarator.name.arguments.is_some() {
            self.at = declarator.name.at;
            self.add_partial_specialization(pattern)?;
        } else {
            self.declare_template(declarator.name.symbol, TemplateKind::Variable, pattern, true)?;
        }
        self.at = self.find_stop(self.at, &[]);
        self.expect(";")
    }

    /// The place of `Owner<T>` in a declaration of `Owner<T>::member`.
    fn outside_member_owner(&self) -> Option<Pos> {
        let mut at = self.at;
        loop {
            match self.word_at(at) {
                "decltype" | "alignas" | "__attribute__" | "__launch_bounds__" | "__align__" => {
                    at = self.after(at + 1)
                }
                "(" | "=" | ";" | "{" | ":" | "operator" | "}" => return None,
                _ if self.tokens[at].lexeme == Lexeme::End => return None,
                _ if self.is_identifier(at) && self.word_at(at + 1) == "<" => {
                    let after = self.after_angles(at + 1)?;
                    let mut end = after;
                    while self.word_at(end) == "::" && self.is_identifier(end + 1) {
                        end =
                            if self.word_at(end + 2) == "<" { self.after_angles(end + 2)? } else { end + 2 };
                    }
                    let ends_declarator = match self.word_at(end) {
                        "::" => matches!(self.word_at(end + 1), "operator" | "~"),
                        word => end > after && matches!(word, "(" | "=" | ";" | "[" | "{" | ":"),
                    };
                    if ends_declarator && self.mentions_parameters(at, after) {
                        return Some(self.qualified_start(at));
                    }
                    at = end;
                }
                _ => at = self.after_group(at),
            }
        }
    }

    fn qualified_start(&self, mut at: Pos) -> Pos {
        while self.word_at(at - 1) == "::" && self.is_identifier(at - 2) {
            at -= 2;
        }
        at
    }

    /// Parses `Template<arguments>` without applying the arguments.
    fn partial(&mut self, pattern: Pattern) -> Result<(TemplateId, Partial)> {
        let mut qualifier = None;
        loop {
            let at = self.at;
            let name = self.identifier()?;
            let found = qualifier.map_or_else(|| self.lookup(name), |scope| self.lookup_in(scope, name));
            match found[..] {
                [Entity::Template(template)] if self.word() == "<" => {
                    let arguments_at = self.at;
                    return Ok((
                        template,
                        Partial { pattern, arguments: self.template_arguments()?, arguments_at },
                    ));
                }
                [Entity::Namespace(scope)] => qualifier = Some(scope),
                [Entity::Tag(ty) | Entity::Type(ty)] => qualifier = Some(self.member_scope(ty, at)?),
                [] => return Err(self.unknown_name(at, name, qualifier)),
                _ => bail!(at, "`{}` is not a template", self.text(name)),
            }
            self.expect("::")?;
        }
    }

    fn add_partial_specialization(&mut self, mut pattern: Pattern) -> Result<()> {
        let (template, mut partial) = self.partial(pattern.clone())?;
        if self.is_namespace(self[template].home) && self.home() != self[template].home {
            // Its instances belong to the template's namespace, wherever it is written.
            pattern.source.scope = self[template].home;
            partial.pattern = pattern;
        }
        if self.word() != ";" || self[template].kind == TemplateKind::Variable {
            self[template].partial_specializations.push(partial);
        }
        Ok(())
    }

    /// The place of the name, if a class template is declared here.
    fn class_template_name(&mut self) -> Option<Pos> {
        matches!(self.word(), "struct" | "class" | "union").then_some(())?;
        self.lookahead(|this| {
            this.advance();
            this.attributes(&mut Attributes::default()).ok()?;
            let stop = this.find_stop(this.at, &["{", ":", "("]);
            (this.word_at(stop) != "(").then_some(this.at)
        })
    }

    fn class_template(&mut self, pattern: Pattern) -> Result<()> {
        if matches!(self.word_ahead(1), "<" | "::") {
            self.add_partial_specialization(pattern)?;
        } else {
            let name = self.identifier()?;
            self.declare_template(name, TemplateKind::Class, pattern, self.word() != ";")?;
        }
        self.at = self.find_stop(self.at, &["{"]);
        if self.word() == "{" {
            self.skip();
        }
        self.attributes(&mut Attributes::default())?;
        self.expect(";")
    }

    fn new_template(
        &mut self,
        name: Symbol,
        home: ScopeId,
        kind: TemplateKind,
        declaration: Pattern,
    ) -> TemplateId {
        self.template_names.insert(name);
        self.add_template(Template {
            name,
            home,
            kind,
            declaration,
            definition: None,
            partial_specializations: Vec::new(),
            outside_members: Vec::new(),
            deduction_guides: Vec::new(),
        })
    }

    fn declare_template(
        &mut self,
        name: Symbol,
        kind: TemplateKind,
        pattern: Pattern,
        is_definition: bool,
    ) -> Result<()> {
        let home = self.home();
        let at = pattern.source.at;
        let template = match self.bindings(home, name).last() {
            Some(&Binding { entity: Entity::Template(earlier), at: first, .. })
                if self[earlier].kind == kind =>
            {
                if is_definition && self[earlier].definition.is_some() {
                    return Err(self.redefinition(name, at, first));
                }
                earlier
            }
            _ => self.new_template(name, home, kind, pattern.clone()),
        };
        self.bind(home, name, Entity::Template(template), at);
        if pattern.parameters.iter().any(|parameter| parameter.default.is_some()) {
            self[template].declaration = pattern.clone();
        }
        if is_definition {
            self[template].definition = Some(pattern);
        }
        Ok(())
    }

    pub fn add_function_template(&mut self, function: Function, pattern: Pattern) -> TemplateId {
        let name = function.name;
        let home = function.home;
        let kind = TemplateKind::Function(self.add_function(function));
        self.new_template(name, home, kind, pattern)
    }

    fn function_template(&mut self, pattern: Pattern, declarator: &Declarator) -> Result<()> {
        let new = Function { is_extern_c: false, ..self.function_from(declarator)? };
        let has_body = self.starts_function_body();
        let earlier = self.declared_in(new.home, new.name).into_iter().find_map(|entity| match entity {
            Entity::Template(old) if self.redeclares(old, &pattern, &new, has_body) => Some(old),
            _ => None,
        });
        let template = match earlier {
            Some(old) => old,
            None if declarator.name.qualifier.is_some() => return Err(self.no_such_member(&new)),
            None => self.add_function_template(new.clone(), pattern.clone()),
        };
        let Some(function) = self.function_of(&Entity::Template(template)) else { return Ok(()) };
        self.merge_declaration(function, &new)?;
        if declarator.name.qualifier.is_none() {
            self.bind_function(Entity::Template(template), function, declarator);
        }
        if has_body {
            self[template].definition = Some(pattern);
            self.at = self.after_function_body(self.at);
            return Ok(());
        }
        self.function_marker(function, declarator)?;
        self.expect(";")
    }

    /// Constraints are not compared, so two declarations that both have a body are never the same.
    fn redeclares(&self, old: TemplateId, pattern: &Pattern, new: &Function, has_body: bool) -> bool {
        let TemplateKind::Function(function) = self[old].kind else { return false };
        let before = &self[old].declaration.parameters;
        let now = &pattern.parameters;
        let kind =
            |parameter: &TemplateParameter| (std::mem::discriminant(&parameter.kind), parameter.is_pack);
        let is_opaque = |ty: Type| self.type_contains(ty, &|shape| *shape == Shape::Dependent);
        let is_constraint = |parameter: &TemplateParameter| matches!(parameter.kind, ParameterKind::Value(_, ty) if is_opaque(ty));
        let is_constrained = is_opaque(new.signature.result) || now.iter().any(is_constraint);
        let same_side = self.tokens[self[function].at].built_in == self.tokens[new.at].built_in;
        same_side
            && before.iter().map(kind).eq(now.iter().map(kind))
            && self[function].signature == new.signature
            && if has_body {
                self[old].definition.is_none() && !self[function].is_deleted
            } else {
                !is_constrained
            }
    }

    pub fn no_such_member(&self, function: &Function) -> Error {
        let owner = self.scope_name(function.home);
        let name = self.text(function.name).trim_matches(['(', ')']);
        error!(function.at, "`{owner}` declares no `{name}` with these parameters")
    }

    fn explicit_specialization(&mut self) -> Result<()> {
        if self.word() == "template" || self.class_template_name().is_some() {
            return self.declaration();
        }
        let specifiers = self.specifiers()?;
        self.in_scope(self.scope, |this| {
            let declarator = this.declarator(&specifiers, Place::Member)?;
            if this.is_function(declarator.ty) {
                let function = this.specialized_function(&declarator)?;
                return if this.function_tail(function, &declarator)? { Ok(()) } else { this.expect(";") };
            }
            match (&declarator.name.found[..], &declarator.name.arguments) {
                ([Entity::Template(template)], Some(arguments)) => {
                    let arguments = this.complete_arguments(*template, arguments, declarator.name.at)?;
                    this.variable_instance_from(*template, arguments, &declarator).map(drop)?;
                    this.at = this.find_stop(this.at, &[]);
                }
                _ => this.declare_variable(declarator).map(drop)?,
            }
            this.expect(";")
        })
    }

    fn specialized_function(&mut self, declarator: &Declarator) -> Result<FunctionId> {
        if declarator.name.qualifier.is_some() {
            return self.declare_function(declarator);
        }
        let new = self.function_from(declarator)?;
        self.matching_instance(declarator, &new)
    }

    fn explicit_instantiation(&mut self) -> Result<()> {
        let specifiers = self.specifiers()?;
        if let Some(class) = specifiers.ty.and_then(|ty| self.class_of(ty)).filter(|_| self.word() == ";") {
            self.complete_layout(self[class].ty, specifiers.at)?;
            for entity in self[self[class].scope]
                .names
                .values()
                .flatten()
                .map(|binding| binding.entity.clone())
                .collect::<Vec<_>>()
            {
                if let Entity::Function(member) = entity
                    && !self[member].is_defaulted
                {
                    self.need_function(member);
                }
            }
        } else {
            let function = self.in_scope(self.scope, |this| {
                let declarator = this.declarator(&specifiers, Place::Member)?;
                this.specialized_function(&declarator)
            })?;
            self.need_function(function);
        }
        self.expect(";")
    }
}
