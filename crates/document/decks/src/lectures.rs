//! Reads the shipped decks from `lectures/`, where each is written as TOML and board notation.

use crate::{Deck, Lanes, Note, Pane, Rival, Run, Shipped, Shows, Slide, Stretch};
use serde::Deserialize;
use streamlanes_lessons::Course;
use streamlanes_model::{Cause, Settings, UNIT};
use streamlanes_scenario::{Document, notation};

macro_rules! lectures {
    ($($id:literal),*) => { [$(($id, include_str!(concat!("../lectures/", $id, ".toml")))),*] };
}

/// In the order that they are taught.
const FILES: [(&str, &str); 5] =
    lectures!("stream-order", "pipelines", "issue-order", "events", "several-gpus");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lecture {
    #[serde(skip)]
    pub id: &'static str,
    title: String,
    summary: String,
    #[serde(rename = "slide")]
    pub slides: Vec<Script>,
}

/// One slide. It has notation, or a lesson's id, or else only text.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    pub title: String,
    pub caption: String,
    pub notation: Option<String>,
    lesson: Option<String>,
    gpu: Option<String>,
    view: View,
    lanes: Lanes,
    compare: Option<String>,
    pub before: Option<String>,
    notes: Vec<UnitNote>,
    /// What the slide says or shows. A test holds each against the engine.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum View {
    #[default]
    NotationAndTimeline,
    Timeline,
    /// The run is hidden at first, so that the room can predict it.
    Stage,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UnitNote {
    text: String,
    from: u64,
    to: u64,
}

#[derive(Debug, Deserialize)]
pub struct Claim {
    #[serde(flatten)]
    pub fact: Fact,
    /// Another GPU than the slide's.
    pub on: Option<String>,
    /// Other notation than the slide's.
    pub with: Option<String>,
}

/// Times are in units, and operations go by their names.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Fact {
    Total {
        total: u64,
    },
    /// The total of the run that the slide compares with.
    Before {
        before: u64,
    },
    Issued {
        issued: String,
        at: u64,
    },
    Starts {
        starts: String,
        at: u64,
    },
    Ends {
        ends: String,
        at: u64,
    },
    Held {
        held: String,
        by: Cause,
    },
}

/// `Err` names the file at fault.
pub fn lectures() -> Result<Vec<Lecture>, String> {
    let read = |(id, text)| match toml::from_str(text) {
        Ok(lecture) => Ok(Lecture { id, ..lecture }),
        Err(error) => Err(format!("lectures/{id}.toml: {error}")),
    };
    FILES.into_iter().map(read).collect()
}

pub fn shipped() -> Result<Vec<Shipped>, String> {
    let course = Course::built_in().map_err(|error| error.to_string())?;
    let ship = |Lecture { id, title, summary, slides }| {
        let slide = |(number, script): (usize, &Script)| {
            script.slide(&course).map_err(|error| format!("lectures/{id}.toml, slide {number}: {error}"))
        };
        let slides = (1..).zip(&slides).map(slide).collect::<Result<_, _>>()?;
        Ok(Shipped { id: id.into(), summary, deck: Deck { title, slides } })
    };
    lectures()?.into_iter().map(ship).collect()
}

impl Script {
    /// Notation on the slide's GPU.
    pub fn document(&self, text: &str) -> Result<Document, String> {
        let mut settings = Settings::default();
        settings.device = self.gpu.clone().unwrap_or(settings.device);
        Ok(notation::read(text).map_err(|error| error.to_string())?.into_document(&self.title, &settings))
    }

    fn slide(&self, course: &Course) -> Result<Slide, String> {
        let mut title = self.title.clone();
        let shows = match (&self.notation, &self.lesson) {
            (Some(text), _) => Shows::Run(Box::new(self.run(text)?)),
            (None, Some(id)) => {
                let lesson = course.lesson(id).ok_or_else(|| format!("the course has no lesson “{id}”"))?;
                title = format!("Your turn: {}", lesson.title);
                Shows::Lesson(Box::new(lesson.clone()))
            }
            (None, None) => Shows::Text,
        };
        Ok(Slide { title, caption: self.caption.trim().into(), shows })
    }

    fn run(&self, text: &str) -> Result<Run, String> {
        let before = self.before.as_deref().map(|text| self.document(text)).transpose()?;
        let note = |note: &UnitNote| Note {
            text: note.text.clone(),
            over: Stretch { from: note.from * UNIT, to: note.to * UNIT },
        };
        Ok(Run {
            compare: before.map(|it| Rival::Before(Box::new(it))).or(self.compare.clone().map(Rival::Device)),
            panes: match self.view {
                View::NotationAndTimeline => vec![Pane::Notation, Pane::Timeline],
                View::Timeline => vec![Pane::Timeline],
                View::Stage => vec![Pane::Stage, Pane::Timeline],
            },
            notation: (self.view == View::NotationAndTimeline).then(|| text.trim().into()),
            lanes: self.lanes,
            hidden: self.view == View::Stage,
            notes: self.notes.iter().map(note).collect(),
            ..Run::of(self.document(text)?)
        })
    }
}
