//! The lexer's tokens with their brackets matched, and the calls among them.

use std::ops::Range;
use streamlanes_preprocessor::{TokenKind, outline};

pub const ELLIPSIS: &str = "...";

#[derive(Clone)]
pub struct Token {
    pub text: String,
    pub is_name: bool,
    pub is_number: bool,
    /// In the snippet's bytes.
    pub range: Range<usize>,
    pub starts_line: bool,
    pub in_directive: bool,
    /// For an opening bracket, how many tokens later it is closed. Otherwise 0.
    pub width: usize,
}

/// A launch's brackets are one token each, and so is any run of dots.
pub fn read(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut in_launch = false;
    for written in outline::tokens(text) {
        let joined = match (tokens.last().map_or("", |last| &last.text), written.text.as_str()) {
            ("<<", "<") => Some("<<<"),
            (">>", ">") if in_launch => Some(">>>"),
            ("." | ELLIPSIS, "." | ELLIPSIS) if !written.starts_line => Some(ELLIPSIS),
            _ => None,
        };
        if let (Some(joined), Some(last)) = (joined, tokens.last_mut()) {
            last.text = joined.into();
            last.range.end = written.bytes.end;
            in_launch = joined == "<<<" || (in_launch && joined != ">>>");
            continue;
        }
        tokens.push(Token {
            is_name: written.is_identifier(),
            is_number: written.kind == Some(TokenKind::Number),
            text: written.text,
            range: written.bytes,
            starts_line: written.starts_line,
            in_directive: written.in_directive,
            width: 0,
        });
    }
    match_brackets(&mut tokens);
    tokens
}

fn match_brackets(tokens: &mut [Token]) {
    const PAIRS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("<<<", ">>>")];
    let mut open: Vec<(usize, &str)> = Vec::new();
    for index in 0..tokens.len() {
        let text = tokens[index].text.as_str();
        if let Some((_, closer)) = PAIRS.iter().find(|(opener, _)| *opener == text) {
            open.push((index, closer));
        } else if let Some((start, _)) = open.pop_if(|(_, closer)| *closer == text) {
            tokens[start].width = index - start;
        }
    }
}

pub trait Tokens {
    /// Empty past either end.
    fn text(&self, index: usize) -> &str;
    fn text_before(&self, index: usize) -> &str;
    /// The index after a token, or after all that it opens.
    fn after(&self, index: usize) -> usize;
    /// What the bracket at `index` encloses.
    fn inside(&self, index: usize) -> &[Token];
    /// The indices of the tokens that no bracket encloses.
    fn outermost(&self) -> impl Iterator<Item = usize>;
    /// The parts between the outermost `separator`s; none if there are no tokens.
    fn parts(&self, separator: &str) -> Vec<&[Token]>;
    /// From `index` to the end of the expression that starts there.
    fn expression(&self, index: usize) -> &[Token];
    /// The text as it is written in `source`.
    fn spelled<'a>(&self, source: &'a str) -> &'a str;
}

impl Tokens for [Token] {
    fn text(&self, index: usize) -> &str {
        self.get(index).map_or("", |token| &token.text)
    }

    fn text_before(&self, index: usize) -> &str {
        self.text(index.wrapping_sub(1))
    }

    fn after(&self, index: usize) -> usize {
        self.get(index).map_or(self.len(), |token| self.len().min(index + token.width + 1))
    }

    fn inside(&self, index: usize) -> &[Token] {
        self.get(index).and_then(|token| self.get(index + 1..index + token.width)).unwrap_or_default()
    }

    fn outermost(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), |index| Some(self.after(*index)))
            .take_while(|index| *index < self.len())
    }

    fn parts(&self, separator: &str) -> Vec<&[Token]> {
        let ends = self.outermost().filter(|index| self.text(*index) == separator);
        let mut start = 0;
        let part = |end: usize| &self[std::mem::replace(&mut start, end + 1)..end];
        ends.chain((!self.is_empty()).then_some(self.len())).map(part).collect()
    }

    fn expression(&self, index: usize) -> &[Token] {
        let rest = self.get(index..).unwrap_or_default();
        let end = rest.outermost().find(|index| [",", ";", ")", "]", "}"].contains(&rest.text(*index)));
        &rest[..end.unwrap_or(rest.len())]
    }

    fn spelled<'a>(&self, source: &'a str) -> &'a str {
        self.first().zip(self.last()).map_or("", |(first, last)| &source[first.range.start..last.range.end])
    }
}

/// A function's name with its arguments, or a kernel's with its launch.
pub struct Call<'a> {
    pub name: &'a str,
    /// The indices of the name, of any `<<<`, and of the `(`.
    pub at: usize,
    pub launch_at: Option<usize>,
    pub open_at: usize,
    pub configuration: Vec<&'a [Token]>,
    pub arguments: Vec<&'a [Token]>,
}

/// Enough for the arguments of any kernel template on a slide.
const TEMPLATE_TOKENS: usize = 12;

pub fn call_at(tokens: &[Token], at: usize) -> Option<Call<'_>> {
    let name = tokens.get(at).filter(|token| token.is_name && !token.in_directive)?;
    let mut next = at + 1;
    if tokens.text(next) == "<" {
        let mut ahead =
            (next..next + TEMPLATE_TOKENS).take_while(|index| ![";", "("].contains(&tokens.text(*index)));
        next = ahead.find(|index| tokens.text(*index) == "<<<" && tokens.text_before(*index) == ">")?;
    }
    let launch_at = (tokens.text(next) == "<<<").then_some(next);
    let open_at = launch_at.map_or(next, |launch| tokens.after(launch));
    tokens.get(open_at).filter(|token| token.text == "(" && token.width > 0)?;
    Some(Call {
        name: &name.text,
        at,
        launch_at,
        open_at,
        configuration: launch_at.map(|launch| tokens.inside(launch).parts(",")).unwrap_or_default(),
        arguments: tokens.inside(open_at).parts(","),
    })
}

pub fn calls(tokens: &[Token]) -> impl Iterator<Item = Call<'_>> {
    (0..tokens.len()).filter_map(|at| call_at(tokens, at))
}
