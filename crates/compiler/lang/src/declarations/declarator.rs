//! Declarators: the pointers, arrays and parameter lists around a declared name.

use super::names::Name;
use super::specifiers::Specifiers;
use crate::common::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Parentheses after the name may hold an initializer.
    Declaration,
    Member,
    /// The name is optional.
    Parameter,
    /// There is no name.
    TypeId,
}

#[derive(Clone)]
pub struct Declarator {
    pub name: Name,
    pub ty: Type,
    pub attributes: Attributes,
    /// Those of the function that is declared.
    pub parameters: Rc<Parameters>,
    /// It has `...`, and the pack is one of the template being declared.
    pub is_pack: bool,
}

impl Compiler {
    /// After a qualified name, the current scope is inside the qualifier until the caller restores it.
    pub fn declarator(&mut self, specifiers: &Specifiers, place: Place) -> Result<Declarator> {
        let mut declarator =
            self.unnamed_declarator(specifiers.ty.unwrap_or_default(), specifiers.attributes);
        self.nested(|this| this.declarator_level(&mut declarator, place, specifiers.ty.is_none()))?;
        self.attributes(&mut declarator.attributes)?;
        let name = &declarator.name;
        if let (Some(result), Some(signature)) = (name.conversion, self.signature(declarator.ty)) {
            declarator.ty = self.function_type(Signature { result, ..(*signature).clone() });
        } else if specifiers.ty.is_none()
            && ![self.special.constructor, self.special.destructor].contains(&name.symbol)
        {
            bail!(specifiers.at, "this declaration has no type");
        }
        Ok(declarator)
    }

    pub fn unnamed_declarator(&self, ty: Type, attributes: Attributes) -> Declarator {
        let name = Name::new(self.special.none, self.at);
        Declarator { name, ty, attributes, parameters: Rc::default(), is_pack: false }
    }

    fn declarator_level(
        &mut self,
        declarator: &mut Declarator,
        place: Place,
        is_typeless: bool,
    ) -> Result<()> {
        declarator.ty = self.pointer_operators(declarator.ty, &mut declarator.attributes)?;
        if self.word() == "(" && self.opens_inner_declarator(place)? {
            // What follows the parentheses applies first.
            let inner = self.at;
            self.skip();
            declarator.ty =
                self.suffixes(declarator, if place == Place::Declaration { Place::Member } else { place })?;
            let end = std::mem::replace(&mut self.at, inner);
            self.parenthesized(|this| this.nested(|this| this.declarator_level(declarator, place, false)))?;
            self.at = end;
            return Ok(());
        }
        if place == Place::Parameter && self.word() == "..." {
            declarator.is_pack = self.is_dependent(declarator.ty) || self.is_identifier(self.at + 1);
            self.at += usize::from(declarator.is_pack);
        }
        match place {
            Place::TypeId => {}
            Place::Member if self.word() == ":" => {}
            Place::Parameter => {
                declarator.name = Name::new(self.eat_identifier().unwrap_or(self.special.none), self.at - 1)
            }
            _ => declarator.name = self.declared_name(declarator.attributes, is_typeless)?,
        }
        self.attributes(&mut declarator.attributes)?;
        declarator.ty = self.suffixes(declarator, place)?;
        Ok(())
    }

    fn declared_name(&mut self, attributes: Attributes, is_typeless: bool) -> Result<Name> {
        if !is_typeless && self.is_identifier(self.at) && !matches!(self.word_ahead(1), "::" | "<") {
            return Ok(Name::new(self.token().symbol, self.advance()));
        }
        if !self.starts_name() && self.word() != "~" {
            return Err(self.expected(if is_typeless { "a declaration" } else { "a name" }));
        }
        let mut name = self.name()?;
        if is_typeless && name.as_type().is_some() {
            name.symbol = self.special.constructor;
        }
        if let Some(qualifier) = name.qualifier.filter(|_| !attributes.is_friend) {
            self.scope = self.reenter(qualifier);
        }
        Ok(name)
    }

    fn opens_inner_declarator(&mut self, place: Place) -> Result<bool> {
        let close = self.tokens[self.at].closer;
        if matches!(place, Place::Declaration | Place::Member) {
            return Ok(true);
        }
        if place == Place::Parameter && close == self.at + 2 && self.is_identifier(self.at + 1) {
            return Ok(self.lookup_type(self.tokens[self.at + 1].symbol).is_empty());
        }
        let is_indirect =
            matches!(self.word_ahead(1), "*" | "&" | "&&") || self.points_to_member(self.at + 1);
        let ends_unnamed =
            !self.is_identifier(close - 1) && !matches!(self.word_at(close - 1), "++" | "--" | "this");
        let has_suffix = matches!(self.word_at(close + 1), "(" | "[");
        Ok(is_indirect && (place == Place::Parameter || (ends_unnamed && has_suffix)))
    }

    /// Whether `Class::*` starts here.
    pub fn points_to_member(&self, mut at: Pos) -> bool {
        while self.is_identifier(at) {
            at = if self.word_at(at + 1) == "<" { self.after_group(at + 1) } else { at + 1 };
            if self.word_at(at) != "::" {
                return false;
            }
            at += 1;
            if self.word_at(at) == "*" {
                return true;
            }
        }
        false
    }

    pub fn pointer_operators(&mut self, mut ty: Type, attributes: &mut Attributes) -> Result<Type> {
        loop {
            self.attributes(attributes)?;
            let at = self.at;
            ty = match self.word() {
                "*" if self.is_reference(ty) => {
                    bail!(at, "there is no such thing as a pointer to a reference")
                }
                "&" | "&&" if ty.is_void() => bail!(at, "there is no such thing as a reference to `void`"),
                "*" => self.pointer_to(ty),
                "&" => self.reference_to(ty),
                "&&" => self.rvalue_reference_to(ty),
                "const" => self.qualified(ty, CONST),
                "volatile" => self.qualified(ty, VOLATILE),
                _ if self.points_to_member(at) => {
                    let class = self
                        .name()?
                        .as_type()
                        .filter(|&class| self.is_class(class) || self.is_dependent(class));
                    let class = class.ok_or_else(|| error!(at, "expected a class before `::*`"))?;
                    self.advance();
                    self.make_type(Shape::MemberPointer { class: class.bare(), member: ty })
                }
                _ => return Ok(ty),
            };
            self.spend(1, at)?;
            self.advance();
        }
    }

    fn suffixes(&mut self, declarator: &mut Declarator, place: Place) -> Result<Type> {
        Ok(match self.word() {
            "[" if self.word_ahead(1) != "[" => {
                let at = self.at;
                let length = self.array_length(place)?;
                let inner = if place == Place::Parameter { Place::Member } else { place };
                let is_array = self.word() == "[";
                let element = if is_array {
                    self.nested(|this| this.suffixes(declarator, inner))?
                } else {
                    declarator.ty
                };
                if element.is_void() || self.is_reference(element) || self.is_function(element) {
                    bail!(at, "there is no such thing as an array of `{}`", self.type_name(element));
                }
                self.array_of(element, length)
            }
            "(" if self.opens_parameters(declarator, place)? => self.function_suffix(declarator)?,
            _ => declarator.ty,
        })
    }

    fn array_length(&mut self, place: Place) -> Result<Length> {
        let open = self.at;
        let close = self.tokens[self.at].closer;
        if close == open + 1 || place == Place::Parameter {
            self.skip();
            // A parameter is a pointer whatever its length, unless it is a reference to the array.
            if close == open + 1 || self.word_at(open - 1) != ")" {
                return Ok(Length::Unknown);
            }
            self.at = open;
        }
        self.advance();
        if let Some(dependent) = self.dependent_value(close) {
            self.advance();
            return Ok(Length::Dependent(dependent));
        }
        let count = self.with_angle(Angle::Nothing, |this| {
            this.expression().and_then(|count| this.integer_operand(count))
        })?;
        self.expect("]")?;
        match self.evaluate_integer(&count) {
            Ok(count) if count < 0 => bail!(open + 1, "the size of this array is negative"),
            Ok(count) => Ok(Length::Known(count as u64)),
            Err(_)
                if self.is_local(self.home())
                    && self.context.function.is_some()
                    && !self.context.unevaluated =>
            {
                let count = self.convert(count, Type::SIZE)?;
                Ok(Length::Variable(self.declare_hidden(Type::SIZE, count)?))
            }
            Err(error) => {
                Err(error.help("the size of this array must be known when the program is compiled"))
            }
        }
    }

    /// Whether the `(` here opens parameters and not the arguments of an initializer or a cast.
    fn opens_parameters(&mut self, declarator: &Declarator, place: Place) -> Result<bool> {
        let has_body = matches!(self.word_at(self.after(self.at)), "{" | "const" | "noexcept");
        let is_function = place == Place::Declaration && (has_body || declarator.ty == Type::VOID);
        if matches!(place, Place::Member | Place::Parameter)
            || is_function
            || matches!(self.word_ahead(1), ")" | "...")
        {
            return Ok(true);
        }
        self.lookahead(|this| {
            this.advance();
            if let Some((scopes, dots, _)) = this.parameter_pack()? {
                let is_type = scopes.first().map(|&scope| this.in_scope(scope, Self::starts_type));
                let is_value = matches!(this.word_at(dots - 1), ")" | "}");
                return Ok(!is_value && is_type.unwrap_or_else(|| this.starts_type().or(Ok(true)))?);
            }
            if !this.starts_type()? {
                return Ok(this.is_identifier(this.at) && this.is_identifier(this.at + 1));
            }
            this.specifiers()?;
            Ok(match this.word() {
                "(" => {
                    this.opens_inner_declarator(Place::Parameter)?
                        && matches!(this.word_at(this.after(this.at)), "(" | "[")
                }
                word => word != "{",
            })
        })
    }

    /// Parses a parameter list and what follows it, with the declarator's type as the result.
    pub fn function_suffix(&mut self, declarator: &mut Declarator) -> Result<Type> {
        let mut signature = Signature { result: declarator.ty, ..Signature::default() };
        let mut parameters = Parameters::default();
        if self.word() == "(" {
            self.parenthesized(|this| this.parameters(&mut parameters, &mut signature))?;
        }
        loop {
            self.attributes(&mut declarator.attributes)?;
            match self.word() {
                "const" => signature.qualifiers |= CONST,
                "volatile" => signature.qualifiers |= VOLATILE,
                "&" | "&&" => signature.needs_rvalue = Some(self.word() == "&&"),
                "mutable" => declarator.attributes.is_mutable = true,
                "constexpr" => {}
                "noexcept" | "throw" | "asm" => {
                    declarator.attributes.is_noexcept |=
                        self.word() != "asm" && self.word_ahead(2) != "false";
                    self.at += usize::from(self.word_ahead(1) == "(");
                }
                "->" if declarator.ty == Type::AUTO => {
                    self.advance();
                    signature.result = self.trailing_result(&parameters, signature.qualifiers)?;
                    continue;
                }
                _ if self.is_named(self.at, "override") => declarator.attributes.is_override = true,
                _ if self.is_named(self.at, "final") => {}
                _ => break,
            }
            self.skip();
        }
        if self.element(signature.result).is_some() || self.is_function(signature.result) {
            bail!(declarator.name.at, "a function cannot return `{}`", self.type_name(signature.result));
        }
        declarator.parameters = Rc::new(parameters);
        Ok(self.function_type(signature))
    }

    fn trailing_result(&mut self, parameters: &Parameters, qualifiers: Qualifiers) -> Result<Type> {
        let this = self.scope_class(self.home()).map(|class| {
            let pointer = self.pointer_to(self[class].ty.with(qualifiers));
            prvalue(Kind::This, pointer, self.at)
        });
        let outer = std::mem::replace(&mut self.context.this, this);
        let result = self.in_new_scope(ScopeKind::Block, |this| {
            this.bind_parameters(parameters);
            this.type_id()
        });
        self.context.this = outer;
        result
    }

    fn parameters(&mut self, parameters: &mut Parameters, signature: &mut Signature) -> Result<()> {
        while !matches!(self.word(), ")" | "...") {
            let first = parameters.list.len();
            match self.parameter_pack()? {
                Some((scopes, dots, end)) => {
                    let start = self.at;
                    for scope in scopes {
                        let source = Source { at: start, scope };
                        parameters.list.push(self.elsewhere(source, Self::parameter)?.0);
                    }
                    if self.is_identifier(dots + 1) {
                        parameters.packs.push((self.tokens[dots + 1].symbol, first..parameters.list.len()));
                    }
                    self.at = end;
                }
                None => {
                    let (mut parameter, is_pack) = self.parameter().map_err(|error| {
                        let is_earlier = |unknown: UnknownName| {
                            parameters.list.iter().any(|earlier| earlier.name == unknown.name)
                        };
                        match error.0.unknown.is_some_and(is_earlier) {
                            true => Error::unsupported(
                                error.0.at,
                                "a parameter whose type uses an earlier parameter",
                            ),
                            false => error,
                        }
                    })?;
                    if is_pack {
                        parameter.ty = self.make_type(Shape::Expansion(parameter.ty));
                    }
                    let is_only = first == 0 && self.word() == ")" && parameter.name == self.special.none;
                    if !(parameter.ty == Type::VOID && is_only) {
                        parameters.list.push(parameter);
                    }
                }
            }
            if !self.eat(",") {
                break;
            }
        }
        if let Some(parameter) = parameters.list.iter().find(|parameter| parameter.ty.is_void()) {
            bail!(parameter.at, "a parameter cannot have the type `void`");
        }
        signature.variadic = self.eat("...");
        signature.parameters = parameters.list.iter().map(|parameter| parameter.ty.bare()).collect();
        Ok(())
    }

    fn parameter(&mut self) -> Result<(Parameter, bool)> {
        let specifiers = self.required_specifiers()?;
        let declarator = self.declarator(&specifiers, Place::Parameter)?;
        let decays = self.is_function(declarator.ty) || self.element(declarator.ty).is_some();
        let ty = if decays { self.decayed(declarator.ty) } else { declarator.ty };
        if self.has_auto(ty) {
            return Err(Error::unsupported(specifiers.at, "`auto` parameters outside of lambdas (C++20)"));
        }
        let default = self.eat("=").then(|| self.here());
        if default.is_some() {
            self.at = self.element_end(self.at);
        }
        Ok((
            Parameter { name: declarator.name.symbol, at: declarator.name.at, ty, default },
            declarator.is_pack,
        ))
    }

    /// Makes a variable for each parameter in the current scope.
    pub fn bind_parameters(&mut self, parameters: &Parameters) -> Vec<VariableId> {
        let mut variables = Vec::new();
        for (index, parameter) in parameters.list.iter().enumerate() {
            let variable = self.new_variable(parameter.name, parameter.ty, parameter.at);
            if !parameters.packs.iter().any(|pack| pack.1.contains(&index)) {
                self.bind(self.scope, parameter.name, Entity::Variable(variable), parameter.at);
            }
            variables.push(variable);
        }
        for (name, range) in &parameters.packs {
            let elements =
                variables[range.clone()].iter().map(|&variable| Entity::Variable(variable)).collect();
            self.bind(
                self.scope,
                *name,
                Entity::Pack { elements, chosen: None, holds_types: false },
                self.at,
            );
        }
        variables
    }
}
