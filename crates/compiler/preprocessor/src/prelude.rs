//! The built-in `prelude.h`, read once for many programs. It is most of the work for a short one.

use crate::pass::{Pass, Start};
use crate::{FileInfo, Interner, Preprocessor, Sources, Token, lexer::Lexed};
use std::rc::Rc;

pub struct Prelude {
    /// Symbols may be added to it, which every later preprocessor then knows.
    pub interner: Interner,
    pub files: Vec<FileInfo>,
    lexed: Vec<Rc<Lexed>>,
    start: Rc<Start>,
}

impl Prelude {
    pub fn read(sources: &dyn Sources) -> Self {
        let mut shared = Preprocessor::new(sources, Interner::default());
        // A span with no place names file 0, so that number is kept for the user's first file.
        shared.files.push(FileInfo { name: String::new(), built_in: false });
        shared.lexed.push(Rc::default());
        let start = Rc::new(Pass::new(&mut shared, false).into_start());
        Self { interner: shared.interner, files: shared.files, lexed: shared.lexed, start }
    }

    /// What a unit starts with, unless its options change that.
    pub fn tokens(&self) -> &[Token] {
        &self.start.tokens
    }

    /// `sources` must have the same built-in headers as those that this was read from.
    pub fn preprocessor<'a>(&self, sources: &'a dyn Sources) -> Preprocessor<'a> {
        Preprocessor {
            files: self.files.clone(),
            lexed: self.lexed.clone(),
            start: Some(self.start.clone()),
            is_first_file_vacant: true,
            ..Preprocessor::new(sources, self.interner.clone())
        }
    }
}
