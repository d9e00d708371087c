//! Tokens, their places and their interned spellings.

use rustc_hash::FxHashMap;
use std::rc::Rc;

/// An interned spelling. Equal texts have equal symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// The earliest symbols, which clones have in common.
    shared: Rc<Symbols>,
    own: Symbols,
}

#[derive(Clone, Debug, Default)]
struct Symbols {
    by_text: FxHashMap<Rc<str>, Symbol>,
    texts: Vec<Rc<str>>,
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| {
            let symbol = Symbol((self.shared.texts.len() + self.own.texts.len()) as u32);
            let text: Rc<str> = text.into();
            self.own.texts.push(text.clone());
            self.own.by_text.insert(text, symbol);
            symbol
        })
    }

    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.shared.by_text.get(text).or_else(|| self.own.by_text.get(text)).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let shared = &self.shared.texts;
        shared.get(symbol.index()).unwrap_or_else(|| &self.own.texts[symbol.index() - shared.len()])
    }

    /// Makes the symbols so far cost nothing to clone.
    pub fn share(&mut self) {
        let shared = Rc::make_mut(&mut self.shared);
        let own = std::mem::take(&mut self.own);
        shared.by_text.extend(own.by_text);
        shared.texts.extend(own.texts);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Symbol,
    pub span: Span,
    pub space_before: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too.
    Identifier,
    /// As spelled, with any digit separators and suffix.
    Number,
    /// As spelled, with its prefix and quotes, as is a `String`.
    Char,
    String,
    /// The longest that fits, so `<<<` is `<<` and then `<`.
    Punctuator,
    /// Opens `#pragma omp` or `#pragma pack`; that word and the rest of the line follow.
    PragmaStart,
    PragmaEnd,
    End,
}

/// A token from a macro's body has the span of the outermost use; arguments keep their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// Indexes [`Preprocessor::files`](crate::Preprocessor::files).
    pub file: u32,
    /// Counts from 1, whatever `#line` says, so that an editor can show the place.
    pub line: u32,
    /// Counts characters from 1.
    pub column: u32,
    pub length: u32,
}

impl Span {
    /// From the start of this span to the end of `last`, if they share a line.
    pub fn through(self, last: Self) -> Self {
        let follows = (self.file, self.line) == (last.file, last.line) && last.column >= self.column;
        if follows { Self { length: last.column + last.length - self.column, ..self } } else { self }
    }
}

/// A token on its way through the preprocessor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub kind: Kind,
    pub text: Symbol,
    pub span: Span,
    pub space_before: bool,
    pub starts_line: bool,
    /// It named a macro within that macro's own expansion, and never expands.
    pub frozen: bool,
    /// It was written in a built-in header.
    pub built_in: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Token(TokenKind),
    /// A stray character or an unclosed literal: an error only if it reaches the output.
    Invalid,
    /// Follows the expansion of the macro that `text` names.
    MacroEnd,
}

impl Piece {
    pub fn new(kind: TokenKind, text: Symbol, span: Span) -> Self {
        let kind = Kind::Token(kind);
        Self { kind, text, span, space_before: false, starts_line: false, frozen: false, built_in: false }
    }

    pub fn is(&self, kind: TokenKind) -> bool {
        matches!(self.kind, Kind::Token(own) if own as u8 == kind as u8)
    }
}

/// The pieces as text, with one space wherever there was any.
pub(crate) fn spell(pieces: &[Piece], interner: &Interner) -> String {
    let mut text = String::new();
    for piece in pieces {
        if piece.space_before && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(interner.text(piece.text));
    }
    text
}

/// Symbols that the preprocessor compares against often.
pub(crate) struct Known {
    pub empty: Symbol,
    pub hash: Symbol,
    pub paste: Symbol,
    pub open: Symbol,
    pub close: Symbol,
    pub comma: Symbol,
    pub ellipsis: Symbol,
    pub defined: Symbol,
    pub va_args: Symbol,
    pub va_opt: Symbol,
    pub cuda_arch: Symbol,
}

impl Known {
    pub fn new(interner: &mut Interner) -> Self {
        Self {
            empty: interner.intern(""),
            hash: interner.intern("#"),
            paste: interner.intern("##"),
            open: interner.intern("("),
            close: interner.intern(")"),
            comma: interner.intern(","),
            ellipsis: interner.intern("..."),
            defined: interner.intern("defined"),
            va_args: interner.intern("__VA_ARGS__"),
            va_opt: interner.intern("__VA_OPT__"),
            cuda_arch: interner.intern("__CUDA_ARCH__"),
        }
    }
}
