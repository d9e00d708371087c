//! Declarations inside a class.

use super::declarator::{Declarator, Place};
use crate::common::*;

impl Compiler {
    pub(super) fn member_declaration(&mut self, class: ClassId) -> Result<()> {
        let access = match self.word() {
            "public" => Access::Public,
            "protected" => Access::Protected,
            "private" => Access::Private,
            ";" | "using" | "template" | "static_assert" => return self.declaration(),
            _ => return self.member_declarators(class),
        };
        let scope = self.scope;
        self[scope].access = access;
        self.advance();
        self.expect(":")
    }

    fn member_declarators(&mut self, class: ClassId) -> Result<()> {
        let specifiers = self.specifiers()?;
        self[class].has_friends |= specifiers.attributes.is_friend;
        if self.word() == ";" {
            if let Some(inner) = specifiers.ty.and_then(|ty| self.anonymous_class(ty)) {
                self.anonymous_member(class, inner);
            }
            return self.expect(";");
        }
        loop {
            let had_body = self.in_scope(self.scope, |this| {
                let declarator = this.declarator(&specifiers, Place::Member)?;
                let attributes = declarator.attributes;
                if attributes.is_typedef || attributes.is_static || this.is_function(declarator.ty) {
                    this.declare(declarator)
                } else {
                    this.field(class, &declarator).map(|()| false)
                }
            })?;
            if had_body {
                return Ok(());
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    pub(super) fn anonymous_class(&self, ty: Type) -> Option<ClassId> {
        self.class_of(ty)
            .filter(|&class| self[class].name == self.special.none && self[class].closure.is_none())
    }

    fn field(&mut self, class: ClassId, declarator: &Declarator) -> Result<()> {
        let name = declarator.name.symbol;
        let at = declarator.name.at;
        let ty = match self.shape(declarator.ty) {
            Shape::Array(element, Length::Unknown) => self.array_of(element, Length::Known(0)),
            _ => declarator.ty,
        };
        let layout = self.complete_layout(ty, at)?;
        let mut bits = None;
        if self.eat(":") {
            let width = self.constant_expression()?;
            if !matches!(self.shape(self.underlying(ty)), Shape::Integer(_))
                || !(0..=layout.size as i64 * 8).contains(&width)
            {
                bail!(at, "a bit-field needs an integer type and a width that fits in it");
            }
            bits = Some(Bits { shift: 0, width: width as u32 });
        }
        let initializer = matches!(self.word(), "=" | "{").then_some(self.at);
        self.at = if initializer.is_some() { self.element_end(self.at) } else { self.at };
        self.check_new_name(self.scope, name, at)?;
        self[class].is_aggregate &= self[self.scope].access == Access::Public;
        let attributes = declarator.attributes;
        self.add_field(class, Field { name, ty, offset: 0, bits, attributes, initializer, holder: None });
        Ok(())
    }

    pub fn add_field(&mut self, class: ClassId, field: Field) {
        let entity = Entity::Field(class, self[class].fields.len());
        self.bind(self[class].scope, field.name, entity, self.at.saturating_sub(1));
        self[class].fields.push(field);
    }

    pub fn plain_field(&self, name: Symbol, ty: Type) -> Field {
        Field {
            name,
            ty,
            offset: 0,
            bits: None,
            attributes: Attributes::default(),
            initializer: None,
            holder: None,
        }
    }

    fn anonymous_member(&mut self, class: ClassId, inner: ClassId) {
        let holder = Some(self[class].fields.len());
        self.add_field(class, self.plain_field(self.special.none, self[inner].ty));
        for field in self[inner].fields.clone() {
            self.add_field(class, Field { holder, ..field });
        }
    }
}
