//! `streamlanes fix`: applies one verified repair after another, and prints them as one diff.

use crate::arguments::{Input, Limits};
use crate::check::examine;
use crate::input::{self, Origin};
use crate::print::print_bytes;
use crate::saved_file::SavedFile;
use crate::session::FUEL_PER_STEP;
use crate::terminal::Terminal;
use crate::{Failure, REFUSED, report};
use std::path::{Path, PathBuf};
use streamlanes_changes::Repair;
use streamlanes_engine::{RepairSearch, Report};
use streamlanes_model::SourceFile;
use streamlanes_present::coverage;
use streamlanes_present::timeline::Clock;
use streamlanes_scenario::{Content, Document};

const MOST_REPAIRS: usize = 24;

pub fn fix(input: &Input, limits: &Limits, writes: bool, pipelines: bool) -> Result<u8, Failure> {
    let (document, origin) = input::open(input)?;
    if !matches!(document.content, Content::Program(_)) {
        return Err("this input has no source files to edit; `streamlanes check` lists a scenario's repairs"
            .to_owned()
            .into());
    }
    let is_on_disk = origin == Origin::Sources && input.inputs.iter().all(|path| path != "-");
    if writes && !is_on_disk {
        return Err("--write needs source files, and cannot change a link or standard input"
            .to_owned()
            .into());
    }
    let (mut document, mut checked, mut terminal) = examine(document, limits)?;
    let original = checked.job.files.clone();
    let mut seen = vec![original.clone()];
    while seen.len() <= MOST_REPAIRS
        && let Some((repair, report)) = next_repair(&document, &checked, pipelines, &mut terminal)
        && !seen.contains(&report.job.files)
    {
        let basis = if repair.is_checked_in_full { "" } else { " (not checked in full)" };
        report::note(&format!("{}: {}{basis}", repair.label, repair.gain(Clock::new(report.trace()))));
        seen.push(report.job.files.clone());
        document = repair.document;
        checked = report;
    }

    let edited = original.iter().zip(&checked.job.files).filter(|(old, new)| old != new);
    let saved = |(old, new): (&SourceFile, &SourceFile)| SavedFile::edited(old, new, is_on_disk);
    let files = edited.map(saved).collect::<Result<Vec<_>, _>>()?;
    if writes {
        files.iter().try_for_each(SavedFile::write)?;
    }
    let folder = folder_of(&files);
    print_bytes(&files.iter().flat_map(|file| file.diff(&folder)).collect::<Vec<u8>>())?;
    describe_rest(&checked, !files.is_empty());
    let stop = terminal.reason_to_stop();
    stop.iter().for_each(|reason| report::note(&format!("further repairs were not tried: {reason}")));
    Ok(if stop.is_some() || checked.was_stopped() { REFUSED } else { 0 })
}

/// The current folder if it holds all the files, since no tool takes a diff that leads out of its own.
fn folder_of(files: &[SavedFile]) -> PathBuf {
    let paths: Vec<PathBuf> = files.iter().map(SavedFile::path).filter(|path| path.is_absolute()).collect();
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let here = Path::new(".").canonicalize().unwrap_or_default();
    match paths.first().and_then(|first| first.ancestors().skip(1).find(holds_all)) {
        Some(folder) if !holds_all(&here.as_path()) => {
            report::note(&format!("the diff's paths start from {}", folder.display()));
            folder.into()
        }
        _ => here,
    }
}

fn next_repair(
    document: &Document,
    checked: &Report,
    pipelines: bool,
    terminal: &mut Terminal,
) -> Option<(Repair, Report)> {
    let search = RepairSearch::new(document, checked).until_first();
    let mut search = if pipelines { search } else { search.without_pipelines() };
    while terminal.reason_to_stop().is_none() && !search.step(FUEL_PER_STEP) {
        terminal.progress(|| search.progress());
    }
    terminal.clear();
    search.stop();
    search.finish_first()
}

/// What no edit has mended, with what to change and where.
fn describe_rest(checked: &Report, is_edited: bool) {
    let entries = checked.entries();
    match (entries.is_empty(), is_edited) {
        (true, true) => {}
        (true, false) => report::note("nothing was found to mend"),
        (false, true) => {
            report::note("no safe edit was found for these, whose lines are those after the diff:")
        }
        (false, false) => report::note("no safe edit was found for these:"),
    }
    for entry in entries {
        eprintln!(
            "{}\n",
            report::finding(&entry.statement, &checked.job.files, console::colors_enabled_stderr())
                .trim_end()
        );
    }
    coverage::omissions(checked.trace(), Some(&checked.hazards))
        .iter()
        .for_each(|it| report::note(&it.sentence()));
}
