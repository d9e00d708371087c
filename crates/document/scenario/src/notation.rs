//! Board notation: a scenario as a lecturer writes it on a slide. See `docs/notation.md`.
//!
//! Text becomes tokens, then a flat list of operations with every loop unrolled, then steps.

mod arguments;
mod build;
mod detect;
mod expression;
mod fold;
mod loops;
mod operation;
mod order;
mod phrase;
mod rows;
mod streams;
mod tokens;
mod vocabulary;
mod write;

pub use detect::is_notation;
pub use write::{Written, write};

use crate::{Content, Document, Scenario, limits};
use streamlanes_model::Settings;

/// With every loop unrolled. A copy needs two buffers, so more would pass [`limits::BUFFERS`].
pub const MOST_OPERATIONS: usize = limits::BUFFERS / 2;
const MOST_BYTES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Line {line}: {mistake}")]
pub struct NotationError {
    pub line: usize,
    pub mistake: Mistake,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("there is no operation here. Write a row such as “Stream 1: H2D, K, D2H”.")]
    Empty,
    #[error("“{0}” was not expected here.")]
    Unexpected(String),
    #[error("this “{0}” is never closed.")]
    Unclosed(char),
    #[error("“{0}” reads like a sentence. Put commas between operations, or # before a remark.")]
    Sentence(String),
    #[error("a length is a whole number of units from 1 to {}, and “{text}” is not.", limits::UNITS.end())]
    Length { text: String },
    #[error("“{text}” is not from {least} to {most}.")]
    OutOfRange { text: String, least: i64, most: i64 },
    #[error("“{0}” cannot be worked out. Use whole numbers, n and the loop's own letter.")]
    Expression(String),
    #[error("this loop cannot be read. Write “for all i”, “for i = 1 to 4” or “for (i = 0; i < 4; i++)”.")]
    Loop,
    #[error("this loop has nothing to repeat.")]
    EmptyLoop,
    #[error("loops can be nested at most {0} deep.")]
    TooDeep(usize),
    #[error("nothing is called “{0}”. Wait for an event that is recorded, or for an operation.")]
    UnknownEvent(String),
    #[error("there is no record to wait for.")]
    NoRecord,
    #[error("this wait and the record that it needs wait for each other.")]
    CircularWait,
    #[error("“{0}” is in the issue order, but in no stream.")]
    NotInAStream(String),
    #[error("“{0}” is missing from the issue order.")]
    NotInTheOrder(String),
    #[error("“{0}” needs a stream, and cannot be on the host.")]
    NeedsStream(String),
    #[error("this makes more than the limit of {MOST_OPERATIONS} operations.")]
    TooManyOperations,
    #[error("this makes more than the limit of {} streams.", limits::STREAMS)]
    TooManyStreams,
    #[error("the text is longer than the limit of {MOST_BYTES} bytes.")]
    TooLong,
}

impl Mistake {
    fn at(self, line: usize) -> NotationError {
        NotationError { line, mistake: self }
    }
}

type Parsed<T> = Result<T, NotationError>;

/// What a text of notation says.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    /// The first line, if that is a heading.
    pub title: Option<String>,
    pub scenario: Scenario,
}

impl Board {
    /// In ideal units, on the GPU of `settings`. `title` serves if the text has none.
    pub fn into_document(self, title: &str, settings: &Settings) -> Document {
        let gpus = settings.gpus.max(self.scenario.gpus());
        Document {
            title: self.title.unwrap_or_else(|| title.into()),
            settings: Settings { ideal_units: true, gpus, schedule: None, ..settings.clone() },
            content: Content::Scenario(self.scenario),
        }
    }
}

pub fn read(text: &str) -> Parsed<Board> {
    if text.len() > MOST_BYTES {
        return Err(Mistake::TooLong.at(1));
    }
    let lines = tokens::lines(text);
    let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    let heading = lines.get(first).map_or("", |line| line.trim());
    let title = Some(heading.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(':').into());
    let whole = if detect::is_only_heading(heading) {
        Err(Mistake::Sentence(heading.into()).at(first + 1))
    } else {
        scenario(&lines, 0)
    };
    match whole {
        Ok(scenario) => Ok(Board { title: title.filter(|_| heading.starts_with("# ")), scenario }),
        // A slide is often pasted together with its heading.
        Err(error) if error.line == first + 1 && detect::is_heading(heading) => {
            match scenario(&lines, first + 1) {
                Ok(scenario) => Ok(Board { title, scenario }),
                Err(NotationError { mistake: Mistake::Empty, .. }) => Err(error),
                Err(later) => Err(later),
            }
        }
        Err(error) => Err(error),
    }
}

fn scenario(lines: &[String], skipped: usize) -> Parsed<Scenario> {
    let mut sheet = rows::read(&tokens::of_lines(lines, skipped))?;
    if sheet.operations.is_empty() && sheet.streams.is_empty() {
        return Err(Mistake::Empty.at(1));
    }
    order::arrange(&mut sheet)?;
    build::scenario(&sheet)
}
