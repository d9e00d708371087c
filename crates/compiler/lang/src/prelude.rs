//! The headers that every program starts with, parsed once for many programs.

use std::{cell::Cell, mem};

use streamlanes_preprocessor::{self as preprocessor, FileInfo, Preprocessor, Token};

use crate::common::*;
use crate::support::WithSupport;
use crate::{Options, Sources};

/// A function in `prelude.h`.
const COMMON_CALLS: &str = "__sl_common_calls";

pub struct Prelude {
    text: preprocessor::Prelude,
    /// Stopped at the end of the prelude, in the first pass over a C++ file. `None` if that has an error.
    parsed: Option<Compiler>,
    /// Taken out of `parsed`.
    tokens: Vec<crate::tokens::Token>,
    /// The start of `tokens`, from the last compilation. Copying them all is much of the time of a short one.
    spare: Cell<Vec<crate::tokens::Token>>,
}

impl Prelude {
    pub fn read(sources: &dyn Sources) -> Self {
        let mut text = preprocessor::Prelude::read(&WithSupport { sources, has_device_runtime: false });
        let interner = mem::take(&mut text.interner);
        let mut compiler = Compiler::new(interner, files(&text.files), Vec::new(), Options::default());
        compiler.open_unit(Unit::default());
        let is_loaded = compiler.load_tokens(text.tokens()).is_ok();
        if is_loaded {
            compiler.declarations();
            compile_common_calls(&mut compiler);
        }
        let is_sound = is_loaded && compiler.at_end() && compiler.errors == 0;
        debug_assert!(is_sound, "{:?}", compiler.diagnostics);
        debug_assert!(compiler.functions.iter().all(|it| !it.is_needed), "the linker would not see it");
        // A program's own tokens take the place of the end marks.
        compiler.tokens.truncate(compiler.at);
        compiler.is_unit_open = true;
        text.interner = mem::take(&mut compiler.interner);
        text.interner.share();
        compiler.share_tables();
        let tokens = mem::take(&mut compiler.tokens);
        Self { text, tokens, spare: Cell::default(), parsed: is_sound.then_some(compiler) }
    }

    pub(crate) fn preprocessor<'a>(&self, sources: &'a dyn Sources) -> Preprocessor<'a> {
        self.text.preprocessor(sources)
    }

    /// A compiler for these passes. The tokens that it has parsed already are taken out of the first.
    pub(crate) fn compiler(
        &self,
        passes: &mut [(Unit, preprocessor::Unit)],
        preprocessor: Preprocessor,
        options: &Options,
    ) -> Compiler {
        let Preprocessor { interner, files: file_infos, diagnostics, .. } = preprocessor;
        let files = files(&file_infos);
        let options = options.clone();
        let Some(mut compiler) = passes.first_mut().and_then(|(unit, text)| self.resume(*unit, text)) else {
            return Compiler::new(interner, files, diagnostics, options);
        };
        compiler.interner = interner;
        compiler.files = files;
        compiler.diagnostics = diagnostics;
        compiler.options = options;
        compiler
    }

    /// All the tokens that are left to parse.
    pub(crate) fn tokens(&self, text: preprocessor::Unit) -> Vec<Token> {
        if text.follows_prelude { [self.text.tokens(), &text.tokens].concat() } else { text.tokens }
    }

    /// `None` for C, and where a macro from the options has changed the prelude.
    fn resume(&self, unit: Unit, text: &mut preprocessor::Unit) -> Option<Compiler> {
        let parsed = self.parsed.as_ref().filter(|parsed| parsed.unit == unit)?;
        let skipped = if text.follows_prelude { &[] } else { self.text.tokens() };
        // An empty file has only its end mark, which the parser cannot start on.
        let rest = text.tokens.strip_prefix(skipped).filter(|rest| rest.len() > 1)?;
        let mut tokens = self.spare.take();
        // The list is long, and should not be moved again as it grows. A token may become two.
        tokens.reserve(self.tokens.len() - tokens.len() + 2 * rest.len());
        tokens.extend_from_slice(&self.tokens[tokens.len()..]);
        text.tokens.drain(..skipped.len());
        text.follows_prelude = false;
        let mut compiler = parsed.clone();
        compiler.tokens = tokens;
        compiler.prelude_tokens = self.tokens.len();
        Some(compiler)
    }

    /// Keeps the prelude's tokens from a compiler that is done.
    pub(crate) fn reclaim(&self, compiler: &mut Compiler) {
        let mut tokens = mem::take(&mut compiler.tokens);
        tokens.truncate(compiler.prelude_tokens);
        tokens.shrink_to(4 * self.tokens.len());
        self.spare.set(tokens);
    }
}

/// Parses the bodies that nearly every program needs, without making them part of any.
fn compile_common_calls(compiler: &mut Compiler) {
    let name = compiler.intern(COMMON_CALLS);
    let found = compiler.lookup_in(compiler.global, name);
    let mut pending: Vec<_> = found.iter().filter_map(|entity| compiler.function_of(entity)).collect();
    while let Some(function) = pending.pop() {
        if compiler[function].progress == Progress::NotStarted {
            compiler.compile_function(function);
            pending.extend(&compiler[function].uses);
        }
    }
}

fn files(files: &[FileInfo]) -> Vec<ir::File> {
    files.iter().map(|file| ir::File { name: file.name.clone(), built_in: file.built_in }).collect()
}
