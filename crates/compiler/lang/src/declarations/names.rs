//! Qualified names, with their template arguments.

use crate::common::*;

#[derive(Clone, Debug)]
pub struct Name {
    /// The place of the last component.
    pub at: Pos,
    pub symbol: Symbol,
    pub qualifier: Option<ScopeId>,
    /// Qualified by a type that depends on template parameters, so nothing was looked up.
    pub is_dependent: bool,
    pub found: Vec<Entity>,
    /// Those of a function or variable template. A class's or an alias's are already applied.
    pub arguments: Option<Arguments>,
    /// The type after `operator`.
    pub conversion: Option<Type>,
}

impl Name {
    pub fn new(symbol: Symbol, at: Pos) -> Self {
        Self {
            at,
            symbol,
            qualifier: None,
            is_dependent: false,
            found: Vec::new(),
            arguments: None,
            conversion: None,
        }
    }

    pub fn as_type(&self) -> Option<Type> {
        match self.found[..] {
            [Entity::Type(ty) | Entity::Tag(ty)] => Some(ty),
            _ => None,
        }
    }
}

impl Compiler {
    pub fn starts_name(&self) -> bool {
        self.is_identifier(self.at) || matches!(self.word(), "::" | "operator" | "decltype")
    }

    pub fn name(&mut self) -> Result<Name> {
        let key = (self.at, self.scope);
        if let Some((name, end)) = self.parsed_names.get(&key) {
            self.at = *end;
            return Ok(name.clone());
        }
        let name = self.name_in(None)?;
        if self.at > key.0 + 3 {
            self.parsed_names.insert(key, (name.clone(), self.at));
        }
        Ok(name)
    }

    /// Parses a name, which after `.` or `->` is first looked for in `object`.
    pub fn name_in(&mut self, mut object: Option<ScopeId>) -> Result<Name> {
        let mut name = Name::new(self.special.none, self.at);
        if self.eat("::") {
            name.qualifier = Some(self.global);
        }
        loop {
            let previous = name.symbol;
            self.component(&mut name, object.take())?;
            if let Some(class) = name.qualifier.and_then(|scope| self.scope_class(scope))
                && (name.symbol == self[class].name || name.symbol == previous)
                && matches!(self.word(), "(" | ";" | "," | "...")
                && (name.found.is_empty() || name.as_type() == Some(self[class].ty))
            {
                name.symbol = self.special.constructor;
                name.found = self.lookup_in(self[class].scope, name.symbol);
            }
            if self.word() != "::" || self.word_ahead(1) == "*" || name.conversion.is_some() {
                return Ok(name);
            }
            if !name.is_dependent {
                self.enter_qualifier(&mut name)?;
            }
            self.advance();
        }
    }

    fn enter_qualifier(&mut self, name: &mut Name) -> Result<()> {
        name.qualifier = match (&name.found[..], name.as_type()) {
            ([Entity::Namespace(scope)], _) => Some(*scope),
            (_, Some(ty)) if self.context.dependent && self.is_dependent(ty) => {
                name.is_dependent = true;
                None
            }
            (_, Some(ty)) => Some(self.member_scope(ty, name.at)?),
            ([], _) => return Err(self.not_found(name)),
            _ => bail!(name.at, "`{}` is not a class, a namespace or an enumeration", self.text(name.symbol)),
        };
        Ok(())
    }

    /// The scope of a class, which may be still open, or of an enumeration.
    pub fn member_scope(&mut self, ty: Type, at: Pos) -> Result<ScopeId> {
        match self.shape(ty) {
            Shape::Enum(id) => Ok(self[id].scope),
            Shape::Class(class) => {
                if self[class].progress != Progress::Started {
                    self.complete_layout(ty, at)?;
                }
                Ok(self[class].scope)
            }
            _ => bail!(at, "`{}` is not a class, so it has no members", self.type_name(ty)),
        }
    }

    fn component(&mut self, name: &mut Name, object: Option<ScopeId>) -> Result<()> {
        let says_template = self.eat("template");
        name.at = self.at;
        name.arguments = None;
        name.symbol = match self.word() {
            "decltype" => {
                name.found = vec![Entity::Type(self.decltype()?)];
                return Ok(());
            }
            "operator" => self.operator_name(name)?,
            "~" => self.destructor_name()?,
            _ => self.identifier()?,
        };
        let is_qualifier = self.word() == "::";
        name.found = match name.qualifier.or(object) {
            _ if name.is_dependent => Vec::new(),
            Some(scope) => self.lookup_in(scope, name.symbol),
            None if is_qualifier => self.lookup_type(name.symbol),
            None => self.lookup(name.symbol),
        };
        let could_qualify = is_qualifier || self.word() == "<";
        if object.is_some() && name.qualifier.is_none() && name.found.is_empty() && could_qualify {
            name.found = self.lookup_type(name.symbol);
        }
        if let [Entity::Pack { elements, chosen: Some(index), .. }] = &name.found[..] {
            name.found = vec![elements[*index].clone()];
        }
        if self.word() == "<" {
            self.apply_arguments(name, says_template)?;
        }
        Ok(())
    }

    fn apply_arguments(&mut self, name: &mut Name, says_template: bool) -> Result<()> {
        let own_template = |this: &Self, ty: Type| {
            let (template, _) = this[this.class_of(ty)?].instance_of.as_ref()?;
            Some(*template).filter(|&template| this[template].name == name.symbol)
        };
        if let Some(template) = name.as_type().and_then(|ty| own_template(self, ty)) {
            name.found = vec![Entity::Template(template)];
        }
        match name.found[..] {
            [] if name.is_dependent && says_template => {
                self.at = self.after_angles(self.at).unwrap_or(self.at)
            }
            [Entity::Template(template)]
                if matches!(self[template].kind, TemplateKind::Class | TemplateKind::Alias) =>
            {
                let arguments = self.template_arguments()?;
                name.found = vec![Entity::Type(self.template_type(template, &arguments, name.at)?)];
            }
            [Entity::Type(head)] if self.context.dependent && self.is_dependent(head) => {
                let shape = Shape::Specialization(Argument::Type(head), self.template_arguments()?);
                name.found = vec![Entity::Type(self.make_type(shape))];
            }
            // `kernel < <<` and `kernel < < <` are launches.
            _ if matches!(self.word_ahead(1), "<" | "<<") => {}
            _ if name.found.iter().any(|entity| matches!(entity, Entity::Template(_))) => {
                name.arguments = Some(self.template_arguments()?);
            }
            _ => {}
        }
        Ok(())
    }

    fn destructor_name(&mut self) -> Result<Symbol> {
        self.advance();
        if self.eat("decltype") {
            self.skip();
        } else {
            self.identifier()?;
        }
        if self.word() == "<" {
            self.at = self.after_angles(self.at).unwrap_or(self.at);
        }
        Ok(self.special.destructor)
    }

    fn operator_name(&mut self, name: &mut Name) -> Result<Symbol> {
        self.advance();
        let token = self.token();
        let (spelling, length) = match token.word {
            "(" => ("()".to_owned(), 2),
            "[" => ("[]".to_owned(), 2),
            ">" if token.joined => (">>".to_owned(), 2),
            word @ ("new" | "delete") if self.word_ahead(1) == "[" => (format!(" {word}[]"), 3),
            word @ ("new" | "delete") => (format!(" {word}"), 1),
            _ if token.lexeme == Lexeme::String && self.is_identifier(self.at + 1) => {
                (format!("\"\"{}", self.text(self.tokens[self.at + 1].symbol)), 2)
            }
            _ if token.lexeme == Lexeme::String => (self.text(token.symbol).to_owned(), 1),
            word if word.starts_with(|first: char| first.is_ascii_punctuation() && !"_:".contains(first)) => {
                (word.to_owned(), 1)
            }
            _ => {
                let scope = name.qualifier.map_or(self.scope, |qualifier| self.reenter(qualifier));
                name.conversion = Some(self.in_scope(scope, Self::conversion_type)?);
                return Ok(self.special.conversion);
            }
        };
        self.at += length;
        Ok(self.intern(&format!("operator{spelling}")))
    }

    pub fn not_found(&self, name: &Name) -> Error {
        self.unknown_name(name.at, name.symbol, name.qualifier)
    }

    /// `decltype(expression)`, or GNU's `typeof`, which drops references and also takes a type.
    pub fn decltype(&mut self) -> Result<Type> {
        let is_typeof = self.word() == "typeof";
        self.advance();
        if self.word() == "(" && self.word_ahead(1) == "auto" {
            self.skip();
            return Ok(Type::DECLTYPE_AUTO);
        }
        if self.context.dependent {
            self.skip();
            return Ok(Type::DEPENDENT);
        }
        self.parenthesized(|this| {
            if let Some(ty) = if is_typeof { this.type_id_before(&[")"])? } else { None } {
                return Ok(ty);
            }
            let value = this.unevaluated(|this| this.expression().and_then(|value| this.resolve(value)))?;
            Ok(if is_typeof { value.ty } else { this.declared_type(&value, this.at) })
        })
    }

    /// What `decltype` gives for an expression that ends just before `end`.
    pub fn declared_type(&mut self, value: &Expr, end: Pos) -> Type {
        match (self.last_named, value.category) {
            (Some((at, ty)), _)
                if at == value.at && at + 1 == end && self.referent(ty).bare() == value.ty.bare() =>
            {
                ty
            }
            (_, Category::Lvalue) => self.reference_to(value.ty),
            (_, Category::Xvalue) => self.rvalue_reference_to(value.ty),
            (_, Category::Prvalue) => value.ty,
        }
    }
}
