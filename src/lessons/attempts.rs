//! The student's latest attempt at each challenge.

use crate::storage::local::{keep_sole, keys, read, remove, write};
use leptos::prelude::*;
use std::collections::BTreeMap;
use streamlanes_lessons::{Lesson, link};
use streamlanes_scenario::{Document, file};

const ATTEMPT: &str = "streamlanes.lessons.attempt.";
/// So many characters from the end of a link hold the checksum of its contents.
const KEY_LENGTH: usize = 24;

#[derive(Clone, Copy, Default)]
pub struct Attempts {
    /// By key: those that storage had no room for.
    unstored: StoredValue<BTreeMap<String, Document>>,
}

impl Attempts {
    pub fn latest(self, lesson: &Lesson) -> Option<Document> {
        lesson.goal()?;
        let key = key_of(lesson);
        let unstored = self.unstored.read_value().get(&key).cloned();
        unstored.or_else(|| stored(&key)).or_else(|| inherit(lesson))
    }

    /// The document to open a lesson with.
    pub fn opening(self, lesson: &Lesson) -> Document {
        self.latest(lesson).unwrap_or_else(|| lesson.document.clone())
    }

    /// Gives the function that keeps attempts at this challenge.
    pub fn documents(self, lesson: &Lesson) -> impl Fn(&Document) + use<> {
        let key = key_of(lesson);
        move |document| {
            let text = file::write(document);
            keep_sole(&key, &text);
            let mut unstored = self.unstored.write_value();
            if read(&key) == Some(text) {
                unstored.remove(&key);
            } else {
                unstored.insert(key.clone(), document.clone());
            }
        }
    }
}

/// A lecturer's changed challenge has another key, and so starts afresh.
fn key_of(lesson: &Lesson) -> String {
    let link = link::to_lesson(lesson);
    format!("{ATTEMPT}{}", &link[link.len().saturating_sub(KEY_LENGTH)..])
}

fn stored(key: &str) -> Option<Document> {
    file::read(&read(key)?).ok()
}

/// Rewording a challenge of the course changes its key. The attempt is then known by its title, and moves.
fn inherit(lesson: &Lesson) -> Option<Document> {
    let is_ours = |attempt: &Document| !lesson.id.is_empty() && attempt.title == lesson.document.title;
    let (attempt, key) =
        keys(ATTEMPT).into_iter().find_map(|key| Some((stored(&key).filter(is_ours)?, key)))?;
    if write(&key_of(lesson), &file::write(&attempt)) {
        remove(&key);
    }
    Some(attempt)
}
