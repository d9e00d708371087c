//! Finds the file that an `#include` means.

use crate::directive::line_at;
use crate::pass::Pass;
use crate::token::{Interner, Piece, Span, TokenKind, spell};
use crate::{MAX_FILE_BYTES, MAX_INCLUDE_DEPTH, lexer};
use streamlanes_model::{Diagnostic, DiagnosticKind, Level, SourceFile};

/// What looking a header up costs, in tokens.
const LOOKUP_COST: usize = 200;
/// No longer name is taken for a misspelling.
const LONGEST_SLIP: usize = 64;

/// With forward slashes, and without `.` or any `..` that can be resolved.
pub fn normalize_path(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split(['/', '\\']).enumerate() {
        match part {
            ".." if parts.last().is_some_and(|&last| !matches!(last, ".." | "")) => {
                parts.truncate(parts.len() - 1)
            }
            "." => {}
            "" if index > 0 => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The path of `name` when it is looked for in the folder of `file`.
pub fn beside(file: &str, name: &str) -> String {
    normalize_path(&if name.starts_with('/') { name.into() } else { format!("{file}/../{name}") })
}

/// Every name that a text may include, whichever branches are taken: those in its `#include` lines,
/// and those that a macro stands for if it includes through a macro.
pub fn included_names(text: &str) -> Vec<String> {
    if text.len() > MAX_FILE_BYTES {
        return Vec::new();
    }
    let mut interner = Interner::default();
    let lexed = lexer::lex(text, 0, false, &mut interner);
    let operands = |directive: &'static str| {
        let lines = lexed.directives.iter().map(|&start| line_at(&lexed.pieces, start));
        let interner = &interner;
        lines
            .filter(move |line| line.len() > 2 && interner.text(line[1].text) == directive)
            .map(|line| &line[2..])
    };
    let computed = operands("include").any(|rest| rest[0].is(TokenKind::Identifier));
    let defined = operands("define").filter(|_| computed).map(|rest| &rest[1..]);
    operands("include").chain(defined).filter_map(|rest| Some(Header::read(rest, &interner)?.name)).collect()
}

/// The files to compile: those named as sources, except any that another file includes, as
/// `#include "kernel.cu"` does.
pub fn translation_units(files: &[SourceFile]) -> Vec<String> {
    let is_source = |file: &&SourceFile| {
        let extension = file.name.rsplit_once('.').map_or("", |(_, extension)| extension);
        ["cu", "cpp", "cc", "cxx", "c"].iter().any(|source| source.eq_ignore_ascii_case(extension))
    };
    let mut sources: Vec<&str> = files.iter().filter(is_source).map(|file| file.name.as_str()).collect();
    for file in files {
        if sources.len() < 2 {
            break;
        }
        for name in included_names(&file.text) {
            let path = beside(&file.name, &name);
            let exact = sources.iter().position(|&source| source == path);
            let loose = || sources.iter().position(|&source| last_component(source) == last_component(&name));
            if let Some(index) = exact.or_else(loose).filter(|&index| sources[index] != file.name) {
                sources.remove(index);
            }
        }
    }
    sources.into_iter().map(String::from).collect()
}

/// The candidate that `word` most likely misspells.
pub(crate) fn near_miss<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = Some(word.to_lowercase()).filter(|word| word.len() <= LONGEST_SLIP)?;
    let distance =
        |candidate: &T| strsim::osa_distance(&word, &last_component(candidate.as_ref()).to_lowercase());
    candidates.into_iter().min_by_key(distance).filter(|best| distance(best) <= (word.len() / 3).clamp(1, 2))
}

fn last_component(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

struct Header {
    name: String,
    angled: bool,
    span: Span,
}

impl Header {
    fn read(line: &[Piece], interner: &Interner) -> Option<Self> {
        let first = line.first()?;
        let (name, angled, last) = match interner.text(first.text) {
            "<" => {
                let close = line.iter().position(|piece| interner.text(piece.text) == ">")?;
                (spell(&line[1..close], interner), true, line[close])
            }
            text => (text.strip_prefix('"')?.strip_suffix('"')?.into(), false, *first),
        };
        Some(Self { name: normalize_path(name.trim()), angled, span: first.span.through(last.span) })
    }
}

impl Pass<'_, '_> {
    /// `#include_next` looks only among the built-in headers, which come last on the search path.
    pub fn include(&mut self, line: &[Piece], at: Span, next: bool) {
        let Some(header) = self.header(line, at) else { return };
        let Some(file) = self.find(&header, next) else { return self.report_missing(&header) };
        if header.name == "omp.h" && !line[0].built_in {
            self.require_openmp();
        }
        if self.files.len() == MAX_INCLUDE_DEPTH {
            let message = format!(
                "includes are nested past the limit of {MAX_INCLUDE_DEPTH}; `{}` may need `#pragma once`",
                header.name
            );
            return self.stop(header.span, message);
        }
        self.open(file, header.span);
    }

    pub fn has_include(&mut self, argument: &[Piece], at: Span) -> bool {
        self.header(argument, at).and_then(|header| self.find(&header, false)).is_some()
    }

    fn header(&mut self, line: &[Piece], at: Span) -> Option<Header> {
        self.charge(LOOKUP_COST, at);
        let header = Header::read(line, &self.shared.interner)
            .or_else(|| Header::read(&self.expand_list(line, at), &self.shared.interner));
        if header.is_none() {
            self.error(at, "expected the name of a header, as in `<stdio.h>` or `\"common.h\"`");
        }
        header
    }

    /// Files dropped into the page have lost their folders, so a last component is enough.
    fn find(&mut self, header: &Header, only_built_in: bool) -> Option<u32> {
        let name = header.name.as_str();
        let short = last_component(name);
        let includer = self.files.last().map(|file| self.shared.files[file.id as usize].clone())?;
        if only_built_in || includer.built_in {
            return self
                .shared
                .load(name, true)
                .or_else(|| self.shared.load(&beside(&includer.name, name), true));
        }
        // The samples' helper headers are no system headers: a user's own copy comes first.
        let is_helper = short.starts_with("helper_");
        // Projects carry copies of NVTX's own header, which needs more of NVTX than is supplied.
        let is_system = header.angled && !is_helper || short == "nvtx3.hpp";
        if let Some(system) = is_system.then(|| self.shared.load(name, true)).flatten() {
            return Some(system);
        }
        let exact =
            self.shared.load(&beside(&includer.name, name), false).or_else(|| self.shared.load(name, false));
        if exact.is_some() {
            return exact;
        }
        let ending = format!("/{name}");
        let is_system = self.shared.sources.unsupported(name).is_some();
        self.user_file(|other| other.ends_with(&ending))
            .or_else(|| self.shared.load(name, true))
            .or_else(|| {
                self.user_file(|other| !is_system && other != includer.name && last_component(other) == short)
            })
            .or_else(|| is_helper.then(|| self.shared.load(short, true)).flatten())
            .or_else(|| {
                let file = self.user_file(|other| {
                    !is_system && other != includer.name && last_component(other).eq_ignore_ascii_case(short)
                })?;
                let found = &self.shared.files[file as usize].name;
                let message = format!("`{name}` was read as `{found}`, as on a system that ignores case");
                self.remark(Level::Note, header.span, message);
                Some(file)
            })
    }

    fn user_file(&mut self, matches: impl Fn(&str) -> bool) -> Option<u32> {
        let name = self.shared.sources.user_file_names().into_iter().find(|name| matches(name))?;
        self.shared.load(&name, false)
    }

    fn report_missing(&mut self, header: &Header) {
        let name = &header.name;
        let sources = self.shared.sources;
        if let Some(library) = sources.unsupported(name) {
            let message = format!("`{name}` is for {library}, which Streamlanes does not support");
            let kind = DiagnosticKind::Unsupported;
            return self.report(Diagnostic { kind, ..self.shared.error_at(header.span, message) });
        }
        let mut others = sources.user_file_names();
        others.retain(|other| {
            self.shared.files.get(header.span.file as usize).is_none_or(|own| own.name != *other)
        });
        let meant = near_miss(last_component(name), others)
            .or_else(|| misspellings(name).into_iter().find(|name| sources.built_in(name).is_some()));
        let help = meant.map_or_else(
            || "it is not one of the built-in headers; supply it along with your other files".into(),
            |meant| format!("did you mean `{meant}`?"),
        );
        let error = self.shared.error_at(header.span, format!("cannot find the header `{name}`"));
        self.report(Diagnostic { help: Some(help), ..error });
    }
}

/// The names that lie one slip away from `name`.
fn misspellings(name: &str) -> Vec<String> {
    if !name.is_ascii() || name.len() > LONGEST_SLIP {
        return Vec::new();
    }
    let name = name.to_ascii_lowercase();
    let mut names = vec![name.clone(), format!("{name}.h"), name.trim_end_matches(".h").into()];
    for at in 0..=name.len() {
        let (before, after) = name.split_at(at);
        let (first, rest) = after.split_at(after.len().min(1));
        let (second, tail) = rest.split_at(rest.len().min(1));
        names.extend([format!("{before}{second}{first}{tail}"), format!("{before}{rest}")]);
        for letter in ('a'..='z').chain(['_', '.', '/']) {
            names.extend([format!("{before}{letter}{after}"), format!("{before}{letter}{rest}")]);
        }
    }
    names
}
