//! Edits to a program's own text that follow from its findings.
//!
//! A [`Subject`] joins a run to the syntax of its code. Each file in `edits/` proposes changes for one
//! kind of fault, the most modest first. This crate runs nothing, so a proposal is a guess: the engine
//! offers only those that hold up when they are run.

mod api;
mod edits;
mod excerpt;
mod origins;
mod patch;
mod site;
mod style;
mod subject;

pub use edits::Stage;
pub use excerpt::kernel_sources;
pub use subject::Subject;

use streamlanes_model::SourceFile;

pub struct Proposal {
    /// What it does, as an order: "Pin h".
    pub label: String,
    /// Only those that it changes.
    pub files: Vec<SourceFile>,
}
