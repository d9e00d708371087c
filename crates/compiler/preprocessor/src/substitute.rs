//! Puts arguments into a macro's body, and carries out `#`, `##` and `__VA_OPT__`.

use crate::definition::Macro;
use crate::pass::Pass;
use crate::token::{Piece, Span, TokenKind, spell};

/// One use of a macro.
pub(crate) struct Call<'m> {
    span: Span,
    definition: &'m Macro,
    arguments: Vec<Vec<Piece>>,
    /// Each argument is expanded at most once, and only if needed, as `__COUNTER__` can tell.
    expanded: Vec<Option<Vec<Piece>>>,
    in_va_opt: bool,
}

impl<'m> Call<'m> {
    pub fn new(span: Span, definition: &'m Macro, arguments: Vec<Vec<Piece>>) -> Self {
        Self { span, definition, expanded: vec![None; arguments.len()], arguments, in_va_opt: false }
    }

    fn variadic_index(&self) -> Option<usize> {
        self.definition.variadic.then(|| self.arguments.len() - 1)
    }
}

/// A text as a string literal.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

impl Pass<'_, '_> {
    pub fn substitute(&mut self, call: &mut Call, mut body: &[Piece]) -> Vec<Piece> {
        let mut output = Vec::with_capacity(body.len());
        // Where the left operand of a `##` starts. It is empty if nothing follows that place.
        let mut left = 0;
        let mut pasting = false;
        while let Some(&first) = body.first().filter(|_| !self.stopped) {
            if first.text == self.shared.known.paste {
                pasting = true;
                body = &body[1..];
                continue;
            }
            let start = output.len();
            body = self.append_operand(call, body, pasting, &mut output);
            // A long string counts as many tokens, since it takes the memory of many once it is used.
            let tokens: usize = output[start..].iter().map(|piece| 1 + self.text(piece).len() / 64).sum();
            self.charge(tokens + 1, call.span);
            if let Some(piece) = output.get_mut(start) {
                piece.space_before = first.space_before;
            }
            if !pasting {
                left = start;
            } else if left < start {
                let is_rest =
                    call.definition.variadic && call.definition.parameter(&first) == call.variadic_index();
                let after_comma = is_rest && output[start - 1].text == self.shared.known.comma;
                match (after_comma, start < output.len()) {
                    // GCC's `, ##__VA_ARGS__` drops the comma when there are no further arguments.
                    (true, false) => output.truncate(start - 1),
                    (false, true) => self.paste(&mut output, start, call.span),
                    _ => {}
                }
            }
            pasting = false;
        }
        output
    }

    /// Appends what the start of `body` stands for, and gives the rest of the body.
    fn append_operand<'b>(
        &mut self,
        call: &mut Call,
        body: &'b [Piece],
        as_written: bool,
        output: &mut Vec<Piece>,
    ) -> &'b [Piece] {
        let Some((first, rest)) = body.split_first() else { return body };
        let known = &self.shared.known;
        if first.text == known.hash && call.definition.parameters.is_some() {
            let mut operand = Vec::new();
            let rest = self.append_operand(call, rest, true, &mut operand);
            output.push(self.stringify(&operand, call.span));
            return rest;
        }
        if first.text == known.va_opt && !call.in_va_opt {
            return self.append_va_opt(call, rest, output);
        }
        match call.definition.parameter(first) {
            Some(index) if as_written || rest.first().is_some_and(|next| next.text == known.paste) => {
                output.extend(&call.arguments[index]);
            }
            Some(index) => output.extend(self.expanded_argument(call, index)),
            None => output.push(Piece { span: call.span, ..*first }),
        }
        rest
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call, index: usize) -> &'c [Piece] {
        call.expanded[index].get_or_insert_with(|| self.expand_list(&call.arguments[index], call.span))
    }

    fn append_va_opt<'b>(
        &mut self,
        call: &mut Call,
        rest: &'b [Piece],
        output: &mut Vec<Piece>,
    ) -> &'b [Piece] {
        let known = &self.shared.known;
        let mut depth = 0;
        let close = rest.iter().position(|piece| {
            depth += i32::from(piece.text == known.open) - i32::from(piece.text == known.close);
            depth <= 0
        });
        let (Some(close @ 1..), Some(index)) = (close, call.variadic_index()) else {
            self.error(call.span, "`__VA_OPT__` needs parentheses, and a macro that takes `...`");
            return rest;
        };
        if !self.expanded_argument(call, index).is_empty() {
            call.in_va_opt = true;
            output.extend(self.substitute(call, &rest[1..close]));
            call.in_va_opt = false;
        }
        &rest[close + 1..]
    }

    fn stringify(&mut self, pieces: &[Piece], span: Span) -> Piece {
        let mut text = String::from('"');
        for (index, piece) in pieces.iter().enumerate() {
            if index > 0 && piece.space_before {
                text.push(' ');
            }
            let spelling = self.text(piece);
            text += &if spelling == "\\" { spelling.into() } else { escaped(spelling) };
            self.charge(spelling.len() / 4, span);
            if self.stopped {
                break;
            }
        }
        text.push('"');
        Piece::new(TokenKind::String, self.shared.interner.intern(&text), span)
    }

    /// Joins the piece at `index` to the one before it.
    fn paste(&mut self, output: &mut Vec<Piece>, index: usize, span: Span) {
        let left = output[index - 1];
        let right = Piece { space_before: false, ..output[index] };
        let text = spell(&[left, right], &self.shared.interner);
        match self.lex_at(&text, span, left.built_in && right.built_in)[..] {
            [joined] => {
                output[index - 1] = Piece { space_before: left.space_before, ..joined };
                output.remove(index);
            }
            // A literal's suffix, as in `operator""ms`, stays a token of its own.
            [literal, suffix] if literal.is(TokenKind::String) && suffix.is(TokenKind::Identifier) => {
                output[index] = right;
            }
            _ => {
                let left = self.text(&left);
                let right = self.text(&right);
                self.error(span, format!("`##` cannot join `{left}` and `{right}` into one token"));
            }
        }
    }
}
