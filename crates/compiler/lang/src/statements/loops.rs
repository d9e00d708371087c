//! Loops.

use crate::common::*;
use crate::declarations::declarator::Place;
use crate::expressions::initialization::Initializer;

impl Compiler {
    fn loop_body(&mut self) -> Result<Box<Stmt>> {
        self.context.body.loops += 1;
        let body = self.substatement();
        self.context.body.loops -= 1;
        body
    }

    pub(super) fn while_statement(&mut self) -> Result<()> {
        self.advance();
        self.expect("(")?;
        self.tested_loop(")")
    }

    /// Parses a loop from its condition on. `end` follows the condition: with `;`, a step comes next.
    fn tested_loop(&mut self, end: &str) -> Result<()> {
        self.in_new_scope(ScopeKind::Block, |this| {
            let always = constant(1, Type::BOOL, this.at);
            let mut condition = always.clone();
            let mut declared = this.collect_statements(|this| {
                if this.word() != ";" {
                    condition = this.control_value().and_then(|value| this.condition(value))?;
                }
                this.expect(end)
            })?;
            let mut step = None;
            if end == ";" {
                step = (this.word() != ")")
                    .then(|| this.expression().and_then(|step| this.discard(step)))
                    .transpose()?;
                this.expect(")")?;
            }
            let start = this.at;
            let mut body = this.loop_body()?;
            if !declared.is_empty() {
                // A variable declared in the condition is made anew for each trip.
                declared.push(Stmt::If(
                    std::mem::replace(&mut condition, always),
                    body,
                    Box::new(Stmt::Break),
                ));
                body = Box::new(Stmt::Block(declared, start..this.at));
            }
            this.emit(Stmt::Loop { condition, step, body, tests_first: true, scope: this.scope });
            Ok(())
        })
    }

    pub(super) fn do_statement(&mut self) -> Result<()> {
        self.advance();
        let body = self.loop_body()?;
        self.expect("while")?;
        let condition = self.parenthesized(Self::expression).and_then(|value| self.condition(value))?;
        self.emit(Stmt::Loop { condition, step: None, body, tests_first: false, scope: self.scope });
        self.expect(";")
    }

    pub(super) fn for_statement(&mut self) -> Result<()> {
        self.advance();
        self.expect("(")?;
        let colon = self.find_stop(self.at, &[":", "?"]);
        if self.word_at(colon) == ":" {
            return self.range_for(colon);
        }
        self.simple_statement()?;
        self.tested_loop(";")
    }

    fn range_for(&mut self, colon: Pos) -> Result<()> {
        let declaration = std::mem::replace(&mut self.at, colon + 1);
        let range = self.initializer_clause()?;
        self.expect(")")?;
        let any_reference = self.rvalue_reference_to(Type::AUTO);
        let range = self.hidden_from(any_reference, range)?;
        let [position, end] = self.range_ends(range, colon)?;
        let position = self.hidden_from(Type::AUTO, position)?;
        let end = self.hidden_from(Type::AUTO, end)?;
        let condition =
            self.binary("!=", position.clone(), end, colon).and_then(|value| self.condition(value))?;
        let step = self.unary("++", position.clone(), colon).and_then(|step| self.discard(step))?;
        let element = Initializer::Copy(self.unary("*", position, colon)?);
        let body = self.scoped(|this| {
            this.elsewhere(Source { at: declaration, scope: this.scope }, |this| {
                this.range_variable(element)
            })?;
            let body = this.loop_body()?;
            this.emit(*body);
            Ok(())
        })?;
        self.emit(Stmt::Loop {
            condition,
            step: Some(step),
            body: Box::new(body),
            tests_first: true,
            scope: self.scope,
        });
        Ok(())
    }

    fn hidden_from(&mut self, declared: Type, value: Expr) -> Result<Expr> {
        let at = value.at;
        let variable = self.new_variable(self.special.none, declared, at);
        self.define_automatic(variable, Initializer::Copy(value))?;
        self.variable_expression(variable, at)
    }

    fn range_ends(&mut self, range: Expr, at: Pos) -> Result<[Expr; 2]> {
        if self.element(range.ty).is_some() {
            let bytes = self.size_expression(range.ty, at)?;
            let first = self.rvalue(range)?;
            return Ok([first.clone(), self.binary_node(BinaryOp::Add, first.clone(), bytes, first.ty)]);
        }
        if !self.is_class(range.ty) {
            bail!(
                range.at,
                "a loop cannot run over a value of type `{}`, whose length is not known",
                self.type_name(range.ty)
            );
        }
        let scope = self.member_scope(range.ty, at)?;
        let mut end = |name: &str| {
            let name = self.intern(name);
            let mut overloads = Overloads::new(name, at, self.lookup_in(scope, name));
            overloads.object = (!overloads.candidates.is_empty()).then(|| range.clone());
            self.call_overloads(
                &overloads,
                if overloads.object.is_some() { Vec::new() } else { vec![range.clone()] },
            )
        };
        Ok([end("begin")?, end("end")?])
    }

    fn range_variable(&mut self, element: Initializer) -> Result<()> {
        let specifiers = self.required_specifiers()?;
        if self.starts_structured_binding(&specifiers) {
            let pattern = self.binding_pattern(&specifiers)?;
            return self.declare_bindings(pattern, element);
        }
        let declarator = self.declarator(&specifiers, Place::Declaration)?;
        let variable = self.declare_automatic(&declarator)?;
        self.define_automatic(variable, element)
    }
}
