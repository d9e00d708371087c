//! Nests the notes by their tokens, and gives them their places.

use std::cmp::Reverse;
use std::ops::Range;

use streamlanes_syntax::{Form, Piece, Syntax};

use super::entities::Entities;
use super::places::Place;
use super::{NodeKind, Notes, Parsed};
use crate::Sources;
use crate::common::*;

impl Compiler {
    pub fn syntax(&self, notes: &Notes, sources: &dyn Sources) -> Syntax {
        let (texts, places) = self.places(sources);
        let mut entities = Entities::new(self, notes, &places);
        let mut pieces: Vec<Piece> = Vec::new();
        // The pieces that are open, each with the end of its tokens.
        let mut open: Vec<(usize, Pos)> = Vec::new();
        // A header is read again for each file that includes it.
        let mut outermost = FxHashSet::default();
        let mut skipped_until = 0;
        for parsed in in_order(notes) {
            let tokens = self.with_semicolon(parsed, &places);
            let Some(extent) = extent(&tokens, &places).filter(|_| tokens.start >= skipped_until) else {
                continue;
            };
            while open.pop_if(|(_, end)| *end < parsed.tokens.end).is_some() {}
            if open.is_empty() && !outermost.insert((extent.file, extent.bytes.clone())) {
                skipped_until = tokens.end;
                continue;
            }
            let lies_outside = |at: Pos| {
                let place = places.get(at).and_then(Option::as_ref).filter(|it| it.file == extent.file);
                place.is_none_or(|it| it.bytes.start < extent.bytes.start || it.bytes.end > extent.bytes.end)
            };
            let text = &texts[extent.file];
            open.iter().for_each(|&(outer, _)| pieces[outer].end += 1);
            pieces.push(Piece {
                form: entities.form(&parsed.what),
                ty: entities.ty(parsed.ty),
                file: extent.file,
                lines: text.line_of(extent.bytes.start)..text.line_of(extent.bytes.end - 1) + 1,
                previous_end: text.end_of_token_before(extent.bytes.start),
                is_verbatim: lies_outside(tokens.start.wrapping_sub(1)) && lies_outside(tokens.end),
                bytes: extent.bytes,
                parent: open.last().map(|&(outer, _)| outer),
                end: pieces.len() + 1,
            });
            open.push((pieces.len() - 1, parsed.tokens.end));
        }
        flatten_macros(&mut pieces);
        let (variables, functions) = entities.finish();
        Syntax { files: texts.into_iter().map(|text| text.file).collect(), pieces, variables, functions }
    }

    /// The `;` after a macro that is a whole statement reads as a part of it.
    fn with_semicolon(&self, parsed: &Parsed, places: &[Option<Place>]) -> Range<Pos> {
        let Range { start, end } = parsed.tokens;
        let is_expanded = |at: Pos| places[at].as_ref().is_some_and(|place| place.is_expanded);
        let is_statement = matches!(parsed.what, NodeKind::Plain(form) if form.is_statement());
        start
            ..end
                + usize::from(
                    is_statement && is_expanded(end - 1) && self.word_at(end) == ";" && !is_expanded(end),
                )
    }
}

/// Outer ones first. Of the notes on the same tokens, the first says the most, and the others are from
/// further rules of the grammar, or further instances of a template.
fn in_order(notes: &Notes) -> Vec<&Parsed> {
    let level = |parsed: &Parsed| match parsed.what {
        NodeKind::Plain(Form::Item) => 0,
        NodeKind::Body(_) => 1,
        _ => 2,
    };
    let key = |parsed: &Parsed| (parsed.tokens.start, Reverse(parsed.tokens.end), level(parsed));
    let mut sorted: Vec<&Parsed> = notes.parsed.iter().collect();
    sorted.sort_by_key(|parsed| key(parsed));
    sorted.dedup_by_key(|parsed| key(parsed));
    sorted
}

/// All the text that these tokens come from, in the file of the first.
fn extent(tokens: &Range<Pos>, places: &[Option<Place>]) -> Option<Place> {
    let mut extent = places[tokens.start].clone()?;
    for place in places[tokens.clone()].iter().flatten().filter(|place| place.file == extent.file) {
        extent.bytes = extent.bytes.start.min(place.bytes.start)..extent.bytes.end.max(place.bytes.end);
    }
    Some(extent)
}

/// A loop, a block or an `if` that a macro holds whole is no more than a statement to the reader.
fn flatten_macros(pieces: &mut [Piece]) {
    for index in 0..pieces.len() {
        let Piece { form, ref bytes, end, .. } = pieces[index];
        let starts_alike = |inner: &Piece| inner.form.is_statement() && inner.bytes.start == bytes.start;
        if matches!(form, Form::Loop | Form::Block | Form::If)
            && pieces[index + 1..end].iter().any(starts_alike)
        {
            pieces[index].form = Form::Statement;
        }
    }
}
