//! One lesson. Lecturers keep these in links, so a field's name and default never change.

use serde::{Deserialize, Serialize};
use streamlanes_model::Profile;
use streamlanes_scenario::{Document, file};

use crate::{Ask, Question};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    /// Empty unless it is part of the course.
    #[serde(default)]
    pub id: String,
    /// Tells a lesson written in the app from others with the same title and task. See [`Self::stamped`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stamp: String,
    pub title: String,
    /// Markdown, as are the next two and a question's prompt. It may come from anyone's link.
    #[serde(default)]
    pub text: String,
    /// Something to change and watch.
    #[serde(default)]
    pub experiment: String,
    /// Shown once the task is done or revealed.
    #[serde(default)]
    pub explanation: String,
    #[serde(default)]
    pub keywords: Vec<String>,
    /// Empty for all of them.
    #[serde(default)]
    pub panes: Vec<Pane>,
    /// Other GPUs that are worth trying it on.
    #[serde(default)]
    pub compare: Vec<String>,
    #[serde(with = "crate::stored_document")]
    pub document: Document,
    #[serde(default)]
    pub task: Option<Task>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pane {
    Builder,
    Code,
    Timeline,
    Output,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// About the lesson's document as it is given.
    Question(Question),
    /// The student changes the document.
    Challenge(Goal),
}

/// What a changed document must achieve, beyond doing the same work without any error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// The longest total time, in units or in milliseconds.
    pub time: Option<f64>,
    /// The most waits: of a stream for an event, and of the host for work before it issues more.
    pub waits: Option<u32>,
    /// What it must print under every schedule. Spaces at the ends of lines do not count.
    pub output: Option<String>,
    /// It must hang.
    pub deadlock: bool,
    /// It may not hold more device memory at once than the challenge's own document does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub same_memory: bool,
}

/// Code from a line with the first of these to one with the second must stay as it is.
pub const LOCK_MARKS: (&str, &str) = ("// LOCKED", "// END LOCKED");

impl Lesson {
    /// A lesson with nothing written yet.
    pub fn about(document: Document) -> Self {
        Self {
            id: String::new(),
            stamp: String::new(),
            title: document.title.clone(),
            text: String::new(),
            experiment: String::new(),
            explanation: String::new(),
            keywords: Vec::new(),
            panes: Vec::new(),
            compare: Vec::new(),
            document,
            task: None,
        }
    }

    /// With a stamp for its document and task, so that rewording its texts keeps its answers valid.
    /// The stamp is stored, since a later version may write the same document in other words.
    pub fn stamped(self) -> Self {
        let document = Document { title: String::new(), ..self.document.clone() };
        Self { stamp: checksum(&(file::write(&document), &self.task)), ..self }
    }

    /// What an answer names it by.
    pub fn identity(&self) -> String {
        let given = [&self.id, &self.stamp].into_iter().find(|it| !it.is_empty());
        given.cloned().unwrap_or_else(|| checksum(&(&self.title, &self.task)))
    }

    pub fn question(&self) -> Option<&Question> {
        if let Some(Task::Question(question)) = &self.task { Some(question) } else { None }
    }

    pub fn goal(&self) -> Option<&Goal> {
        if let Some(Task::Challenge(goal)) = &self.task { Some(goal) } else { None }
    }

    /// Whether the device, the settings and the repair buttons are locked.
    pub fn is_challenge(&self) -> bool {
        self.goal().is_some()
            || self.question().is_some_and(|question| matches!(question.ask, Ask::Schedule { .. }))
    }

    pub fn shows(&self, pane: Pane) -> bool {
        self.panes.is_empty() || self.panes.contains(&pane)
    }

    /// What its times are counted in.
    pub fn time_unit(&self) -> &'static str {
        if self.document.settings.ideal_units { "units" } else { "ms" }
    }

    /// Each thing that a challenge demands, as a sentence.
    pub fn requirements(&self) -> Vec<String> {
        let Some(goal) = self.goal() else { return Vec::new() };
        let same_work = match self.document.scenario() {
            Some(_) => "Keep every copy and kernel, and the order in which each buffer is used.",
            None => "Keep all the copies and kernels, and any locked code.",
        };
        let demands = [
            goal.deadlock.then(|| "Make it hang.".into()),
            goal.time.map(|time| format!("Finish within {time} {}.", self.time_unit())),
            goal.waits.map(|waits| format!("Use at most {waits} wait{}.", if waits == 1 { "" } else { "s" })),
            goal.output.as_ref().map(|text| format!("Always print “{}”.", text.trim().replace('\n', " / "))),
            goal.same_memory.then(|| "Use no more device memory than it does now.".into()),
            Some(same_work.into()),
            (!goal.deadlock).then(|| "Have no race and no other error.".into()),
        ];
        demands.into_iter().flatten().collect()
    }

    pub fn check(&self) -> Result<(), LessonError> {
        if self.title.trim().is_empty() {
            return Err(LessonError::NoTitle);
        }
        if let Some(unknown) = self.compare.iter().find(|id| Profile::built_in(id).is_none()) {
            return Err(LessonError::UnknownGpu(unknown.clone()));
        }
        match &self.task {
            Some(Task::Question(question)) => question.check(),
            Some(Task::Challenge(goal)) => goal.check(),
            None => Ok(()),
        }
    }
}

/// What an author has still to mend.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LessonError {
    #[error("The lesson needs a title.")]
    NoTitle,
    #[error("No GPU is called “{0}”.")]
    UnknownGpu(String),
    #[error("The time to reach must be more than zero.")]
    NoTime,
    #[error("A challenge to cause a deadlock cannot also ask for a time or an output.")]
    DeadlockWithTarget,
    #[error("The question needs its words.")]
    NoPrompt,
    #[error("The question needs from 2 to {most} choices.")]
    ChoiceCount { most: usize },
    #[error("“{0}” is listed twice.")]
    RepeatedChoice(String),
    #[error("None of the choices is marked as right.")]
    NoRightChoice,
}

fn checksum(value: &impl Serialize) -> String {
    format!("{:08x}", adler2::adler32_slice(&serde_json::to_vec(value).expect("lessons have no maps")))
}

impl Goal {
    fn check(&self) -> Result<(), LessonError> {
        if self.time.is_some_and(|time| !(time > 0.0 && time.is_finite())) {
            return Err(LessonError::NoTime);
        }
        if self.deadlock && (self.time.is_some() || self.output.is_some()) {
            return Err(LessonError::DeadlockWithTarget);
        }
        Ok(())
    }
}
