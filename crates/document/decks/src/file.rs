//! A deck as JSON. See `docs/decks.md`.

use crate::{Deck, DeckError, Slide};
use serde::{Deserialize, Serialize};

/// How a saved deck's name ends.
pub const EXTENSION: &str = "deck.json";

/// Rises whenever a release can write a deck that the one before it could not read.
const VERSION: u32 = 1;
const VERSION_FIELD: &str = "\"streamlanes-deck\"";
const ALWAYS_JSON: &str = "a deck has no maps";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("This deck was saved by a newer version of Streamlanes. Update Streamlanes to open it.")]
    Newer,
    /// It names the line.
    #[error("This deck cannot be read: {0}.")]
    Mistake(String),
    #[error(transparent)]
    Unsound(#[from] DeckError),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "streamlanes-deck")]
    version: u32,
    #[serde(default)]
    title: String,
    slides: Vec<Slide>,
}

/// The one field that every version has.
#[derive(Deserialize)]
struct Header {
    #[serde(rename = "streamlanes-deck")]
    version: u32,
}

fn stored(deck: &Deck) -> Stored {
    let Deck { title, slides } = deck.clone();
    Stored { version: VERSION, title, slides }
}

pub fn write(deck: &Deck) -> String {
    serde_json::to_string_pretty(&stored(deck)).expect(ALWAYS_JSON) + "\n"
}

pub fn write_compact(deck: &Deck) -> String {
    serde_json::to_string(&stored(deck)).expect(ALWAYS_JSON)
}

/// Whether a text is meant as a deck, even a broken one.
pub fn is_deck(text: &str) -> bool {
    // Inside a string of some other document, the quotes would be escaped.
    streamlanes_scenario::file::is_document(text) && text.contains(VERSION_FIELD)
}

pub fn read(text: &str) -> Result<Deck, FileError> {
    let text = text.trim_start_matches('\u{feff}');
    let mistake = |error: serde_json::Error| FileError::Mistake(error.to_string());
    if serde_json::from_str::<Header>(text).map_err(mistake)?.version > VERSION {
        return Err(FileError::Newer);
    }
    let Stored { title, slides, .. } = serde_json::from_str(text).map_err(mistake)?;
    let deck = Deck { title, slides };
    deck.check()?;
    Ok(deck)
}
