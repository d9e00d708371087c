//! What each command does. Each gives its exit status.

use crate::arguments::{Input, Limits, Pictures};
use crate::execute::execute;
use crate::{Failure, REFUSED, input, report, sources};
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;
use streamlanes_export::View;
use streamlanes_model::{Ending, Profile};
use streamlanes_scenario::{Content, link};
use streamlanes_textbook::Table;
use streamlanes_timeline::{Grouping, words};

const COLUMNS_WITHOUT_TERMINAL: usize = 100;

pub fn print(text: &str) -> Result<u8, Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write: {error}").into())
        }
        _ => Ok(0),
    }
}

pub fn run(input: &Input, limits: &Limits, pictures: &Pictures) -> Result<u8, Failure> {
    let document = input::document(input)?;
    if let Some(table) = document.textbook() {
        if pictures.svg.is_some() || pictures.trace.is_some() {
            return Err("the textbook scheduler has no GPU timeline to save".to_owned().into());
        }
        return print(&report::printable(&schedule(table)));
    }
    for path in pictures.svg.iter().chain(&pictures.trace) {
        check_destination(path, input)?;
    }
    let (job, trace) = execute(&document, limits)?;
    for finding in &trace.findings {
        report::to_stderr(&report::finding(finding, &job.files, console::colors_enabled_stderr()));
    }
    let gpu = job.settings.profile().map(|profile| profile.name).unwrap_or_default();
    let view = View {
        title: if document.title.is_empty() { gpu } else { format!("{} on {gpu}", document.title) },
        grouping: if pictures.by_stream { Grouping::Streams } else { Grouping::Engines },
        window: None,
    };
    if pictures.timeline {
        let columns =
            console::Term::stderr().size_checked().map_or(COLUMNS_WITHOUT_TERMINAL, |size| size.1.into());
        report::to_stderr(&streamlanes_export::text(&trace, &view, columns));
    }
    report::outcome(&trace);
    if let Some(path) = &pictures.svg {
        save(path, &streamlanes_export::svg(&trace, &view))?;
    }
    if let Some(path) = &pictures.trace {
        save(path, &streamlanes_export::trace_json(&trace, &view))?;
    }
    Ok(match trace.ending {
        Ending::Exited(status) | Ending::Crashed { status, .. } => status as u8,
        Ending::Deadlock | Ending::Stopped { .. } => REFUSED,
    })
}

fn schedule(table: &Table) -> String {
    let schedule = table.schedule();
    let turns = schedule
        .slices
        .iter()
        .map(|turn| format!("{}-{} {}", turn.start, turn.end, table.tasks[turn.task].name));
    let mut rows = vec![["TASK", "END", "TURNAROUND", "WAITING"].map(String::from)];
    for (task, outcome) in table.tasks.iter().zip(&schedule.outcomes) {
        let [end, turnaround, waiting] =
            [outcome.end, outcome.turnaround, outcome.waiting].map(|time| time.to_string());
        rows.push([task.name.clone(), end, turnaround, waiting]);
    }
    let [turnaround, waiting] =
        [schedule.mean_turnaround(), schedule.mean_waiting()].map(|mean| words::decimal(mean, 2));
    rows.push(["mean".into(), String::new(), turnaround, waiting]);
    format!("A teaching model, not a GPU.\n{}\n{}", turns.collect::<Vec<_>>().join(", "), aligned(&rows))
}

/// Refuses before a long run what could not be saved after it, or would overwrite the program.
fn check_destination(path: &Path, input: &Input) -> Result<(), String> {
    let real = path.canonicalize().ok();
    let problem =
        if real.is_some() && input.inputs.iter().any(|input| Path::new(input).canonicalize().ok() == real) {
            "it is one of the inputs"
        } else if path.is_dir() {
            "it is a folder"
        } else if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            "its folder does not exist"
        } else {
            return Ok(());
        };
    Err(format!("cannot write {}: {problem}", path.display()))
}

fn save(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

pub fn link(input: &Input, base_url: &str) -> Result<u8, Failure> {
    let mut document = input::document(input)?;
    if let Content::Program(files) = &mut document.content {
        sources::drop_common_folders(files);
    }
    let fragment = link::encode(&document);
    link::decode(&fragment).map_err(|error| format!("the link would not open. {error}"))?;
    print(&format!("{}#{fragment}\n", base_url.split('#').next().unwrap_or_default()))
}

pub fn devices(as_json: bool) -> Result<u8, Failure> {
    let profiles = Profile::all();
    if as_json {
        return print(&format!("{:#}\n", json!(profiles)));
    }
    let row = |profile: Profile| {
        let (major, minor) = profile.compute_capability;
        let evidence = format!("{:?}", profile.evidence).to_lowercase();
        [
            profile.id,
            profile.name,
            format!("{major}.{minor}"),
            profile.sms.to_string(),
            evidence,
            profile.summary,
        ]
    };
    let mut rows = vec![["ID", "NAME", "CC", "SMS", "TIMINGS", "STREAMS"].map(String::from)];
    rows.extend(profiles.into_iter().map(row));
    print(&aligned(&rows))
}

pub fn aligned<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
