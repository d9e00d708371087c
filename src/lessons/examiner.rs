//! Has the engine work out keys and marks, in a worker of its own so that the timeline stays live.

use crate::side_runner::SideRunner;
use streamlanes_lessons::{Key, Lesson, Mark, link};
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
                then(
                    news.and_then(
                        |news| if let News::Key(key) = news { key } else { Err(UNEXPECTED.into()) },
                    ),
                )
            },
        );
    }

    /// `answers` has a link on each line. With none, this only finds out whether the task can be marked.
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
                then(
                    news.and_then(
                        |news| if let News::Marks(all) = news { all } else { Err(UNEXPECTED.into()) },
                    ),
                )
            },
        );
    }

    pub fn cancel(self) {
        self.0.cancel();
    }
}
