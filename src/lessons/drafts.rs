//! The lessons that the user has written. One is in the form, and whatever takes its place sets it aside.

use crate::storage::local::{keep_sole, keys, read, remove, write};
use leptos::prelude::*;
use std::collections::BTreeMap;
use streamlanes_lessons::Lesson;
use streamlanes_scenario::Document;

const IN_FORM: &str = "streamlanes.lessons.draft";
const SET_ASIDE: &str = "streamlanes.lessons.aside.";
const NO_ROOM: &str = "This browser's storage is too full to keep the lesson that you are writing beside another. \
                       Delete a draft or a lesson first.";

#[derive(Clone, Copy, Default)]
pub struct Drafts {
    /// Another lesson has been put in the form.
    pub replaced: Trigger,
    /// What this tab last read or wrote under [`IN_FORM`]. Anything else there is another tab's work.
    seen: StoredValue<Option<String>>,
    /// By key: what storage had no room for.
    unstored: StoredValue<BTreeMap<String, Lesson>>,
}

/// Its title is empty, and the document's stands in for it.
pub fn blank(document: Document) -> Lesson {
    Lesson { title: String::new(), ..Lesson::about(document) }
}

pub fn is_blank(draft: &Lesson) -> bool {
    *draft == blank(draft.document.clone())
}

/// The lesson as students get it.
pub fn finished(draft: &Lesson) -> Lesson {
    let mut lesson = draft.clone();
    if lesson.title.trim().is_empty() {
        lesson.title.clone_from(&draft.document.title);
    }
    lesson.document.title.clone_from(&lesson.title);
    lesson.stamped()
}

impl Drafts {
    pub fn in_form(self) -> Option<Lesson> {
        let unstored = self.unstored.read_value().get(IN_FORM).cloned();
        unstored.or_else(|| {
            self.seen.set_value(read(IN_FORM));
            stored(IN_FORM)
        })
    }

    /// Keeps a change to the lesson in the form.
    pub fn keep(self, draft: &Lesson) {
        if read(IN_FORM) != self.seen.get_value()
            && let Some(theirs) = stored(IN_FORM)
        {
            self.set_aside(&theirs);
        }
        let Ok(json) = serde_json::to_string(draft) else { return };
        keep_sole(IN_FORM, &json);
        self.seen.set_value(read(IN_FORM));
        if *self.seen.read_value() == Some(json) {
            self.unstored.write_value().remove(IN_FORM);
        } else {
            self.unstored.write_value().insert(IN_FORM.into(), draft.clone());
        }
    }

    /// Puts another lesson in the form. `Ok` says whether one has been set aside for it.
    pub fn replace(self, next: &Lesson) -> Result<bool, &'static str> {
        let old = self.in_form().filter(|old| !is_blank(old) && finished(old) != finished(next));
        if let Some(old) = &old
            && !self.set_aside(old)
            && read(IN_FORM).is_some()
        {
            return Err(NO_ROOM);
        }
        self.keep(next);
        self.others().iter().filter(|(_, other)| other == next).for_each(|(key, _)| self.delete(key));
        self.replaced.notify();
        Ok(old.is_some())
    }

    /// Those that have been set aside, with their keys, newest first.
    pub fn others(self) -> Vec<(String, Lesson)> {
        let mut all = self.unstored.get_value();
        all.remove(IN_FORM);
        all.extend(keys(SET_ASIDE).into_iter().filter_map(|key| Some((key.clone(), stored(&key)?))));
        all.into_iter().rev().collect()
    }

    pub fn delete(self, key: &str) {
        self.unstored.write_value().remove(key);
        remove(key);
    }

    /// Undoes [`Self::delete`]. Says whether the lesson will outlast this tab.
    pub fn restore(self, key: &str, lesson: &Lesson) -> bool {
        let is_stored = serde_json::to_string(lesson).is_ok_and(|json| write(key, &json));
        if is_stored {
            self.unstored.write_value().remove(key);
        } else {
            self.unstored.write_value().insert(key.into(), lesson.clone());
        }
        is_stored
    }

    fn set_aside(self, lesson: &Lesson) -> bool {
        let same = self.others().into_iter().find(|(_, other)| other == lesson).map(|(key, _)| key);
        let key = same.unwrap_or_else(|| format!("{SET_ASIDE}{}", js_sys::Date::now()));
        is_blank(lesson) || self.restore(&key, lesson)
    }
}

fn stored(key: &str) -> Option<Lesson> {
    serde_json::from_str(&read(key)?).ok()
}
