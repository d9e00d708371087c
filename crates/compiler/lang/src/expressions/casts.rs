//! Explicit casts.

use super::initialization::Initializer;
use crate::common::*;

impl Compiler {
    pub(super) fn named_cast(&mut self) -> Result<Expr> {
        let keyword = self.word();
        let at = self.advance();
        self.expect("<")?;
        let ty = self.with_angle(Angle::TemplateArguments, Self::type_id)?;
        self.expect(">")?;
        let value = self.parenthesized(Self::expression)?;
        self.last_named = None;
        match keyword {
            "static_cast" => self.static_cast(value, ty, at),
            "dynamic_cast" => self.dynamic_cast(value, ty, at),
            _ => self.reinterpret(value, ty, at),
        }
    }

    /// `(type)value`: the first of the named casts that works.
    pub fn explicit_cast(&mut self, value: Expr, ty: Type, at: Pos) -> Result<Expr> {
        self.last_named = None;
        let is_scalar =
            |this: &Self, ty| !this.is_class(ty) && !this.is_reference(ty) && this.memory_type(ty).is_some();
        if is_scalar(self, ty) && !self.is_class(value.ty) && value.list().is_none() {
            let is_overload = matches!(&value.kind, Kind::Overloads(overloads) if self.overload_of_type(overloads, ty.bare()).is_some());
            let value = if is_overload { value } else { self.rvalue(value)? };
            let mixes = |this: &Self, one, other| this.is_floating(one) && this.pointee(other).is_some();
            if is_overload
                || (is_scalar(self, value.ty) && !mixes(self, value.ty, ty) && !mixes(self, ty, value.ty))
            {
                return self.convert_scalar(value, ty);
            }
            return Err(self.cannot_convert(&value, ty));
        }
        match self.static_cast(value.clone(), ty, at) {
            Err(_) if self.is_reference(ty) && value.is_glvalue() => self.reinterpret(value, ty, at),
            result => result,
        }
    }

    fn static_cast(&mut self, value: Expr, ty: Type, at: Pos) -> Result<Expr> {
        if ty.is_void() {
            return Ok(comma(self.discard(value)?, nothing(at)));
        }
        if self.is_reference(ty) {
            let referent = self.referent(ty);
            let category = self.of_declared_type(Kind::This, ty, at).category;
            let bytes = self.derived_offset(referent, value.ty).map(|down| -(down as i64));
            let object = match self.class_conversion(value.ty, referent) {
                Some(_) if value.is_glvalue() && !matches!(value.kind, Kind::BitField(..)) => {
                    self.as_base(&value, referent)
                }
                _ if bytes.is_some() => self.materialize(value)?,
                _ => self.convert(value, ty)?,
            };
            return Ok(offset(&object, bytes.unwrap_or(0), referent, category));
        }
        if !self.is_class(value.ty) && value.ty != Type::UNTYPED && !self.is_aggregate(ty) {
            let value = self.rvalue(value.clone())?;
            let is_number = |ty| self.is_arithmetic(ty) || self.is_enum(ty);
            let is_allowed = match (self.pointee(value.ty), self.pointee(ty)) {
                (Some(from), Some(to)) => {
                    to.has_qualifiers_of(from) && (from.is_void() || self.derived_offset(to, from).is_some())
                }
                _ => is_number(value.ty) && is_number(ty),
            };
            if is_allowed {
                return self.convert_scalar(value, ty);
            }
        }
        self.initialize(ty, Initializer::Direct(vec![value]), at)
    }

    fn reinterpret(&mut self, value: Expr, ty: Type, at: Pos) -> Result<Expr> {
        if self.is_reference(ty) {
            let object = self.resolve(value).and_then(|value| self.materialize(value))?;
            return Ok(self.of_declared_type(Kind::Offset(object, 0), ty, at));
        }
        let value = self.rvalue(value)?;
        let is_bits = |ty| self.memory_type(ty).is_some() && !self.is_floating(ty);
        if is_bits(value.ty) && is_bits(ty) {
            Ok(self.cast_scalar(value, ty))
        } else {
            Err(self.cannot_convert(&value, ty))
        }
    }

    fn dynamic_cast(&mut self, value: Expr, ty: Type, at: Pos) -> Result<Expr> {
        if self.conversion_with(&value, ty, false).is_some() {
            return self.convert(value, ty);
        }
        let is_reference = self.is_reference(ty);
        let pointer = if is_reference {
            self.materialize(value).map(|object| self.address_of(&object))?
        } else {
            self.rvalue(value)?
        };
        let wanted = self.pointee(ty).unwrap_or(self.referent(ty));
        if wanted == ty || !self.pointee(pointer.ty).is_some_and(|from| self.is_polymorphic(from)) {
            bail!(at, "`dynamic_cast` needs a pointer or a reference to a class with virtual functions");
        }
        let wanted_type =
            if wanted.is_void() { constant(0, Type::NULL, at) } else { self.type_info(wanted, at) };
        let found = self.call_support("__sl_dynamic_cast", vec![pointer, wanted_type])?;
        if !is_reference {
            return Ok(retyped(&found, ty.bare()));
        }
        let failure = match self.std_entity("bad_cast") {
            Some(Entity::Tag(bad_cast)) => self.value_initialize(bad_cast, at)?,
            _ => self.string_of(b"std::bad_cast".to_vec(), Type::CHAR, at),
        };
        let failure = self.throw_value(failure, at)?;
        let checked = self.with_value(found, |this, found| {
            Ok(comma(conditional(this.cast_scalar(found.clone(), Type::BOOL), nothing(at), failure), found))
        })?;
        Ok(self.of_declared_type(Kind::Offset(checked, 0), ty, at))
    }
}
