//! The command `lessons`, and lessons as input.

use crate::print::{aligned, print, print_json};
use crate::{Failure, input};
use serde_json::json;
use streamlanes_lessons::link::{self, Link};
use streamlanes_lessons::{Course, Lesson, Work};
use streamlanes_scenario::Document;

/// What a link holds, and the lesson of the course if it names one.
enum Linked {
    Lesson(Box<Lesson>),
    Work(Work),
}

fn follow(text: &str) -> Option<Result<Linked, String>> {
    let built_in = |id: &str| {
        let unknown = || format!("no lesson is called `{id}`; `streamlanes lessons` lists them");
        Course::built_in()?.lesson(id).cloned().map(Box::new).ok_or_else(unknown)
    };
    Some(link::decode(text)?.map_err(|error| error.to_string()).and_then(|link| match link {
        Link::BuiltIn(id) => built_in(&id).map(Linked::Lesson),
        Link::Lesson(lesson) => Ok(Linked::Lesson(lesson)),
        Link::Answer(answer) => Ok(Linked::Work(answer.work)),
    }))
}

/// The document of a lesson or of an answer; `None` for any other link.
pub fn document(text: &str) -> Option<Result<Document, String>> {
    Some(follow(text)?.and_then(|linked| match linked {
        Linked::Lesson(lesson) => Ok(lesson.document),
        Linked::Work(Work::Document(document)) => Ok(*document),
        Linked::Work(Work::Reply(_)) => {
            Err("this link holds a reply to a question, and nothing to run".into())
        }
    }))
}

/// Takes an id, `lesson:ID` or the link of a lesson.
pub fn lesson(text: &str) -> Result<Lesson, String> {
    let named = if input::is_link(text) { text.into() } else { link::to_built_in(text) };
    match follow(&named).transpose()? {
        Some(Linked::Lesson(lesson)) => Ok(*lesson),
        _ => Err("the challenge must be `lesson:ID` or the link of a lesson".into()),
    }
}

pub fn lessons(as_json: bool) -> Result<u8, Failure> {
    let course = Course::built_in()?;
    let rows = course.chapters.iter().flat_map(|chapter| {
        chapter.lessons.iter().map(|lesson| [&lesson.id, &lesson.title, &chapter.title].map(String::clone))
    });
    if as_json {
        let objects: Vec<_> =
            rows.map(|[id, title, chapter]| json!({"id": id, "title": title, "chapter": chapter})).collect();
        return print_json(&json!(objects));
    }
    print(&aligned(
        &std::iter::once(["ID", "TITLE", "CHAPTER"].map(String::from)).chain(rows).collect::<Vec<_>>(),
    ))
}
