//! Source text to preprocessed CUDA C++ tokens.
//!
//! It follows C++17 and GCC, with one difference: a user's macro is not expanded within a built-in
//! header unless such a header defines or tests that name. So `#define size 64` cannot break
//! `<vector>`, and the headers can use readable names.

mod condition;
mod definition;
mod directive;
mod expand;
mod include;
mod lexer;
mod lines;
mod look_alike;
pub mod outline;
mod pass;
mod pragma;
mod prelude;
mod special;
mod substitute;
mod token;

pub use include::{beside, included_names, normalize_path, translation_units};
pub use prelude::Prelude;
pub use token::{Interner, Span, Symbol, Token, TokenKind};

use lexer::Lexed;
use pass::{Pass, Start};
use std::rc::Rc;
use streamlanes_model::{Diagnostic, DiagnosticKind, Level};
use token::Known;

pub const MAX_FILE_BYTES: usize = 8 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// Of macro calls within arguments, and of parentheses in `#if`.
pub const MAX_NESTING: u32 = 128;
/// Of tokens read from files or made by macros, for one unit.
pub const MAX_TOKENS: usize = 8_000_000;
/// Of the tokens that all units give together.
const MAX_PROGRAM_TOKENS: usize = 16_000_000;
const MAX_NAME_BYTES: usize = 4096;
const MAX_DIAGNOSTICS: usize = 100;

/// Where files come from. Nothing else can be included.
pub trait Sources {
    /// The user's file of exactly this name.
    fn user_file(&self, name: &str) -> Option<String>;
    fn built_in(&self, name: &str) -> Option<&'static str>;
    /// The library that a header belongs to, if it is one that cannot be run: "Thrust".
    fn unsupported(&self, header: &str) -> Option<&'static str>;
    fn user_file_names(&self) -> Vec<String>;
    /// The built-in header that joins the prelude in a unit that uses this name. It can define no macro.
    fn supplement(&self, _name: &str) -> Option<&'static str> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    pub name: String,
    pub built_in: bool,
}

/// One source file with all that it includes.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The last is a [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// The unit starts with the [`Prelude::tokens`], which are left out of `tokens`.
    pub follows_prelude: bool,
    /// `__CUDA_ARCH__` was tested or used, so device code needs a run with it defined.
    pub used_cuda_arch: bool,
}

/// Its runs share symbols, file numbers and diagnostics, and split each file into tokens once.
pub struct Preprocessor<'a> {
    pub interner: Interner,
    pub files: Vec<FileInfo>,
    pub diagnostics: Vec<Diagnostic>,
    sources: &'a dyn Sources,
    /// One for each of `files`.
    lexed: Vec<Rc<Lexed>>,
    known: Known,
    tokens_given: usize,
    /// Set if the prelude has been read beforehand.
    start: Option<Rc<Start>>,
    is_first_file_vacant: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(sources: &'a dyn Sources, mut interner: Interner) -> Self {
        let known = Known::new(&mut interner);
        Self {
            interner,
            files: Vec::new(),
            diagnostics: Vec::new(),
            sources,
            lexed: Vec::new(),
            known,
            tokens_given: 0,
            start: None,
            is_first_file_vacant: false,
        }
    }

    /// Preprocesses the built-in `prelude.h` and then the user's `file`. Each of `defines` is
    /// `NAME` or `NAME=VALUE`.
    pub fn run(&mut self, file: &str, defines: &[String]) -> Unit {
        let (unit, needs_openmp) = Pass::new(self, false).run(file, defines);
        // The OpenMP runtime must come before the code that turns out to need it.
        if needs_openmp { Pass::new(self, true).run(file, defines).0 } else { unit }
    }

    /// An error at this place, not yet reported.
    pub fn error_at(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(message);
        match self.files.get(span.file as usize) {
            Some(file) if span.line > 0 => {
                let Span { line, column, length, .. } = span;
                Diagnostic { file: file.name.clone(), line, column, length, ..error }
            }
            _ => error,
        }
    }

    /// Each thing is said once, however many runs meet it. Warnings never crowd out errors.
    fn report(&mut self, diagnostic: Diagnostic) {
        let alike = self.diagnostics.iter().filter(|said| said.level == diagnostic.level).count();
        let is_within_limit = alike < MAX_DIAGNOSTICS || diagnostic.kind == DiagnosticKind::Limit;
        if is_within_limit && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// The number of a file, which is read on first use.
    fn load(&mut self, name: &str, built_in: bool) -> Option<u32> {
        if let Some(index) = self.files.iter().position(|file| file.built_in == built_in && file.name == name)
        {
            return Some(index as u32);
        }
        let mut text =
            if built_in { self.sources.built_in(name)?.into() } else { self.sources.user_file(name)? };
        let file = self.number(FileInfo { name: name.into(), built_in });
        let refusal = if text.len() > MAX_FILE_BYTES {
            Some((
                DiagnosticKind::Limit,
                format!("this file is over the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ))
        } else {
            text.contains('\0')
                .then(|| (DiagnosticKind::General, "this is a binary file, not source text".into()))
        };
        if let Some((kind, message)) = refusal {
            self.report(Diagnostic { kind, file: name.into(), ..Diagnostic::error(message) });
            text.clear();
        }
        let lexed = lexer::lex(&text, file, built_in, &mut self.interner);
        for &(kind, span) in &lexed.look_alikes {
            self.report(Diagnostic { level: Level::Note, ..self.error_at(span, kind.note()) });
        }
        if let Some(span) = lexed.unclosed_comment {
            self.report(self.error_at(span, "this comment has no closing `*/`"));
        }
        self.lexed[file as usize] = Rc::new(lexed);
        Some(file)
    }

    fn number(&mut self, file: FileInfo) -> u32 {
        if !file.built_in && std::mem::take(&mut self.is_first_file_vacant) {
            self.files[0] = file;
            return 0;
        }
        self.files.push(file);
        self.lexed.push(Rc::default());
        self.files.len() as u32 - 1
    }
}
