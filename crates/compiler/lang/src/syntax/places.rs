//! Where the parser's tokens stand in the user's text.

use std::ops::Range;

use streamlanes_preprocessor::outline::{self, SourceToken};
use streamlanes_syntax::{Directive, File};

use crate::Sources;
use crate::common::*;

#[derive(Clone)]
pub struct Place {
    pub file: usize,
    /// For a token from a macro's body, those of the macro's whole use.
    pub bytes: Range<usize>,
    pub is_expanded: bool,
}

/// One of the user's files.
pub struct Text {
    pub file: File,
    line_starts: Vec<usize>,
    tokens: Vec<SourceToken>,
}

impl Text {
    fn new(name: String, text: String) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let line_starts = [first].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let tokens = outline::tokens(&text);
        Self { file: File { name, text, directives: directives(&tokens) }, line_starts, tokens }
    }

    pub fn line_of(&self, byte: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }

    pub fn end_of_token_before(&self, byte: usize) -> usize {
        self.tokens[..self.tokens.partition_point(|token| token.bytes.start < byte)]
            .last()
            .map_or(0, |it| it.bytes.end)
    }

    /// Indexes `tokens`.
    fn token_at(&self, line: u32, column: u32) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)?;
        let (offset, _) = self.file.text[start..].char_indices().nth(column.checked_sub(1)? as usize)?;
        self.tokens.binary_search_by_key(&(start + offset), |token| token.bytes.start).ok()
    }

    fn closer(&self, opener: usize) -> Option<&SourceToken> {
        let mut depth = 0;
        self.tokens[opener..].iter().find(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth == 0
        })
    }
}

fn directives(tokens: &[SourceToken]) -> Vec<Directive> {
    let mut depth = 0u32;
    let directive = |line: &[SourceToken]| {
        let words: Vec<String> = line[1..].iter().map(|token| token.text.clone()).collect();
        match words.first().map(String::as_str) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth = depth.saturating_sub(1),
            _ => {}
        }
        Directive {
            bytes: line[0].bytes.start..line[line.len() - 1].bytes.end,
            words,
            is_conditional: depth > 0,
        }
    };
    tokens.chunk_by(|_, next| !next.starts_line).filter(|line| line[0].in_directive).map(directive).collect()
}

impl Compiler {
    /// The user's files, and the place of each token that stands in one.
    pub(super) fn places(&self, sources: &dyn Sources) -> (Vec<Text>, Vec<Option<Place>>) {
        let mut texts = Vec::new();
        let mut read = |file: &ir::File| {
            texts.push(Text::new(
                file.name.clone(),
                sources.user_file(&file.name).filter(|_| !file.built_in)?,
            ));
            Some(texts.len() - 1)
        };
        let numbers: Vec<Option<usize>> = self.files.iter().map(&mut read).collect();
        let written = |token: &crate::tokens::Token| {
            let file = numbers.get(token.span.file as usize).copied().flatten()?;
            Some((file, texts[file].token_at(token.span.line, token.span.column)?))
        };
        let written: Vec<Option<(usize, usize)>> = self.tokens.iter().map(written).collect();
        let parsed: FxHashSet<(usize, usize)> = written.iter().flatten().copied().collect();
        let place = |(token, written): (&crate::tokens::Token, &Option<(usize, usize)>)| {
            let (file, index) = (*written)?;
            let text = &texts[file];
            let own = &texts[file].tokens[index];
            let is_expanded = own.is_identifier() && own.text != self.text(token.symbol);
            // The parentheses around a macro's arguments never reach the parser.
            let has_arguments = is_expanded
                && text.tokens.get(index + 1).is_some_and(|next| next.is("("))
                && !parsed.contains(&(file, index + 1));
            let last = if has_arguments { text.closer(index + 1)? } else { own };
            Some(Place { file, bytes: own.bytes.start..last.bytes.end, is_expanded })
        };
        let places = self.tokens.iter().zip(&written).map(place).collect();
        (texts, places)
    }
}
