//! Lessons, questions and challenges as data, with their links. See `docs/lessons.md`.
//!
//! This crate never runs anything, so that the page can use it. `streamlanes-marking` has the
//! engine work out a question's [`Key`] and an answer's [`Mark`].

mod answer;
#[cfg(feature = "built-in")]
mod built_in;
mod class_list;
mod course;
mod lesson;
pub mod link;
mod markdown;
mod marking_error;
mod question;
pub mod stored_document;

pub use answer::*;
pub use class_list::{Entry, class_list, holds_links};
pub use course::*;
pub use lesson::*;
pub use markdown::*;
pub use marking_error::MarkingError;
pub use question::*;
