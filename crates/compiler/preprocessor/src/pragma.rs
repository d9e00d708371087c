//! `#pragma` and `_Pragma`.

use crate::pass::Pass;
use crate::token::{Piece, Span, TokenKind};

impl Pass<'_, '_> {
    /// Carries out a pragma, and gives what the parser is to see of it.
    pub fn pragma(&mut self, line: &[Piece], at: Span) -> Vec<Piece> {
        let Some((&word, rest)) = line.split_first() else { return Vec::new() };
        match self.text(&word) {
            "omp" => {
                self.require_openmp();
                return self.pass_on(word, rest, at);
            }
            "pack" => return self.pass_on(word, rest, at),
            "once" => self.included_once.extend(self.files.last().map(|file| file.id)),
            "push_macro" => self.save_or_restore(rest, true),
            "pop_macro" => self.save_or_restore(rest, false),
            _ => {}
        }
        Vec::new()
    }

    pub fn pragma_operator(&mut self, argument: &[Piece], at: Span) -> Vec<Piece> {
        match self.expand_list(argument, at)[..] {
            [literal] if literal.is(TokenKind::String) => {
                let line = self.lex_at(&unquoted(self.text(&literal)), at, literal.built_in);
                self.pragma(&line, at)
            }
            _ => {
                self.error(at, "`_Pragma` takes one string literal");
                Vec::new()
            }
        }
    }

    fn pass_on(&mut self, word: Piece, rest: &[Piece], at: Span) -> Vec<Piece> {
        let empty = self.shared.known.empty;
        let mut pieces = vec![Piece::new(TokenKind::PragmaStart, empty, at), word];
        pieces.extend(self.expand_list(rest, at));
        pieces.push(Piece::new(TokenKind::PragmaEnd, empty, rest.last().unwrap_or(&word).span));
        pieces.into_iter().map(|piece| Piece { frozen: true, ..piece }).collect()
    }

    fn save_or_restore(&mut self, rest: &[Piece], save: bool) {
        let Some(literal) = rest.iter().find(|piece| piece.is(TokenKind::String)) else { return };
        let name = unquoted(self.text(literal));
        let name = self.shared.interner.intern(&name);
        let saved = self.pushed_macros.entry(name).or_default();
        if save {
            saved.push(self.macros.get(name).cloned());
        } else if let Some(definition) = saved.pop() {
            self.macros.entry(name).definition = definition;
        }
    }
}

fn unquoted(literal: &str) -> String {
    let body = literal.split_once('"').and_then(|(_, body)| body.strip_suffix('"')).unwrap_or_default();
    body.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
