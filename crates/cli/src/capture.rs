//! A profiler's capture as the input of a command.

use crate::arguments::Input;
use crate::print::printable;
use crate::{Failure, input, report};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;
use streamlanes_changes::what_if::Plan;
use streamlanes_engine::{Prediction, Subject};
use streamlanes_import::{NativeSqlite, Rebuilt};
use streamlanes_model::Profile;
use streamlanes_model::capture::{HEAD_BYTES, Summary, is_capture};
use streamlanes_present::capture::guesses;
use streamlanes_present::timeline::words;
use streamlanes_scenario::Document;

/// A smaller file is read before a progress bar could be seen.
const LARGE_BYTES: u64 = 4 << 20;

pub struct Capture {
    pub name: String,
    pub subject: Subject,
    pub summary: Summary,
    pub steps: usize,
    pub profile: Profile,
    /// The GPU of `--device`.
    pub link: Option<Box<Profile>>,
}

/// `None` if the input is something else.
pub fn open(input: &Input) -> Result<Option<Capture>, Failure> {
    let Some(path) = input.inputs.iter().find(|path| holds_capture(path)) else {
        return input.step.map_or(Ok(None), |_| Err("--step is only for a capture".to_owned().into()));
    };
    if input.inputs.len() > 1 {
        return Err(format!("{path} is a capture, which must be the only input").into());
    }
    if let Some(option) = program_option(input) {
        return Err(format!("{option} is for a program, and {path} is a capture").into());
    }
    let capture = read(path).map_err(|error| format!("{path}: {error}"))?;
    let steps = capture.steps().len();
    if input.step.is_some_and(|step| step as usize > steps) {
        return Err(format!("{path} has {} that could be found", words::counted(steps as u64, "step")).into());
    }
    let Rebuilt { workload, profile, summary } = capture.rebuild(input.step.map(|step| step as usize - 1));
    guesses(&summary).iter().for_each(|guess| report::note(guess));
    Ok(Some(Capture {
        name: printable(&Path::new(path).file_name().unwrap_or_default().to_string_lossy()),
        subject: Subject::of_capture(workload, profile.clone(), summary.format),
        summary,
        steps,
        profile,
        link: input.device.clone().map(Box::new),
    }))
}

impl Capture {
    pub fn replay(&self) -> Result<Prediction, Failure> {
        let plan = Plan { link: self.link.clone(), ..Plan::default() };
        Ok(self.subject.predict(&plan).map_err(|error| error.to_string())?)
    }

    pub fn document(&self) -> Result<Document, Failure> {
        let analysis = self.replay()?.analysis;
        let hint = if self.steps > 0 { " Try --step." } else { "" };
        Ok(Document::from_capture(&analysis.trace, analysis.profile())
            .map_err(|error| format!("{error}{hint}"))?)
    }

    pub fn title(&self) -> String {
        let link = self.link.as_ref().map(|other| format!(" with the link of {}", other.name));
        format!("{} on {}{}", self.name, self.profile.name, link.unwrap_or_default())
    }
}

/// Looking uses up nothing of the input, so any other pipe than the standard one is taken for source.
pub fn holds_capture(path: &str) -> bool {
    let mut head = Vec::new();
    let outcome = match path {
        "-" => io::stdin().lock().fill_buf().map(|bytes| head.extend(bytes)),
        _ if !Path::new(path).is_file() => return false,
        _ => File::open(path).and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut head)).map(drop),
    };
    outcome.is_ok() && is_capture(path, &head) && !input::holds_link(&String::from_utf8_lossy(&head))
}

fn read(path: &str) -> Result<streamlanes_import::Capture, streamlanes_import::Error> {
    let mut sqlite = NativeSqlite::default();
    if path == "-" {
        return streamlanes_import::read(io::stdin(), &mut sqlite);
    }
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    let bar = if bytes < LARGE_BYTES { ProgressBar::hidden() } else { ProgressBar::new(bytes) };
    let style = ProgressStyle::with_template("{bar:20} {percent:>3}% Reading the capture");
    let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    streamlanes_import::read(bar.with_finish(ProgressFinish::AndClear).wrap_read(file), &mut sqlite)
}

fn program_option(input: &Input) -> Option<&'static str> {
    let given = [
        ("-D", !input.defines.is_empty()),
        ("--env", !input.environment.is_empty()),
        ("an argument", !input.arguments.is_empty()),
        ("--gpus", input.gpus.is_some()),
        ("--default-stream", input.default_stream.is_some()),
        ("--windows", input.windows),
        ("--ideal-units", input.ideal_units),
        ("--schedule", input.schedule.is_some()),
    ];
    given.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
}
