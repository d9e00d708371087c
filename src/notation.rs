//! Board notation on the page: its pane, and taking it from wherever it is pasted, typed or opened.

mod intake;
mod pane;

pub use intake::{Notation, document_of};
