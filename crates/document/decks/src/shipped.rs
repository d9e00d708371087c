//! The decks that come with the app, as the page fetches them.

use crate::Deck;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shipped {
    /// Never changes, so that it can be linked to.
    pub id: String,
    pub summary: String,
    pub deck: Deck,
}
