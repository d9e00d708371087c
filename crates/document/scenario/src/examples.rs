//! Starting points. Each is a stored document, so each also shows the file format.

use crate::{Document, file};

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Never changes, so that it can be linked to.
    pub id: &'static str,
    pub summary: &'static str,
    pub document: Document,
}

macro_rules! example {
    ($id:literal, $summary:literal) => {
        Example {
            id: $id,
            summary: $summary,
            document: file::read(include_str!(concat!("../examples/", $id, ".streamlanes.json")))
                .expect("a test reads every example"),
        }
    };
}

/// The first is what a first visit shows.
pub fn examples() -> Vec<Example> {
    vec![
        example!("pipeline", "Chunks keep upload, compute and download busy at once."),
        example!("empty", "Two streams and nothing in them."),
        example!("issue-order", "With one copy engine, reordering these steps saves two units."),
        example!("default-stream", "A kernel in the default stream keeps two others apart."),
        example!("fork-join", "Events fan work out to two streams and gather it again."),
        example!("priorities", "An urgent kernel overtakes the waiting blocks of a long one."),
        example!("real-kernel", "Real code doubles an array, chunk by chunk, and prints it."),
        example!("graph", "Steps are captured once and launched three times."),
        example!("two-gpus", "One GPU hands its result to another."),
        example!("two-pipelines", "Each GPU takes half of the data, chunk by chunk."),
        example!("textbook", "Round-robin and priorities on one unit: a teaching model."),
    ]
}
