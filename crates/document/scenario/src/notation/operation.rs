//! What the text says, before it becomes steps.

use super::{streams::Streams, tokens::Token, vocabulary::Verb};
use crate::Lane;

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub line: usize,
    pub verb: Verb,
    /// With its index, as in "H2D(0)". For a record, a wait or a synchronize it is the event's, or empty.
    pub name: String,
    pub lane: Lane,
    /// Its stream comes from the row that it is in, so its place says little about the issue order.
    pub in_row: bool,
    pub details: Details,
    pub repeat: Option<Repeat>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub units: Option<u32>,
    /// The percentage of the GPU that a kernel fills.
    pub share: Option<u32>,
    pub pageable: bool,
    /// The GPUs that it names.
    pub gpus: Vec<u32>,
}

/// An operation's place in the outermost loop around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Repeat {
    /// Tells one loop from the next.
    pub group: usize,
    pub round: usize,
    /// The name that a chunk group would number to give this operation's, if there is one.
    pub pattern: Option<String>,
}

#[derive(Default)]
pub struct Sheet {
    pub streams: Streams,
    /// As written, with loops unrolled.
    pub operations: Vec<Operation>,
    pub order: IssueOrder,
}

#[derive(Default)]
pub enum IssueOrder {
    #[default]
    AsWritten,
    /// This line comes before the others.
    LineFirst(usize),
    BreadthFirst,
    /// The tokens of a list of names.
    Listed(Vec<Token>),
}
