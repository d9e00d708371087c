//! Has the engine work out keys and marks, in a worker of its own so that the timeline stays live.

use crate::side_runner::SideRunner;
use streamlanes_lessons::{Answer, Key, Lesson, Mark, Work, link};
use streamlanes_protocol::{News, Request};

const UNEXPECTED: &str = "The engine gave another kind of reply.";

/// A new request takes the place of the one under way.
#[derive(Clone, Copy)]
pub struct Examiner(SideRunner);

impl Examiner {
    pub fn new() -> Self {
        Self(SideRunner::new())
    }

    pub fn key(self, lesson: &Lesson, then: impl FnOnce(Result<Key, String>) + 'static) {
        let lesson = link::to_lesson(lesson);
        self.0.ask(
            |id| Request::Key { id, lesson },
            |news| {
                then(news.and_then(
                    |news| if let News::Key(key) = news { Ok(key?) } else { Err(UNEXPECTED.into()) },
                ))
            },
        );
    }

    pub fn mark_work(self, lesson: &Lesson, work: Work, then: impl FnOnce(Result<Mark, String>) + 'static) {
        let answer = link::to_answer(&Answer::new("", lesson, work));
        self.mark(lesson, answer, |marks| {
            then(marks.and_then(|mut marks| marks.pop().ok_or(UNEXPECTED.into())))
        });
    }

    /// `answers` is a class list.
    pub fn mark(
        self,
        lesson: &Lesson,
        answers: String,
        then: impl FnOnce(Result<Vec<Mark>, String>) + 'static,
    ) {
        let lesson = link::to_lesson(lesson);
        self.0.ask(
            |id| Request::Mark { id, lesson, answers },
            |news| {
                then(news.and_then(|news| {
                    if let News::Marks(all) = news { Ok(all?) } else { Err(UNEXPECTED.into()) }
                }))
            },
        );
    }

    pub fn cancel(self) {
        self.0.cancel();
    }
}
