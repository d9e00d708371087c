//! Whole-number arithmetic on a loop's letter and on `n`, as in `K(i + 1)` and `s[i % 2]`.

use super::tokens::{Kind, Token, closing};
use std::collections::HashMap;

/// The chunks of a loop that states no count.
pub const CHUNKS: i64 = 4;
/// No index is longer, which also bounds the recursion.
const MOST_TOKENS: usize = 40;

#[derive(Clone, Default)]
pub struct Variables(HashMap<String, i64>);

impl Variables {
    pub fn set(&mut self, name: &str, value: i64) {
        self.0.insert(if is_count(name) { "n" } else { name }.into(), value);
    }

    pub fn get(&self, name: &str) -> Option<i64> {
        if is_count(name) { Some(self.count()) } else { self.0.get(name).copied() }
    }

    pub fn count(&self) -> i64 {
        self.0.get("n").copied().unwrap_or(CHUNKS)
    }

    /// `None` unless all the tokens make one expression.
    pub fn evaluate(&self, tokens: &[Token]) -> Option<i64> {
        if tokens.len() > MOST_TOKENS {
            return None;
        }
        let is_sum = |token: &Token| token.is('+') || token.is('-');
        let is_product =
            |token: &Token| token.is('*') || token.is('/') || token.is('%') || token.is_word(&["mod"]);
        if let Some(at) =
            last_outside_brackets(tokens, is_sum).or_else(|| last_outside_brackets(tokens, is_product))
        {
            let left = if at == 0 && tokens[0].is('-') { 0 } else { self.evaluate(&tokens[..at])? };
            let right = self.evaluate(&tokens[at + 1..])?;
            return match tokens[at].kind {
                Kind::Sign('+') => left.checked_add(right),
                Kind::Sign('-') => left.checked_sub(right),
                Kind::Sign('*') => left.checked_mul(right),
                Kind::Sign('/') => left.checked_div(right),
                _ => left.checked_rem_euclid(right),
            };
        }
        match tokens {
            [only] if only.kind == Kind::Number => only.text.parse().ok(),
            [only] if only.kind == Kind::Word => self.get(&only.text),
            [factor, letter] if factor.kind == Kind::Number && !letter.spaced => {
                self.evaluate(&tokens[..1])?.checked_mul(self.evaluate(&tokens[1..])?)
            }
            [_, inside @ .., _] if closing(tokens) == Some(tokens.len() - 1) => self.evaluate(inside),
            _ => None,
        }
    }
}

/// "n", "N", "nStreams", "num_chunks": all stand for the number of chunks.
pub fn is_count(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    let stem = name.strip_suffix("streams").or_else(|| name.strip_suffix("chunks"));
    name == "n" || name == "chunks" || stem.is_some_and(|stem| ["n", "num", "numberof"].contains(&stem))
}

fn last_outside_brackets(tokens: &[Token], wanted: impl Fn(&Token) -> bool) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += isize::from(token.is(')')) - isize::from(token.is('('));
        depth == 0 && wanted(token)
    })
}
