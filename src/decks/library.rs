//! The user's decks in the browser's storage, and the shipped ones. Only the user deletes one.

use crate::{storage::local, widgets::fetch};
use streamlanes_decks::{Deck, Shipped, file};

const PREFIX: &str = "streamlanes.deck.";
const SHIPPED_URL: &str = "assets/decks.json";

pub struct Stored {
    pub key: String,
    pub deck: Deck,
}

/// Newest first, since a key starts with its time.
pub fn all() -> Vec<Stored> {
    let mut keys = local::keys(PREFIX);
    keys.sort_unstable_by(|a, b| b.cmp(a));
    keys.into_iter().filter_map(|key| Some(Stored { deck: read(&key)?, key })).collect()
}

fn read(key: &str) -> Option<Deck> {
    file::read(&local::read(key)?).ok()
}

pub fn key_of(deck: &Deck) -> Option<String> {
    all().into_iter().find(|stored| stored.deck == *deck).map(|stored| stored.key)
}

/// Writes over the deck that was `before`, unless another tab has changed that one. Gives its key.
pub fn write(key: Option<String>, before: &Deck, deck: &Deck) -> String {
    let key = key.filter(|key| read(key).is_none_or(|stored| stored == *before));
    let key = key.unwrap_or_else(|| {
        format!("{PREFIX}{}-{}", js_sys::Date::now(), (js_sys::Math::random() * 1e9) as u32)
    });
    if deck.slides.is_empty() {
        local::remove(&key);
    } else {
        local::keep(&key, &key, &file::write_compact(deck));
    }
    key
}

pub async fn shipped() -> Result<Vec<Shipped>, String> {
    let json = fetch(SHIPPED_URL).await.ok_or("The decks could not be fetched. Check the connection.")?;
    serde_json::from_slice(&json).map_err(|error| format!("The decks cannot be read: {error}."))
}
