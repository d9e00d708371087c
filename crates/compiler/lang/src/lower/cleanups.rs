//! What runs when a scope is left: destructors, deferred actions, and the paths of exceptions.

use ir::{BlockId, Operand, Operation, Register, Side};

use super::builder::{Builder, int};
use crate::common::*;

#[derive(Clone)]
pub(super) struct Cleanup {
    action: Action,
    /// The start of the path that an exception takes from here outwards, once it is written.
    unwinding: Option<BlockId>,
}

#[derive(Clone)]
pub(super) enum Action {
    Always(Expr),
    OnThrow(Expr),
    /// Destroys a temporary if the register says that it was made.
    Guarded(Expr, Register),
    /// Destroys the variable that `return` would have given to the caller.
    UnlessReturning(Expr),
    Handler(BlockId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Normal,
    Return,
    Throw,
}

impl Builder<'_, '_> {
    pub fn push_cleanup(&mut self, action: Action) {
        self.cleanups.push(Cleanup { action, unwinding: None });
    }

    /// What destroys an object of type `ty` at the address that `kind` gives.
    pub fn destruction(&mut self, kind: Kind, ty: Type) -> Option<Expr> {
        let compiler = &mut *self.linker.compiler;
        compiler.class_of(compiler.innermost(ty)).and_then(|class| compiler[class].destructor)?;
        let pointer = compiler.address_of(&lvalue(kind, ty.bare(), self.at));
        compiler.unevaluated(|compiler| compiler.destruction(&pointer)).ok().flatten()
    }

    pub fn destroy_temporary_later(&mut self, address: Operand, ty: Type) {
        let id = self.linker.compiler.new_binding();
        let Some(action) = self.destruction(Kind::Bound(id), ty) else { return };
        self.bound.insert(id, address);
        if self.conditional_depth == 0 {
            return self.push_cleanup(Action::Always(action));
        }
        let was_made = self.register_starting_at_zero(ir::Type::I32);
        self.set(was_made, int(1));
        self.push_cleanup(Action::Guarded(action, was_made));
    }

    /// Runs the cleanups above `depth`, and keeps them for the other ways out.
    pub fn run_cleanups(&mut self, depth: usize, exit: Exit) {
        for index in (depth..self.cleanups.len()).rev() {
            if self.deeper(|this| this.run_cleanup(index, exit)).is_none() {
                break;
            }
        }
    }

    pub fn pop_cleanups(&mut self, depth: usize) {
        self.run_cleanups(depth, Exit::Normal);
        self.cleanups.truncate(depth);
    }

    fn run_cleanup(&mut self, index: usize, exit: Exit) {
        let outer = std::mem::replace(&mut self.in_cleanup, true);
        match self.cleanups[index].action.clone() {
            _ if self.current.is_none() => {}
            Action::Always(action) => self.discard(&action),
            Action::OnThrow(action) if exit == Exit::Throw => self.discard(&action),
            Action::UnlessReturning(action) if exit != Exit::Return => self.discard(&action),
            Action::Guarded(action, was_made) => {
                let (destroy, done) = self.fork(Operand::Register(was_made));
                self.start(destroy);
                self.set(was_made, int(0));
                self.discard(&action);
                self.start(done);
            }
            _ => {}
        }
        self.in_cleanup = outer;
    }

    /// Runs `work`, and then destroys the temporaries that it made.
    pub fn full_expression<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.cleanups.len();
        let result = work(self);
        self.pop_cleanups(depth);
        result
    }

    /// After a call: leaves if the callee, when it is known, can have thrown and did.
    pub fn check_for_exception(&mut self, callee: Option<FunctionId>) {
        let Some((flag, throwing)) = &self.linker.exceptions else { return };
        let flag = *flag;
        if self.side == Side::Device
            || self.in_cleanup
            || callee.is_some_and(|callee| !throwing.contains(&callee))
        {
            return;
        }
        let address = self.variable_address(flag);
        let thrown = self.compute(
            ir::Type::I32,
            Operation::Load { ty: MemoryType::I32, address, offset: 0, volatile: false },
        );
        if self.cleanups.is_empty() {
            let next = self.new_block();
            self.terminate(ir::Terminator::Branch { condition: thrown, if_true: self.exit, if_false: next });
            return self.start(next);
        }
        let (landing, next) = self.fork(thrown);
        self.start(landing);
        // Destructors make calls too, which must not take the exception for their own.
        self.set_unwinding(flag, 0);
        self.unwind(flag);
        self.start(next);
    }

    fn set_unwinding(&mut self, flag: VariableId, value: u32) {
        let address = self.variable_address(flag);
        self.effect(Operation::Store {
            ty: MemoryType::I32,
            address,
            offset: 0,
            value: int(value),
            volatile: false,
        });
    }

    fn unwind(&mut self, flag: VariableId) {
        for index in (0..self.cleanups.len()).rev() {
            if let Cleanup { unwinding: Some(block), .. } | Cleanup { action: Action::Handler(block), .. } =
                self.cleanups[index]
            {
                return self.jump(block);
            }
            let block = self.new_block();
            self.cleanups[index].unwinding = Some(block);
            self.start(block);
            self.run_cleanup(index, Exit::Throw);
        }
        self.set_unwinding(flag, 1);
        self.jump(self.exit);
    }
}
