//! A deck as a URL fragment: `deck:ID` or `deck.v1.LENGTH.DATA`, then perhaps `/SLIDE`.

use crate::{
    Deck,
    file::{self, FileError},
};
use std::ops::RangeInclusive;
use streamlanes_scenario::link;

const SHIPPED: &str = "deck:";
const ESCAPED_SHIPPED: &str = "deck%3A";
const WHOLE: &str = "deck.";

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub source: Source,
    /// From 0, though the link counts from 1. It may lie past the deck's end.
    pub slide: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The id of a deck that comes with the app.
    Shipped(String),
    Whole(Deck),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error(transparent)]
    Damaged(#[from] link::LinkError),
    #[error("This link arrived whole, but what it holds cannot be opened. {0}")]
    Invalid(#[from] FileError),
}

/// A fragment, here and below, is without its `#`.
pub fn to_shipped(id: &str) -> String {
    format!("{SHIPPED}{id}")
}

pub fn to_deck(deck: &Deck) -> String {
    format!("{WHOLE}{}", link::pack(&file::write_compact(deck)))
}

/// Some neighbouring slides of a deck, as a deck of their own.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Counted from 1.
    pub slides: RangeInclusive<usize>,
    pub fragment: String,
}

/// The fewest parts whose fragments have at most `most_length` characters. `None` if one slide alone has more.
pub fn to_parts(deck: &Deck, most_length: usize) -> Option<Vec<Part>> {
    let part = |first: usize, last: usize| {
        let title = format!("{}, slides {first} to {last}", deck.title);
        let fragment = to_deck(&Deck { title, slides: deck.slides[first - 1..last].to_vec() });
        (fragment.len() <= most_length).then_some(Part { slides: first..=last, fragment })
    };
    let mut parts = Vec::new();
    let mut first = 1;
    while first <= deck.slides.len() {
        let longest = (first..=deck.slides.len()).map_while(|last| part(first, last)).last()?;
        first = longest.slides.end() + 1;
        parts.push(longest);
    }
    Some(parts)
}

pub fn to_slide(deck_fragment: &str, slide: usize) -> String {
    if slide == 0 { deck_fragment.into() } else { format!("{deck_fragment}/{}", slide + 1) }
}

/// Whether a fragment is meant as a deck, without unpacking it.
pub fn is_one(fragment: &str) -> bool {
    let is_whole = fragment.strip_prefix(WHOLE).is_some_and(|packed| packed.starts_with('v'));
    is_whole || fragment.starts_with(SHIPPED) || fragment.starts_with(ESCAPED_SHIPPED)
}

/// Takes a fragment or a whole URL. `None` if it is no deck's.
pub fn decode(text: &str) -> Option<Result<Link, LinkError>> {
    let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim();
    // A sentence's full stop may have come along.
    let (deck, number) = fragment.trim_end_matches('.').split_once('/').unwrap_or((fragment, ""));
    let slide = number.parse::<usize>().map_or(0, |number| number.saturating_sub(1));
    if let Some(id) = deck.strip_prefix(SHIPPED).or_else(|| deck.strip_prefix(ESCAPED_SHIPPED)) {
        return Some(Ok(Link { source: Source::Shipped(id.trim_end_matches('.').into()), slide }));
    }
    let unpack = |packed| Ok(Link { source: Source::Whole(file::read(&link::unpack(packed)?)?), slide });
    deck.strip_prefix(WHOLE).map(unpack)
}
