//! Decks of slides as data, with their links and files. See `docs/decks.md`.
//!
//! This crate never runs anything, so that the page can use it.

mod deck;
pub mod file;
#[cfg(feature = "built-in")]
pub mod lectures;
pub mod link;
mod shipped;

pub use deck::*;
pub use shipped::*;
