//! Running the statements of a `constexpr` function.

use super::{Evaluator, not_constant};
use crate::common::*;

#[derive(PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl Evaluator<'_> {
    /// `call` is blamed for a statement that a constant cannot have.
    pub(super) fn run(&mut self, statement: &Stmt, call: &Expr) -> Result<Flow> {
        self.step(call.at, |this| match statement {
            Stmt::Expression(value) => this.value(value).map(|_| Flow::Next),
            Stmt::Declare(variable, value) => {
                this.check_no_destructor(value)?;
                let address =
                    *this.frame.variables.entry(*variable).or_insert_with(|| this.memory.allocate(None));
                this.initialize(address, value).map(|()| Flow::Next)
            }
            Stmt::Block(statements, _) => this.run_all(statements, call),
            Stmt::If(condition, if_true, if_false) => {
                let taken = if this.value(condition)? != 0 { if_true } else { if_false };
                this.run(taken, call)
            }
            Stmt::BySide { host, .. } => this.run(host, call),
            Stmt::Loop { condition, step, body, tests_first, .. } => {
                this.run_loop(condition, step.as_ref(), body, *tests_first, call)
            }
            Stmt::Switch(value, body) if let Stmt::Block(statements, _) = &**body => {
                let value = this.value(value)?;
                let case = |wanted| {
                    statements
                        .iter()
                        .position(|statement| matches!(statement, Stmt::Case(case) if *case == wanted))
                };
                let flow = this.run_all(
                    &statements[case(Some(value)).or(case(None)).unwrap_or(statements.len())..],
                    call,
                )?;
                Ok(if flow == Flow::Break { Flow::Next } else { flow })
            }
            Stmt::Line(..) | Stmt::Case(_) | Stmt::Defer { only_on_throw: true, .. } => Ok(Flow::Next),
            Stmt::Break => Ok(Flow::Break),
            Stmt::Continue => Ok(Flow::Continue),
            Stmt::Return(value, _) => {
                match value {
                    Some(value) if !value.is_glvalue() && this.compiler.is_aggregate(value.ty) => {
                        this.initialize(this.frame.result, value)?
                    }
                    Some(value) => this.frame.result = this.value(value)?,
                    None => {}
                }
                Ok(Flow::Return)
            }
            _ => Err(not_constant(call, "the function has statements that cannot run while compiling")),
        })
    }

    fn run_all(&mut self, statements: &[Stmt], call: &Expr) -> Result<Flow> {
        for statement in statements {
            let flow = self.run(statement, call)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn run_loop(
        &mut self,
        condition: &Expr,
        step: Option<&Expr>,
        body: &Stmt,
        mut tests: bool,
        call: &Expr,
    ) -> Result<Flow> {
        while !std::mem::replace(&mut tests, true) || self.value(condition)? != 0 {
            match self.run(body, call)? {
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
                Flow::Next | Flow::Continue => step.map(|step| self.value(step)).transpose()?,
            };
        }
        Ok(Flow::Next)
    }
}
