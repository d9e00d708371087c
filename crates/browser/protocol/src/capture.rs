//! The messages of the worker that reads a capture and answers questions about it. It is first sent the file.

use crate::JobId;
use serde::{Deserialize, Serialize};
use streamlanes_changes::what_if::{Change, Gain, Language, Plan};
use streamlanes_model::capture::{RecordedStep, Summary};
use streamlanes_model::{Profile, Time};

/// Answered by [`CaptureNews::Total`], [`CaptureNews::Predicted`], and then the trace as [`crate::News::Shown`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptureQuestion {
    pub id: JobId,
    /// `None` is the whole capture.
    pub step: Option<u32>,
    pub plan: Plan,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum CaptureNews {
    /// The part of the file that has been read.
    Reading(f32),
    /// The last reply, with the cause.
    Refused(String),
    /// The replay of `step` follows unasked.
    Opened {
        steps: Vec<RecordedStep>,
        step: Option<u32>,
    },
    /// The answer itself. A long timeline takes longer to lay out and send than to simulate.
    Total(Time),
    Predicted(Box<Predicted>),
    /// These follow the first answer about a step.
    Gains {
        step: Option<u32>,
        gains: Vec<Gain>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predicted {
    pub summary: Summary,
    pub profile: Profile,
    pub language: Language,
    /// The changes that found nothing to change.
    pub idle: Vec<Change>,
    /// The timeline as a scenario file, or why it does not fit one.
    pub scenario: Result<String, String>,
}
