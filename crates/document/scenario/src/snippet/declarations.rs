//! The variables and parameters that a stretch of code declares.

use super::{
    api,
    tokens::{Token, Tokens},
};
use std::ops::Range;

/// Tokens are named by their indices.
pub struct Declaration {
    pub at: usize,
    /// The words of its type.
    pub specifiers: Range<usize>,
    pub is_pointer: bool,
    /// The `[` of an array.
    pub length_at: Option<usize>,
    pub has_value: bool,
    /// The `;` that ends it, if it is a statement.
    pub end: Option<usize>,
}

pub fn all(tokens: &[Token]) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    let mut resume = 0;
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| !token.in_directive) {
        let before = tokens.text_before(index);
        let is_statement = ["", ";", "{", "}"].contains(&before) || tokens[index - 1].in_directive;
        let is_parameter = ["(", ",", "<"].contains(&before) && api::is_type(&token.text);
        if index >= resume && (is_statement || is_parameter) {
            let has_several = is_statement || tokens.text(index.wrapping_sub(2)) == "for";
            let found = starting_at(tokens, index, has_several);
            resume = found.first().map_or(resume, |first| first.at);
            declarations.extend(
                found.into_iter().map(|it| Declaration { end: it.end.filter(|_| is_statement), ..it }),
            );
        }
    }
    declarations
}

/// More than any type on a slide has.
const TYPE_TOKENS: usize = 24;

fn starting_at(tokens: &[Token], start: usize, has_several: bool) -> Vec<Declaration> {
    let Some(first) = first_name(tokens, start) else { return Vec::new() };
    let is_mark = |token: &Token| ["*", "&"].contains(&token.text.as_str());
    let type_end = (start..first).find(|index| is_mark(&tokens[*index])).unwrap_or(first);
    let mut declarations = Vec::new();
    let mut from = type_end;
    loop {
        let marks = tokens[from..].iter().take_while(|it| is_mark(it) || api::is_provided(&it.text)).count();
        let at = if declarations.is_empty() { first } else { from + marks };
        if !tokens.get(at).is_some_and(|token| token.is_name) {
            return declarations;
        }
        let rest = tokens.expression(at + 1);
        declarations.push(Declaration {
            at,
            specifiers: start..type_end,
            is_pointer: tokens[from..at].iter().any(|token| token.text == "*"),
            length_at: (rest.text(0) == "[").then_some(at + 1),
            has_value: rest.outermost().any(|index| rest.text(index) != "["),
            end: None,
        });
        let next = at + 1 + rest.len();
        if tokens.text(next) == ";" {
            declarations.iter_mut().for_each(|declaration| declaration.end = Some(next));
        }
        if !has_several || tokens.text(next) != "," {
            return declarations;
        }
        from = next + 1;
    }
}

/// The name that follows a type, if a type starts at `start`.
fn first_name(tokens: &[Token], start: usize) -> Option<usize> {
    tokens.get(start).filter(|token| token.is_name && !api::is_keyword(&token.text))?;
    let mut depth = 0;
    for index in start + 1..tokens.len().min(start + TYPE_TOKENS) {
        let ends = ["=", ",", ";", "[", "(", "{", ":", ")", ">"].contains(&tokens.text(index + 1));
        match tokens.text(index) {
            "<" => depth += 1,
            ">" if depth > 0 => depth -= 1,
            ">>" if depth > 1 => depth -= 2,
            ";" | "(" | ")" => return None,
            _ if depth > 0 => {}
            "*" | "&" | "::" => {}
            name if !tokens[index].is_name || api::is_keyword(name) => return None,
            name if ends && tokens.text_before(index) != "::" && !api::is_type(name) => return Some(index),
            _ => {}
        }
    }
    None
}
