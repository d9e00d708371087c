//! Primary expressions and the operators that follow them.

use super::initialization::Initializer;
use crate::common::*;
use crate::declarations::specifiers::is_type_keyword;

impl Compiler {
    pub(super) fn postfix_expression(&mut self) -> Result<Expr> {
        let start = self.at;
        let primary = self.primary_expression()?;
        self.note_primary(start, &primary);
        self.postfix_operators(primary, start)
    }

    pub(super) fn postfix_operators(&mut self, mut value: Expr, start: Pos) -> Result<Expr> {
        loop {
            let at = self.at;
            let word = self.word();
            value = match word {
                "(" => {
                    let arguments = self.argument_list()?;
                    self.call(value, arguments, at)?
                }
                "[" => {
                    self.count_operator()?;
                    let index = self.with_angle(Angle::Nothing, |this| {
                        if this.word() == "{" { this.braced_list() } else { this.expression() }
                    })?;
                    self.expect("]")?;
                    self.subscript(value, index, at)?
                }
                "." | "->" => {
                    self.count_operator()?;
                    let object = if word == "->" { self.arrow(value, at)? } else { value };
                    self.member_access(object)?
                }
                "++" | "--" => {
                    self.count_operator()?;
                    self.postfix_step(word, value, at)?
                }
                "<<" | "<" if self.opens_launch() => self.launch(value)?,
                _ => return Ok(value),
            };
            self.note_postfix(start, word, &value);
        }
    }

    pub fn argument_list(&mut self) -> Result<Vec<Expr>> {
        self.count_operator()?;
        let arguments =
            self.with_angle(Angle::Nothing, |this| this.comma_list(")", Self::initializer_clause))?;
        if self.word() != ")" {
            return Err(self.expected("`,` or `)`"));
        }
        self.advance();
        Ok(arguments)
    }

    fn primary_expression(&mut self) -> Result<Expr> {
        let at = self.at;
        let word = self.word();
        match self.token().lexeme {
            Lexeme::Number => return self.number(),
            Lexeme::Char => return self.character(),
            Lexeme::String => return self.string(),
            _ => {}
        }
        match word {
            "true" | "false" => Ok(constant((word == "true").into(), Type::BOOL, self.advance())),
            "nullptr" => Ok(constant(0, Type::NULL, self.advance())),
            "__null" => Ok(constant(0, Type::LONG, self.advance())),
            "this" => {
                self.advance();
                self.this(at)
            }
            "(" => self.parenthesized_expression(),
            "[" => self.lambda(),
            "static_cast" | "const_cast" | "reinterpret_cast" | "dynamic_cast" => self.named_cast(),
            "typeid" => self.type_id_expression(),
            "noexcept" => self.noexcept_operator(),
            _ if is_type_keyword(word) => {
                let ty = self.required_specifiers()?.ty.unwrap_or_default();
                self.functional_cast(ty, at)
            }
            _ if self.starts_name() => self.name_expression(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn parenthesized_expression(&mut self) -> Result<Expr> {
        if self.word_ahead(1) == "{" {
            return self.parenthesized(Self::statement_expression);
        }
        if let Some(dots) = self[self.scope].has_packs.then(|| self.fold_dots(self.at)).flatten() {
            return self.fold_expression(dots);
        }
        let value = self.parenthesized(Self::expression)?;
        self.last_named = None;
        Ok(value)
    }

    /// Judged by the outermost call alone.
    fn noexcept_operator(&mut self) -> Result<Expr> {
        let at = self.advance();
        let value = self.unevaluated(|this| this.parenthesized(Self::expression))?;
        let outermost = if let Kind::Build { steps, .. } = &value.kind {
            steps.first().unwrap_or(&value)
        } else {
            &value
        };
        let may_throw = match &outermost.kind {
            Kind::Call(Call { callee: Callee::Function(callee), .. }) => {
                !self[*callee].attributes.is_noexcept && !self[*callee].is_defaulted
            }
            kind => matches!(kind, Kind::Call(_)),
        };
        Ok(constant((!may_throw).into(), Type::BOOL, at))
    }

    /// `Type(arguments)` or `Type{arguments}`.
    pub(super) fn functional_cast(&mut self, ty: Type, at: Pos) -> Result<Expr> {
        if !matches!(self.word(), "(" | "{") {
            bail!(at, "expected a value, but `{}` is a type", self.type_name(ty));
        }
        let initializer = self.initializer()?;
        let ty = self.deduce_declared_type(ty, &initializer, at)?;
        self.check_not_abstract(ty, at)?;
        match initializer {
            Initializer::Direct(values) if values.len() == 1 && values[0].list().is_none() => {
                self.explicit_cast(values[0].clone(), ty, at)
            }
            _ if ty.is_void() => Ok(nothing(at)),
            initializer => self.initialize(ty, initializer, at),
        }
    }

    pub(super) fn compound_literal(&mut self, ty: Type, at: Pos) -> Result<Expr> {
        let list = self.braced_list()?;
        let value = self.initialize(ty, Initializer::List(list), at)?;
        if !self.in_c() && self.element(ty).is_none() {
            return Ok(value);
        }
        // In C the object lasts to the end of its block, and programs keep pointers to it.
        let is_emitted = self.is_local(self.home()) && !self.context.unevaluated;
        if !is_emitted || self.class_of(self.innermost(ty)).is_some_and(|class| !self[class].is_plain) {
            let temporary = self.materialize(value)?;
            return Ok(object_at(&temporary, temporary.ty));
        }
        let place = lvalue(Kind::Variable(self.new_variable(self.special.none, value.ty, at)), value.ty, at);
        Ok(comma(emplace(place.clone(), value), place))
    }

    /// The object that `value->` reaches.
    fn arrow(&mut self, mut value: Expr, at: Pos) -> Result<Expr> {
        const MAX_ARROW_OPERATORS: u32 = 32;
        for _ in 0..MAX_ARROW_OPERATORS {
            if !self.is_class(value.ty) {
                break;
            }
            value = match self.overloaded_operator("->", std::slice::from_ref(&value), at)? {
                Some(next) => next,
                None => {
                    return Err(error!(at, "`{}` is not a pointer", self.type_name(value.ty))
                        .help("use `.` instead of `->`"));
                }
            };
        }
        self.dereference(value, at)
    }

    pub(super) fn member_access(&mut self, object: Expr) -> Result<Expr> {
        let object = self.resolve(object)?;
        let Some(class) = self.class_of(object.ty) else {
            if self.word() == "~" {
                self.name_in(None)?;
                self.argument_list()?;
                return Ok(comma(object, nothing(self.at - 1)));
            }
            let error = error!(self.at - 1, "a value of type `{}` has no members", self.type_name(object.ty));
            let points_to_class = self.pointee(object.ty).is_some_and(|pointee| self.is_class(pointee));
            return Err(if points_to_class { error.help("use `->` instead of `.`") } else { error });
        };
        let scope = self.member_scope(object.ty, self.at)?;
        let name = self.name_in(Some(scope))?;
        if name.symbol == self.special.destructor {
            self.argument_list()?;
            return self.destructor_call(&object, class, name.qualifier.is_some());
        }
        if name.found.is_empty() || name.as_type().is_some() {
            return Err(self.unknown_name(name.at, name.symbol, name.qualifier.or(Some(scope))));
        }
        self.named_value(name, Some(object))
    }

    pub(super) fn destructor_call(&mut self, object: &Expr, class: ClassId, qualified: bool) -> Result<Expr> {
        match self[class].destructor {
            Some(destructor) => {
                self.function_call(destructor, Some(object.clone()), Vec::new(), qualified, object.at)
            }
            None => Ok(comma(self.discard(object.clone())?, nothing(object.at))),
        }
    }

    /// `typeid`, which gives the type's record as a `std::type_info`.
    fn type_id_expression(&mut self) -> Result<Expr> {
        let at = self.advance();
        let Some(Entity::Tag(info)) = self.std_entity("type_info") else {
            return Err(error!(at, "`typeid` needs its header").help("add `#include <typeinfo>`"));
        };
        let ty = match self.parenthesized_type()? {
            Some(ty) => self.referent(ty),
            None => {
                let value =
                    self.parenthesized(|this| this.expression().and_then(|value| this.resolve(value)))?;
                if value.is_glvalue() && self.is_polymorphic(value.ty) {
                    let address = self.address_of(&value);
                    return Ok(object_at(
                        &self.call_support("__sl_dynamic_type", vec![address])?,
                        info.with(CONST),
                    ));
                }
                value.ty
            }
        };
        Ok(object_at(&self.type_info(ty, at), info.with(CONST)))
    }

    pub fn type_info(&mut self, ty: Type, at: Pos) -> Expr {
        prvalue(Kind::TypeInfo(ty.bare()), self.pointer_to(Type::VOID.with(CONST)), at)
    }

    pub fn is_polymorphic(&mut self, ty: Type) -> bool {
        self.class_of(ty).is_some_and(|class| self.try_complete(class) && !self[class].tables.is_empty())
    }
}
