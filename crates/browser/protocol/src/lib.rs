//! The messages between the page and the engine's worker. Requests are small and travel as JSON;
//! a reply may hold a hundred thousand operations, so it is binary.

pub mod capture;
mod parts;

pub use parts::{Inbox, Part};

use serde::{Deserialize, Serialize};
use streamlanes_analysis::Assessment;
use streamlanes_changes::Repair;
use streamlanes_changes::what_if::{Change, Gain};
use streamlanes_lessons::{Key, Mark, MarkingError};
use streamlanes_model::{Diagnostic, Hazards, Job, OutputOptions, Outputs, Progress, Trace, Verdict};
use streamlanes_scenario::Document;

/// Numbers the jobs of a page, so that it can ignore replies to any but the newest.
pub type JobId = u32;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Drops any run under way. Without `compute_everything`, heavy work is estimated.
    Run { id: JobId, job: Box<Job>, compute_everything: bool },
    /// As `Run`, for the page's own timeline: the replies are [`News::Shown`]. A job that `is_short` is
    /// over so soon that it gets no [`News::Accepted`].
    Show { id: JobId, job: Box<Job>, compute_everything: bool, is_short: bool },
    /// Drops any run under way, and looks into the other orders that CUDA allows.
    Inquire { id: JobId, job: Box<Job>, inquiry: Box<Inquiry> },
    /// Drops any run under way. A worker answers further questions about the same job sooner.
    Debug { id: JobId, job: Box<Job>, question: streamlanes_debugging::Question },
    /// Ends the run under way, which then replies with its trace so far.
    Stop,
    /// The answer to the question of a lesson, given as its link.
    Key { id: JobId, lesson: String },
    /// Marks for a lesson's task; `answers` is a class list.
    Mark { id: JobId, lesson: String, answers: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Inquiry {
    Hazards,
    /// Simulates changes to the job's `document`. The job is not run again if its hazards were asked for last.
    Repairs {
        #[serde(with = "streamlanes_scenario::as_text")]
        document: Box<Document>,
        compute_everything: bool,
    },
    Outputs(OutputOptions),
    /// Whether this output is possible.
    Question(OutputOptions, String),
    /// Its timeline alone. It may not be run again if only the GPU has changed since this was last asked.
    Timeline,
    /// The changes that would make it faster.
    Gains,
    /// Its timeline after these changes.
    WhatIf(Vec<Change>),
    /// The program as a scenario.
    Rebuild,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Hazards(Hazards),
    Repairs(Vec<Repair>),
    Outputs(Outputs),
    Verdict(Verdict),
    Timeline(Box<Trace>),
    /// The error of these three is a sentence.
    Gains(Result<Vec<Gain>, String>),
    WhatIf(Result<Box<Trace>, String>),
    Rebuilt(Result<Box<Opened>, String>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    #[serde(with = "streamlanes_scenario::as_text")]
    pub document: Document,
    /// How it differs from the program, in sentences.
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub id: JobId,
    pub news: News,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// The worker has taken the job and is about to compile it.
    Accepted,
    /// It does not compile. The last reply.
    Refused(Vec<Diagnostic>),
    Progress(Progress),
    /// The trace so far, or at its end.
    Shown {
        trace: Box<Trace>,
        assessment: Assessment,
        is_last: bool,
    },
    /// The last reply to [`Request::Run`].
    Finished(Box<Trace>),
    /// The last reply to an inquiry.
    Answer(Box<Answer>),
    /// The only reply to [`Request::Debug`].
    Debugged(Box<streamlanes_debugging::Answer>),
    /// The only reply to [`Request::Key`].
    Key(Result<Key, MarkingError>),
    /// The only reply to [`Request::Mark`].
    Marks(Result<Vec<Mark>, MarkingError>),
    /// Goes ahead of a long trace, into which an [`Inbox`] puts it back.
    Part(Part),
    Capture(capture::CaptureNews),
}

impl Request {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("a request has only plain data")
    }

    pub fn decode(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a reply has only plain data")
    }

    pub fn decode(bytes: &[u8]) -> postcard::Result<Self> {
        postcard::from_bytes(bytes)
    }
}
