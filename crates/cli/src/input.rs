//! Turns the command line's inputs and options into a document.

use crate::arguments::{DefaultStream, Input};
use crate::print::printable;
use crate::{course, sources};
use std::io::IsTerminal;
use std::path::Path;
use streamlanes_model::Settings;
use streamlanes_scenario::{Content, Document, file, link};

/// Whose program it is, as far as can be told.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Sources,
    /// A link or a scenario file, whose code the user may never have seen.
    Shared,
}

impl Origin {
    /// What may be written of a program's output. A file or a pipe always gets it unchanged.
    pub fn fit_for(self, stream: &impl IsTerminal, output: String) -> String {
        if self == Self::Shared && stream.is_terminal() { printable(&output) } else { output }
    }
}

pub fn origin(input: &Input) -> Origin {
    let is_shared = input.inputs.iter().any(|it| is_link(it) || it.ends_with(".json"));
    if is_shared { Origin::Shared } else { Origin::Sources }
}

/// Only source files given here can make anything else be read from disk.
pub fn document(input: &Input) -> Result<Document, String> {
    let mut document = match &input.inputs[..] {
        [only] if is_link(only) => {
            course::document(only).unwrap_or_else(|| link::decode(only).map_err(|error| error.to_string()))?
        }
        paths => from_files(paths, &input.include_folders)?,
    };
    apply_options(input, &mut document.settings);
    Ok(document)
}

pub fn is_link(input: &str) -> bool {
    let version = input.strip_prefix('v').and_then(|rest| rest.split_once('.')).filter(|(_, rest)| {
        // `v2.cu` is the name of a file.
        rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_fragment = version.is_some_and(|(version, _)| version.parse::<u32>().is_ok());
    let is_lesson = ["lesson:", "lesson.v", "answer.v"].iter().any(|start| input.starts_with(start));
    (is_fragment || is_lesson || input.contains('#') || input.contains("://")) && !Path::new(input).exists()
}

pub fn from_files(paths: &[String], include_folders: &[String]) -> Result<Document, String> {
    let mut files = Vec::new();
    for path in paths {
        if is_link(path) {
            return Err("a link must be the only input".into());
        }
        let source = sources::read(path)?;
        if file::is_document(&source.text) || path.ends_with(".json") {
            if paths.len() > 1 {
                return Err(format!("{path} is a scenario file, which must be the only input"));
            }
            return file::read(&source.text).map_err(|error| format!("{path}: {error}"));
        }
        if !files.contains(&source) {
            sources::add(&mut files, source)?;
        }
    }
    let title = Path::new(&files[0].name).file_name().unwrap_or_default().to_string_lossy().into();
    sources::add_included(&mut files, include_folders)?;
    Ok(Document { title, settings: Settings::default(), content: Content::Program(files) })
}

fn apply_options(input: &Input, settings: &mut Settings) {
    if let Some(device) = &input.device {
        (settings.device, settings.custom) = (device.to_lowercase(), None);
    }
    if let Some(kind) = input.default_stream {
        settings.per_thread_default_stream = kind == DefaultStream::PerThread;
    }
    if !input.arguments.is_empty() {
        settings.arguments.clone_from(&input.arguments);
    }
    settings.gpus = input.gpus.unwrap_or(settings.gpus);
    settings.ideal_units |= input.ideal_units;
    settings.schedule = input.schedule.clone().or(settings.schedule.take());
    assign(&mut settings.defines, &input.defines);
    assign(&mut settings.environment, &input.environment);
}

/// Adds `NAME=VALUE` entries, each in place of any with the same name.
fn assign(entries: &mut Vec<String>, additions: &[String]) {
    for addition in additions {
        entries.retain(|entry| entry.split('=').next() != addition.split('=').next());
        entries.push(addition.clone());
    }
}
