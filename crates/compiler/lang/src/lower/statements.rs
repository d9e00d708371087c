//! Lowering statements and conditions.

use std::ops::Range;

use ir::{BlockId, Operand, Side, Terminator};

use super::builder::Builder;
use super::cleanups::{Action, Exit};
use crate::common::*;

/// Where jumps lead. Each block comes with the number of cleanups that are still open there.
#[derive(Default)]
pub(super) struct Targets {
    breaks: Vec<(BlockId, usize)>,
    continues: Vec<(BlockId, usize)>,
    cases: Vec<Vec<(Option<u64>, BlockId)>>,
    /// With the cleanups, once the label has been passed.
    labels: FxHashMap<Symbol, (BlockId, Option<usize>)>,
    /// The tokens of each open block, and the cleanups outside of it.
    blocks: Vec<(Range<Pos>, usize)>,
}

impl Builder<'_, '_> {
    pub fn statement(&mut self, statement: &Stmt) {
        self.deeper(|this| this.lower_statement(statement));
    }

    fn lower_statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expression(value) => self.full_expression(|this| this.discard(value)),
            Stmt::Line(at, scope) => self.mark_statement(*at, *scope),
            Stmt::Declare(variable, value) => self.declare(*variable, value),
            Stmt::Defer { action, only_on_throw: true } => self.push_cleanup(Action::OnThrow(action.clone())),
            Stmt::Defer { action, .. } => self.push_cleanup(Action::Always(action.clone())),
            Stmt::Block(statements, tokens) => {
                let depth = self.cleanups.len();
                self.targets.blocks.push((tokens.clone(), depth));
                statements.iter().for_each(|statement| self.statement(statement));
                self.targets.blocks.pop();
                self.pop_cleanups(depth);
            }
            Stmt::If(condition, if_true, if_false) => {
                let [then, otherwise, done] = [(); 3].map(|()| self.new_block());
                self.test(condition, then, otherwise);
                self.start(then);
                self.statement(if_true);
                self.jump(done);
                self.start(otherwise);
                self.statement(if_false);
                self.start(done);
            }
            Stmt::BySide { host, device } => {
                self.statement(if self.side == Side::Host { host } else { device })
            }
            Stmt::Loop { condition, step, body, tests_first, scope } => {
                self.lower_loop(condition, step.as_ref(), body, *tests_first, *scope)
            }
            Stmt::Switch(value, body) => self.switch(value, body),
            Stmt::Case(value) => {
                let block = self.new_block();
                self.start(block);
                self.targets.cases.last_mut().into_iter().for_each(|cases| cases.push((*value, block)));
            }
            Stmt::Break => self.leave(self.targets.breaks.last().copied()),
            Stmt::Continue => self.leave(self.targets.continues.last().copied()),
            Stmt::Return(value, at) => self.lower_return(value.as_ref(), *at),
            Stmt::Goto(label) => self.goto(*label),
            Stmt::Label(label) => {
                let (block, _) = self.label(*label);
                self.targets.labels.insert(*label, (block, Some(self.cleanups.len())));
                self.start(block);
            }
            Stmt::Try { body, handler } => {
                let catch = self.new_block();
                let done = self.new_block();
                self.push_cleanup(Action::Handler(catch));
                self.statement(body);
                self.cleanups.pop();
                self.jump(done);
                self.start(catch);
                self.statement(handler);
                self.start(done);
            }
        }
    }

    fn declare(&mut self, variable: VariableId, value: &Expr) {
        let Variable { at, ty, .. } = self.compiler()[variable];
        self.at = at;
        self.note_initialization(variable, value);
        let address = self.variable_address(variable);
        self.full_expression(|this| this.initialize(address, value));
        if let Some(action) = self.destruction(Kind::Variable(variable), ty) {
            let is_returned = self.body.as_ref().is_some_and(|body| body.returned_variable == Some(variable));
            self.push_cleanup(if is_returned {
                Action::UnlessReturning(action)
            } else {
                Action::Always(action)
            });
        }
    }

    /// Branches on a condition that is a full expression.
    fn test(&mut self, condition: &Expr, if_true: BlockId, if_false: BlockId) {
        let depth = self.cleanups.len();
        let holds = self.new_block();
        let fails = self.new_block();
        self.branch(condition, holds, fails);
        if self.cleanups.len() == depth {
            return self.aliases.extend([(holds, if_true), (fails, if_false)]);
        }
        for (block, target) in [(holds, if_true), (fails, if_false)] {
            self.start(block);
            self.run_cleanups(depth, Exit::Normal);
            self.jump(target);
        }
        self.cleanups.truncate(depth);
    }

    /// Branches without making a value of `&&` and `||`.
    pub fn branch(&mut self, condition: &Expr, if_true: BlockId, if_false: BlockId) {
        match &condition.kind {
            Kind::Constant(bits) => self.jump(if *bits != 0 { if_true } else { if_false }),
            Kind::Conditional(first, when_true, when_false) => {
                let arms = [when_true, when_false].map(|arm| match arm.constant() {
                    Some(bits) => (if bits != 0 { if_true } else { if_false }, None),
                    None => (self.new_block(), Some(arm)),
                });
                self.deeper(|this| this.branch(first, arms[0].0, arms[1].0));
                self.conditional_depth += 1;
                for (block, arm) in arms {
                    if let Some(arm) = arm {
                        self.start(block);
                        self.deeper(|this| this.branch(arm, if_true, if_false));
                    }
                }
                self.conditional_depth -= 1;
            }
            _ => {
                let condition = self.value(condition);
                self.terminate(Terminator::Branch { condition, if_true, if_false });
            }
        }
    }

    fn lower_loop(
        &mut self,
        condition: &Expr,
        step: Option<&Expr>,
        body: &Stmt,
        tests_first: bool,
        scope: ScopeId,
    ) {
        let [header, inside, latch, done] = [(); 4].map(|()| self.new_block());
        if tests_first {
            self.start(header);
            self.test(condition, inside, done);
        }
        self.start(inside);
        self.targets.breaks.push((done, self.cleanups.len()));
        self.targets.continues.push((latch, self.cleanups.len()));
        self.statement(body);
        self.targets.breaks.pop();
        self.targets.continues.pop();
        self.start(latch);
        // The `do { } while (0)` of a macro is no loop to its user.
        if condition.constant() != Some(0) {
            self.mark_line(condition.at, scope);
        }
        if let Some(step) = step {
            self.full_expression(|this| this.discard(step));
        }
        self.at = condition.at;
        if tests_first {
            self.jump(header)
        } else {
            self.test(condition, inside, done)
        }
        self.start(done);
    }

    fn switch(&mut self, value: &Expr, body: &Stmt) {
        let value = self.full_expression(|this| this.value(value));
        let head = self.current.take();
        let done = self.new_block();
        let at = self.at;
        self.targets.breaks.push((done, self.cleanups.len()));
        self.targets.cases.push(Vec::new());
        self.statement(body);
        self.targets.breaks.pop();
        self.jump(done);
        let labels = self.targets.cases.pop().unwrap_or_default();
        let default = labels.iter().find(|case| case.0.is_none()).map_or(done, |case| case.1);
        let cases = labels.into_iter().filter_map(|(value, block)| Some((value?, block))).collect();
        self.current = head;
        self.at = at;
        self.terminate(Terminator::Switch { value, cases, default });
        self.start(done);
    }

    pub fn is_in_loop(&self) -> bool {
        !self.targets.continues.is_empty()
    }

    fn leave(&mut self, target: Option<(BlockId, usize)>) {
        if let Some((block, depth)) = target {
            self.run_cleanups(depth, Exit::Normal);
            self.jump(block);
        }
    }

    fn label(&mut self, name: Symbol) -> (BlockId, Option<usize>) {
        self.targets.labels.get(&name).copied().unwrap_or_else(|| {
            let label = (self.new_block(), None);
            self.targets.labels.insert(name, label);
            label
        })
    }

    /// A jump forwards leaves the blocks that do not hold the label.
    fn goto(&mut self, name: Symbol) {
        let (block, passed) = self.label(name);
        let at = self.body.as_ref().and_then(|body| body.labels.get(&name).copied()).unwrap_or_default();
        let first_left = self
            .targets
            .blocks
            .iter()
            .rposition(|block| block.0.contains(&at))
            .map_or(0, |common| common + 1);
        let outside = self.targets.blocks.get(first_left).map_or(self.cleanups.len(), |block| block.1);
        self.leave(Some((block, passed.unwrap_or(outside).min(outside))));
    }

    fn lower_return(&mut self, value: Option<&Expr>, at: Pos) {
        self.at = at;
        let is_in_place = self.body.as_ref().is_some_and(|body| body.returned_variable.is_some());
        if let Some(value) = value.filter(|_| !is_in_place) {
            self.full_expression(|this| match this.result {
                Some(result) if this.output.result.is_none() => {
                    this.initialize(Operand::Register(result), value)
                }
                Some(result) => {
                    let value = this.value(value);
                    this.set(result, value);
                }
                None => this.discard(value),
            });
        }
        self.run_cleanups(0, Exit::Return);
        if self.output.kernel.is_some() {
            // These threads are gone before the rest come to a barrier, and so do not go round it.
            return self.terminate(Terminator::Return(None));
        }
        self.jump(self.exit);
    }
}
