//! What a student hands in, and the mark that it gets.

use serde::{Deserialize, Serialize};
use streamlanes_scenario::Document;

use crate::{Lesson, Reply};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    #[serde(default)]
    pub student: String,
    /// `None` in an ordinary link and in the first answer links, which count for any lesson.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Answered>,
    pub work: Work,
}

/// The lesson that an answer was given to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answered {
    /// [`Lesson::identity`].
    pub id: String,
    pub title: String,
}

impl Answer {
    pub fn new(student: &str, lesson: &Lesson, work: Work) -> Self {
        let lesson = Answered { id: lesson.identity(), title: lesson.title.clone() };
        Self { student: student.trim().into(), lesson: Some(lesson), work }
    }

    /// The lesson that it names, unless that is this one.
    pub fn other_lesson(&self, lesson: &Lesson) -> Option<&Answered> {
        self.lesson.as_ref().filter(|named| named.id != lesson.identity())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Work {
    Reply(Reply),
    Document(#[serde(with = "crate::stored_document")] Box<Document>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    Pass,
    Fail,
    /// No answer could be read, so none was judged.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub student: String,
    pub grade: Grade,
    /// The total time of the student's run, in the lesson's time unit.
    pub time: Option<f64>,
    pub reason: String,
}

/// The first line of marks as CSV.
pub const CSV_HEADER: &str = "student,result,time,reason\n";

impl Mark {
    pub fn unreadable(student: &str, reason: impl Into<String>) -> Self {
        Self { student: student.into(), grade: Grade::Unreadable, time: None, reason: reason.into() }
    }

    pub fn passed(&self) -> bool {
        self.grade == Grade::Pass
    }

    /// A line that goes under [`CSV_HEADER`].
    pub fn csv_row(&self) -> String {
        const IN_MEMORY: &str = "one row can always be written to memory";
        let result = match self.grade {
            Grade::Pass => "pass",
            Grade::Fail => "fail",
            Grade::Unreadable => "unreadable",
        };
        let time = self.time.map(|time| time.to_string()).unwrap_or_default();
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record([&inert(&self.student), result, &time, &inert(&self.reason)]).expect(IN_MEMORY);
        String::from_utf8_lossy(&writer.into_inner().expect(IN_MEMORY)).into_owned()
    }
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
