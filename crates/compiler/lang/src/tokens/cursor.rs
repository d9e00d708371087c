//! Reading tokens one at a time.

use super::Token;
use crate::common::*;

impl Compiler {
    pub fn token(&self) -> Token {
        self.tokens[self.at]
    }

    /// The keyword or punctuator here, or else an empty string.
    pub fn word(&self) -> &'static str {
        self.tokens[self.at].word
    }

    pub fn word_at(&self, at: Pos) -> &'static str {
        self.tokens[at].word
    }

    pub fn word_ahead(&self, distance: usize) -> &'static str {
        self.tokens[self.at + distance].word
    }

    pub fn is_identifier(&self, at: Pos) -> bool {
        self.tokens[at].lexeme == Lexeme::Identifier
    }

    /// Whether the token is the identifier `text`, for words like `final` that are not reserved.
    pub fn is_named(&self, at: Pos, text: &str) -> bool {
        self.is_identifier(at) && self.text(self.tokens[at].symbol) == text
    }

    pub fn at_end(&self) -> bool {
        self.tokens[self.at].lexeme == Lexeme::End
    }

    /// Steps over one token and gives its place.
    pub fn advance(&mut self) -> Pos {
        let at = self.at;
        if !self.at_end() {
            self.at += 1;
        }
        at
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) {
            return Ok(());
        }
        // A forgotten semicolon is shown where it belongs, which is often the line before.
        if word == ";" {
            bail!(self.at - 1, "expected `;` after {}", self.describe_token(self.at - 1));
        }
        Err(self.expected(&format!("`{word}`")))
    }

    pub fn expected(&self, what: &str) -> Error {
        error!(self.at, "expected {what}, but found {}", self.describe_token(self.at))
    }

    fn describe_token(&self, at: Pos) -> String {
        match self.tokens[at].lexeme {
            Lexeme::End => "the end of the file".to_owned(),
            _ => format!("`{}`", self.text(self.tokens[at].symbol)),
        }
    }

    pub fn eat_identifier(&mut self) -> Option<Symbol> {
        let symbol = self.is_identifier(self.at).then(|| self.token().symbol)?;
        self.at += 1;
        Some(symbol)
    }

    pub fn identifier(&mut self) -> Result<Symbol> {
        self.eat_identifier().ok_or_else(|| self.expected("a name"))
    }

    /// The place after the token here, or after its partner if it opens a bracket.
    pub fn after(&self, at: Pos) -> Pos {
        match self.tokens[at] {
            Token { lexeme: Lexeme::End, .. } => at,
            Token { closer, .. } => closer.max(at) + 1,
        }
    }

    pub fn skip(&mut self) {
        self.at = self.after(self.at);
    }

    /// Parses what lies between `(` and `)`.
    pub fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = self.with_angle(Angle::Nothing, inside)?;
        self.expect(")")?;
        Ok(value)
    }
}
