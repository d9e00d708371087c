//! `streamlanes run`: a program's output and exit status, and pictures of its timeline.

use crate::arguments::{Input, Limits, Pictures};
use crate::execute::execute;
use crate::print::{aligned, print, printable};
use crate::{Failure, REFUSED, capture, destination, input, report};
use std::path::Path;
use streamlanes_analysis::Analysis;
use streamlanes_engine::analyse;
use streamlanes_model::{Ending, Names};
use streamlanes_present::export::View;
use streamlanes_present::findings::Statement;
use streamlanes_present::timeline::{Grouping, words};
use streamlanes_scenario::textbook::Table;

const COLUMNS_WITHOUT_TERMINAL: usize = 100;

pub fn run(input: &Input, limits: &Limits, pictures: &Pictures) -> Result<u8, Failure> {
    destination::check(pictures, input)?;
    if let Some(capture) = capture::open(input)? {
        // A capture prints nothing, so its timeline is all there is to show.
        let pictures = Pictures {
            timeline: pictures.timeline || pictures.svg.is_none() && pictures.trace.is_none(),
            ..pictures.clone()
        };
        return draw(&capture.replay()?.analysis, true, capture.title(), &pictures).map(|()| 0);
    }
    let (document, origin) = input::open(input)?;
    if let Some(table) = document.textbook() {
        if pictures.svg.is_some() || pictures.trace.is_some() {
            return Err("the textbook scheduler has no GPU timeline to save".to_owned().into());
        }
        return print(&printable(&schedule(table)));
    }
    let (job, trace) = execute(&document, limits, origin)?;
    let names = Names::new(&trace, job.labels.as_ref(), &trace.findings);
    for finding in &trace.findings {
        let finding = &Statement::new(finding, &names);
        report::to_stderr(&report::finding(finding, &job.files, console::colors_enabled_stderr()));
    }
    let gpu = job.settings.profile().map(|profile| profile.name).unwrap_or_default();
    let title = if document.title.is_empty() { gpu } else { format!("{} on {gpu}", document.title) };
    let analysis = analyse(trace, &job.settings);
    draw(&analysis, job.settings.schedule.is_none(), title, pictures)?;
    Ok(match analysis.trace.ending {
        Ending::Exited(status) | Ending::Crashed { status, .. } => status as u8,
        Ending::Deadlock | Ending::Stopped { .. } => REFUSED,
        // The estimate that was asked for has been made, and a warning says that it has no status.
        Ending::Unknown => 0,
    })
}

/// A run that follows a chosen schedule does not show the GPU's speed.
fn draw(analysis: &Analysis, shows_speed: bool, title: String, pictures: &Pictures) -> Result<(), Failure> {
    let trace = &*analysis.trace;
    let view = View {
        title,
        grouping: if pictures.by_stream { Grouping::Streams } else { Grouping::Engines },
        ..View::default()
    };
    if pictures.timeline {
        let columns =
            console::Term::stderr().size_checked().map_or(COLUMNS_WITHOUT_TERMINAL, |size| size.1.into());
        report::to_stderr(&streamlanes_present::export::text(trace, &view, columns));
        let sentences = analysis.account().filter(|_| shows_speed).map(|account| account.sentences(trace));
        sentences.into_iter().flatten().for_each(|sentence| report::to_stderr(&(sentence + "\n")));
    }
    report::outcome(trace);
    if let Some(path) = &pictures.svg {
        save(path, &streamlanes_present::export::svg(trace, &view))?;
    }
    if let Some(path) = &pictures.trace {
        save(path, &streamlanes_present::export::trace_json(trace, &view, &analysis.profile().name))?;
    }
    Ok(())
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

fn save(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
