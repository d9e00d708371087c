//! Reads the lines that start with `#`, and skips the branches that are not taken.

use crate::include::near_miss;
use crate::pass::Pass;
use crate::token::{Piece, Span, Symbol, TokenKind, spell};
use streamlanes_model::{Diagnostic, Level};

const DIRECTIVES: [&str; 13] = [
    "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma", "error",
    "warning", "line",
];

/// An `#if` that awaits its `#endif`.
pub(crate) struct Conditional {
    pub span: Span,
    taken: bool,
    seen_else: bool,
    /// Set while this may be an include guard: an `#ifndef` that starts the file and has no `#else`.
    guard: Option<Symbol>,
}

/// The pieces up to the end of the line that starts at `start`.
pub(crate) fn line_at(pieces: &[Piece], start: usize) -> &[Piece] {
    let length = pieces[start + 1..].iter().take_while(|piece| !piece.starts_line).count();
    &pieces[start..=start + length]
}

impl Pass<'_, '_> {
    /// Carries out the directive that comes next in the innermost file.
    pub fn directive(&mut self) {
        let Some(file) = self.files.last_mut() else { return };
        let lexed = file.lexed.clone();
        let starts_file = file.next == 0;
        let line = line_at(&lexed.pieces, file.next);
        file.next += line.len();
        let [hash, name, rest @ ..] = line else { return };
        let span = hash.span.through(name.span);
        match self.text(name).to_owned().as_str() {
            "define" => self.define(rest, span),
            "undef" => {
                if let Some(name) = self.macro_name(rest, span) {
                    self.macros.entry(name.text).definition = None;
                }
            }
            "include" | "import" => self.include(rest, span, false),
            "include_next" => self.include(rest, span, true),
            word @ ("if" | "ifdef" | "ifndef") => {
                let guard = rest.first().filter(|_| starts_file && word == "ifndef").map(|name| name.text);
                self.enter_branch(
                    Conditional { span, taken: false, seen_else: false, guard },
                    word,
                    rest,
                    span,
                );
            }
            word @ ("elif" | "elifdef" | "elifndef" | "else" | "endif") => self.end_branch(word, rest, span),
            "pragma" => {
                let pieces = self.pragma(rest, span);
                self.pending.extend(pieces.iter().rev());
            }
            word @ ("error" | "warning") => {
                let level = if word == "error" { Level::Error } else { Level::Warning };
                self.remark(
                    level,
                    span,
                    format!("#{word} {}", spell(rest, &self.shared.interner)).trim_end(),
                );
            }
            "line" => self.renumber(rest, span),
            _ if name.is(TokenKind::Number) => self.renumber(&line[1..], span),
            "ident" | "sccs" => {}
            word => {
                let help = near_miss(word, DIRECTIVES).map(|meant| format!("did you mean `#{meant}`?"));
                self.report(Diagnostic {
                    help,
                    ..self.shared.error_at(span, format!("`#{word}` is not a directive"))
                });
            }
        }
    }

    fn end_branch(&mut self, word: &str, rest: &[Piece], span: Span) {
        let Some(file) = self.files.last_mut() else { return };
        let Some(conditional) = file.conditionals.pop() else {
            return self.error(span, format!("this `#{word}` has no `#if` before it"));
        };
        if word == "endif" {
            if let Some(guard) = conditional.guard.filter(|_| file.next == file.lexed.pieces.len()) {
                self.guards.insert(file.id, guard);
            }
            return;
        }
        if conditional.seen_else {
            self.error(span, format!("`#{word}` cannot follow `#else`"));
        }
        self.enter_branch(
            Conditional { guard: None, seen_else: word == "else", ..conditional },
            word,
            rest,
            span,
        );
    }

    fn enter_branch(&mut self, conditional: Conditional, word: &str, rest: &[Piece], span: Span) {
        let holds = !conditional.taken
            && match word {
                "ifdef" | "elifdef" => self.is_defined(rest, span),
                "ifndef" | "elifndef" => !self.is_defined(rest, span),
                "else" => true,
                _ => self.condition_holds(rest, span),
            };
        if let Some(file) = self.files.last_mut() {
            file.conditionals.push(Conditional { taken: conditional.taken || holds, ..conditional });
        }
        if !holds {
            self.skip_branch();
        }
    }

    /// Moves on to the directive that ends the current branch.
    fn skip_branch(&mut self) {
        let Some(file) = self.files.last_mut() else { return };
        let pieces = &file.lexed.pieces;
        let directives = &file.lexed.directives;
        let mut depth = 0;
        let ends_branch = |&start: &usize| {
            let name = pieces.get(start + 1).filter(|name| !name.starts_line);
            match name.map_or("", |name| self.shared.interner.text(name.text)) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" => return depth == 0,
                _ => {}
            }
            depth < 0
        };
        let ahead = &directives[directives.partition_point(|&start| start < file.next)..];
        file.next = ahead.iter().copied().find(ends_branch).unwrap_or(pieces.len());
    }

    fn renumber(&mut self, rest: &[Piece], span: Span) {
        let line = self.expand_list(rest, span);
        let Some(number) = line.first().and_then(|number| self.text(number).parse::<u32>().ok()) else {
            return self.error(span, "`#line` needs a line number");
        };
        if let Some(file) = self.files.last_mut() {
            file.line_shift = i64::from(number) - i64::from(span.line) - 1;
            file.alias =
                line.get(1).filter(|name| name.is(TokenKind::String)).map(|name| name.text).or(file.alias);
        }
    }
}
