//! The `__builtin_` functions and the type traits that headers are written with.

use super::initialization::Initializer;
use crate::common::*;
use crate::declarations::names::Name;

const VARIADIC_SLOT_BYTES: i64 = 8;

impl Compiler {
    pub(super) fn builtin(&mut self, name: &Name) -> Result<Option<Expr>> {
        let text = self.text(name.symbol).to_owned();
        let at = name.at;
        match text.as_str() {
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let function = self.context.function.map(|function| match text.as_str() {
                    "__PRETTY_FUNCTION__" => format!(
                        "{} {}",
                        self.type_name(self[function].signature.result),
                        self.function_with_parameters(function)
                    ),
                    _ if self.text(self[function].name).starts_with('(') => {
                        self.function_name(function).rsplit("::").next().unwrap_or("").to_owned()
                    }
                    _ => self.text(self[function].name).to_owned(),
                });
                Ok(Some(self.string_of(function.unwrap_or_default().into_bytes(), Type::CHAR, at)))
            }
            _ if self.word() != "(" => Ok(None),
            "__builtin_offsetof" => self.parenthesized(Self::offset_of).map(Some),
            "__builtin_va_arg" => self.parenthesized(Self::next_variadic).map(Some),
            "__builtin_bit_cast" => self.parenthesized(Self::bit_cast).map(Some),
            _ if let Some(function) = text.strip_prefix("__builtin_") => {
                let arguments = self.argument_list()?;
                self.builtin_call(function, arguments, at)
            }
            _ if let Some(question) = text.strip_prefix("__is_") => {
                let types = self.parenthesized(|this| this.comma_list(")", Self::type_id))?;
                Ok(self
                    .unevaluated(|this| this.type_trait(question, &types, at))
                    .map(|answer| constant(answer.into(), Type::BOOL, at)))
            }
            _ => Ok(None),
        }
    }

    fn gpu_figure(&mut self, value: u32, at: Pos) -> Expr {
        self.depends_on_gpu = true;
        constant(value.into(), Type::INT, at)
    }

    fn builtin_call(&mut self, function: &str, arguments: Vec<Expr>, at: Pos) -> Result<Option<Expr>> {
        let memory = self.pointer_to(Type::VOID);
        let source = self.pointer_to(Type::VOID.with(CONST));
        Ok(Some(match (function, &arguments[..]) {
            ("is_device", []) => prvalue(Kind::IsDevice, Type::BOOL, at),
            ("architecture", []) => self.gpu_figure(self.options.cuda_arch, at),
            ("clock_khz", []) => self.gpu_figure(self.options.clock_khz, at),
            ("sm_count", []) => self.gpu_figure(self.options.sms, at),
            ("is_constant_evaluated", []) | ("constant_p", [_]) => constant(0, Type::BOOL, at),
            ("inf" | "huge_val", []) => constant(f64::INFINITY.to_bits(), Type::DOUBLE, at),
            ("inff" | "huge_valf", []) => constant(f32::INFINITY.to_bits().into(), Type::FLOAT, at),
            ("nan", [_]) => constant(0x7ff8 << 48, Type::DOUBLE, at),
            ("nanf", [_]) => constant(0x7fc0 << 16, Type::FLOAT, at),
            ("expect", [value, _]) => self.convert(value.clone(), Type::LONG)?,
            ("assume_aligned", [pointer, ..]) => self.explicit_cast(pointer.clone(), memory, at)?,
            ("assume" | "prefetch" | "va_end", _) => nothing(at),
            ("addressof", [object]) if object.is_glvalue() => self.address_of(object),
            ("unreachable" | "trap", []) => {
                let callee = Callee::Intrinsic(ir::Intrinsic::Effect(ir::Effect::Trap));
                prvalue(
                    Kind::Call(Call { callee, arguments, variadic_from: None, in_order: 0 }),
                    Type::VOID,
                    at,
                )
            }
            ("alloca", [bytes]) => prvalue(
                Kind::StackAllocate { bytes: self.convert(bytes.clone(), Type::SIZE)?, reused: false },
                memory,
                at,
            ),
            ("memcpy" | "memmove" | "memset", [to, what, bytes]) => {
                let what =
                    self.convert(what.clone(), if function == "memset" { Type::INT } else { source })?;
                let operands =
                    [self.convert(to.clone(), memory)?, what, self.convert(bytes.clone(), Type::SIZE)?];
                prvalue(
                    if function == "memset" { Kind::FillBytes(operands) } else { Kind::CopyBytes(operands) },
                    memory,
                    at,
                )
            }
            ("va_start", [list, ..]) => {
                if !self.context.function.is_some_and(|function| self[function].signature.variadic) {
                    bail!(at, "`va_start` works only in a function with `...`");
                }
                self.assignment("=", list.clone(), prvalue(Kind::VariadicArguments, list.ty.bare(), at), at)?
            }
            ("va_copy", [to, from]) => self.assignment("=", to.clone(), from.clone(), at)?,
            // GCC has most of the C library under this prefix too.
            _ => {
                let name = self.intern(function);
                if self.lookup_in(self.global, name).is_empty() {
                    return Ok(None);
                }
                self.call_support_at(function, arguments, at)?
            }
        }))
    }

    fn offset_of(&mut self) -> Result<Expr> {
        let at = self.at;
        let ty = self.type_id()?;
        self.expect(",")?;
        let object = lvalue(Kind::Offset(constant(0, Type::LONG, at), 0), ty, at);
        let member = self.member_access(object).and_then(|member| self.postfix_operators(member, at))?;
        let bytes = retyped(&member, Type::SIZE);
        Ok(self.evaluate_bits(&bytes).map_or(bytes, |bytes| constant(bytes, Type::SIZE, at)))
    }

    fn next_variadic(&mut self) -> Result<Expr> {
        let at = self.at;
        let list = self.assignment_expression()?;
        self.expect(",")?;
        let ty = self.type_id()?;
        let next = self
            .assignment("+=", list, constant(VARIADIC_SLOT_BYTES as u64, Type::INT, at), at)
            .and_then(|next| self.rvalue(next))?;
        Ok(load(offset(&next, -VARIADIC_SLOT_BYTES, ty, Category::Lvalue)))
    }

    fn bit_cast(&mut self) -> Result<Expr> {
        let at = self.at;
        let ty = self.type_id()?;
        self.expect(",")?;
        let value = self.assignment_expression().and_then(|value| self.resolve(value))?;
        if self.complete_layout(ty, at)?.size != self.complete_layout(value.ty, at)?.size {
            bail!(at, "`{}` and `{}` differ in size", self.type_name(ty), self.type_name(value.ty));
        }
        if self.memory_type(ty).is_some() && self.memory_type(value.ty).is_some() {
            let value = self.rvalue(value)?;
            let changes_kind = self.is_floating(ty) != self.is_floating(value.ty);
            return Ok(if changes_kind {
                self.unary_node(UnaryOp::Reinterpret, value, ty.bare())
            } else {
                self.cast_scalar(value, ty)
            });
        }
        Ok(load(object_at(&self.materialize(value)?, ty)))
    }

    fn type_trait(&mut self, question: &str, types: &[Type], at: Pos) -> Option<bool> {
        let (&first, rest) = types.split_first()?;
        let class = self.class_of(first);
        let any_value = |this: &mut Self, ty: Type| {
            let reference = this.rvalue_reference_to(ty);
            this.of_declared_type(Kind::This, reference, at)
        };
        let complete =
            |this: &mut Self| this.class_of(this.innermost(first)).filter(|&class| this.try_complete(class));
        Some(match (question, rest) {
            ("same", &[second]) => first == second,
            ("class", []) => class.is_some_and(|class| !self[class].is_union),
            ("union", []) => complete(self).and(class).is_some_and(|class| self[class].is_union),
            ("enum", []) => self.is_enum(first),
            ("base_of", &[derived]) => class.is_some() && self.class_conversion(derived, first).is_some(),
            ("convertible", &[target]) if first.is_void() || target.is_void() => {
                first.is_void() && target.is_void()
            }
            ("convertible", &[target]) => {
                let value = any_value(self, first);
                self.convert(value, target).is_ok()
            }
            ("constructible", _) => {
                let values = rest.iter().map(|&ty| any_value(self, ty)).collect();
                !first.is_void()
                    && self.check_not_abstract(first, at).is_ok()
                    && self.initialize(first, Initializer::Direct(values), at).is_ok()
            }
            ("assignable", &[source]) => {
                let target = any_value(self, first);
                let value = any_value(self, source);
                self.assignment("=", target, value, at).is_ok()
            }
            ("trivially_destructible", []) => {
                complete(self).is_none_or(|class| self[class].destructor.is_none())
            }
            ("trivially_copyable", []) => {
                complete(self).is_none_or(|class| self.is_trivially_copyable(class))
                    && !self.is_reference(first)
            }
            ("empty", []) => complete(self).and(class).is_some_and(|class| self[class].layout.is_empty),
            ("polymorphic", []) => self.is_polymorphic(first),
            ("abstract", []) => self.check_not_abstract(first, at).is_err(),
            ("aggregate", []) => {
                self.element(first).is_some() || complete(self).is_some_and(|class| self[class].is_aggregate)
            }
            _ => return None,
        })
    }

    fn is_trivially_copyable(&mut self, class: ClassId) -> bool {
        let methods = self[class].methods.clone();
        let has_destructor = self[class].destructor.is_some();
        let is_trivial = |method: FunctionId| {
            !self.is_copy_or_move(method)
                || self.is_deleted(method)
                || self.default_kind(method) == DefaultKind::Trivial
        };
        !has_destructor && methods.into_iter().all(is_trivial)
    }
}
