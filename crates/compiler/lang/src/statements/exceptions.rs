//! `throw`, `try` and `catch`, in terms of the functions in "language_support.h".

use crate::common::*;
use crate::declarations::declarator::Place;
use crate::expressions::initialization::Initializer;

impl Compiler {
    pub fn throw(&mut self) -> Result<Expr> {
        let at = self.advance();
        if matches!(self.word(), ";" | ")" | ":" | ",") {
            return self.call_support_at("__sl_throw_again", Vec::new(), at);
        }
        let value = self.assignment_expression().and_then(|value| self.resolve(value))?;
        self.throw_value(value, at)
    }

    pub fn throw_value(&mut self, value: Expr, at: Pos) -> Result<Expr> {
        let ty = self.decayed(value.ty);
        let size = self.size_expression(ty, at)?;
        let info = self.type_info(ty, at);
        let memory = self.call_support_at("__sl_allocate_exception", vec![size], at)?;
        let value = self.convert(value, ty)?;
        let object = retyped(&memory, self.pointer_to(ty));
        self.with_value(object, |this, object| {
            Ok(comma(
                emplace(object.clone(), value),
                this.call_support_at("__sl_throw", vec![object, info], at)?,
            ))
        })
    }

    fn emit_support_call(&mut self, name: &str) -> Result<()> {
        let call = self.call_support(name, Vec::new())?;
        self.emit_expression(call)
    }

    fn defer_support_call(&mut self, name: &str) -> Result<()> {
        let action = self.call_support(name, Vec::new())?;
        self.emit(Stmt::Defer { action, only_on_throw: false });
        Ok(())
    }

    pub(super) fn try_statement(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.advance();
        self.context.body.has_try = true;
        let body = self.scoped(|this| {
            this.emit_support_call("__sl_enter_try")?;
            this.defer_support_call("__sl_leave_try")?;
            body(this)
        })?;
        if self.word() != "catch" {
            return Err(self.expected("`catch`"));
        }
        let handler = self.scoped(Self::handlers)?;
        self.emit(Stmt::Try { body: Box::new(body), handler: Box::new(handler) });
        Ok(())
    }

    /// Tries each handler in turn, and lets the exception go on if none takes it.
    fn handlers(&mut self) -> Result<()> {
        let at = self.at;
        if !self.eat("catch") {
            return self.emit_support_call("__sl_raise");
        }
        let declarator = self.parenthesized(|this| {
            if this.eat("...") {
                return Ok(None);
            }
            let specifiers = this.required_specifiers()?;
            this.declarator(&specifiers, Place::Parameter).map(Some)
        })?;
        let wanted = declarator.as_ref().map(|declarator| self.referent(declarator.ty));
        let info = wanted.map_or(constant(0, Type::NULL, at), |ty| self.type_info(ty, at));
        let found = self.call_support_at("__sl_catch", vec![info], at)?;
        let found = load(lvalue(Kind::Variable(self.declare_hidden(found.ty, found.clone())?), found.ty, at));
        let handler = self.scoped(|this| {
            this.defer_support_call("__sl_end_catch")?;
            if let Some((declarator, ty)) = declarator.zip(wanted) {
                let variable = this.declare_automatic(&declarator)?;
                this.define_automatic(variable, Initializer::Copy(object_at(&found, ty.bare())))?;
            }
            this.emit_scoped(Self::braced_statements)
        })?;
        let rest = self.nested(|this| this.scoped(Self::handlers))?;
        self.emit(Stmt::If(self.cast_scalar(found, Type::BOOL), Box::new(handler), Box::new(rest)));
        Ok(())
    }
}
