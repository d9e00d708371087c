//! The tokens and some declarations of one text, as it is written: no macro is expanded and no header read.
//!
//! This is for editors. It works on half-typed code, and is small enough for the page, which has no compiler.

mod constants;
mod kernels;

pub use constants::{IntegerConstant, integer_constants, integer_value};
pub use kernels::{KernelDeclaration, ParameterDeclaration, last_kernel};

use crate::lexer::lex;
use crate::token::{Interner, Kind, TokenKind};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceToken {
    /// `None` for a stray character or an unclosed literal.
    pub kind: Option<TokenKind>,
    pub text: String,
    /// Its place in the text, up to the end of its first line.
    pub bytes: Range<usize>,
    pub starts_line: bool,
    /// Its line starts with `#`.
    pub in_directive: bool,
}

impl SourceToken {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_identifier(&self) -> bool {
        self.kind == Some(TokenKind::Identifier)
    }
}

pub fn tokens(text: &str) -> Vec<SourceToken> {
    let mut interner = Interner::default();
    let pieces = lex(text, 0, false, &mut interner).pieces;
    let mut reader = Reader::new(text);
    let mut in_directive = false;
    let mut tokens = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let text = interner.text(piece.text).to_owned();
        if piece.starts_line {
            in_directive = text == "#";
        }
        let start = reader.advance_to(piece.span.line, piece.span.column);
        let end = reader.advance_to(piece.span.line, piece.span.column + piece.span.length);
        let kind = if let Kind::Token(kind) = piece.kind { Some(kind) } else { None };
        tokens.push(SourceToken {
            kind,
            text,
            bytes: start..end,
            starts_line: piece.starts_line,
            in_directive,
        });
    }
    tokens
}

/// Turns lines and columns into byte offsets. It only moves forward.
struct Reader<'a> {
    length: usize,
    rest: &'a str,
    line: u32,
    column: u32,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self { length: text.len(), rest: text.trim_start_matches('\u{feff}'), line: 1, column: 1 }
    }

    fn advance_to(&mut self, line: u32, column: u32) -> usize {
        while let Some(next) = self.rest.chars().next().filter(|_| (self.line, self.column) < (line, column))
        {
            self.rest = self.rest.strip_prefix("\r\n").unwrap_or(&self.rest[next.len_utf8()..]);
            (self.line, self.column) =
                if matches!(next, '\r' | '\n') { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        self.length - self.rest.len()
    }
}
