//! Keys and marks for the lessons pane. Each is bounded by fuel, and so is done in one go.

use streamlanes_lessons::{
    Lesson, MarkingError,
    link::{self, Link},
};
use streamlanes_marking::Examiner;
use streamlanes_protocol::News;

fn lesson_in(link: &str) -> Result<Box<Lesson>, MarkingError> {
    match link::decode(link) {
        Some(Ok(Link::Lesson(lesson))) => Ok(lesson),
        Some(Err(error)) => Err(MarkingError::UnsoundLesson { reason: error.to_string() }),
        _ => Err(MarkingError::NoLesson),
    }
}

pub fn key(lesson: &str) -> News {
    News::Key(lesson_in(lesson).and_then(|lesson| streamlanes_marking::key(&lesson)))
}

pub fn marks(lesson: &str, answers: &str) -> News {
    News::Marks(
        lesson_in(lesson).and_then(|lesson| Ok(Examiner::new(&lesson)?.mark_class(answers).collect())),
    )
}
