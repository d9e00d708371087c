//! The largest value that an expression of a snippet takes, where plain arithmetic can tell.

use super::{
    api,
    tokens::{Token, Tokens},
};
use std::{cell::Cell, collections::HashMap};

/// Of operands for one expression, with those of the names in it. This also bounds the recursion.
const MOST_OPERANDS: u32 = 200;
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<<", ">>"], &["+", "-"], &["*", "/", "%"]];

/// `for (variable = ...; variable < bound; variable += step) body`
pub struct Loop<'a> {
    pub variable: &'a Token,
    pub bound: &'a [Token],
    reaches_bound: bool,
    /// `None` for `++`.
    pub step: Option<&'a [Token]>,
    pub body: &'a [Token],
}

impl<'a> Loop<'a> {
    pub fn at(tokens: &'a [Token], at: usize) -> Option<Self> {
        let header = (tokens.text(at) == "for").then(|| tokens.inside(at + 1))?;
        let [_, condition, increment] = header.parts(";")[..] else { return None };
        let comparison = condition.outermost().find(|at| ["<", "<=", "!="].contains(&condition.text(*at)))?;
        let body = tokens.after(at + 1);
        Some(Self {
            variable: condition.first().filter(|token| token.is_name)?,
            bound: &condition[comparison + 1..],
            reaches_bound: condition.text(comparison) == "<=",
            step: (increment.text(1) == "+=").then(|| increment.expression(2)),
            body: if tokens.text(body) == "{" { tokens.inside(body) } else { tokens.expression(body) },
        })
    }
}

enum Definition<'a> {
    Value(&'a [Token]),
    Loop(Loop<'a>),
}

pub struct Values<'a> {
    /// Of each name, with the place in the text from which it holds, in that order.
    definitions: HashMap<&'a str, Vec<(usize, Definition<'a>)>>,
    pub guessed: HashMap<&'a str, i64>,
    operands_left: Cell<u32>,
}

impl<'a> Values<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
        let mut define = |name: &'a str, last: Option<&Token>, definition| {
            definitions.entry(name).or_default().push((last.map_or(0, |it| it.range.end), definition));
        };
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name) {
            if token.in_directive && tokens.text_before(at) == "define" {
                let length = tokens[at + 1..].iter().take_while(|token| !token.starts_line).count();
                define(&token.text, Some(token), Definition::Value(&tokens[at + 1..][..length]));
            } else if tokens.text(at + 1) == "=" {
                let value = tokens.expression(at + 2);
                define(&token.text, value.last(), Definition::Value(value));
            } else if let Some(it) = Loop::at(tokens, at) {
                define(&it.variable.text, it.bound.last(), Definition::Loop(it));
            }
        }
        definitions.values_mut().for_each(|list| list.sort_by_key(|(from, _)| *from));
        Self { definitions, guessed: HashMap::new(), operands_left: Cell::new(0) }
    }

    pub fn of(&self, expression: &[Token]) -> Option<i64> {
        self.operands_left.set(MOST_OPERANDS);
        self.evaluate(expression)
    }

    /// The last value that the snippet gives a name.
    pub fn of_name(&self, name: &str) -> Option<i64> {
        self.operands_left.set(MOST_OPERANDS);
        self.name(name, usize::MAX)
    }

    fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        self.operands_left.set(self.operands_left.get().checked_sub(1)?);
        let last_of =
            |level: &&[&str]| tokens.outermost().filter(|at| level.contains(&tokens.text(*at))).last();
        let Some(at) = OPERATORS.iter().find_map(last_of) else { return self.operand(tokens) };
        let right = self.evaluate(&tokens[at + 1..])?;
        if tokens.text(at) == "%" {
            return right.checked_sub(1);
        }
        let left = self.evaluate(&tokens[..at])?;
        match tokens.text(at) {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "/" => left.checked_div(right),
            "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
            _ => left.checked_shr(right.try_into().ok()?),
        }
    }

    fn operand(&self, tokens: &[Token]) -> Option<i64> {
        match tokens {
            [number] if number.is_number => number.text.trim_end_matches(['u', 'U', 'l', 'L']).parse().ok(),
            [name] => self.name(&name.text, name.range.start),
            [first, ..] if first.text == "sizeof" => api::size_of(&tokens.inside(1).last()?.text),
            [first, ..] if first.text == "(" && tokens.after(0) == tokens.len() => {
                self.evaluate(tokens.inside(0))
            }
            // A cast.
            [first, ..] if first.text == "(" => self.evaluate(&tokens[tokens.after(0)..]),
            [first, ..] if first.text == "min" => {
                tokens.inside(1).parts(",").into_iter().filter_map(|it| self.evaluate(it)).min()
            }
            _ => None,
        }
    }

    fn name(&self, name: &str, at: usize) -> Option<i64> {
        let definitions = self.definitions.get(name).map_or(&[][..], Vec::as_slice);
        match definitions[..definitions.partition_point(|(from, _)| *from <= at)].last() {
            None => self.guessed.get(name).copied(),
            Some((_, Definition::Value(value))) => self.evaluate(value),
            Some((_, Definition::Loop(it))) => {
                let last = self.evaluate(it.bound)?.checked_sub(i64::from(!it.reaches_bound))?;
                let step = it.step.map_or(Some(1), |step| self.evaluate(step))?;
                last.checked_sub(last.checked_rem(step)?)
            }
        }
    }
}
