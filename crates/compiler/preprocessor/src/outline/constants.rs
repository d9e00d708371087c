//! Whole numbers that a text gives a name.

use super::{SourceToken, tokens};
use std::ops::Range;

/// No constant that someone would vary is written with more.
const MOST_TOKENS: usize = 40;
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<<", ">>"], &["+", "-"], &["*", "/"]];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntegerConstant {
    pub name: String,
    pub value: u64,
    /// Where its expression is, and the suffix with which a literal there would keep its type.
    pub place: Range<usize>,
    pub suffix: String,
}

/// Each `#define NAME 4` and `int name = 1 << 20` whose value is above zero, in the text's order. The value is
/// arithmetic on literals and earlier constants.
pub fn integer_constants(text: &str) -> Vec<IntegerConstant> {
    let tokens = tokens(text);
    let lines = tokens.chunk_by(|one, next| !next.starts_line || !(one.in_directive || next.in_directive));
    let mut found = Vec::new();
    for stretch in lines {
        for at in 0..stretch.len() {
            let expression =
                if stretch[0].in_directive { definition(stretch, at) } else { initializer(stretch, at) };
            found.extend(expression.and_then(|expression| constant(&stretch[at], expression, &found)));
        }
    }
    found
}

/// The value of "4", "0x100" or "1 << 20".
pub fn integer_value(text: &str) -> Option<u64> {
    value(Some(&tokens(text)[..]).filter(|tokens| tokens.len() <= MOST_TOKENS)?, &[])
}

fn definition(directive: &[SourceToken], at: usize) -> Option<&[SourceToken]> {
    let [_, keyword, name, body @ ..] = directive else { return None };
    let has_parameters = body.first()?.bytes.start == name.bytes.end;
    (at == 2 && keyword.is("define") && !has_parameters).then_some(body)
}

/// Of a declaration or an enumerator, but not of a loop's counter.
fn initializer(tokens: &[SourceToken], at: usize) -> Option<&[SourceToken]> {
    let (before, [_, open, rest @ ..]) = tokens.split_at(at) else { return None };
    let previous = before.last().filter(|_| open.is("=") || open.is("{"))?;
    let is_near = |word| before.iter().rev().take(4).take_while(|it| !it.is(";")).any(|it| it.is(word));
    let follows_type =
        previous.is_identifier() && !["else", "do", "float", "double"].contains(&&*previous.text);
    if !(follows_type || previous.is(",") || previous.is("{") && is_near("enum")) || is_near("for") {
        return None;
    }
    let mut depth = 0;
    let ends = |token: &SourceToken| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth < 0 || [";", ",", "}"].contains(&&*token.text)
    };
    Some(&rest[..rest.iter().take(MOST_TOKENS).position(ends)?])
}

fn constant(
    name: &SourceToken,
    expression: &[SourceToken],
    earlier: &[IntegerConstant],
) -> Option<IntegerConstant> {
    if !name.is_identifier() || expression.len() > MOST_TOKENS {
        return None;
    }
    let value = value(expression, earlier).filter(|&value| value > 0)?;
    let place = expression.first()?.bytes.start..expression.last()?.bytes.end;
    let suffix_of = |token: &SourceToken| match earlier.iter().rfind(|it| it.name == token.text) {
        Some(constant) => constant.suffix.clone(),
        None if token.is("size_t") => "UL".into(),
        None => token.text[digits(token).len()..].into(),
    };
    let suffix = expression.iter().map(suffix_of).max_by_key(String::len)?;
    Some(IntegerConstant { name: name.text.clone(), value, place, suffix })
}

fn value(tokens: &[SourceToken], known: &[IntegerConstant]) -> Option<u64> {
    if let Some(at) = OPERATORS.iter().find_map(|operators| last_outside_parentheses(tokens, operators)) {
        let left = value(&tokens[..at], known)?;
        let right = value(&tokens[at + 1..], known)?;
        let power = || 2u64.checked_pow(right.try_into().ok()?);
        return match &*tokens[at].text {
            "<<" => left.checked_mul(power()?),
            ">>" => Some(left / power()?),
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            _ => left.checked_div(right),
        };
    }
    match tokens {
        [name] if name.is_identifier() => known.iter().rfind(|it| it.name == name.text).map(|it| it.value),
        [literal] => literal_value(literal),
        [open, inner @ .., close] if open.is("(") && close.is(")") => value(inner, known),
        [open, cast, close, rest @ ..] if open.is("(") && cast.is("size_t") && close.is(")") => {
            value(rest, known)
        }
        _ => None,
    }
}

fn last_outside_parentheses(tokens: &[SourceToken], operators: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.is(")")) - i32::from(token.is("("));
        depth == 0 && operators.contains(&&*token.text)
    })
}

fn digits(literal: &SourceToken) -> &str {
    literal.text.trim_end_matches(['u', 'U', 'l', 'L'])
}

fn literal_value(literal: &SourceToken) -> Option<u64> {
    let digits = digits(literal).replace('\'', "").to_lowercase();
    match digits.strip_prefix("0x") {
        _ if !literal.text.starts_with(|first: char| first.is_ascii_digit()) => None,
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok(),
        None => u64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}
