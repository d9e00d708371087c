//! What a student hands in, and the mark that it gets.

use serde::{Deserialize, Serialize};
use streamlanes_scenario::Document;

use crate::Reply;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    #[serde(default)]
    pub student: String,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Work {
    Reply(Reply),
    Document(#[serde(with = "crate::stored_document")] Box<Document>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub student: String,
    pub passed: bool,
    /// The total time of the student's run, in the lesson's time unit.
    pub time: Option<f64>,
    pub reason: String,
}

impl Mark {
    pub fn failed(student: &str, reason: impl Into<String>) -> Self {
        Self { student: student.into(), passed: false, time: None, reason: reason.into() }
    }
}

/// A heading and a row for each mark.
pub fn marks_as_csv(marks: &[Mark]) -> String {
    const IN_MEMORY: &str = "rows of one length can always be written to memory";
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["student", "result", "time", "reason"]).expect(IN_MEMORY);
    for mark in marks {
        let result = if mark.passed { "pass" } else { "fail" };
        let time = mark.time.map(|time| time.to_string()).unwrap_or_default();
        writer.write_record([&inert(&mark.student), result, &time, &inert(&mark.reason)]).expect(IN_MEMORY);
    }
    String::from_utf8_lossy(&writer.into_inner().expect(IN_MEMORY)).into_owned()
}

/// A cell that no spreadsheet takes for a formula, even one that splits rows at semicolons.
fn inert(text: &str) -> String {
    let one_line = text.replace(char::is_control, " ");
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    one_line.split(';').map(guard).collect::<Vec<_>>().join(";")
}
