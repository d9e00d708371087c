//! A lecture. Lecturers keep these in links and files, so a field's name and default never change.

use serde::{Deserialize, Serialize};
use streamlanes_lessons::{Lesson, LessonError, stored_document};
use streamlanes_model::{OperationId, Profile, Time};
use streamlanes_scenario::Document;

pub const MOST_SLIDES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deck {
    #[serde(default)]
    pub title: String,
    pub slides: Vec<Slide>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slide {
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// Markdown, which may come from anyone's link.
    #[serde(skip_serializing_if = "is_default")]
    pub caption: String,
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Shows,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shows {
    /// Only the title and the caption.
    #[default]
    Text,
    Run(Box<Run>),
    Lesson(Box<Lesson>),
}

/// A document, and how the page was showing its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// Its settings hold the GPU.
    #[serde(with = "stored_document")]
    pub document: Document,
    #[serde(default, skip_serializing_if = "is_default")]
    pub compare: Option<Rival>,
    pub panes: Vec<Pane>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lanes: Lanes,
    /// `None` fits the run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zoom: Option<Stretch>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub selection: Option<Selection>,
    /// Where the teacher's stepping stands. `None` shows the whole run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<usize>,
    /// In Present, nothing of the run is shown until the first step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// The scenario's notation as its author wrote it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notation: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<Note>,
}

/// What a run is compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rival {
    /// The same document on the GPU of this id.
    Device(String),
    /// The document as it was before a change.
    Before(#[serde(with = "stored_document")] Box<Document>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pane {
    Builder,
    Notation,
    Code,
    Stage,
    Timeline,
    Details,
}

/// How the timeline lists the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lanes {
    #[default]
    Engines,
    Streams,
    Table,
}

/// In the trace's nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    pub from: Time,
    pub to: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    Operation(OperationId),
    HostSpan(u32),
    /// Each is a file's name and a line of it.
    Lines(Vec<(String, u32)>),
}

/// A word or two over a stretch of the timeline, such as "fill" or "drain".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub text: String,
    pub over: Stretch,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeckError {
    #[error("A deck needs at least one slide.")]
    Empty,
    #[error("A deck can have at most {MOST_SLIDES} slides.")]
    TooManySlides,
    #[error("Slide {slide}: no GPU is called “{id}”.")]
    UnknownGpu { slide: usize, id: String },
    #[error("Slide {slide}: a zoom or a note must end after it starts.")]
    EmptyStretch { slide: usize },
    #[error("Slide {slide}: {reason}")]
    Lesson { slide: usize, reason: LessonError },
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Deck {
    pub fn check(&self) -> Result<(), DeckError> {
        match self.slides.len() {
            0 => Err(DeckError::Empty),
            count if count > MOST_SLIDES => Err(DeckError::TooManySlides),
            _ => (1..).zip(&self.slides).try_for_each(|(number, slide)| slide.check(number)),
        }
    }

    /// Takes a slide out, and puts it back so that it has the index `to`.
    pub fn move_slide(&mut self, from: usize, to: usize) {
        if from < self.slides.len() {
            let slide = self.slides.remove(from);
            self.slides.insert(to.min(self.slides.len()), slide);
        }
    }
}

impl Slide {
    pub fn run(&self) -> Option<&Run> {
        if let Shows::Run(run) = &self.shows { Some(run) } else { None }
    }

    pub fn run_mut(&mut self) -> Option<&mut Run> {
        if let Shows::Run(run) = &mut self.shows { Some(run) } else { None }
    }

    /// `None` for a slide of text.
    pub fn document(&self) -> Option<&Document> {
        match &self.shows {
            Shows::Text => None,
            Shows::Run(run) => Some(&run.document),
            Shows::Lesson(lesson) => Some(&lesson.document),
        }
    }

    fn check(&self, slide: usize) -> Result<(), DeckError> {
        let run = match &self.shows {
            Shows::Text => return Ok(()),
            Shows::Lesson(lesson) => {
                return lesson.check().map_err(|reason| DeckError::Lesson { slide, reason });
            }
            Shows::Run(run) => run,
        };
        if let Some(Rival::Device(id)) = &run.compare
            && Profile::built_in(id).is_none()
        {
            return Err(DeckError::UnknownGpu { slide, id: id.clone() });
        }
        let mut stretches = run.notes.iter().map(|note| note.over).chain(run.zoom);
        if stretches.any(|stretch| stretch.to <= stretch.from) {
            return Err(DeckError::EmptyStretch { slide });
        }
        Ok(())
    }
}

impl Run {
    /// The whole run, on the timeline alone.
    pub fn of(document: Document) -> Self {
        Self {
            document,
            compare: None,
            panes: vec![Pane::Timeline],
            lanes: Lanes::Engines,
            zoom: None,
            selection: None,
            step: None,
            hidden: false,
            notation: None,
            notes: Vec::new(),
        }
    }

    /// The document whose run is drawn under this one's.
    pub fn rival(&self) -> Option<Document> {
        match self.compare.as_ref()? {
            Rival::Before(document) => Some((**document).clone()),
            Rival::Device(id) => {
                let mut document = self.document.clone();
                document.settings.device.clone_from(id);
                document.settings.custom = None;
                document.settings.schedule = None;
                Some(document)
            }
        }
    }
}
