//! The messages between the page and the engine's worker. Requests are small and travel as JSON;
//! a reply may hold a hundred thousand operations, so it is binary.

mod parts;

pub use parts::{Inbox, Part};

use serde::{Deserialize, Serialize};
use streamlanes_analysis::Assessment;
use streamlanes_lessons::{Key, Mark};
use streamlanes_model::{Diagnostic, Hazards, Job, OutputOptions, Outputs, Time, Trace, Verdict};
use streamlanes_scenario::Scenario;

/// Numbers the jobs of a page, so that it can ignore replies to any but the newest.
pub type JobId = u32;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Drops any run under way. Without `compute_everything`, heavy work is estimated.
    Run { id: JobId, job: Box<Job>, compute_everything: bool },
    /// As `Run`, for the page's own timeline: the replies are [`News::Shown`]. If the job is the code of a
    /// `scenario`, its trace gets the names that things have there.
    Show { id: JobId, job: Box<Job>, scenario: Option<Box<Scenario>>, compute_everything: bool },
    /// Drops any run under way, and looks into the other orders that CUDA allows.
    Inquire { id: JobId, job: Box<Job>, inquiry: Inquiry },
    /// Ends the run under way, which then replies with its trace so far.
    Stop,
    /// The answer to the question of a lesson, given as its link.
    Key { id: JobId, lesson: String },
    /// Marks for a lesson's task; `answers` has a link on each line.
    Mark { id: JobId, lesson: String, answers: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Inquiry {
    Hazards,
    /// Simulates changes to the job's `document`, which is the text of its file.
    Repairs {
        document: String,
        compute_everything: bool,
    },
    Outputs(OutputOptions),
    /// Whether this output is possible.
    Question(OutputOptions, String),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Hazards(Hazards),
    Repairs(Vec<Offer>),
    Outputs(Outputs),
    Verdict(Verdict),
}

/// A repair that has been simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub purpose: Purpose,
    /// For a button: "Pin a".
    pub label: String,
    /// "24 ms → 12 ms, 2× faster".
    pub gain: String,
    pub is_faster: bool,
    /// The text of the repaired document's file.
    pub document: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// The advice of this kind.
    Advice(String),
    /// Indexes [`Hazards::hazards`].
    Race(usize),
    /// Nothing is wrong, but this would be faster.
    Speed,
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
    /// The only reply to [`Request::Key`].
    Key(Result<Key, String>),
    /// The only reply to [`Request::Mark`].
    Marks(Result<Vec<Mark>, String>),
    /// Goes ahead of a long trace, into which an [`Inbox`] puts it back.
    Part(Part),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub time: Time,
    pub operations: u64,
    pub activity: String,
    /// How far the activity has come, from 0 to 1, where that is known.
    pub fraction: Option<f32>,
}

impl Request {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("a request has only plain data")
    }

    pub fn decode(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| error.to_string())
    }
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a reply has only plain data")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        postcard::from_bytes(bytes).map_err(|error| error.to_string())
    }
}
