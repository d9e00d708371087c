//! The commands `lessons` and `mark`, and lessons as input.

use crate::print::{aligned, print, print_json, printable};
use crate::{Failure, input, sources};
use serde_json::json;
use streamlanes_lessons::link::{self, Link};
use streamlanes_lessons::{Course, Lesson, Mark, Work, marks_as_csv};
use streamlanes_marking::Examiner;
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
    Some(link::decode(text)?.and_then(|link| match link {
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

pub fn mark(challenge: &str, inputs: &[String]) -> Result<u8, Failure> {
    let named = if input::is_link(challenge) { challenge.into() } else { link::to_built_in(challenge) };
    let Some(Linked::Lesson(lesson)) = follow(&named).transpose()? else {
        return Err("the challenge must be `lesson:ID` or the link of a lesson".to_owned().into());
    };
    let examiner = Examiner::new(&lesson)?;
    let marks: Vec<Mark> =
        inputs.iter().enumerate().flat_map(|(index, input)| mark_input(&examiner, index, input)).collect();
    print(&printable(&marks_as_csv(&marks)))
}

/// An input that cannot be read fails by itself, and the others are still marked.
fn mark_input(examiner: &Examiner, index: usize, input: &str) -> Vec<Mark> {
    let unnamed = format!("answer {}", index + 1);
    let mark = |student: &str, work: Result<Work, String>| {
        vec![work.map_or_else(|reason| Mark::failed(student, reason), |work| examiner.mark(student, &work))]
    };
    if input::is_link(input) {
        return match link::decode_answer(input) {
            Ok(answer) => {
                mark(if answer.student.is_empty() { &unnamed } else { &answer.student }, Ok(answer.work))
            }
            Err(reason) => mark(&unnamed, Err(reason)),
        };
    }
    if input == "-" || [".txt", ".csv", ".tsv"].iter().any(|ending| input.to_lowercase().ends_with(ending)) {
        return sources::read(input)
            .map_or_else(|reason| mark(input, Err(reason)), |list| examiner.mark_class(&list.text));
    }
    mark(input, input::from_files(&[input.into()], &[]).map(|(document, _)| Work::Document(document.into())))
}
