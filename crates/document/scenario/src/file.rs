//! A document as JSON. See `docs/formats.md`.

mod locate;

use crate::textbook::Table;
use crate::{
    Content, Document, Scenario,
    integrity::{Breach, require, within},
    is_default,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use streamlanes_model::{MAX_GPUS, Profile, Settings, SourceFile};

/// How a saved document's name ends.
pub const EXTENSION: &str = "streamlanes.json";

/// Rises whenever a release can write something that the one before it could not read.
pub(crate) const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("This is not a Streamlanes file: it has no \"streamlanes\" field with a version number.")]
    NotADocument,
    #[error("This file was saved by a newer version of Streamlanes. Update Streamlanes to open it.")]
    Newer,
    #[error("Line {line}{}: {message}.", if .field.is_empty() { String::new() } else { format!(", {}", .field) })]
    Mistake {
        /// As in `scenario.steps[2].units`; empty if the mistake is in no one field.
        field: String,
        line: usize,
        message: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    streamlanes: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    title: String,
    #[serde(default)]
    settings: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    scenario: Option<Scenario>,
    #[serde(default, skip_serializing_if = "is_default")]
    files: Option<Vec<SourceFile>>,
    #[serde(default, skip_serializing_if = "is_default")]
    textbook: Option<Table>,
}

/// The one field that every version has.
#[derive(Deserialize)]
struct Header {
    streamlanes: Option<u64>,
}

impl From<&Document> for Stored {
    fn from(document: &Document) -> Self {
        let Document { title, settings, content } = document.clone();
        let (scenario, files, textbook) = match content {
            Content::Scenario(scenario) => (Some(scenario), None, None),
            Content::Program(files) => (None, Some(files), None),
            Content::Textbook(table) => (None, None, Some(table)),
        };
        Self { streamlanes: VERSION, title, settings, scenario, files, textbook }
    }
}

const ALWAYS_JSON: &str = "a document has no map with keys that JSON lacks";

pub fn write(document: &Document) -> String {
    serde_json::to_string_pretty(&Stored::from(document)).expect(ALWAYS_JSON) + "\n"
}

pub(crate) fn write_compact(document: &Document) -> String {
    serde_json::to_string(&Stored::from(document)).expect(ALWAYS_JSON)
}

/// Whether a text is meant as a document, even a broken one, and not as source code.
pub fn is_document(text: &str) -> bool {
    let inside = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}

pub fn read(text: &str) -> Result<Document, FileError> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return Err(match text.lines().position(|line| !line.trim().is_empty()) {
            Some(index) if text.contains("\"streamlanes\"") => {
                let message = "the file must start with `{`; JSON has no comments or other text".into();
                FileError::Mistake { field: String::new(), line: index + 1, message }
            }
            _ => FileError::NotADocument,
        });
    }
    match parse::<Header>(text)?.streamlanes {
        None | Some(0) => return Err(FileError::NotADocument),
        Some(version) if version > VERSION.into() => return Err(FileError::Newer),
        Some(_) => {}
    }
    parse::<Stored>(text)?.into_document().map_err(|Breach { path, message }| FileError::Mistake {
        line: locate::line_of(text, &path),
        field: path,
        message,
    })
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FileError> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let field = if error.inner().is_data() { error.path().to_string() } else { String::new() };
        mistake(field.trim_matches('.'), error.inner())
    })?;
    json.end().map(|()| value).map_err(|error| mistake("", &error))
}

fn mistake(field: &str, error: &serde_json::Error) -> FileError {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let message = match message.rsplit_once("expected ") {
        _ if error.is_eof() => "the file ends too early".into(),
        Some((start, "u8")) => format!("{start}expected a whole number from 0 to 255"),
        Some((start, "u32" | "u64" | "usize")) => {
            format!("{start}expected a whole number that is not negative")
        }
        Some((start, "i32" | "i64")) => format!("{start}expected a whole number"),
        Some((start, "f32" | "f64")) => format!("{start}expected a number"),
        _ => message.into(),
    };
    FileError::Mistake { field: field.into(), line: error.line(), message }
}

impl Stored {
    fn into_document(self) -> Result<Document, Breach> {
        check_settings(&self.settings)?;
        let content = match (self.scenario, self.files, self.textbook) {
            (Some(scenario), None, None) => {
                let inside = |breach: Breach| Breach { path: format!("scenario.{}", breach.path), ..breach };
                scenario.check_integrity().map_err(inside)?;
                Content::Scenario(scenario)
            }
            (None, Some(files), None) => {
                require(!files.is_empty(), "files", "a program needs at least one file")?;
                Content::Program(files)
            }
            (None, None, Some(table)) => match table.mistake() {
                Some((path, message)) => return Err(Breach { path: format!("textbook.{path}"), message }),
                None => Content::Textbook(table),
            },
            _ => {
                let message = "a document has either \"scenario\" or \"files\" or \"textbook\"".into();
                return Err(Breach { path: String::new(), message });
            }
        };
        Ok(Document { title: self.title, settings: self.settings, content })
    }
}

fn check_settings(settings: &Settings) -> Result<(), Breach> {
    within(settings.gpus, 1..=MAX_GPUS, "settings.gpus")?;
    match settings.profile() {
        Some(profile) => profile
            .validate()
            .map_err(|error| Breach { path: "settings.custom".into(), message: error.to_string() }),
        None => {
            let known: Vec<String> = Profile::all().into_iter().map(|profile| profile.id).collect();
            let message = format!("no GPU is called “{}”; choose from {}", settings.device, known.join(", "));
            Err(Breach { path: "settings.device".into(), message })
        }
    }
}
