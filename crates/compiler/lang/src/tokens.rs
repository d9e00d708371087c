//! The parser's list of tokens.

mod cursor;
mod openmp;
mod scan;
pub mod words;

use streamlanes_preprocessor::{self as preprocessor, Span, TokenKind};

use crate::common::*;

/// Indexes the tokens of all units.
pub type Pos = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lexeme {
    Identifier,
    /// A keyword or a punctuator.
    Word,
    Number,
    Char,
    String,
    PragmaStart,
    PragmaEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub lexeme: Lexeme,
    /// The usual spelling of a keyword or punctuator, and otherwise empty.
    pub word: &'static str,
    pub symbol: Symbol,
    pub span: Span,
    pub built_in: bool,
    /// The first half of a `>>`, which is kept as two tokens for the sake of templates.
    pub joined: bool,
    /// For an opening bracket, the place of its partner.
    pub closer: Pos,
}

/// How many `End` tokens follow a unit, so that looking ahead needs no check.
const PADDING: usize = 8;

impl Compiler {
    pub fn load_tokens(&mut self, input: &[preprocessor::Token]) -> Result<()> {
        let start = self.tokens.len();
        let tokens = self.classify(input);
        let Some(&last) = tokens.last() else { return Err(Error::already_reported()) };
        let has_pragmas = tokens.iter().any(|token| token.lexeme == Lexeme::PragmaStart);
        self.tokens.extend(tokens);
        self.tokens.extend([Token { lexeme: Lexeme::End, word: "", ..last }; PADDING]);
        self.match_brackets(start)?;
        if has_pragmas {
            self.expand_pragmas(start)?;
            self.match_brackets(start)?;
        }
        Ok(())
    }

    fn classify(&mut self, input: &[preprocessor::Token]) -> Vec<Token> {
        let [cpp_words, user_words] = [false, self.unit.is_c].map(|is_c| {
            words::spellings(is_c).map(|(text, word)| (self.intern(text), word)).collect::<FxHashMap<_, _>>()
        });
        let greater = self.intern(">");
        let mut tokens = Vec::with_capacity(input.len());
        for token in input {
            let built_in = self.files.get(token.span.file as usize).is_some_and(|file| file.built_in);
            let words = if built_in { &cpp_words } else { &user_words };
            let word = words.get(&token.text).copied().unwrap_or("");
            let lexeme = match token.kind {
                TokenKind::Identifier if word.is_empty() => Lexeme::Identifier,
                TokenKind::Identifier | TokenKind::Punctuator => Lexeme::Word,
                TokenKind::Number => Lexeme::Number,
                TokenKind::Char => Lexeme::Char,
                TokenKind::String => Lexeme::String,
                TokenKind::PragmaStart => Lexeme::PragmaStart,
                TokenKind::PragmaEnd => Lexeme::PragmaEnd,
                TokenKind::End => continue,
            };
            let word = if lexeme == Lexeme::Word { word } else { "" };
            let symbol = token.text;
            let span = token.span;
            let token = Token { lexeme, word, symbol, span, built_in, joined: false, closer: 0 };
            if word == ">>" {
                let half = Token { word: ">", symbol: greater, ..token };
                tokens.extend([Token { joined: true, ..half }, half]);
            } else {
                tokens.push(token);
            }
        }
        tokens
    }

    fn match_brackets(&mut self, start: Pos) -> Result<()> {
        let mut open: Vec<Pos> = Vec::new();
        for at in start..self.tokens.len() {
            let word = self.tokens[at].word;
            match word {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => {
                    let Some(opener) = open.pop() else {
                        bail!(at, "this `{word}` has nothing to close");
                    };
                    let opening = self.tokens[opener].word;
                    if opening == "{" && word != "}" {
                        bail!(at, "this `{word}` has nothing to close");
                    } else if closing(opening) != word {
                        return Err(self.never_closed(opener));
                    }
                    self.tokens[opener].closer = at;
                }
                _ => {}
            }
        }
        open.pop().map_or(Ok(()), |opener| Err(self.never_closed(opener)))
    }

    fn never_closed(&self, opener: Pos) -> Error {
        let word = self.tokens[opener].word;
        error!(opener, "this `{word}` is never closed")
            .help(format!("a `{}` is missing after it", closing(word)))
    }
}

fn closing(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
