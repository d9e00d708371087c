//! Enumerations.

use crate::common::*;

impl Compiler {
    pub(super) fn enum_specifier(&mut self) -> Result<Type> {
        self.advance();
        let scoped = self.eat("class") || self.eat("struct");
        self.attributes(&mut Attributes::default())?;
        let is_declaration =
            self.word() == "{" || self.word() == ":" || matches!(self.word_ahead(1), "{" | ":" | ";");
        if !is_declaration {
            let name = self.name()?;
            let tag = self
                .lookup_type(name.symbol)
                .pop()
                .and_then(|found| if let Entity::Tag(ty) = found { Some(ty) } else { None });
            return name.as_type().or(tag).ok_or_else(|| self.not_found(&name));
        }
        let at = self.at;
        let home = self.home();
        let name = self.eat_identifier().unwrap_or(self.special.none);
        let stated =
            if self.eat(":") { self.nested(Self::specifiers)?.ty } else { scoped.then_some(Type::INT) };
        if stated.is_some_and(|ty| !matches!(self.shape(ty), Shape::Integer(_))) {
            bail!(self.at - 1, "the type under an enumeration must be an integer type");
        }
        let declared = self.declared_in(home, name).into_iter().find_map(|entity| match entity {
            Entity::Tag(ty) if let Shape::Enum(id) = self.shape(ty) => Some(id),
            _ => None,
        });
        let id = declared.filter(|&id| self[self[id].scope].names.is_empty()).unwrap_or_else(|| {
            let scope = self.add_scope(Some(self.scope), ScopeKind::Enum(EnumId(self.enums.len() as u32)));
            let underlying = stated.unwrap_or(Type::INT).bare();
            self.add_enum(Enum { name, scope, scoped, underlying, fits_int: stated.is_none() })
        });
        let ty = self.make_type(Shape::Enum(id));
        self.bind(home, name, Entity::Tag(ty), at);
        if self.eat("{") {
            // Among themselves the enumerators are plain integers.
            self[id].scoped = false;
            let result = self.in_scope(self[id].scope, |this| {
                this.enumerators(id, (!scoped).then_some(home), stated.is_some())
            });
            self[id].scoped = scoped;
            result?;
            self.expect("}")?;
        }
        Ok(ty)
    }

    fn enumerators(&mut self, id: EnumId, outer: Option<ScopeId>, has_stated_type: bool) -> Result<()> {
        let ty = self.make_type(Shape::Enum(id));
        let mut next = 0i64;
        let mut least = 0;
        let mut greatest = 0;
        while self.word() != "}" {
            let at = self.at;
            let name = self.identifier()?;
            self.attributes(&mut Attributes::default())?;
            let value = if self.eat("=") {
                self.with_angle(Angle::Nothing, Self::constant_expression)?
            } else {
                next
            };
            next = value.wrapping_add(1);
            least = value.min(least);
            greatest = value.max(greatest);
            if !has_stated_type {
                self[id].fits_int = least >= i32::MIN.into() && greatest <= i32::MAX.into();
                self[id].underlying = match () {
                    () if least >= 0 && greatest <= u32::MAX.into() => Type::UNSIGNED,
                    () if self[id].fits_int => Type::INT,
                    () => Type::LONG,
                };
            }
            for scope in [Some(self[id].scope), outer].into_iter().flatten() {
                self.check_new_name(scope, name, at)?;
                self.bind(scope, name, Entity::Value(Argument::Value(ty, value)), at);
            }
            if !self.eat(",") {
                break;
            }
        }
        Ok(())
    }
}
