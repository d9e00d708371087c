//! What the compiler has to say about a source text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub level: Level,
    /// Plain words, without the place.
    pub message: String,
    /// Empty when the message concerns no one file.
    pub file: String,
    /// Counts from 1; 0 when the message concerns no one line.
    pub line: u32,
    /// Counts characters from 1.
    pub column: u32,
    /// How many characters to underline.
    pub length: u32,
    /// A suggestion, such as the name that was probably meant.
    pub help: Option<String>,
    pub kind: DiagnosticKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Error,
    Warning,
    /// Something was reinterpreted, such as a curly quote.
    Note,
}

/// The cases that a caller treats in a way of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiagnosticKind {
    #[default]
    General,
    /// Valid CUDA that Streamlanes cannot run.
    Unsupported,
    /// There is no `main`, so the text may be a snippet to wrap.
    MissingMain,
    /// A stated limit was passed.
    Limit,
}

impl Diagnostic {
    /// An error that concerns the job as a whole.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            level: Level::Error,
            message: message.into(),
            file: String::new(),
            line: 0,
            column: 0,
            length: 0,
            help: None,
            kind: DiagnosticKind::General,
        }
    }
}
