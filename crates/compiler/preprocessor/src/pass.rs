//! One run over one unit: the stack of open files, and the tokens that come out.

use crate::definition::{Macro, Macros};
use crate::directive::Conditional;
use crate::lexer::{self, Lexed};
use crate::token::{Kind, Piece, Span, Symbol, Token, TokenKind};
use crate::{MAX_NAME_BYTES, MAX_PROGRAM_TOKENS, MAX_TOKENS, Preprocessor, Unit, look_alike};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use streamlanes_model::{Diagnostic, DiagnosticKind, Level};

pub(crate) struct OpenFile {
    pub id: u32,
    pub lexed: Rc<Lexed>,
    /// Indexes the file's pieces.
    pub next: usize,
    pub conditionals: Vec<Conditional>,
    /// What `#line` adds to `__LINE__`, and the literal that it gave `__FILE__`.
    pub line_shift: i64,
    pub alias: Option<Symbol>,
}

pub(crate) struct Pass<'p, 'a> {
    pub shared: &'p mut Preprocessor<'a>,
    pub files: Vec<OpenFile>,
    /// What comes before the rest of the innermost file, last piece first.
    pub pending: Vec<Piece>,
    pub macros: Macros,
    pub pushed_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    pub included_once: FxHashSet<u32>,
    /// Files that hold nothing once this macro is defined.
    pub guards: FxHashMap<u32, Symbol>,
    pub counter: u32,
    pub nesting: u32,
    pub in_condition: bool,
    pub used_cuda_arch: bool,
    /// Nothing more is read.
    pub stopped: bool,
    pub has_openmp: bool,
    needs_openmp: bool,
    tokens_handled: usize,
}

/// What a pass without options holds at the end of the prelude.
pub(crate) struct Start {
    macros: Macros,
    included_once: FxHashSet<u32>,
    guards: FxHashMap<u32, Symbol>,
    used_cuda_arch: bool,
    tokens_handled: usize,
    pub tokens: Vec<Token>,
}

impl<'p, 'a> Pass<'p, 'a> {
    pub fn new(shared: &'p mut Preprocessor<'a>, has_openmp: bool) -> Self {
        Self {
            shared,
            files: Vec::new(),
            pending: Vec::new(),
            macros: Macros::default(),
            pushed_macros: FxHashMap::default(),
            included_once: FxHashSet::default(),
            guards: FxHashMap::default(),
            counter: 0,
            nesting: 0,
            in_condition: false,
            used_cuda_arch: false,
            stopped: false,
            has_openmp,
            needs_openmp: false,
            tokens_handled: 0,
        }
    }

    /// Also says whether the unit was abandoned, to be run again with OpenMP.
    pub fn run(mut self, name: &str, defines: &[String]) -> (Unit, bool) {
        let main = self.shared.load(name, false);
        if main.is_none() {
            self.shared.report(Diagnostic::error(format!("there is no file named `{name}`")));
        }
        let start = self.shared.start.clone().filter(|_| defines.is_empty() && !self.has_openmp);
        let follows_prelude = start.is_some();
        let mut tokens = Vec::new();
        match start {
            Some(start) => self.resume(&start),
            None => tokens = self.read_prelude(defines),
        }
        let prelude_end = tokens.len();
        self.read(main, &mut tokens);
        let supplements = self.read_supplements(&tokens[prelude_end..]);
        tokens.splice(prelude_end..prelude_end, supplements);
        let last = main.and_then(|file| self.shared.lexed[file as usize].pieces.last());
        let start = Span { file: main.unwrap_or(0), line: 1, column: 1, length: 0 };
        let span = last.map_or(start, |last| last.span);
        tokens.push(Token { kind: TokenKind::End, text: self.shared.known.empty, span, space_before: true });
        (Unit { tokens, follows_prelude, used_cuda_arch: self.used_cuda_arch }, self.needs_openmp)
    }

    pub fn into_start(mut self) -> Start {
        let tokens = self.read_prelude(&[]);
        let Self { macros, included_once, guards, used_cuda_arch, tokens_handled, .. } = self;
        Start { macros, included_once, guards, used_cuda_arch, tokens_handled, tokens }
    }

    fn resume(&mut self, start: &Start) {
        self.macros.clone_from(&start.macros);
        self.included_once.clone_from(&start.included_once);
        self.guards.clone_from(&start.guards);
        self.used_cuda_arch = start.used_cuda_arch;
        self.tokens_handled = start.tokens_handled;
        self.shared.tokens_given += start.tokens.len();
    }

    fn read_prelude(&mut self, defines: &[String]) -> Vec<Token> {
        self.predefine();
        for define in defines {
            self.define_from_option(define);
        }
        let mut tokens = Vec::new();
        for name in ["prelude.h"].into_iter().chain(self.has_openmp.then_some("openmp_runtime.h")) {
            let file = self.shared.load(name, true);
            self.read(file, &mut tokens);
        }
        tokens
    }

    /// The parts of the prelude that few programs need, so that the others do not pay for them.
    fn read_supplements(&mut self, used: &[Token]) -> Vec<Token> {
        let mut seen = FxHashSet::default();
        let names =
            used.iter().filter(|token| token.kind == TokenKind::Identifier && seen.insert(token.text));
        let shared = &self.shared;
        let headers: Vec<_> =
            names.filter_map(|name| shared.sources.supplement(shared.interner.text(name.text))).collect();
        let mut tokens = Vec::new();
        for header in headers {
            let file = self.shared.load(header, true);
            self.read(file, &mut tokens);
        }
        tokens
    }

    fn read(&mut self, file: Option<u32>, tokens: &mut Vec<Token>) {
        let Some(file) = file else { return };
        self.open(file, Span::default());
        while let Some(piece) = self.next_expanded() {
            tokens.extend(self.finish(piece));
        }
    }

    pub fn require_openmp(&mut self) {
        if !self.has_openmp {
            self.needs_openmp = true;
            self.stopped = true;
        }
    }

    pub fn open(&mut self, id: u32, at: Span) {
        let guarded = self.guards.get(&id).is_some_and(|&guard| self.macros.get(guard).is_some());
        if !guarded && !self.included_once.contains(&id) {
            let lexed = self.shared.lexed[id as usize].clone();
            self.charge(lexed.pieces.len(), at);
            self.files.push(OpenFile {
                id,
                lexed,
                next: 0,
                conditionals: Vec::new(),
                line_shift: 0,
                alias: None,
            });
        }
    }

    /// The next piece, unexpanded. `None` ends the unit, or a list that is expanded on its own.
    pub fn next_piece(&mut self) -> Option<Piece> {
        while !self.stopped {
            if let Some(piece) = self.pending.pop() {
                match piece.kind {
                    Kind::MacroEnd => self.macros.entry(piece.text).expanding = false,
                    Kind::Token(TokenKind::End) => {
                        self.pending.push(piece);
                        return None;
                    }
                    _ => return Some(piece),
                }
                continue;
            }
            let file = self.files.last_mut()?;
            match file.lexed.pieces.get(file.next) {
                Some(piece) if piece.starts_line && piece.text == self.shared.known.hash => self.directive(),
                Some(&piece) => {
                    file.next += 1;
                    return Some(piece);
                }
                None => self.close(),
            }
        }
        None
    }

    fn close(&mut self) {
        for conditional in self.files.pop().into_iter().flat_map(|file| file.conditionals) {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
    }

    fn finish(&mut self, piece: Piece) -> Option<Token> {
        let Piece { text, span, space_before, .. } = piece;
        let Kind::Token(kind) = piece.kind else {
            self.error(span, describe_invalid(self.text(&piece)));
            return None;
        };
        self.shared.tokens_given += 1;
        if self.shared.tokens_given > MAX_PROGRAM_TOKENS {
            let millions = MAX_PROGRAM_TOKENS / 1_000_000;
            self.stop(
                Span::default(),
                format!("the files together expand past the limit of {millions} million tokens"),
            );
        } else if kind != TokenKind::String && self.text(&piece).len() > MAX_NAME_BYTES {
            self.stop(
                span,
                format!("this name or number is longer than the limit of {MAX_NAME_BYTES} bytes"),
            );
        }
        Some(match lexer::alternative(self.text(&piece)) {
            Some(text) => Token {
                kind: TokenKind::Punctuator,
                text: self.shared.interner.intern(text),
                span,
                space_before,
            },
            None => Token { kind, text, span, space_before },
        })
    }

    pub fn text(&self, piece: &Piece) -> &str {
        self.shared.interner.text(piece.text)
    }

    /// The pieces of a text that was made up on the way, all at one place.
    pub fn lex_at(&mut self, text: &str, span: Span, built_in: bool) -> Vec<Piece> {
        self.charge(text.len() / 4, span);
        let pieces = lexer::lex(text, span.file, built_in, &mut self.shared.interner).pieces;
        pieces.into_iter().map(|piece| Piece { span, starts_line: false, ..piece }).collect()
    }

    /// Counts work, so that a macro or include that multiplies itself ends in an error.
    pub fn charge(&mut self, tokens: usize, at: Span) {
        self.tokens_handled += tokens;
        if self.tokens_handled > MAX_TOKENS {
            let millions = MAX_TOKENS / 1_000_000;
            self.stop(at, format!("macros and includes expand past the limit of {millions} million tokens"));
        }
    }

    /// Ends the unit because a limit was passed.
    pub fn stop(&mut self, span: Span, message: String) {
        self.report(Diagnostic { kind: DiagnosticKind::Limit, ..self.shared.error_at(span, message) });
        self.stopped = true;
    }

    /// What follows from having stopped is not worth saying.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.shared.report(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(self.shared.error_at(span, message));
    }

    pub fn remark(&mut self, level: Level, span: Span, message: impl Into<String>) {
        self.report(Diagnostic { level, ..self.shared.error_at(span, message) });
    }
}

fn describe_invalid(text: &str) -> String {
    match (text.chars().find_map(look_alike::quote), text.chars().next().unwrap_or(' ')) {
        (Some('"'), _) => "this string has no closing `\"`".into(),
        (Some(_), _) => "this character literal has no closing `'`".into(),
        (None, c) if c.is_ascii_graphic() => format!("stray `{c}` in the program"),
        (None, c) if c.is_control() => {
            format!("stray control character U+{:04X} in the program", u32::from(c))
        }
        (None, c) => format!("stray `{c}` (U+{:04X}) in the program", u32::from(c)),
    }
}
