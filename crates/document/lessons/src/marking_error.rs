//! Why a lesson has no key, or a piece of work cannot be judged.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum MarkingError {
    #[error("This link holds no lesson.")]
    NoLesson,
    #[error("{reason}")]
    UnsoundLesson { reason: String },
    #[error("This lesson has no question and no challenge to mark.")]
    NoTask,
    #[error("This lesson has no question.")]
    NoQuestion,
    #[error("The challenge cannot be set. {0}")]
    FaultyStart(Box<Self>),
    #[error("It does not compile. Line {line}: {}.", message.trim_end_matches('.'))]
    NotCompiled { line: u32, message: String },
    #[error("It runs for too long to be marked.")]
    TooLong,
    #[error("It cannot be checked in full. {limit}")]
    PartlyChecked { limit: String },
    #[error("Its possible outputs cannot all be listed. {bound}")]
    TooManyOutputs { bound: String },
    #[error("It has too many orders to count.")]
    TooManyOrders,
    #[error("It does not finish, so it has no total time.")]
    Unfinished,
    #[error("Nothing on the timeline is called “{0}”.")]
    UnknownOperation(String),
    #[error("Several operations are called “{0}”. Give each a name of its own.")]
    AmbiguousOperation(String),
    #[error("“{0}” never starts.")]
    NeverStarts(String),
    #[error("A program to schedule must have no error, and this one has: {finding}")]
    FaultyProgram { finding: String },
    #[error("No legal order prints “{0}”.")]
    ImpossibleOutput(String),
}

/// For the page and the command line, which show these beside their own messages.
impl From<MarkingError> for String {
    fn from(error: MarkingError) -> Self {
        error.to_string()
    }
}
