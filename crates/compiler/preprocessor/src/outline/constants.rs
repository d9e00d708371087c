//! Whole numbers that a text gives a name.

use super::{SourceToken, tokens};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntegerConstant {
    pub name: String,
    pub value: u32,
    /// Where its digits are, without any suffix.
    pub digits: Range<usize>,
}

/// Each `#define NAME 4` and `name = 4` whose value is one decimal literal above zero, in the text's order.
pub fn integer_constants(text: &str) -> Vec<IntegerConstant> {
    let tokens = tokens(text);
    let lines = tokens.chunk_by(|one, next| !next.starts_line || !(one.in_directive || next.in_directive));
    let mut found = Vec::new();
    for stretch in lines {
        if stretch[0].in_directive {
            found.extend(definition(stretch));
        } else {
            found.extend(stretch.windows(4).filter_map(initialization));
        }
    }
    found
}

fn definition(directive: &[SourceToken]) -> Option<IntegerConstant> {
    let [_, keyword, name, body @ ..] = directive else { return None };
    match body {
        _ if !keyword.is("define") => None,
        [value] => constant(name, value),
        [open, value, close] if open.is("(") && close.is(")") => constant(name, value),
        _ => None,
    }
}

fn initialization(tokens: &[SourceToken]) -> Option<IntegerConstant> {
    let [name, open, value, end] = tokens else { return None };
    let is_assigned = open.is("=") && [";", ",", ")"].contains(&end.text.as_str());
    let is_braced = open.is("{") && end.is("}");
    constant(name, value).filter(|_| is_assigned || is_braced)
}

fn constant(name: &SourceToken, literal: &SourceToken) -> Option<IntegerConstant> {
    let digits = literal.text.trim_end_matches(['u', 'U', 'l', 'L']);
    // A leading zero makes it octal.
    let value = digits.parse().ok().filter(|_| name.is_identifier() && !digits.starts_with('0'))?;
    let digits = literal.bytes.start..literal.bytes.start + digits.len();
    Some(IntegerConstant { name: name.text.clone(), value, digits })
}
