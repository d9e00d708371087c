//! Carrying out implicit conversions.

use crate::common::*;

impl Compiler {
    /// Initializes a `target` from a value, as `=` does. For a reference the result is a glvalue.
    pub fn convert(&mut self, value: Expr, target: Type) -> Result<Expr> {
        if self.is_reference(target) {
            return self.bind_reference(value, target);
        }
        if value.list().is_some() {
            return self.nested(|this| this.list_initialize(target, &value));
        }
        if self.element(target).is_some() {
            return self
                .array_from_string(target, &value)
                .ok_or_else(|| self.cannot_convert(&value, target))?;
        }
        if !self.is_class(target) && !self.is_class(value.ty) {
            return match self.standard_conversion(&value, target) {
                Some(_) => self.convert_scalar(value, target),
                None => Err(self.cannot_convert(&value, target)),
            };
        }
        if self.class_conversion(value.ty, target).is_some() {
            let at = value.at;
            return self.deeper(at, |this| this.construct(target, vec![value], at));
        }
        self.deeper(value.at, |this| this.convert_by_user(value, target, false))
    }

    pub(super) fn convert_by_user(&mut self, value: Expr, target: Type, explicit: bool) -> Result<Expr> {
        let function =
            self.user_conversion(&value, target, explicit).and_then(|conversion| conversion.function);
        let Some(function) = function else { return Err(self.cannot_convert(&value, target)) };
        let at = value.at;
        if self[function].name == self.special.constructor {
            return self.constructor_call(target, function, vec![value], false, at);
        }
        let result = self.function_call(function, Some(value), Vec::new(), false, at)?;
        self.convert(result, target)
    }

    pub(super) fn cannot_convert(&mut self, value: &Expr, target: Type) -> Error {
        let wanted = self.type_name(target);
        let value = match self.unevaluated(|this| this.resolve(value.clone())) {
            Ok(value) => value,
            Err(_) if value.list().is_some() => {
                return error!(value.at, "this list does not make a value of type `{wanted}`");
            }
            Err(error) => return error,
        };
        let from = if self.is_reference(target) { value.ty } else { self.decayed(value.ty) };
        let error =
            error!(value.at, "a value of type `{}` cannot be converted to `{wanted}`", self.type_name(from));
        match (self.pointee(from), self.pointee(target)) {
            (Some(Type::VOID), Some(_)) => error.help(format!("C++ needs a cast here: `({wanted})`")),
            (_, Some(pointee)) if pointee.bare() == from.bare() => {
                error.help("a `&` may be missing before it")
            }
            (Some(pointee), _) if pointee.bare() == target.bare() && value.is_lvalue() => {
                error.help("a `*` or an index may be missing")
            }
            _ => error,
        }
    }

    /// Converts between scalar types that are known to allow it.
    pub(super) fn convert_scalar(&mut self, value: Expr, target: Type) -> Result<Expr> {
        let value = match &value.kind {
            Kind::Overloads(overloads)
                if let Some(function) = self.overload_of_type(overloads, target.bare()) =>
            {
                self.chosen_overload(overloads, function)?
            }
            _ => value,
        };
        let value = self.rvalue(value)?;
        let (Some(from), Some(to)) = (self.pointee(value.ty), self.pointee(target)) else {
            return Ok(self.cast_scalar(value, target));
        };
        let bytes = self
            .derived_offset(from, to)
            .map(|up| up as i64)
            .or_else(|| self.derived_offset(to, from).map(|down| -(down as i64)));
        let target = target.bare();
        let at = value.at;
        match bytes {
            None | Some(0) => Ok(self.cast_scalar(value, target)),
            Some(bytes) => self.with_value(value, |this, pointer| {
                let adjusted = offset(&pointer, bytes, target, Category::Prvalue);
                Ok(conditional(this.cast_scalar(pointer, Type::BOOL), adjusted, constant(0, target, at)))
            }),
        }
    }

    fn bind_reference(&mut self, value: Expr, target: Type) -> Result<Expr> {
        let referent = self.referent(target);
        let Some(conversion) = self.conversion(&value, target) else {
            if self.class_conversion(value.ty, referent).is_some()
                && !value.is_lvalue()
                && !self.binds_rvalue(target)
            {
                bail!(
                    value.at,
                    "`{}` needs a variable to refer to, but this is a temporary value",
                    self.type_name(target)
                );
            }
            return Err(self.cannot_convert(&value, target));
        };
        let value = match (value.list().as_deref(), conversion.function) {
            (Some([only]), _) if self.class_conversion(only.value.ty, referent).is_some() => {
                only.value.clone()
            }
            (None, Some(function)) if self[function].name == self.special.conversion => {
                self.function_call(function, Some(value.clone()), Vec::new(), false, value.at)?
            }
            _ if self.is_function(referent) => {
                let pointer = self.pointer_to(referent);
                return Ok(object_at(&self.convert(value, pointer)?, referent));
            }
            _ => value,
        };
        let is_bit_field = matches!(value.kind, Kind::BitField(..));
        if is_bit_field && !self.binds_rvalue(target) {
            bail!(value.at, "a reference cannot refer to a bit-field");
        }
        let is_direct = self.class_conversion(value.ty, referent).is_some() && !is_bit_field;
        let value = if is_direct { value } else { self.convert(value, referent.bare())? };
        let object = self.materialize(value)?;
        Ok(self.as_base(&object, referent))
    }

    /// Converts to `bool` as an `if` does.
    pub fn condition(&mut self, value: Expr) -> Result<Expr> {
        if self.is_class(value.ty) {
            return self.convert_by_user(value, Type::BOOL, true);
        }
        let value = self.rvalue(value)?;
        if value.ty == Type::NULL {
            Ok(self.cast_scalar(value, Type::BOOL))
        } else {
            self.convert(value, Type::BOOL)
        }
    }

    /// The operand of a built-in operator. A class takes part through its conversion to a scalar.
    pub fn scalar_operand(&mut self, value: Expr) -> Result<Expr> {
        let mut results = Vec::new();
        for function in self.conversion_functions(value.ty) {
            if let Entity::Function(function) = function
                && !self[function].attributes.is_explicit
            {
                results.push(self.decayed(self.referent(self[function].signature.result)));
            }
        }
        // Among several, the widest loses least.
        let widest = results
            .into_iter()
            .filter(|&ty| !self.is_class(ty))
            .max_by_key(|&ty| (self.is_floating(ty), self.layout(ty).size));
        match widest {
            Some(ty) => self.convert_by_user(value, ty, false),
            None => self.rvalue(value),
        }
    }

    pub fn integer_operand(&mut self, value: Expr) -> Result<Expr> {
        let value = self.scalar_operand(value)?;
        if !matches!(self.shape(value.ty), Shape::Integer(_) | Shape::Enum(_)) {
            bail!(value.at, "expected an integer, but this is `{}`", self.type_name(value.ty));
        }
        Ok(value)
    }

    /// Gives a type to an expression that is used where nothing else could choose one for it.
    pub fn resolve(&mut self, value: Expr) -> Result<Expr> {
        match &value.kind {
            Kind::List(_) => bail!(value.at, "a braced list cannot be used here"),
            Kind::Overloads(overloads) => match self.only_overload(overloads) {
                Some(function) => self.chosen_overload(overloads, function),
                None if overloads.candidates.is_empty() => {
                    Err(self.unknown_name(overloads.at, overloads.name, None))
                }
                None => bail!(
                    overloads.at,
                    "`{}` stands for several functions, and nothing here says which",
                    self.text(overloads.name)
                ),
            },
            Kind::Call(_) if !value.is_glvalue() && self.is_function(value.ty) => {
                bail!(value.at, "a member function must be called")
            }
            _ => Ok(value),
        }
    }

    fn chosen_overload(&mut self, overloads: &Overloads, function: FunctionId) -> Result<Expr> {
        let at = overloads.at;
        if let Some(class) = self[function].class {
            if !overloads.address_taken || overloads.object.is_some() {
                return Err(error!(
                    at,
                    "the member function `{}` must be called",
                    self.function_name(function)
                )
                .help("add `()`"));
            }
            return self.member_function_pointer(function, class, at);
        }
        let value = self.function_expression(function, at)?;
        if overloads.address_taken {
            return Ok(self.address_of(&value));
        }
        self.last_named = Some((at, value.ty));
        Ok(value)
    }

    /// The functions that a name can stand for, with templates made to fit `wanted` if they can.
    fn overload_instances(&mut self, overloads: &Overloads, wanted: Option<&Signature>) -> Vec<FunctionId> {
        let explicit = overloads.template_arguments.as_ref();
        let instance = |entity: &Entity| match *entity {
            Entity::Function(function) => Some(function).filter(|_| explicit.is_none()),
            Entity::Template(template) if explicit.is_some() || wanted.is_some() => {
                self.instance_of_type(template, explicit, wanted, overloads.at).ok()
            }
            _ => None,
        };
        overloads.candidates.iter().filter_map(instance).collect()
    }

    pub(super) fn only_overload(&mut self, overloads: &Overloads) -> Option<FunctionId> {
        let mut functions = self.overload_instances(overloads, None);
        if functions.iter().any(|&function| !self.tokens[self[function].at].built_in) {
            functions.retain(|&function| !self.tokens[self[function].at].built_in);
        }
        functions.pop().filter(|_| functions.is_empty())
    }

    /// The function of a set that a pointer of type `target` can point to.
    pub(super) fn overload_of_type(&mut self, overloads: &Overloads, target: Type) -> Option<FunctionId> {
        let (function_type, is_member) = match self.shape(target) {
            Shape::Pointer(pointee) => (pointee, false),
            Shape::MemberPointer { member, .. } => (member, true),
            _ => return None,
        };
        let wanted = self.signature(function_type)?;
        let mut functions = self.overload_instances(overloads, Some(&wanted));
        functions.retain(|&function| {
            if self.has_auto(self[function].signature.result) {
                self.compile_function(function);
            }
            self[function].signature == wanted && self[function].class.is_some() == is_member
        });
        functions.into_iter().max_by_key(|&function| {
            (self[function].instance_of.is_none(), !self.tokens[self[function].at].built_in)
        })
    }
}
