//! The builder's document: to CUDA text, from a trace, to and from a link or a file.
//!
//! This crate never runs anything. A scenario becomes CUDA C++, and that text is what runs.

pub mod as_text;
mod describe;
mod document;
mod edit;
mod examples;
pub mod file;
mod from_capture;
mod from_trace;
mod generate;
mod index;
mod integrity;
mod kernel;
mod library;
pub mod link;
pub mod notation;
mod problems;
mod quantity;
mod scenario;
mod signature;
mod snippet;
mod step;
pub mod textbook;

pub use describe::*;
pub use document::*;
pub use edit::*;
pub use examples::*;
pub use from_trace::*;
pub use generate::*;
pub use index::StepIndex;
pub use integrity::limits;
pub use kernel::*;
pub use library::*;
pub use problems::*;
pub use quantity::*;
pub use scenario::*;
pub use signature::*;
pub use snippet::*;
pub use step::*;

/// Lets stored documents leave out every field that has its default value.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
