//! Lessons and answers as URL fragments. See `docs/lessons.md`.

use serde::{Serialize, de::DeserializeOwned};
use streamlanes_scenario::link;

use crate::{Answer, Lesson, LessonError, Work};

const BUILT_IN: &str = "lesson:";
const ESCAPED_BUILT_IN: &str = "lesson%3A";
pub(crate) const AUTHORED: &str = "lesson.";
pub(crate) const ANSWER: &str = "answer.";

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// The id of a lesson of the course.
    BuiltIn(String),
    Lesson(Box<Lesson>),
    Answer(Answer),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error(transparent)]
    Packing(#[from] link::LinkError),
    #[error("This link arrived whole, but what it holds cannot be opened: {0}.")]
    Contents(String),
    #[error(transparent)]
    Lesson(#[from] LessonError),
    #[error("This is the link of a lesson, not of an answer to it.")]
    NotAnAnswer,
    #[error("This row holds no answer link.")]
    MissingFromRow,
}

/// Each of these three gives a fragment, without its `#`.
pub fn to_built_in(id: &str) -> String {
    format!("{BUILT_IN}{id}")
}

pub fn to_lesson(lesson: &Lesson) -> String {
    pack(AUTHORED, lesson)
}

pub fn to_answer(answer: &Answer) -> String {
    pack(ANSWER, answer)
}

fn pack(prefix: &str, value: &impl Serialize) -> String {
    format!(
        "{prefix}{}",
        link::pack(&serde_json::to_string(value).expect("lessons and answers have no maps"))
    )
}

fn unpack<T: DeserializeOwned>(packed: &str) -> Result<T, LinkError> {
    serde_json::from_str(&link::unpack(packed)?).map_err(|error| LinkError::Contents(error.to_string()))
}

/// Whether a fragment is meant as a lesson or an answer, without unpacking it.
pub fn is_one(fragment: &str) -> bool {
    [BUILT_IN, ESCAPED_BUILT_IN, AUTHORED, ANSWER].iter().any(|prefix| fragment.starts_with(prefix))
}

/// Takes a fragment or a whole URL. `None` if it is neither a lesson nor an answer.
pub fn decode(text: &str) -> Option<Result<Link, LinkError>> {
    let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment).trim();
    if let Some(id) = fragment.strip_prefix(BUILT_IN).or_else(|| fragment.strip_prefix(ESCAPED_BUILT_IN)) {
        return Some(Ok(Link::BuiltIn(id.into())));
    }
    if let Some(packed) = fragment.strip_prefix(AUTHORED) {
        return Some(
            unpack(packed)
                .and_then(|lesson: Box<Lesson>| Ok(lesson.check().map(|()| Link::Lesson(lesson))?)),
        );
    }
    fragment.strip_prefix(ANSWER).map(|packed| unpack(packed).map(Link::Answer))
}

/// An answer link, or an ordinary link, whose title then stands for the student's name.
pub fn decode_answer(text: &str) -> Result<Answer, LinkError> {
    match decode(text) {
        Some(Ok(Link::Answer(answer))) => Ok(answer),
        Some(Ok(_)) => Err(LinkError::NotAnAnswer),
        Some(Err(error)) => Err(error),
        None => link::decode(text)
            .map(|document| Answer {
                student: document.title.clone(),
                lesson: None,
                work: Work::Document(document.into()),
            })
            .map_err(LinkError::from),
    }
}
