//! The part of a declaration that comes before the declarators, and telling types from expressions.

use super::declarator::Place;
use crate::common::*;

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub at: Pos,
    /// `None` for constructors, destructors and conversion functions.
    pub ty: Option<Type>,
    pub attributes: Attributes,
}

/// The keywords that together spell a fundamental type.
#[derive(Default, PartialEq)]
struct Keywords {
    base: Option<Type>,
    longs: u32,
    short: bool,
    signed: Option<bool>,
}

impl Keywords {
    fn ty(&self) -> Option<Type> {
        let pick =
            |signed: Type, unsigned: Type| Some(if self.signed == Some(false) { unsigned } else { signed });
        let is_sized = self.longs > 0 || self.short;
        match self.base {
            Some(Type::CHAR) if self.signed.is_some() && !is_sized => {
                pick(Type::SIGNED_CHAR, Type::UNSIGNED_CHAR)
            }
            Some(Type::DOUBLE) if self.longs == 1 && self.signed.is_none() => self.base,
            Some(Type::INT) | None if is_sized || self.signed.is_some() => match (self.longs, self.short) {
                (0, true) => pick(Type::SHORT, Type::UNSIGNED_SHORT),
                (0, false) => pick(Type::INT, Type::UNSIGNED),
                (1, false) => pick(Type::LONG, Type::SIZE),
                (2, false) => pick(Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
                _ => None,
            },
            base => base.filter(|_| !is_sized && self.signed.is_none()),
        }
    }
}

fn base_type(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::VOID,
        "bool" => Type::BOOL,
        "char" => Type::CHAR,
        "int" => Type::INT,
        "float" => Type::FLOAT,
        "double" => Type::DOUBLE,
        "auto" => Type::AUTO,
        "wchar_t" => Type::WCHAR,
        "char16_t" => Type::CHAR16,
        "char32_t" => Type::CHAR32,
        _ => return None,
    })
}

fn flag<'a>(attributes: &'a mut Attributes, word: &str) -> Option<&'a mut bool> {
    Some(match word {
        "typedef" => &mut attributes.is_typedef,
        "static" => &mut attributes.is_static,
        "extern" => &mut attributes.is_extern,
        "inline" => &mut attributes.is_inline,
        "constexpr" => &mut attributes.is_constexpr,
        "virtual" => &mut attributes.is_virtual,
        "explicit" => &mut attributes.is_explicit,
        "friend" => &mut attributes.is_friend,
        "mutable" => &mut attributes.is_mutable,
        "thread_local" => &mut attributes.is_thread_local,
        _ => return None,
    })
}

/// Whether a keyword can be the whole type of a cast like `unsigned(x)`.
pub fn is_type_keyword(word: &str) -> bool {
    base_type(word).is_some() || matches!(word, "long" | "short" | "signed" | "unsigned" | "typename")
}

impl Compiler {
    pub fn specifiers(&mut self) -> Result<Specifiers> {
        let at = self.at;
        let mut attributes = Attributes::default();
        let mut keywords = Keywords::default();
        let mut qualifiers = 0;
        loop {
            self.attributes(&mut attributes)?;
            let word = self.word();
            let has_type = keywords != Keywords::default();
            match word {
                "const" => qualifiers |= CONST,
                "volatile" => qualifiers |= VOLATILE,
                "register" => {}
                "long" => keywords.longs += 1,
                "short" => keywords.short = true,
                "signed" | "unsigned" => keywords.signed = Some(word == "signed"),
                _ if let Some(flag) = flag(&mut attributes, word) => *flag = true,
                _ if let Some(base) = base_type(word) => {
                    if keywords.base.replace(base).is_some() {
                        bail!(self.at - 1, "expected `;` or a name before `{word}`");
                    }
                }
                _ if has_type => break,
                _ => match self.named_type(attributes)? {
                    Some(ty) => {
                        keywords.base = Some(ty);
                        continue;
                    }
                    None => break,
                },
            }
            self.advance();
        }
        let ty = keywords.ty().map(|ty| self.qualified(ty, qualifiers));
        if ty.is_none() && keywords != Keywords::default() {
            bail!(at, "these words do not make a type together");
        }
        Ok(Specifiers { at, ty, attributes })
    }

    /// A type that is not spelled with the fundamental keywords. Stays put at a constructor's name.
    fn named_type(&mut self, attributes: Attributes) -> Result<Option<Type>> {
        match self.word() {
            "struct" | "class" | "union" => return self.class_specifier(attributes).map(Some),
            "enum" => return self.enum_specifier().map(Some),
            "typeof" => return self.decltype().map(Some),
            "__underlying_type" => {
                self.advance();
                let ty = self.parenthesized(Self::type_id)?;
                return Ok(Some(if self.is_dependent(ty) { Type::DEPENDENT } else { self.underlying(ty) }));
            }
            "__builtin_va_list" => {
                self.advance();
                return Ok(Some(self.pointer_to(Type::CHAR)));
            }
            _ => {}
        }
        self.eat("typename");
        if self.word() == "operator" || !self.starts_name() {
            return Ok(None);
        }
        let start = self.at;
        let name = self.name()?;
        let own_class = self.scope_class(self.home()).map(|class| self[class].ty);
        let is_call = self.word() == "(" && !matches!(self.word_ahead(1), "*" | "&");
        let is_constructor =
            own_class.is_some() && name.as_type() == own_class && is_call && self.starts_member(start);
        let special = self.special;
        if is_constructor
            || [special.constructor, special.destructor, special.conversion].contains(&name.symbol)
        {
            self.at = start;
            return Ok(None);
        }
        match name.found[..] {
            _ if name.is_dependent => Ok(Some(Type::DEPENDENT)),
            [Entity::Type(ty) | Entity::Tag(ty)] => Ok(Some(ty)),
            [Entity::Template(template)] if self[template].kind == TemplateKind::Class => {
                Ok(Some(self.make_type(Shape::Deduced(template))))
            }
            [Entity::Pack { .. }] if self.context.dependent => Ok(Some(Type::DEPENDENT)),
            [] if is_call && self.is_named(start, "main") => {
                self.at = start;
                Ok(Some(Type::INT))
            }
            [] => Err(self.not_found(&name)),
            _ => bail!(name.at, "`{}` is not a type", self.text(name.symbol)),
        }
    }

    /// Whether a name could begin a member's declaration, as opposed to standing inside one.
    fn starts_member(&self, at: Pos) -> bool {
        !matches!(self.word_at(at - 1), "=" | "<" | "," | "(" | "->" | "operator" | "typedef" | "new")
    }

    /// Whether specifiers begin here. A name is looked up to tell.
    pub fn starts_type(&mut self) -> Result<bool> {
        let word = self.word();
        if !self.starts_name() || word == "operator" {
            let is_keyword =
                matches!(word, "const" | "volatile" | "register" | "struct" | "class" | "union" | "enum");
            let is_flag = flag(&mut Attributes::default(), word).is_some();
            let is_builtin = matches!(word, "typeof" | "__builtin_va_list" | "__underlying_type");
            return Ok(is_keyword
                || is_flag
                || is_builtin
                || is_type_keyword(word)
                || self.starts_attribute());
        }
        if word == "::" && matches!(self.word_ahead(1), "new" | "delete") {
            return Ok(false);
        }
        let name = self.lookahead(Self::name)?;
        Ok(match name.found[..] {
            [Entity::Template(template)] => self[template].kind == TemplateKind::Class,
            [Entity::Pack { holds_types, .. }] => holds_types,
            _ => name.as_type().is_some(),
        })
    }

    pub fn type_id(&mut self) -> Result<Type> {
        let specifiers = self.required_specifiers()?;
        Ok(self.declarator(&specifiers, Place::TypeId)?.ty)
    }

    pub fn required_specifiers(&mut self) -> Result<Specifiers> {
        let specifiers = self.nested(Self::specifiers)?;
        if specifiers.ty.is_none() { Err(self.expected("a type")) } else { Ok(specifiers) }
    }

    /// Parses a type if one stands here and one of `ends` follows it.
    pub fn type_id_before(&mut self, ends: &[&str]) -> Result<Option<Type>> {
        let start = self.at;
        if self.word() != "__extension__" && self.starts_type()? {
            let ty = self.type_id()?;
            if ends.contains(&self.word()) {
                return Ok(Some(ty));
            }
        }
        self.at = start;
        Ok(None)
    }

    pub(super) fn conversion_type(&mut self) -> Result<Type> {
        let mut specifiers = self.required_specifiers()?;
        self.pointer_operators(specifiers.ty.unwrap_or_default(), &mut specifiers.attributes)
    }
}
