//! Using a document outside its own tab: on a projector, in a course page, or as a file for slides.

pub mod embed;
pub mod export;
pub mod presenter;
mod qr;
