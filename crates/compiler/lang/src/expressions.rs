//! Expressions: the grammar of operators here, and their meaning in the modules below.

mod aggregates;
mod allocation;
mod builtins;
mod calls;
mod casts;
mod conversions;
mod device_runtime;
mod identifiers;
pub mod initialization;
mod lambdas;
mod launch;
mod literals;
mod operators;
mod overloads;
mod postfix;
mod ranking;
mod values;

use streamlanes_syntax::Form;

use crate::common::*;

pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        ".*" | "->*" => 11,
        "*" | "/" | "%" => 10,
        "+" | "-" => 9,
        "<<" | ">>" => 8,
        "<" | ">" | "<=" | ">=" => 7,
        "==" | "!=" => 6,
        "&" => 5,
        "^" => 4,
        "|" => 3,
        "&&" => 2,
        "||" => 1,
        _ => return None,
    })
}

fn is_assignment(word: &str) -> bool {
    word.ends_with('=') && precedence(word).is_none()
}

impl Compiler {
    pub fn expression(&mut self) -> Result<Expr> {
        let mut value = self.assignment_expression()?;
        while self.word() == "," {
            let at = self.count_operator()?;
            let right = self.assignment_expression()?;
            value = self.binary(",", value, right, at)?;
        }
        Ok(value)
    }

    /// Steps over an operator that lengthens a chain, which the parser reads without recursion.
    fn count_operator(&mut self) -> Result<Pos> {
        const STEPS: u64 = 16;
        self.spend(STEPS, self.at).map(|()| self.advance())
    }

    pub fn assignment_expression(&mut self) -> Result<Expr> {
        self.nested(|this| {
            if this.word() == "throw" {
                return this.throw();
            }
            let start = this.at;
            let target = this.conditional_expression()?;
            let operator = this.word();
            if !is_assignment(operator) {
                return Ok(target);
            }
            let at = this.advance();
            let value = this.initializer_clause()?;
            let result = this.assignment(operator, target, value, at);
            result.inspect(|result| this.note_infix(start, Form::Assignment(operator), result))
        })
    }

    pub fn conditional_expression(&mut self) -> Result<Expr> {
        let start = self.at;
        let condition = self.binary_expression(0)?;
        if self.word() != "?" {
            return Ok(condition);
        }
        let at = self.advance();
        let if_true = self.with_angle(Angle::Nothing, Self::expression)?;
        self.expect(":")?;
        let if_false = self.assignment_expression()?;
        self.choice(condition, if_true, if_false, at)
            .inspect(|it| self.note_infix(start, Form::Expression, it))
    }

    pub fn constant_expression(&mut self) -> Result<i64> {
        let value = self
            .unevaluated(|this| this.conditional_expression().and_then(|value| this.scalar_operand(value)))?;
        self.evaluate_integer(&value)
    }

    fn binary_operator(&self) -> &'static str {
        match self.word() {
            ">" if self.context.angle == Angle::TemplateArguments => "",
            ">" if self.context.angle == Angle::Launch && self.closes_launch() => "",
            ">" if self.token().joined => ">>",
            word => word,
        }
    }

    fn binary_expression(&mut self, weakest: u8) -> Result<Expr> {
        let start = self.at;
        let mut left = self.unary_expression()?;
        self.note_prefixed(start, &left);
        loop {
            let operator = self.binary_operator();
            let Some(level) = precedence(operator).filter(|&level| level > weakest) else { return Ok(left) };
            let at = self.count_operator()?;
            self.at += usize::from(operator == ">>");
            let right = self.binary_expression(level)?;
            left = self.binary(operator, left, right, at)?;
            self.note_infix(start, Form::Binary(operator), &left);
        }
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.at;
        self.nested(Self::unary_expression).inspect(|value| self.note_prefixed(start, value))
    }

    fn unary_expression(&mut self) -> Result<Expr> {
        let at = self.at;
        let word = self.word();
        match word {
            "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" => {
                self.advance();
                if let Some(pointer) = if word == "&" { self.pointer_to_member()? } else { None } {
                    return Ok(pointer);
                }
                let operand = self.operand()?;
                self.unary(word, operand, at)
            }
            "__extension__" => {
                self.advance();
                self.operand()
            }
            "sizeof" if self.word_ahead(1) == "..." => self.pack_length(),
            "sizeof" | "alignof" => self.size_or_alignment(),
            "new" => self.new_expression(),
            "delete" => self.delete_expression(),
            "::" if self.word_ahead(1) == "new" => self.new_expression(),
            "::" if self.word_ahead(1) == "delete" => self.delete_expression(),
            "(" => match self.parenthesized_type()? {
                Some(ty) if self.word() == "{" => {
                    let literal = self.compound_literal(ty, at)?;
                    self.postfix_operators(literal, at)
                }
                Some(ty) => {
                    let operand = self.operand()?;
                    self.explicit_cast(operand, ty, at)
                }
                None => self.postfix_expression(),
            },
            _ => self.postfix_expression(),
        }
    }

    /// Parses `(type)` if that is what stands here.
    fn parenthesized_type(&mut self) -> Result<Option<Type>> {
        let start = self.at;
        if self.word() == "(" && !(self[self.scope].has_packs && self.fold_dots(start).is_some()) {
            self.advance();
            let ty = self.with_angle(Angle::Nothing, |this| this.type_id_before(&[")"]))?;
            if ty.is_some_and(|ty| !self.is_function(ty)) {
                self.advance();
                return Ok(ty);
            }
        }
        self.at = start;
        Ok(None)
    }

    fn size_or_alignment(&mut self) -> Result<Expr> {
        let is_size = self.word() == "sizeof";
        let at = self.advance();
        let ty = match self.parenthesized_type()? {
            Some(ty) => self.referent(ty),
            None => self.unevaluated(|this| this.operand().and_then(|operand| this.resolve(operand)))?.ty,
        };
        if is_size && !(ty.is_void() && self.in_c()) {
            return self.size_expression(ty, at);
        }
        Ok(constant(if ty.is_void() { 1 } else { self.complete_layout(ty, at)?.align }, Type::SIZE, at))
    }

    fn pack_length(&mut self) -> Result<Expr> {
        let at = self.at;
        self.at += 2;
        let name = self.parenthesized(Self::identifier)?;
        match self.peek_lookup(name) {
            Some(Entity::Pack { elements, .. }) => Ok(constant(elements.len() as u64, Type::SIZE, at)),
            _ => bail!(at, "`{}` is not a parameter pack", self.text(name)),
        }
    }

    /// `(pattern op ...)`, `(... op pattern)`, or either with an initial value on the other side.
    fn fold_expression(&mut self, dots: Pos) -> Result<Expr> {
        let open = self.at;
        let close = self.tokens[self.at].closer;
        let operator_at = if dots + 1 == close { dots - 1 } else { dots + 1 };
        let is_shift = self.tokens[operator_at].joined || self.tokens[operator_at - 1].joined;
        let (operator, width) = if is_shift { (">>", 2) } else { (self.word_at(operator_at), 1) };
        let sides = [(open + 1, dots.saturating_sub(width)), (dots + 1 + width, close)];
        let mut operands = Vec::new();
        let mut folds_left = false;
        for (start, end) in sides.into_iter().filter(|side| side.0 < side.1) {
            let scopes = self.expansion_scopes(start, end)?;
            folds_left |= scopes.is_some() && start > dots;
            for scope in scopes.unwrap_or(vec![self.scope]) {
                operands.push(self.elsewhere(Source { at: start, scope }, Self::unary_expression)?);
            }
        }
        self.at = close + 1;
        if !folds_left {
            operands.reverse();
        }
        let mut operands = operands.into_iter();
        let Some(first) = operands.next() else {
            return match operator {
                "&&" | "||" => Ok(constant((operator == "&&").into(), Type::BOOL, dots)),
                "," => Ok(nothing(dots)),
                _ => bail!(dots, "a fold with `{operator}` needs at least one element"),
            };
        };
        operands.try_fold(first, |so_far, next| {
            let (left, right) = if folds_left { (so_far, next) } else { (next, so_far) };
            if is_assignment(operator) {
                self.assignment(operator, left, right, dots)
            } else {
                self.binary(operator, left, right, dots)
            }
        })
    }
}
