//! What the browser's storage keeps of lessons: which are done, attempts at challenges, and a lesson
//! being written. Without storage everything still works, and the user is told that it will be forgotten.

use crate::storage::local::{keep, keep_sole, keys, read, remove, write};
use std::collections::BTreeSet;
use streamlanes_lessons::{Lesson, link};
use streamlanes_scenario::{Document, file};

const DONE: &str = "streamlanes.lessons.done";
const DRAFT: &str = "streamlanes.lessons.draft";
const ATTEMPT: &str = "streamlanes.lessons.attempt.";

pub fn done() -> BTreeSet<String> {
    read(DONE).unwrap_or_default().lines().map(String::from).collect()
}

/// Reads first, since another tab may have finished others.
pub fn add_done(id: &str) -> BTreeSet<String> {
    let mut done = done();
    done.insert(id.into());
    keep(DONE, DONE, &done.iter().map(|id| format!("{id}\n")).collect::<String>());
    done
}

/// A link ends with the checksum of what it holds, so a lecturer's changed challenge starts afresh.
fn attempt_key(lesson: &Lesson) -> String {
    let link = link::to_lesson(lesson);
    format!("{ATTEMPT}{}", &link[link.len().saturating_sub(24)..])
}

/// The document to open a lesson with: the last attempt at a challenge, or else the lesson's own.
pub fn attempt(lesson: &Lesson) -> Document {
    let kept = lesson.goal().and_then(|_| read_attempt(&attempt_key(lesson)).or_else(|| inherit(lesson)));
    kept.unwrap_or_else(|| lesson.document.clone())
}

fn read_attempt(key: &str) -> Option<Document> {
    file::read(&read(key)?).ok()
}

/// Rewording a challenge of the course changes its key. The attempt is then known by its title, and moves.
fn inherit(lesson: &Lesson) -> Option<Document> {
    let is_ours = |attempt: &Document| !lesson.id.is_empty() && attempt.title == lesson.document.title;
    let (attempt, key) =
        keys(ATTEMPT).into_iter().find_map(|key| Some((read_attempt(&key).filter(is_ours)?, key)))?;
    if write(&attempt_key(lesson), &file::write(&attempt)) {
        remove(&key);
    }
    Some(attempt)
}

/// Gives the function that keeps attempts at this challenge.
pub fn attempt_keeper(lesson: &Lesson) -> impl Fn(&Document) + use<> {
    let key = attempt_key(lesson);
    move |document| keep_sole(&key, &file::write(document))
}

pub fn draft() -> Option<Lesson> {
    serde_json::from_str(&read(DRAFT)?).ok()
}

pub fn keep_draft(lesson: &Lesson) {
    _ = serde_json::to_string(lesson).map(|json| keep_sole(DRAFT, &json));
}
