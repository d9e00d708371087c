//! Has the engine answer a lesson's question and mark a challenge. See `docs/lessons.md`.

mod evidence;
mod goal;
mod key;
mod same_work;
mod shortfall;

use std::fmt::Display;
use streamlanes_lessons::{
    Answer, Entry, Form, Goal, Grade, Key, Lesson, Mark, MarkingError, Reply, Task, Work, class_list,
};
use streamlanes_model::Trace;
use streamlanes_scenario::Document;

use evidence::Evidence;
pub use key::key;
use shortfall::Shortfall;

/// Marks any number of answers to one lesson.
pub struct Examiner {
    lesson: Lesson,
    standard: Standard,
}

enum Standard {
    Question { form: Form, key: Key },
    Challenge(Box<Challenge>),
}

struct Challenge {
    goal: Goal,
    start: Document,
    start_trace: Trace,
    time_unit: &'static str,
}

impl Examiner {
    /// `Err` says what is wrong with the lesson.
    pub fn new(lesson: &Lesson) -> Result<Self, MarkingError> {
        let time_unit = lesson.time_unit();
        let standard = match &lesson.task {
            None => return Err(MarkingError::NoTask),
            Some(Task::Question(question)) => {
                Standard::Question { form: question.form(time_unit), key: key(lesson)? }
            }
            Some(Task::Challenge(goal)) => {
                let start = lesson.document.clone();
                let start_trace =
                    Evidence::of(&start).map_err(|why| MarkingError::FaultyStart(Box::new(why)))?.trace;
                Standard::Challenge(Box::new(Challenge { goal: goal.clone(), start, start_trace, time_unit }))
            }
        };
        Ok(Self { lesson: lesson.clone(), standard })
    }

    pub fn mark(&self, student: &str, work: &Work) -> Mark {
        let mut time = None;
        let verdict = match (&self.standard, work) {
            (Standard::Question { form, key }, Work::Reply(reply)) => mark_reply(form, key, reply),
            (Standard::Challenge(challenge), Work::Document(document)) => challenge.mark(document, &mut time),
            (Standard::Question { .. }, Work::Document(_)) => Err(Shortfall::NotAReply),
            (Standard::Challenge(_), Work::Reply(_)) => Err(Shortfall::NotADocument),
        };
        Mark {
            student: student.into(),
            grade: if verdict.is_ok() { Grade::Pass } else { Grade::Fail },
            time,
            reason: verdict.unwrap_or_else(|shortfall| shortfall.to_string()),
        }
    }

    /// Whether it is a challenge that asks for nothing which its own document lacks.
    pub fn start_passes(&self) -> bool {
        let Standard::Challenge(challenge) = &self.standard else { return false };
        challenge.mark(&challenge.start, &mut None).is_ok()
    }

    /// `answer` is what could be read of a link or a file.
    pub fn mark_answer(&self, student: &str, answer: &Result<Answer, impl Display>) -> Mark {
        let answer = match answer {
            Ok(answer) => answer,
            Err(reason) => return Mark::unreadable(student, reason.to_string()),
        };
        let Some(other) = answer.other_lesson(&self.lesson) else { return self.mark(student, &answer.work) };
        let which = if other.title == self.lesson.title { "version of" } else { "lesson," };
        let reason = format!("This answers another {which} “{}”.", other.title);
        Mark { student: student.into(), grade: Grade::Fail, time: None, reason }
    }

    /// A mark for each answer in a class list, worked out as it is asked for.
    pub fn mark_class(&self, list: &str) -> impl Iterator<Item = Mark> {
        class_list(list, &self.lesson).into_iter().map(|Entry { student, line, answer }| {
            self.mark_answer(&if student.is_empty() { format!("line {line}") } else { student }, &answer)
        })
    }
}

fn mark_reply(form: &Form, key: &Key, reply: &Reply) -> Result<String, Shortfall> {
    match key.judge(form, reply) {
        Ok(()) => Ok(format!("Answered {}.", form.describe(reply))),
        Err(why) => Err(Shortfall::Wrong { reply: form.describe(reply), why }),
    }
}

impl Challenge {
    fn mark(&self, answer: &Document, time: &mut Option<f64>) -> Result<String, Shortfall> {
        // Whatever GPU and settings the student used, the challenge's own count.
        let answer = Document { settings: self.start.settings.clone(), ..answer.clone() };
        same_work::check_text(&self.start, &answer)?;
        let evidence = Evidence::of(&answer)?;
        *time = evidence.total_time();
        goal::check_ending(&self.goal, &evidence)?;
        if answer.scenario().is_none() {
            same_work::check_runs(&self.start_trace, &evidence.trace)?;
        }
        if self.goal.same_memory {
            goal::check_memory(&self.start_trace, &evidence.trace)?;
        }
        goal::check_targets(&self.goal, &answer, &evidence, self.time_unit)
    }
}
