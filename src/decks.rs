//! Decks on the page: making one from what is on screen, and showing its slides.

mod capture;
mod editor;
mod library;
mod list;
mod notes;
mod pane;
mod show;
mod slide;

pub use notes::notes;
pub use show::Decks;
