//! The lessons in their chapters.

use serde::{Deserialize, Serialize};

use crate::Lesson;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Course {
    pub chapters: Vec<Chapter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chapter {
    pub title: String,
    pub lessons: Vec<Lesson>,
}

impl Course {
    pub fn from_json(json: &str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|error| format!("The course cannot be read: {error}."))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a course has no maps")
    }

    /// In the order that they are taught.
    pub fn lessons(&self) -> impl Iterator<Item = &Lesson> {
        self.chapters.iter().flat_map(|chapter| &chapter.lessons)
    }

    pub fn lesson(&self, id: &str) -> Option<&Lesson> {
        self.lessons().find(|lesson| lesson.id == id)
    }

    /// The lessons that hold every word of the query: first those that have it in their titles,
    /// then in their keywords, then in their text.
    pub fn search(&self, query: &str) -> Vec<&Lesson> {
        let query = query.to_lowercase();
        let rank = |lesson: &Lesson| -> Option<usize> {
            let prose = [&lesson.text, &lesson.experiment, &lesson.explanation].map(String::as_str).join(" ");
            let places = [&lesson.title, &lesson.keywords.join(" "), &prose].map(|text| text.to_lowercase());
            query.split_whitespace().map(|word| places.iter().position(|text| text.contains(word))).sum()
        };
        let mut found: Vec<_> = self.lessons().filter_map(|lesson| Some((rank(lesson)?, lesson))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, lesson)| lesson).collect()
    }
}
