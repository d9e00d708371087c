//! Finds macro uses and their arguments.
//!
//! An expansion goes back onto the pending stack above a marker, and the macro is off until the
//! marker is read. So rescanning needs no recursion; only expanding an argument does.

use crate::MAX_NESTING;
use crate::definition::Macro;
use crate::pass::Pass;
use crate::substitute::Call;
use crate::token::{Kind, Piece, Span, TokenKind};
use std::rc::Rc;

impl Pass<'_, '_> {
    pub fn next_expanded(&mut self) -> Option<Piece> {
        loop {
            let mut piece = self.next_piece()?;
            if !piece.is(TokenKind::Identifier) {
                return Some(piece);
            }
            self.used_cuda_arch |= piece.text == self.shared.known.cuda_arch;
            if self.in_condition && piece.text == self.shared.known.defined {
                return Some(self.defined_operator(piece));
            }
            let Some(definition) = self.definition_for(&mut piece) else { return Some(piece) };
            if definition.parameters.is_some() && !self.parenthesis_follows() {
                return Some(piece);
            }
            self.expand(piece, &definition);
        }
    }

    /// Expands a list on its own, without reading past its end.
    pub fn expand_list(&mut self, list: &[Piece], at: Span) -> Vec<Piece> {
        self.charge(list.len(), at);
        if self.nesting == MAX_NESTING {
            self.stop(at, format!("macro calls are nested past the limit of {MAX_NESTING}"));
        }
        let outer = self.pending.len();
        self.pending.push(Piece::new(TokenKind::End, self.shared.known.empty, at));
        self.pending.extend(list.iter().rev());
        self.nesting += 1;
        let expanded = std::iter::from_fn(|| self.next_expanded()).collect();
        self.nesting -= 1;
        self.pending.truncate(outer);
        expanded
    }

    /// The macro that this name stands for here. Freezes the name if that macro is being expanded.
    fn definition_for(&mut self, name: &mut Piece) -> Option<Rc<Macro>> {
        let definition = self.macros.get(name.text)?.clone();
        let entry = self.macros.entry(name.text);
        name.frozen |= entry.expanding;
        let hidden = name.built_in && !definition.built_in && !entry.known_to_headers && !self.in_condition;
        (!name.frozen && !hidden).then_some(definition)
    }

    fn parenthesis_follows(&self) -> bool {
        let pending = self.pending.iter().rev().find(|piece| piece.kind != Kind::MacroEnd);
        let next = pending.or_else(|| self.files.last().and_then(|file| file.lexed.pieces.get(file.next)));
        next.is_some_and(|piece| piece.text == self.shared.known.open)
    }

    fn expand(&mut self, name: Piece, definition: &Macro) {
        let arguments = match definition.parameters {
            Some(_) => self.read_arguments(name, definition),
            None => Some(Vec::new()),
        };
        let Some(arguments) = arguments else { return };
        let mut expansion = match definition.special {
            Some(special) => self.expand_special(special, name, &arguments),
            None => self.substitute(&mut Call::new(name.span, definition, arguments), &definition.body),
        };
        self.charge(1, name.span);
        if let Some(first) = expansion.first_mut() {
            first.space_before = name.space_before;
        } else if let Some(next) = self.pending.last_mut() {
            next.space_before |= name.space_before;
        }
        self.macros.entry(name.text).expanding = true;
        self.pending.push(Piece { kind: Kind::MacroEnd, ..name });
        self.pending.extend(expansion.iter().rev());
    }

    /// Reads from the opening parenthesis to the closing one: one list for each parameter.
    fn read_arguments(&mut self, name: Piece, definition: &Macro) -> Option<Vec<Vec<Piece>>> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        self.next_piece();
        loop {
            let Some(mut piece) = self.next_piece() else {
                self.error(name.span, format!("the arguments of `{}` have no closing `)`", self.text(&name)));
                return None;
            };
            let known = &self.shared.known;
            let takes_rest = definition.variadic && arguments.len() + 1 == wanted;
            if depth == 0 && piece.text == known.close {
                break;
            } else if depth == 0 && piece.text == known.comma && !takes_rest {
                arguments.push(std::mem::take(&mut argument));
                continue;
            }
            depth += i32::from(piece.text == known.open) - i32::from(piece.text == known.close);
            self.definition_for(&mut piece);
            argument.push(piece);
        }
        if wanted > 0 || !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if definition.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            self.report_argument_count(name, definition, wanted, &arguments);
            return None;
        }
        Some(arguments)
    }

    fn report_argument_count(
        &mut self,
        name: Piece,
        definition: &Macro,
        wanted: usize,
        given: &[Vec<Piece>],
    ) {
        let least = wanted - usize::from(definition.variadic);
        let message = format!(
            "the macro `{}` takes {}{least} argument{}, but is given {}",
            self.text(&name),
            if definition.variadic { "at least " } else { "" },
            if least == 1 { "" } else { "s" },
            given.len()
        );
        let mut error = self.shared.error_at(name.span, message);
        if given.len() > wanted
            && given.iter().flatten().any(|piece| matches!(self.text(piece), "<" | "<<" | "{"))
        {
            error.help = Some("a comma within `<>` or `{}` starts a new argument; add parentheses".into());
        }
        self.report(error);
    }

    fn defined_operator(&mut self, keyword: Piece) -> Piece {
        let mut name = self.next_piece();
        if name.is_some_and(|open| open.text == self.shared.known.open) {
            name = self.next_piece();
            if self.next_piece().is_none_or(|close| close.text != self.shared.known.close) {
                self.error(keyword.span, "expected one name and then `)` after `defined(`");
            }
        }
        let digit = if self.is_defined(name.as_slice(), keyword.span) { "1" } else { "0" };
        Piece::new(TokenKind::Number, self.shared.interner.intern(digit), keyword.span)
    }
}
