//! Keys and marks for the lessons pane. Each is bounded by fuel, and so is done in one go.

use streamlanes_lessons::{
    Lesson,
    link::{self, Link},
};
use streamlanes_marking::Examiner;
use streamlanes_protocol::News;

fn lesson_in(link: &str) -> Result<Box<Lesson>, String> {
    match link::decode(link).transpose()? {
        Some(Link::Lesson(lesson)) => Ok(lesson),
        _ => Err("This link holds no lesson.".into()),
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
