//! Turns the command line's inputs and options into a document.

use crate::arguments::{DefaultStream, Input};
use crate::print::printable;
use crate::{course, sources};
use std::io::IsTerminal;
use std::path::Path;
use streamlanes_model::{RELAXED_CONSTEXPR, Settings, assign};
use streamlanes_scenario::{Content, Document, file, link, notation};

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

/// Only source files given here can make anything else be read from disk.
pub fn open(input: &Input) -> Result<(Document, Origin), String> {
    let (mut document, origin) = match &input.inputs[..] {
        [only] if is_link(only) => (from_link(only)?, Origin::Shared),
        paths => from_files(paths, &input.include_folders)?,
    };
    apply_options(input, &mut document.settings);
    Ok((document, origin))
}

fn from_link(text: &str) -> Result<Document, String> {
    course::document(text).unwrap_or_else(|| link::decode(text).map_err(|error| error.to_string()))
}

pub fn is_link(input: &str) -> bool {
    (is_fragment(input) || input.contains('#') || input.contains("://")) && !Path::new(input).exists()
}

fn is_fragment(text: &str) -> bool {
    let version = text.strip_prefix('v').and_then(|rest| rest.split_once('.')).filter(|(_, rest)| {
        // `v2.cu` is the name of a file.
        rest.starts_with(|c: char| c.is_ascii_digit())
    });
    version.is_some_and(|(version, _)| version.parse::<u32>().is_ok())
        || streamlanes_lessons::link::is_one(text)
}

/// A link may be longer than the system lets an argument be, so a file can hold it.
pub fn holds_link(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    let (address, fragment) = word.split_once('#').unwrap_or(("", word));
    (address.is_empty() || address.starts_with("http")) && is_fragment(fragment)
}

pub fn from_files(paths: &[String], include_folders: &[String]) -> Result<(Document, Origin), String> {
    let mut files = Vec::new();
    for path in paths {
        if is_link(path) {
            return Err("a link must be the only input".into());
        }
        if crate::capture::holds_capture(path) {
            return Err(format!(
                "{path} is a capture, which holds no program; try `streamlanes what-if {path}`"
            ));
        }
        let source = sources::read(path)?;
        if streamlanes_calibration::describes_gpu(&source.text) {
            return Err(format!("{path} describes a GPU; give it as `--device {path}`"));
        }
        let (kind, document) = if holds_link(&source.text) {
            ("link", from_link(&source.text))
        } else if file::is_document(&source.text) || path.ends_with(".json") {
            ("scenario file", file::read(&source.text).map_err(|error| error.to_string()))
        } else if paths.len() == 1 && notation::is_notation(&source.text) {
            let board = notation::read(&source.text).map_err(|error| error.to_string());
            ("text of board notation", board.map(|board| board.into_document("", &Settings::default())))
        } else {
            if !files.contains(&source) {
                sources::add(&mut files, source)?;
            }
            continue;
        };
        if paths.len() > 1 {
            return Err(format!("{path} is a {kind}, which must be the only input"));
        }
        return Ok((document.map_err(|error| format!("{path}: {error}"))?, Origin::Shared));
    }
    let title = Path::new(&files[0].name).file_name().unwrap_or_default().to_string_lossy().into();
    sources::add_included(&mut files, include_folders)?;
    Ok((Document { title, settings: Settings::default(), content: Content::Program(files) }, Origin::Sources))
}

fn apply_options(input: &Input, settings: &mut Settings) {
    if let Some(device) = &input.device {
        settings.set_gpu(device.clone());
    }
    settings.wddm |= input.windows;
    if let Some(kind) = input.default_stream {
        settings.per_thread_default_stream = kind == DefaultStream::PerThread;
    }
    if !input.arguments.is_empty() {
        settings.arguments.clone_from(&input.arguments);
    }
    settings.gpus = input.gpus.unwrap_or(settings.gpus);
    settings.fmad = input.fmad.unwrap_or(settings.fmad);
    settings.ideal_units |= input.ideal_units;
    settings.schedule = input.schedule.clone().or(settings.schedule.take());
    input.defines.iter().for_each(|define| assign(&mut settings.defines, define));
    if input.expt_relaxed_constexpr {
        assign(&mut settings.defines, RELAXED_CONSTEXPR);
    }
    input.environment.iter().for_each(|variable| assign(&mut settings.environment, variable));
}
