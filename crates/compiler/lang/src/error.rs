//! Errors on their way up to a place that reports or, during substitution, drops them.

use streamlanes_model::DiagnosticKind;

use crate::common::*;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error(pub Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub at: Pos,
    /// Empty when the cause has been reported already.
    pub message: String,
    pub help: Option<String>,
    pub kind: DiagnosticKind,
    pub unknown: Option<UnknownName>,
}

/// A name that was not found. The search for a near miss waits until the error is reported.
#[derive(Clone, Copy, Debug)]
pub struct UnknownName {
    pub name: Symbol,
    pub scope: ScopeId,
    pub qualified: bool,
}

impl Error {
    pub fn new(at: Pos, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { at, message, help: None, kind: DiagnosticKind::General, unknown: None }))
    }

    pub fn already_reported() -> Self {
        Self::new(0, "")
    }

    pub fn unsupported(at: Pos, what: &str) -> Self {
        Self::new(at, format!("Streamlanes does not support {what}")).of_kind(DiagnosticKind::Unsupported)
    }

    pub fn limit(at: Pos, message: String) -> Self {
        Self::new(at, message).of_kind(DiagnosticKind::Limit)
    }

    pub fn of_kind(mut self, kind: DiagnosticKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }
}

macro_rules! error {
    ($at:expr, $($message:tt)+) => { $crate::error::Error::new($at, format!($($message)+)) };
}

macro_rules! bail {
    ($at:expr, $($message:tt)+) => { return Err(error!($at, $($message)+)) };
}
