//! Choosing among overloaded functions.

use std::cmp::Ordering;

use super::ranking::{Conversion, Rank};
use crate::common::*;

#[derive(Clone, Copy)]
pub struct Rules {
    pub user_conversions: bool,
    pub explicit: bool,
}

pub const USUAL_RULES: Rules = Rules { user_conversions: true, explicit: true };

struct Candidate {
    function: FunctionId,
    /// The object's comes first if there is one. A static member has `None` for it.
    conversions: Vec<Option<Conversion>>,
}

pub enum Failure {
    NoneFits,
    Ambiguous(FunctionId, FunctionId),
}

const MAX_LISTED: usize = 4;

impl Compiler {
    fn accepts_count(&self, function: FunctionId, count: usize) -> bool {
        let Function { signature, default_arguments, .. } = &self[function];
        let is_pack = |&ty: &Type| matches!(self.shape(ty), Shape::Expansion(_));
        let is_optional = |index: usize| {
            default_arguments.get(index).is_some_and(Option::is_some) || is_pack(&signature.parameters[index])
        };
        (count <= signature.parameters.len()
            || signature.variadic
            || signature.parameters.iter().any(is_pack))
            && (count..signature.parameters.len()).all(is_optional)
    }

    fn candidate(
        &mut self,
        entity: &Entity,
        overloads: &Overloads,
        arguments: &[Expr],
        rules: Rules,
    ) -> Option<Candidate> {
        let declared =
            self.function_of(entity).filter(|&function| self.accepts_count(function, arguments.len()))?;
        if self[declared].attributes.is_explicit && !rules.explicit {
            return None;
        }
        let mut conversions = Vec::with_capacity(arguments.len() + 1);
        if let Some(object) = &overloads.object {
            conversions.push(if self[declared].class.is_some() {
                Some(self.object_conversion(object, declared)?)
            } else {
                None
            });
        }
        let explicit = overloads.template_arguments.as_ref();
        let function = match *entity {
            Entity::Template(template) => {
                let instance = self.instance_for_call(template, explicit, arguments, overloads.at).ok()?;
                Some(instance).filter(|&instance| self.accepts_count(instance, arguments.len()))?
            }
            _ => Some(declared).filter(|_| explicit.is_none())?,
        };
        let signature = self[function].signature.clone();
        for (index, argument) in arguments.iter().enumerate() {
            conversions.push(Some(match signature.parameters.get(index) {
                Some(&parameter) => self.conversion_with(argument, parameter, rules.user_conversions)?,
                None => Conversion::new(Rank::Ellipsis, 0, Type::VOID),
            }));
        }
        // A move that could not be defaulted leaves the job to the copy.
        let takes_rvalue = signature
            .parameters
            .first()
            .is_some_and(|&first| matches!(self.shape(first), Shape::RvalueReference(_)));
        let is_ignored = self[function].is_defaulted && takes_rvalue && self.is_deleted(function);
        (!is_ignored).then_some(Candidate { function, conversions })
    }

    fn is_better(&mut self, first: &Candidate, second: &Candidate) -> bool {
        let pairs = first
            .conversions
            .iter()
            .zip(&second.conversions)
            .filter_map(|(one, other)| one.as_ref().zip(other.as_ref()));
        let orders: Vec<Ordering> = pairs.map(|(one, other)| self.compare_conversions(one, other)).collect();
        if orders.iter().any(|order| order.is_ne()) {
            return orders.iter().all(|order| order.is_le());
        }
        let one = &self[first.function];
        let other = &self[second.function];
        let is_built_in = |function: &Function| self.tokens[function.at].built_in;
        let is_derived = one
            .class
            .zip(other.class)
            .is_some_and(|(one, other)| one != other && self.base_offset(one, other).is_some());
        let wins_tie = is_derived || (is_built_in(other) && !is_built_in(one));
        match (one.instance_of.as_ref().map(|of| of.0), other.instance_of.as_ref().map(|of| of.0)) {
            (None, None) => wins_tie,
            (Some(one), Some(other)) => {
                let count = first.conversions.len();
                self.is_more_specialized(one, other, count)
                    || (wins_tie && !self.is_more_specialized(other, one, count))
            }
            (one, _) => one.is_none(),
        }
    }

    fn best_candidate(&mut self, candidates: &[Candidate]) -> std::result::Result<FunctionId, Failure> {
        let mut best = candidates.first().ok_or(Failure::NoneFits)?;
        for candidate in &candidates[1..] {
            if self.is_better(candidate, best) {
                best = candidate;
            }
        }
        match candidates.iter().find(|rival| rival.function != best.function && !self.is_better(best, rival))
        {
            Some(rival) => Err(Failure::Ambiguous(best.function, rival.function)),
            None => Ok(best.function),
        }
    }

    fn candidates(&mut self, overloads: &Overloads, arguments: &[Expr], rules: Rules) -> Vec<Candidate> {
        overloads
            .candidates
            .iter()
            .filter_map(|entity| self.candidate(entity, overloads, arguments, rules))
            .collect()
    }

    pub(super) fn choose_overload(
        &mut self,
        overloads: &Overloads,
        arguments: &[Expr],
        rules: Rules,
    ) -> std::result::Result<FunctionId, Failure> {
        let candidates = self.candidates(overloads, arguments, rules);
        self.best_candidate(&candidates)
    }

    pub fn best_overload(&mut self, overloads: &Overloads, arguments: &[Expr]) -> Result<FunctionId> {
        self.choose_overload(overloads, arguments, USUAL_RULES)
            .map_err(|failure| self.overload_error(failure, overloads, arguments))
    }

    /// The call of an overloaded operator, or `None` if the built-in one is to be tried.
    pub(super) fn overloaded_operator(
        &mut self,
        operator: &str,
        operands: &[Expr],
        at: Pos,
    ) -> Result<Option<Expr>> {
        let has_class = operands.iter().any(|operand| self.is_class(operand.ty));
        if !has_class && !operands.iter().any(|operand| self.is_enum(operand.ty)) {
            return Ok(None);
        }
        let name = self.intern(&format!("operator{operator}"));
        let mut members =
            Overloads { object: Some(operands[0].clone()), ..Overloads::new(name, at, Vec::new()) };
        if let Some(class) = self.class_of(operands[0].ty) {
            self.try_complete(class);
            members.candidates = self.lookup_in(self[class].scope, name);
        }
        let mut candidates = self.candidates(&members, &operands[1..], USUAL_RULES);
        if !matches!(operator, "=" | "[]" | "->") {
            let mut free = Overloads::new(
                name,
                at,
                self.in_scope(self.enclosing_namespace(self.scope), |this| this.lookup(name)),
            );
            let is_local = |scope: &ScopeId| {
                self.is_local(*scope)
                    && (!self[*scope].usings.is_empty() || self[*scope].names.contains_key(&name))
            };
            if self.scope_chain(self.scope).any(|scope| is_local(&scope)) {
                free.candidates.extend(self.lookup(name).into_iter().filter(|entity| {
                    self.function_of(entity).is_some_and(|function| self[function].class.is_none())
                }));
            }
            self.add_argument_dependent(name, operands, &mut free.candidates);
            candidates.extend(self.candidates(
                &free,
                operands,
                Rules { user_conversions: has_class, explicit: true },
            ));
        }
        let function = match self.best_candidate(&candidates) {
            Ok(function) => function,
            Err(Failure::NoneFits) => return Ok(None),
            Err(_)
                if operands.iter().any(|operand| !self.conversion_functions(operand.ty).is_empty())
                    && operator != "<<" =>
            {
                return Ok(None);
            }
            Err(failure) => return Err(self.overload_error(failure, &members, operands)),
        };
        let is_member = self[function].class.is_some();
        let object = members.object.filter(|_| is_member);
        let arguments = operands[usize::from(is_member)..].to_vec();
        let call = self.function_call(function, object, arguments, false, at)?;
        Ok(Some(match operator {
            "<<" | ">>" | "&&" | "||" | "," => super::calls::evaluated_in_order(&call, usize::MAX),
            _ if super::is_assignment(operator) => super::calls::evaluated_in_order(&call, 0),
            _ => call,
        }))
    }

    pub(super) fn overload_error(
        &mut self,
        failure: Failure,
        overloads: &Overloads,
        arguments: &[Expr],
    ) -> Error {
        let at = overloads.at;
        if let Failure::Ambiguous(first, second) = failure {
            let first = self.function_with_parameters(first);
            let second = self.function_with_parameters(second);
            return error!(at, "this call is ambiguous: it fits `{first}` and `{second}` equally well");
        }
        let is_written =
            |entity: &&Entity| self.function_of(entity).is_some_and(|function| !self[function].is_defaulted);
        let mut entities: Vec<&Entity> = overloads.candidates.iter().filter(is_written).collect();
        if entities.is_empty() {
            entities.extend(overloads.candidates.first());
        }
        let functions: Vec<FunctionId> =
            entities.iter().filter_map(|entity| self.function_of(entity)).collect();
        let Some(&first) = functions.first() else { return self.unknown_name(at, overloads.name, None) };
        let listed = functions
            .iter()
            .take(MAX_LISTED)
            .map(|&function| format!("`{}`", self.function_with_parameters(function)));
        let declared = format!("it is declared as {}", listed.collect::<Vec<_>>().join(" and "));
        let name = self.function_name(first);
        let counted: Vec<usize> = (0..functions.len())
            .filter(|&index| self.accepts_count(functions[index], arguments.len()))
            .collect();
        if counted.is_empty() {
            let plural = if arguments.len() == 1 { "" } else { "s" };
            return error!(at, "`{name}` cannot be called with {} argument{plural}", arguments.len())
                .help(declared);
        }
        let types: Vec<String> = arguments.iter().map(|argument| self.type_name(argument.ty)).collect();
        let mut error = error!(at, "`{name}` cannot be called with arguments of type ({})", types.join(", "));
        if let [only] = counted[..] {
            error = self.mismatch(entities[only], overloads, arguments, error);
        }
        if error.0.help.is_some() { error } else { error.help(declared) }
    }

    /// Says why the one function that takes so many arguments does not take these.
    fn mismatch(
        &mut self,
        entity: &Entity,
        overloads: &Overloads,
        arguments: &[Expr],
        mut general: Error,
    ) -> Error {
        let function = match *entity {
            Entity::Template(template) => self.instance_for_call(
                template,
                overloads.template_arguments.as_ref(),
                arguments,
                overloads.at,
            ),
            _ => self.function_of(entity).ok_or_else(Error::already_reported),
        };
        let function = match function {
            Ok(function) => function,
            Err(reason) if reason.0.message.is_empty() => return reason,
            Err(reason) => {
                general.0.message += &format!(": {}", reason.0.message);
                return general;
            }
        };
        let name = self.function_name(function);
        if overloads
            .object
            .as_ref()
            .is_some_and(|object| object.ty.is_const() && self[function].signature.qualifiers == 0)
        {
            return error!(
                overloads.at,
                "`{name}` is not a `const` member function, but the object is `const`"
            );
        }
        for (index, (argument, parameter)) in
            arguments.iter().zip(self[function].signature.parameters.clone()).enumerate()
        {
            if let Err(mut error) = self.unevaluated(|this| this.convert(argument.clone(), parameter)) {
                if !error.0.message.is_empty() {
                    error.0.message = format!("in argument {} of `{name}`, {}", index + 1, error.0.message);
                }
                return error;
            }
        }
        general
    }
}
