//! Parsing template arguments, filling in the missing ones, and binding them to parameters.

use crate::common::*;
use crate::declarations::declarator::Place;

impl Compiler {
    pub fn template_arguments(&mut self) -> Result<Arguments> {
        self.expect("<")?;
        let arguments = self.with_angle(Angle::TemplateArguments, |this| {
            this.comma_list(">", |this| {
                let argument = this.nested(Self::template_argument)?;
                Ok(match argument {
                    Argument::Type(pattern)
                        if this.context.dependent && this.is_dependent(pattern) && this.eat("...") =>
                    {
                        Argument::Type(this.make_type(Shape::Expansion(pattern)))
                    }
                    argument => argument,
                })
            })
        })?;
        self.expect(">")?;
        Ok(arguments.into())
    }

    fn template_argument(&mut self) -> Result<Argument> {
        const ENDS: &[&str] = &[",", ">", "...", ">=", ">>="];
        if self.starts_name() && self.word() != "operator" {
            let (name, end) = self.lookahead(|this| this.name().map(|name| (name, this.at)))?;
            if let [Entity::Template(template)] = name.found[..]
                && matches!(self[template].kind, TemplateKind::Class | TemplateKind::Alias)
                && ENDS.contains(&self.word_at(end))
            {
                self.at = end;
                return Ok(Argument::Template(template));
            }
        }
        if let Some(ty) = self.type_id_before(ENDS)? {
            return Ok(Argument::Type(ty));
        }
        if self.context.dependent {
            let end = self.element_end(self.at);
            if let Some(ty) = self.dependent_value(end - usize::from(self.word_at(end - 1) == "...")) {
                return Ok(Argument::Type(ty));
            }
        }
        self.unevaluated(|this| {
            let value = this.conditional_expression()?;
            this.value_argument(value)
        })
    }

    fn value_argument(&mut self, value: Expr) -> Result<Argument> {
        let value = self.resolve(value)?;
        let value = if self.is_class(value.ty) { self.scalar_operand(value)? } else { self.rvalue(value)? };
        if self.pointee(value.ty).is_some() || matches!(self.shape(value.ty), Shape::MemberPointer { .. }) {
            return self.evaluate_address(&value);
        }
        if self.is_floating(value.ty) {
            bail!(value.at, "a template argument cannot be a floating-point number");
        }
        Ok(Argument::Value(value.ty, self.evaluate_integer(&value)?))
    }

    /// If the expression from here to `end` depends on template parameters, skips it and gives what
    /// stands for it.
    pub fn dependent_value(&mut self, end: Pos) -> Option<Type> {
        if !self.context.dependent || !self.mentions_parameters(self.at, end) {
            return None;
        }
        let start = std::mem::replace(&mut self.at, end);
        let mut entity = self.peek_lookup(self.tokens[start].symbol).filter(|_| end == start + 1);
        if let Some(Entity::Pack { elements, chosen: Some(index), .. }) = &entity {
            entity = Some(elements[*index].clone());
        }
        Some(if let Some(Entity::Value(Argument::Type(ty))) = entity { ty } else { Type::DEPENDENT })
    }

    pub fn mentions_parameters(&self, start: Pos, end: Pos) -> bool {
        (start..end).filter(|&at| self.is_identifier(at) && self.word_at(at - 1) != "::").any(|at| {
            self.peek_lookup(self.tokens[at].symbol).is_some_and(|entity| self.is_dependent_entity(&entity))
        })
    }

    fn is_dependent_entity(&self, entity: &Entity) -> bool {
        match *entity {
            Entity::Type(ty) | Entity::Value(Argument::Type(ty)) => self.is_dependent(ty),
            Entity::Variable(variable) => self.is_dependent(self[variable].ty),
            Entity::Pack { ref elements, .. } => {
                elements.iter().any(|element| self.is_dependent_entity(element))
            }
            _ => false,
        }
    }

    pub fn is_dependent_argument(&self, argument: &Argument) -> bool {
        match argument {
            Argument::Type(ty) => self.is_dependent(*ty),
            Argument::Pack(elements) => elements.iter().any(|element| self.is_dependent_argument(element)),
            _ => false,
        }
    }

    /// Hands written arguments out to parameters; a pack takes all that remain.
    pub(super) fn distribute(
        &self,
        parameters: &[TemplateParameter],
        given: &[Argument],
        at: Pos,
    ) -> Result<Vec<Option<Argument>>> {
        let mut rest = given;
        let mut arguments = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            let (taken, left) = rest.split_at(if parameter.is_pack { rest.len() } else { rest.len().min(1) });
            arguments.push(
                taken.first().map(|first| {
                    if parameter.is_pack { Argument::Pack(taken.into()) } else { first.clone() }
                }),
            );
            rest = left;
        }
        if !rest.is_empty() {
            bail!(at, "too many template arguments: {} given, but {} wanted", given.len(), parameters.len());
        }
        Ok(arguments)
    }

    /// The flat list of arguments of a class or variable template, with the defaults added.
    pub(super) fn complete_arguments(
        &mut self,
        template: TemplateId,
        given: &[Argument],
        at: Pos,
    ) -> Result<Arguments> {
        let pattern = self[template].declaration.clone();
        let known = self.distribute(&pattern.parameters, given, at)?;
        Ok(flatten(&self.bind_arguments(&pattern, known, at)?.0))
    }

    /// Makes the scope in which to parse a pattern. Gives one argument for each parameter too.
    pub(super) fn bind_arguments(
        &mut self,
        pattern: &Pattern,
        known: Vec<Option<Argument>>,
        at: Pos,
    ) -> Result<(Vec<Argument>, ScopeId)> {
        let scope = self.add_scope(Some(pattern.source.scope), ScopeKind::Template);
        let mut arguments: Vec<Argument> = Vec::with_capacity(known.len());
        for (parameter, known) in pattern.parameters.iter().zip(known) {
            let dependent = arguments.iter().any(|argument| self.is_dependent_argument(argument));
            let argument = match (known, parameter.default) {
                (Some(known), _) => known,
                (None, _) if parameter.is_pack => Argument::Pack(Rc::new([])),
                (None, Some(default)) => self.detached(Source { at: default, scope }, |this| {
                    this.context.dependent = dependent;
                    this.with_angle(Angle::TemplateArguments, Self::template_argument)
                })?,
                (None, None) => bail!(
                    at,
                    "no argument is known for the template parameter `{}`",
                    self.text(parameter.name)
                ),
            };
            let argument =
                if dependent { argument } else { self.fit_argument(parameter, argument, scope, at)? };
            let entity = entity_of(&argument, parameter.kind);
            self.bind(scope, parameter.name, entity, pattern.source.at);
            arguments.push(argument);
        }
        Ok((arguments, scope))
    }

    fn fit_argument(
        &mut self,
        parameter: &TemplateParameter,
        argument: Argument,
        scope: ScopeId,
        at: Pos,
    ) -> Result<Argument> {
        match (parameter.kind, argument) {
            (_, Argument::Pack(elements)) => {
                let fitted =
                    elements.iter().map(|element| self.fit_argument(parameter, element.clone(), scope, at));
                Ok(Argument::Pack(fitted.collect::<Result<_>>()?))
            }
            (ParameterKind::Type, argument @ Argument::Type(_))
            | (ParameterKind::Template, argument @ Argument::Template(_)) => Ok(argument),
            (_, argument) if self.is_dependent_argument(&argument) => Ok(argument),
            (ParameterKind::Template, Argument::Type(ty))
                if let Some((template, _)) =
                    self.class_of(ty).and_then(|class| self[class].instance_of.as_ref()) =>
            {
                Ok(Argument::Template(*template))
            }
            (
                ParameterKind::Value(type_at, mut ty),
                argument @ (Argument::Value(..) | Argument::Function(..) | Argument::Variable(..)),
            ) => {
                if self.is_dependent(ty) {
                    ty = self.detached(Source { at: type_at, scope }, |this| {
                        let specifiers = this.required_specifiers()?;
                        Ok(this.declarator(&specifiers, Place::Parameter)?.ty.bare())
                    })?;
                }
                Ok(match argument {
                    Argument::Value(_, value) if ty == Type::BOOL => Argument::Value(ty, (value != 0).into()),
                    Argument::Value(_, value) if !self.has_auto(ty) => {
                        Argument::Value(ty, self.integer_value(value as u64, ty))
                    }
                    argument => argument,
                })
            }
            (kind, _) => {
                let wanted = match kind {
                    ParameterKind::Type => "a type",
                    ParameterKind::Value(..) => "a constant",
                    ParameterKind::Template => "a template",
                };
                bail!(at, "the template parameter `{}` needs {wanted}", self.text(parameter.name))
            }
        }
    }
}

fn entity_of(argument: &Argument, kind: ParameterKind) -> Entity {
    match *argument {
        Argument::Pack(ref elements) => Entity::Pack {
            elements: elements.iter().map(|element| entity_of(element, kind)).collect(),
            chosen: None,
            holds_types: kind == ParameterKind::Type,
        },
        Argument::Type(ty) if !matches!(kind, ParameterKind::Value(..)) => Entity::Type(ty),
        Argument::Template(template) => Entity::Template(template),
        _ => Entity::Value(argument.clone()),
    }
}

pub(super) fn flatten(arguments: &[Argument]) -> Arguments {
    fn elements(argument: &Argument) -> &[Argument] {
        if let Argument::Pack(elements) = argument { elements } else { std::slice::from_ref(argument) }
    }
    arguments.iter().flat_map(elements).cloned().collect()
}
