//! Compiles a document, and drives its run to the end in real time.

use crate::arguments::Limits;
use crate::input::{Origin, with_standard_input};
use crate::terminal::Terminal;
use crate::{Failure, report};
use std::io::ErrorKind;
use std::time::Instant;
use streamlanes_engine::{Effort, Run};
use streamlanes_model::{Diagnostic, Job, Trace};
use streamlanes_scenario::Document;

/// About 20 ms of work.
pub const FUEL_PER_STEP: u64 = 20_000_000;

/// Compiles the document's job with `start`, and prints why if that fails.
pub fn begin<T>(
    document: &Document,
    limits: &Limits,
    start: impl FnOnce(&Job, Effort) -> Result<T, Vec<Diagnostic>>,
) -> Result<(Job, T, Terminal), Failure> {
    if document.textbook().is_some() {
        return Err("a table of the textbook scheduler holds no program".to_owned().into());
    }
    let (started, job) = (Instant::now(), document.job());
    report::problems(document);
    let effort = if limits.estimate { Effort::Automatic } else { Effort::Full };
    let work = start(&job, effort).map_err(|diagnostics| {
        report::diagnostics(&diagnostics, &job.files);
        Failure::Reported
    })?;
    Ok((job, work, Terminal::new(started, limits.max_seconds)))
}

/// The document with the real standard input, if its program reads one within `fuel`.
pub fn supply_input(document: Document, mut fuel: u64) -> Result<Document, String> {
    let Ok(mut run) = Run::new(&document.job(), Effort::Full) else { return Ok(document) };
    while fuel > 0 && !run.step(FUEL_PER_STEP) && !run.progress().reads_input {
        fuel = fuel.saturating_sub(FUEL_PER_STEP);
    }
    if !run.progress().reads_input {
        return Ok(document);
    }
    Ok(with_standard_input(&document)?.unwrap_or(document))
}

/// Prints the compiler's diagnostics and the program's output, and gives the job with its trace.
pub fn execute(document: &Document, limits: &Limits, origin: Origin) -> Result<(Job, Trace), Failure> {
    let (mut job, mut run, mut terminal) = begin(document, limits, Run::new)?;
    report::diagnostics(&run.snapshot().diagnostics, &job.files);
    // The pieces of output that have been shown, and how many of them this run has yet to repeat.
    let (mut shown, mut repeated, mut has_asked) = (0, 0, false);
    loop {
        let ended = run.step(FUEL_PER_STEP);
        if !has_asked && run.progress().reads_input {
            has_asked = true;
            terminal.clear();
            if let Some(document) = with_standard_input(document)? {
                (job, run, terminal) = begin(&document, limits, Run::new)?;
                repeated = shown;
                continue;
            }
        }
        let output = run.new_output();
        let (again, new) = output.split_at(output.len().min(repeated));
        repeated -= again.len();
        shown += new.len();
        let written = terminal.show(new, origin);
        // A reader such as `head` may have seen enough, but any other failure loses output.
        if let Some(error) = written.as_ref().err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            return Err(format!("cannot write the program's output: {error}").into());
        }
        if ended && written.is_ok() {
            break;
        }
        let unwritten = written.err().map(|error| format!("its output cannot be written ({error})"));
        if let Some(reason) = unwritten.or_else(|| terminal.reason_to_stop()) {
            run.stop(&reason);
            terminal.show(run.new_output(), origin).ok();
            break;
        }
        terminal.progress(|| run.progress());
    }
    terminal.clear();
    Ok((job, run.finish()))
}
