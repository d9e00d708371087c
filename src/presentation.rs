//! Using a document outside its own tab: on a projector, in a course page, or as a file for slides.

mod clicker;
pub mod embed;
mod encoders;
pub mod export;
mod handout;
mod listing;
mod marker;
mod pictures;
pub mod presenter;
pub mod qr;
mod screen;
mod tools;

pub use listing::listing;
pub use screen::{Pane, Presenter};
