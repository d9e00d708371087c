//! The macros that the preprocessor itself defines.

use crate::definition::Macro;
use crate::pass::Pass;
use crate::substitute::quoted;
use crate::token::{Piece, Span};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(crate) enum Special {
    File,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    HasInclude,
    /// Asks after an extension. The answer is no, so that programs take their portable branch.
    HasExtension,
}

const SPECIALS: [(&str, Special); 13] = [
    ("__FILE__", Special::File),
    ("__BASE_FILE__", Special::BaseFile),
    ("__LINE__", Special::Line),
    ("__COUNTER__", Special::Counter),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("_Pragma(...)", Special::Pragma),
    ("__has_include(...)", Special::HasInclude),
    ("__has_include_next(...)", Special::HasExtension),
    ("__has_attribute(...)", Special::HasExtension),
    ("__has_cpp_attribute(...)", Special::HasExtension),
    ("__has_builtin(...)", Special::HasExtension),
    ("__has_feature(...)", Special::HasExtension),
    ("__has_extension(...)", Special::HasExtension),
];

/// The date is fixed, since a run depends on nothing but its job.
const CONSTANTS: [&str; 6] = [
    "__cplusplus 201703L",
    "__STDC__ 1",
    "__STDC_HOSTED__ 1",
    "__DATE__ \"Jan  1 2025\"",
    "__TIME__ \"00:00:00\"",
    "__TIMESTAMP__ \"Wed Jan  1 00:00:00 2025\"",
];

impl Pass<'_, '_> {
    pub fn predefine(&mut self) {
        for constant in CONSTANTS.into_iter().chain(self.has_openmp.then_some("_OPENMP 201511")) {
            let line = self.lex_at(constant, Span::default(), true);
            self.define(&line, Span::default());
        }
        for (signature, special) in SPECIALS {
            let name = signature.trim_end_matches("(...)");
            let variadic = name != signature;
            let parameters = variadic.then(|| vec![self.shared.known.va_args]);
            let definition =
                Macro { parameters, variadic, body: Vec::new(), built_in: true, special: Some(special) };
            let name = self.shared.interner.intern(name);
            self.macros.entry(name).definition = Some(Rc::new(definition));
        }
    }

    pub fn expand_special(&mut self, special: Special, name: Piece, arguments: &[Vec<Piece>]) -> Vec<Piece> {
        let argument = arguments.first().map_or(&[][..], Vec::as_slice);
        let file = self.files.last();
        let file_name = |id: u32| quoted(self.shared.files.get(id as usize).map_or("", |file| &file.name));
        let text = match special {
            Special::File => match file.and_then(|file| file.alias) {
                Some(alias) => self.shared.interner.text(alias).into(),
                None => file_name(name.span.file),
            },
            Special::BaseFile => file_name(self.files.first().map_or(name.span.file, |file| file.id)),
            Special::Line => (i64::from(name.span.line) + file.map_or(0, |file| file.line_shift)).to_string(),
            Special::Counter => {
                self.counter += 1;
                (self.counter - 1).to_string()
            }
            Special::IncludeLevel => self.files.len().saturating_sub(1).to_string(),
            Special::Pragma => return self.pragma_operator(argument, name.span),
            Special::HasInclude => u8::from(self.has_include(argument, name.span)).to_string(),
            Special::HasExtension => "0".into(),
        };
        self.lex_at(&text, name.span, true)
    }
}
