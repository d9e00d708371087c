//! Evaluates the expression of an `#if`.

use crate::MAX_NESTING;
use crate::lexer::alternative;
use crate::pass::Pass;
use crate::token::{Interner, Piece, Span, TokenKind};

impl Pass<'_, '_> {
    pub fn condition_holds(&mut self, line: &[Piece], at: Span) -> bool {
        self.in_condition = true;
        let pieces = self.expand_list(line, at);
        self.in_condition = false;
        let mut parser = Parser { rest: &pieces, interner: &self.shared.interner, last: at, depth: 0 };
        parser.whole().unwrap_or_else(|(span, message)| {
            self.error(span, message);
            false
        })
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

type Parsed<T> = Result<T, (Span, String)>;

struct Parser<'a> {
    rest: &'a [Piece],
    interner: &'a Interner,
    /// Of the last piece read.
    last: Span,
    depth: u32,
}

/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 11] = [
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        let text = self.rest.first().map_or("", |piece| self.interner.text(piece.text));
        alternative(text).unwrap_or(text)
    }

    fn advance(&mut self) -> Option<&'a Piece> {
        let piece = self.rest.split_off_first()?;
        self.last = piece.span;
        Some(piece)
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(match self.rest.first() {
            Some(found) => {
                (found.span, format!("expected {what} in this condition, but found `{}`", self.peek()))
            }
            None => (self.last, format!("expected {what} before the end of this condition")),
        })
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.peek() != text {
            return self.expected(&format!("`{text}`"));
        }
        self.advance();
        Ok(())
    }

    fn whole(&mut self) -> Parsed<bool> {
        let value = self.expression(0, true)?;
        if self.rest.is_empty() { Ok(value.bits != 0) } else { self.expected("an operator") }
    }

    /// Reads operators from level `loosest` on. Only a `live` operand can divide by zero.
    fn expression(&mut self, loosest: usize, live: bool) -> Parsed<Value> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err((self.last, format!("this condition is nested past the limit of {MAX_NESTING}")));
        }
        let mut left = self.operand(live)?;
        loop {
            let operator = self.peek();
            let level = OPERATORS.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= loosest) else { break };
            self.advance();
            let span = self.last;
            let holds = left.bits != 0;
            left = if operator == "?" {
                let yes = self.expression(0, live && holds)?;
                self.expect(":")?;
                let no = self.expression(0, live && !holds)?;
                Value { bits: if holds { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned }
            } else {
                let decided = operator == if holds { "||" } else { "&&" };
                let right = self.expression(level + 1, live && !decided)?;
                let value = apply(operator, left, right).or((!live).then_some(left));
                value.ok_or_else(|| (span, "this condition divides by zero".into()))?
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Parsed<Value> {
        let text = self.peek();
        if matches!(text, "+" | "-" | "~" | "!") {
            self.advance();
            let value = self.expression(OPERATORS.len(), live)?;
            return Ok(match text {
                "+" => value,
                "-" => Value { bits: value.bits.wrapping_neg(), ..value },
                "~" => Value { bits: !value.bits, ..value },
                _ => (value.bits == 0).into(),
            });
        }
        if text == "(" {
            self.advance();
            let value = self.expression(0, live)?;
            return self.expect(")").map(|()| value);
        }
        let value = match self.rest.first() {
            Some(piece) if piece.is(TokenKind::Number) => integer(text),
            Some(piece) if piece.is(TokenKind::Char) => character(text),
            Some(piece) if piece.is(TokenKind::Identifier) => Some((text == "true").into()),
            _ => None,
        };
        let Some(value) = value else { return self.expected("an integer") };
        let is_name = self.advance().is_some_and(|piece| piece.is(TokenKind::Identifier));
        if is_name && self.peek() == "(" {
            return Err((self.last, format!("`{text}` is not a macro, so `#if` cannot evaluate it")));
        }
        Ok(value)
    }
}

/// Gives `None` for a division by zero.
fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    let unsigned = left.unsigned || right.unsigned;
    let widen = |value: Value, unsigned| {
        if unsigned { i128::from(value.bits) } else { i128::from(value.bits as i64) }
    };
    let a = widen(left, unsigned);
    let b = widen(right, unsigned);
    let number = |value: i128| Value { bits: value as u64, unsigned };
    let shifted = |value: i128| Value { bits: value as u64, ..left };
    Some(match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => shifted(a << right.bits.min(64)),
        ">>" => shifted(widen(left, left.unsigned) >> right.bits.min(64)),
        "|" => number(a | b),
        "^" => number(a ^ b),
        "&" => number(a & b),
        "+" => number(a + b),
        "-" => number(a - b),
        "*" => number(a.wrapping_mul(b)),
        "/" => number(a.checked_div(b)?),
        _ => number(a.checked_rem(b)?),
    })
}

fn integer(text: &str) -> Option<Value> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l', 'z']);
    let bits = match digits.as_bytes() {
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    bits.ok().map(|bits| Value { bits, unsigned: text.contains('u') || (bits as i64) < 0 })
}

fn character(text: &str) -> Option<Value> {
    let (prefix, body) = text.strip_suffix('\'')?.split_once('\'')?;
    let code = match body.chars().collect::<Vec<_>>()[..] {
        [c] => c.into(),
        ['\\', 'x', ..] => u32::from_str_radix(&body[2..], 16).ok()?,
        ['\\', '0'..='7', ..] => u32::from_str_radix(&body[1..], 8).ok()?,
        // These escapes stand for the codes from 7 on.
        ['\\', c] => "abtnvfr".find(c).map_or(c.into(), |index| 7 + index as u32),
        _ => return None,
    };
    Some(Value { bits: if prefix.is_empty() { code as i8 as u64 } else { code.into() }, unsigned: false })
}
