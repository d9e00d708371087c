//! Notes which variables the user's host code passes to built-in functions, and receives results in.

use ir::{CallSite, Side, VariableName};

use super::builder::Builder;
use crate::common::*;

impl Builder<'_, '_> {
    pub(super) fn note_arguments(&mut self, call: &Call, at: Pos) {
        let compiler = self.compiler();
        let Callee::Function(callee) = call.callee else { return };
        if !self.is_users_host_code(at) || !compiler.tokens[compiler[callee].at].built_in {
            return;
        }
        let is_method = compiler[callee].class.is_some();
        let variable = |argument: &Expr| {
            let is_address = argument.is_glvalue() || compiler.pointee(argument.ty).is_some();
            is_address.then(|| compiler.named_variable(argument))?
        };
        let arguments: Vec<_> = call.arguments.iter().map(variable).collect();
        let Some(first) = arguments.first().filter(|_| arguments.iter().any(Option::is_some)) else { return };
        let returned = self.body.as_ref().and_then(|body| last_returned(&body.statement));
        let returns_first_argument =
            first.is_some() && returned.and_then(|value| compiler.named_variable(value)) == *first;
        // The calls in a macro's body share one place, and those after the first mostly check its result.
        call.arguments.iter().for_each(|argument| self.note_argument_type(argument, at));
        let site = self.call_site(at);
        if site.arguments.is_empty() {
            site.arguments = arguments;
            site.is_method = is_method;
            site.returns_first_argument = returns_first_argument;
        }
    }

    pub(super) fn note_initialization(&mut self, variable: VariableId, value: &Expr) {
        if let Some(at) = self.users_call(value) {
            let name = self.compiler().text(self.compiler()[variable].name).to_owned();
            self.note_result_type(name.clone(), self.compiler()[variable].ty, at);
            self.call_site(at).result = Some(VariableName { name, is_subscripted: false });
        }
    }

    pub(super) fn note_assignment(&mut self, target: &Expr, value: &Expr) {
        if let Some(at) = self.users_call(value) {
            self.note_target_type(target, at);
            self.call_site(at).result = self.compiler().named_variable(target);
        }
    }

    /// The place of the call in the user's code that gives this value or constructs it, past any casts.
    fn users_call(&self, mut value: &Expr) -> Option<Pos> {
        loop {
            value = match &value.kind {
                Kind::Offset(operand, _) => operand,
                Kind::Build { steps, .. } => steps.last()?,
                // An inherited constructor builds the base in place.
                Kind::Emplace { value: base, .. } if matches!(base.kind, Kind::Build { .. }) => base,
                Kind::Call(_) => return self.is_users_host_code(value.at).then_some(value.at),
                _ => return None,
            };
        }
    }

    fn is_users_host_code(&self, at: Pos) -> bool {
        self.side == Side::Host && !self.linker.is_checking && !self.compiler().tokens[at].built_in
    }

    fn call_site(&mut self, at: Pos) -> &mut CallSite {
        let id = self.linker.location(at);
        let program = &mut self.linker.program;
        program.call_sites.entry(program.locations[id.index()]).or_default()
    }
}

fn last_returned(mut statement: &Stmt) -> Option<&Expr> {
    while let Stmt::Block(statements, _) = statement {
        statement = statements.iter().rfind(|last| !matches!(last, Stmt::Line(..)))?;
    }
    if let Stmt::Return(value, _) = statement { value.as_ref() } else { None }
}

impl Compiler {
    /// The typed tree gives the variable that an address starts from. It holds members and constant
    /// subscripts only as offsets, so those are read from the tokens that follow the variable.
    pub(super) fn named_variable(&self, value: &Expr) -> Option<VariableName> {
        let mut name = self.root_variable(value)?.at;
        let mut next = name + 1;
        let mut is_subscripted = false;
        loop {
            match self.tokens[next].word {
                "[" => {
                    is_subscripted = true;
                    next = self.tokens[next].closer + 1;
                }
                "." | "->" if self.is_identifier(next + 1) && self.tokens[next + 2].word != "(" => {
                    name = next + 1;
                    next += 2;
                }
                _ => break,
            }
        }
        is_subscripted |= self.tokens[next].word == "+";
        let token = &self.tokens[name];
        let is_named = token.lexeme == Lexeme::Identifier && !token.built_in;
        is_named.then(|| VariableName { name: self.text(token.symbol).into(), is_subscripted })
    }

    pub(super) fn root_variable<'a>(&self, mut value: &'a Expr) -> Option<&'a Expr> {
        loop {
            value = match &value.kind {
                // A destructor's call uses its variable at a place that does not spell it.
                Kind::Variable(variable) => {
                    return (self.tokens[value.at].symbol == self[*variable].name).then_some(value);
                }
                Kind::This => return Some(value),
                Kind::Load(operand)
                | Kind::Offset(operand, _)
                | Kind::Unary(_, operand)
                | Kind::Materialize(operand)
                | Kind::Comma(_, operand)
                | Kind::Let(_, operand, _) => operand,
                Kind::Binary { right, .. } if self.pointee(right.ty).is_some() => right,
                Kind::Binary { left, .. } => left,
                // As in `values.data()` and `raw_pointer_cast(values)`.
                Kind::Call(call) => call.arguments.first()?,
                _ => return None,
            };
        }
    }
}
