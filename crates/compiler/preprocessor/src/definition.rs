//! Macro definitions: reading them, and the table that holds them.

use crate::pass::Pass;
use crate::special::Special;
use crate::token::{Piece, Span, Symbol, TokenKind, spell};
use std::rc::Rc;
use streamlanes_model::{Diagnostic, Level};

const MAX_PARAMETERS: usize = 256;

#[derive(Default)]
pub(crate) struct Macro {
    /// `None` for a macro without parentheses.
    pub parameters: Option<Vec<Symbol>>,
    /// The last parameter takes all further arguments.
    pub variadic: bool,
    pub body: Vec<Piece>,
    pub built_in: bool,
    pub special: Option<Special>,
}

impl Macro {
    pub fn parameter(&self, piece: &Piece) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == piece.text)
    }

    fn same_as(&self, other: &Self) -> bool {
        self.parameters == other.parameters
            && self.body.iter().map(|piece| piece.text).eq(other.body.iter().map(|piece| piece.text))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub definition: Option<Rc<Macro>>,
    pub expanding: bool,
    /// A built-in header defined or tested the name, so a user's definition counts there too.
    pub known_to_headers: bool,
}

/// Indexed by symbol, since every name in the program is looked up.
#[derive(Clone, Default)]
pub(crate) struct Macros(Vec<Entry>);

impl Macros {
    pub fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.0.get(name.index())?.definition.as_ref()
    }

    pub fn entry(&mut self, name: Symbol) -> &mut Entry {
        if name.index() >= self.0.len() {
            self.0.resize(name.index() + 1, Entry::default());
        }
        &mut self.0[name.index()]
    }
}

impl Pass<'_, '_> {
    /// The name that starts the rest of a directive's line.
    pub fn macro_name(&mut self, line: &[Piece], at: Span) -> Option<Piece> {
        let name = line.first().filter(|name| name.is(TokenKind::Identifier));
        match name {
            Some(name) => self.macros.entry(name.text).known_to_headers |= name.built_in,
            None => self.error(line.first().map_or(at, |piece| piece.span), "expected the name of a macro"),
        }
        name.copied()
    }

    pub fn is_defined(&mut self, line: &[Piece], at: Span) -> bool {
        self.macro_name(line, at).is_some_and(|name| {
            self.used_cuda_arch |= name.text == self.shared.known.cuda_arch;
            self.macros.get(name.text).is_some()
        })
    }

    pub fn define_from_option(&mut self, option: &str) {
        let (name, value) = option.split_once('=').unwrap_or((option, "1"));
        let line = self.lex_at(&format!("{name} {value}"), Span::default(), false);
        if name.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.define(&line, Span::default());
        } else {
            self.report(Diagnostic::error(format!("the definition `{option}` must be NAME or NAME=VALUE")));
        }
    }

    pub fn define(&mut self, line: &[Piece], at: Span) {
        let Some(name) = self.macro_name(line, at) else { return };
        let definition = match self.read_definition(name, &line[1..]) {
            Ok(definition) => definition,
            Err((span, message)) => return self.error(span, message),
        };
        if let Some(old) = self.macros.get(name.text)
            && !(old.built_in || definition.built_in || old.same_as(&definition))
        {
            let was = spell(&old.body, &self.shared.interner);
            let message = format!("`{}` is defined again; it was `{was}`", self.text(&name));
            self.remark(Level::Warning, name.span, message);
        }
        self.macros.entry(name.text).definition = Some(Rc::new(definition));
    }

    fn read_definition(&self, name: Piece, rest: &[Piece]) -> Result<Macro, (Span, String)> {
        let known = &self.shared.known;
        if name.text == known.defined {
            return Err((name.span, "`defined` cannot be the name of a macro".into()));
        }
        let mut definition = Macro { built_in: name.built_in, ..Macro::default() };
        let mut body = rest;
        if let Some(open) = rest.first().filter(|open| open.text == known.open && !open.space_before) {
            let close = rest.iter().position(|piece| piece.text == known.close);
            let close = close.ok_or((open.span, "this parameter list has no closing `)`".into()))?;
            self.read_parameters(&rest[1..close], open.span, &mut definition)?;
            body = &rest[close + 1..];
        }
        if let Some(paste) = body.first().into_iter().chain(body.last()).find(|end| end.text == known.paste) {
            return Err((paste.span, "`##` needs something to join on both sides".into()));
        }
        let is_operand = |next: &Piece| definition.parameter(next).is_some() || next.text == known.va_opt;
        for (index, piece) in body.iter().enumerate() {
            let stringifies = piece.text == known.hash && definition.parameters.is_some();
            if stringifies && !body.get(index + 1).is_some_and(is_operand) {
                return Err((piece.span, "`#` must be followed by a parameter of the macro".into()));
            }
        }
        Ok(Macro { body: body.to_vec(), ..definition })
    }

    fn read_parameters(
        &self,
        list: &[Piece],
        at: Span,
        definition: &mut Macro,
    ) -> Result<(), (Span, String)> {
        let known = &self.shared.known;
        let mut names = Vec::new();
        for parameter in list.split(|piece| piece.text == known.comma).filter(|_| !list.is_empty()) {
            let span = parameter.first().map_or(at, |piece| piece.span);
            if definition.variadic {
                return Err((span, "`...` must be the last parameter".into()));
            }
            definition.variadic = parameter.last().is_some_and(|last| last.text == known.ellipsis);
            let name = match &parameter[..parameter.len() - usize::from(definition.variadic)] {
                [] if definition.variadic => known.va_args,
                [name] if name.is(TokenKind::Identifier) => name.text,
                _ => return Err((span, "each parameter of a macro must be one name, without a type".into())),
            };
            if names.contains(&name) {
                return Err((
                    span,
                    format!("the parameter `{}` appears twice", self.shared.interner.text(name)),
                ));
            }
            if names.len() == MAX_PARAMETERS {
                return Err((span, format!("a macro can have at most {MAX_PARAMETERS} parameters")));
            }
            names.push(name);
        }
        definition.parameters = Some(names);
        Ok(())
    }
}
