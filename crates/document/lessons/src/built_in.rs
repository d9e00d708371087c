//! Reads the course from the files under `lessons/`.

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use streamlanes_model::{Settings, SourceFile};
use streamlanes_scenario::{Content, Document, file};

use crate::{Chapter, Course, Goal, Lesson, Pane, Question, Task};

static FILES: Dir = include_dir!("$COURSE_FOLDER");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    chapter: Vec<ChapterEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ChapterEntry {
    title: String,
    lessons: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FrontMatter {
    title: String,
    keywords: Vec<String>,
    panes: Vec<Pane>,
    compare: Vec<String>,
    /// Of a program; a scenario file has its own.
    settings: Settings,
    question: Option<Question>,
    challenge: Option<Goal>,
}

fn text_of(path: &str) -> Option<String> {
    Some(FILES.get_file(path)?.contents_utf8()?.replace("\r\n", "\n"))
}

/// The scenario or the program that a lesson's folder keeps under this name.
fn document(id: &str, name: &str, settings: &Settings) -> Result<Document, String> {
    if let Some(json) = text_of(&format!("{id}/{name}.{}", file::EXTENSION)) {
        return file::read(&json).map_err(|error| format!("{name}: {error}"));
    }
    let text = text_of(&format!("{id}/{name}.cu"))
        .ok_or_else(|| format!("there is no scenario or program `{name}`"))?;
    let content = Content::Program(vec![SourceFile { name: format!("{id}.cu"), text }]);
    // A lesson shows one thing, and only one of them is about lazy loading.
    let mut settings = settings.clone();
    if settings.variable("CUDA_MODULE_LOADING").is_none() {
        settings.set_variable("CUDA_MODULE_LOADING", "EAGER");
    }
    Ok(Document { title: String::new(), settings, content })
}

fn lesson(id: &str) -> Result<Lesson, String> {
    let page = text_of(&format!("{id}/lesson.md")).ok_or("there is no lesson.md")?;
    let parts = page.strip_prefix("+++\n").and_then(|rest| rest.split_once("\n+++\n"));
    let (front, body) = parts.ok_or("lesson.md must start with TOML between two lines of +++")?;
    let front: FrontMatter = toml::from_str(front).map_err(|error| error.to_string())?;
    let (body, explanation) = body.split_once("\n## Why\n").unwrap_or((body, ""));
    let (text, experiment) = body.split_once("\n## Try it\n").unwrap_or((body, ""));
    let lesson = Lesson {
        id: id.into(),
        stamp: String::new(),
        document: Document { title: front.title.clone(), ..document(id, "start", &front.settings)? },
        title: front.title,
        text: text.trim().into(),
        experiment: experiment.trim().into(),
        explanation: explanation.trim().into(),
        keywords: front.keywords,
        panes: front.panes,
        compare: front.compare,
        task: front.question.map(Task::Question).or(front.challenge.map(Task::Challenge)),
    };
    lesson.check().map(|()| lesson).map_err(|error| error.to_string())
}

impl Course {
    /// `Err` names the file at fault.
    pub fn built_in() -> Result<Self, String> {
        let contents: Contents = toml::from_str(&text_of("course.toml").unwrap_or_default())
            .map_err(|error| format!("lessons/course.toml: {error}"))?;
        let chapter = |entry: ChapterEntry| {
            let lessons =
                entry.lessons.iter().map(|id| lesson(id).map_err(|error| format!("lessons/{id}: {error}")));
            Ok(Chapter { title: entry.title, lessons: lessons.collect::<Result<_, String>>()? })
        };
        Ok(Self { chapters: contents.chapter.into_iter().map(chapter).collect::<Result<_, String>>()? })
    }
}

impl Lesson {
    /// A document kept beside a lesson of the course, such as "solution". The page never gets these.
    pub fn companion(&self, name: &str) -> Result<Document, String> {
        document(&self.id, name, &self.document.settings)
    }
}
