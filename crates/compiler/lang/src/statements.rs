//! Statements. Parsing one adds to the list of the block being read.

mod assembly;
mod bodies;
mod exceptions;
mod loops;
mod ptx;

use std::mem;

use crate::common::*;
use crate::declarations::declarator::Place;
use crate::declarations::specifiers::is_type_keyword;

/// What is known so far about the function body being read.
#[derive(Clone, Default)]
pub struct BodyState {
    pub statements: Vec<Stmt>,
    labels: FxHashMap<Symbol, Pos>,
    gotos: Vec<(Symbol, Pos)>,
    loops: u32,
    /// For each open `switch`, the type of its value and its cases so far.
    switches: Vec<(Type, FxHashSet<Option<u64>>)>,
    /// The result type as it was written, which may have `auto` in it.
    declared_result: Type,
    /// For each `return`, the variable that it could build in the caller's place.
    returns: Vec<Option<VariableId>>,
    has_try: bool,
}

impl Compiler {
    pub fn emit(&mut self, statement: Stmt) {
        self.context.body.statements.push(statement);
    }

    fn emit_expression(&mut self, value: Expr) -> Result<()> {
        let value = self.discard(value)?;
        self.emit(Stmt::Expression(value));
        Ok(())
    }

    pub fn collect_statements(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Stmt>> {
        let outer = mem::take(&mut self.context.body.statements);
        let result = work(self);
        let inner = mem::replace(&mut self.context.body.statements, outer);
        result.map(|()| inner)
    }

    /// Makes a block, with its own scope, of whatever `work` emits.
    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Stmt> {
        let start = self.at;
        let statements = self.in_new_scope(ScopeKind::Block, |this| this.collect_statements(work))?;
        Ok(Stmt::Block(statements, start..self.at))
    }

    fn emit_scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let block = self.scoped(work)?;
        self.emit(block);
        Ok(())
    }

    fn substatement(&mut self) -> Result<Box<Stmt>> {
        self.scoped(|this| if this.word() == "{" { this.braced_statements() } else { this.statement() })
            .map(Box::new)
    }

    fn braced_statements(&mut self) -> Result<()> {
        let opener = self.at;
        self.expect("{")?;
        while self.word() != "}" && !self.at_end() && !self.halted {
            let start = self.here();
            if let Err(error) = self.statement() {
                self.recover(error, start);
            }
        }
        self.expect("}").inspect(|()| self.note_statement(opener))
    }

    fn statement(&mut self) -> Result<()> {
        self.nested(|this| {
            while this.word() == "[" && this.word_ahead(1) == "[" {
                this.skip();
            }
            while this.label()? {}
            let start = this.at;
            let earlier = this.context.body.statements.len();
            let parsed = match this.word() {
                "{" => this.emit_scoped(Self::braced_statements),
                "}" if this.word_at(this.at - 1) == ":" => Ok(()),
                "if" => this.emit_scoped(Self::if_statement),
                "switch" => this.emit_scoped(Self::switch_statement),
                "while" => this.while_statement(),
                "do" => this.do_statement(),
                "for" => this.emit_scoped(Self::for_statement),
                "try" => this.try_statement(|this| this.emit_scoped(Self::braced_statements)),
                "return" => this.return_statement(),
                "break" | "continue" | "goto" => this.jump(),
                "else" => bail!(this.at, "this `else` follows no `if`"),
                "asm" => this.assembly(),
                _ => this.simple_statement(),
            };
            if this.context.body.statements.len() > earlier && !matches!(this.word_at(start), "{" | "try") {
                this.insert_line(earlier, start);
            }
            parsed.inspect(|()| this.note_statement(start))
        })
    }

    /// Lets a debugger stop at `at`, before the statement with this index.
    fn insert_line(&mut self, index: usize, at: Pos) {
        if self.options.debug_info && !self.tokens[at].built_in {
            self.context.body.statements.insert(index, Stmt::Line(at, self.scope));
        }
    }

    fn simple_statement(&mut self) -> Result<()> {
        if matches!(self.word(), ";" | "using" | "namespace" | "static_assert")
            || self.starts_declaration()?
        {
            return self.declaration();
        }
        let value = self.expression()?;
        self.emit_expression(value)?;
        self.expect(";")
    }

    /// Tells a declaration from an expression, which may begin with a type too: `Timer(1).start()`.
    fn starts_declaration(&mut self) -> Result<bool> {
        if !self.starts_type()? {
            return Ok(false);
        }
        let next = match self.word() {
            _ if self.starts_name() => self.lookahead(|this| this.name().map(|_| this.at))?,
            "typename" => self.lookahead(|this| this.specifiers().map(|_| this.at))?,
            word if is_type_keyword(word) => self.at + 1,
            word => return Ok(word != "__extension__" || self.word_ahead(1) != "("),
        };
        let follower = self.word_at(self.after(next));
        Ok(match self.word_at(next) {
            "(" if matches!(self.word_at(next + 1), "*" | "&") || self.points_to_member(next + 1) => {
                matches!(follower, "(" | "[" | "=")
            }
            "(" => {
                self.is_identifier(next + 1)
                    && self.word_at(next + 2) == ")"
                    && matches!(follower, "=" | "[" | ";")
            }
            word => word != "{",
        })
    }

    /// Parses a label or a case if one stands here.
    fn label(&mut self) -> Result<bool> {
        let at = self.at;
        if self.is_identifier(at) && self.word_ahead(1) == ":" {
            let name = self.identifier()?;
            if let Some(earlier) = self.context.body.labels.insert(name, at) {
                return Err(self.redefinition(name, at, earlier));
            }
            self.emit(Stmt::Label(name));
        } else if let word @ ("case" | "default") = self.word() {
            self.advance();
            let Some(&(ty, _)) = self.context.body.switches.last() else {
                bail!(at, "this `{word}` is not inside a `switch`")
            };
            let value = if word == "case" { Some(self.constant_expression()?) } else { None };
            let value = value.and_then(|value| self.integer_constant(value, ty, at).constant());
            if self.context.body.switches.last_mut().is_some_and(|switch| !switch.1.insert(value)) {
                bail!(at, "this `switch` already has this case");
            }
            self.emit(Stmt::Case(value));
        } else {
            return Ok(false);
        }
        self.expect(":").map(|()| true)
    }

    fn jump(&mut self) -> Result<()> {
        let word = self.word();
        let at = self.advance();
        let body = &self.context.body;
        let statement = match word {
            "break" if body.loops > 0 || !body.switches.is_empty() => Stmt::Break,
            "continue" if body.loops > 0 => Stmt::Continue,
            "goto" => {
                let name = self.identifier()?;
                self.context.body.gotos.push((name, at + 1));
                Stmt::Goto(name)
            }
            _ => bail!(at, "this `{word}` is not inside a loop"),
        };
        self.emit(statement);
        self.expect(";")
    }

    /// `(value)` or `(init; value)`, where the value may be a declaration.
    fn control_clause(&mut self) -> Result<Expr> {
        self.parenthesized(|this| {
            let has_init =
                (std::iter::successors(Some(this.at), |&at| Some(this.after(at)).filter(|&next| next > at)))
                    .map(|at| this.word_at(at))
                    .find(|word| matches!(*word, ";" | ")"));
            if has_init == Some(";") {
                this.simple_statement()?;
            }
            this.control_value()
        })
    }

    fn control_value(&mut self) -> Result<Expr> {
        if !self.starts_declaration()? {
            return self.expression();
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers, Place::Declaration)?;
        let variable = self.declare_variable(declarator)?;
        self.variable_expression(variable, self[variable].at)
    }

    fn if_statement(&mut self) -> Result<()> {
        self.advance();
        let is_constexpr = self.eat("constexpr");
        let condition = self.control_clause().and_then(|value| self.condition(value))?;
        let sides = if is_constexpr { Some(self.evaluate_for_each_side(&condition)?) } else { None };
        let arm = |this: &mut Self, taken: bool| {
            if sides.is_some_and(|sides| !sides.contains(&taken)) {
                this.at = this.after_statement(this.at);
                return Ok(Box::new(Stmt::group(Vec::new())));
            }
            this.substatement()
        };
        let if_true = arm(self, true)?;
        let if_false = if self.eat("else") { arm(self, false)? } else { Box::new(Stmt::group(Vec::new())) };
        self.emit(match sides {
            None => Stmt::If(condition, if_true, if_false),
            Some([true, true]) => *if_true,
            Some([false, false]) => *if_false,
            Some([true, false]) => Stmt::BySide { host: if_true, device: if_false },
            Some([false, true]) => Stmt::BySide { host: if_false, device: if_true },
        });
        Ok(())
    }

    fn switch_statement(&mut self) -> Result<()> {
        self.advance();
        let value = self.control_clause().and_then(|value| self.integer_operand(value))?;
        let ty = self.promoted(value.ty);
        self.context.body.switches.push((ty, FxHashSet::default()));
        let body = self.substatement();
        self.context.body.switches.pop();
        self.emit(Stmt::Switch(self.cast_scalar(value, ty), body?));
        Ok(())
    }

    /// GNU's `({ statements; value; })`.
    pub fn statement_expression(&mut self) -> Result<Expr> {
        let at = self.at;
        if !self.is_local(self.home()) {
            bail!(at, "a block cannot be a value outside of a function");
        }
        let mut statements =
            self.in_new_scope(ScopeKind::Block, |this| this.collect_statements(Self::braced_statements))?;
        let value = match statements.pop_if(|last| matches!(last, Stmt::Expression(_))) {
            Some(Stmt::Expression(value)) if !value.ty.is_void() => {
                let ty = self.decayed(value.ty);
                self.convert(value, ty)?
            }
            Some(Stmt::Expression(effect)) => effect,
            _ => nothing(at),
        };
        Ok(like(&value, Kind::Statements(statements.into(), value.clone())))
    }
}
