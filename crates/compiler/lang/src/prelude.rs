//! The headers that every program starts with, parsed once for many programs.

use std::mem;

use streamlanes_preprocessor::{self as preprocessor, FileInfo, Preprocessor, Token};

use crate::common::*;
use crate::support::WithSupport;
use crate::{Options, Sources};

pub struct Prelude {
    text: preprocessor::Prelude,
    /// Stopped at the end of the prelude, in the first pass over a C++ file. `None` if that has an error.
    parsed: Option<Compiler>,
    /// Taken out of `parsed`.
    tokens: Vec<crate::tokens::Token>,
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
        }
        let is_sound = is_loaded && compiler.at_end() && compiler.errors == 0;
        // A program's own tokens take the place of the end marks.
        compiler.tokens.truncate(compiler.at);
        compiler.is_unit_open = true;
        text.interner = mem::take(&mut compiler.interner);
        text.interner.share();
        Self { text, tokens: mem::take(&mut compiler.tokens), parsed: is_sound.then_some(compiler) }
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
        // The list is long, and should not be moved again to make room. A token may become two.
        let mut tokens = Vec::with_capacity(self.tokens.len() + 2 * rest.len());
        tokens.extend_from_slice(&self.tokens);
        text.tokens.drain(..skipped.len());
        text.follows_prelude = false;
        let mut compiler = parsed.clone();
        compiler.tokens = tokens;
        Some(compiler)
    }
}

fn files(files: &[FileInfo]) -> Vec<ir::File> {
    files.iter().map(|file| ir::File { name: file.name.clone(), built_in: file.built_in }).collect()
}
