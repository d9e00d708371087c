//! Drives a run to its end in real time: passes its output on, shows progress, and stops it.

use crate::arguments::Limits;
use crate::{Failure, report};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use streamlanes_model::{Diagnostic, Job, Output, Trace};
use streamlanes_runtime::{Effort, Progress, Run};
use streamlanes_scenario::Document;
use streamlanes_timeline::{Clock, words};

/// About 20 ms of work.
pub const FUEL_PER_STEP: u64 = 20_000_000;
/// A run that keeps talking, or ends soon, shows no progress.
const QUIET_BEFORE_PROGRESS: Duration = Duration::from_millis(500);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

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
    // If this fails, Ctrl-C still ends the process; only the trace so far is lost.
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(crate::REFUSED.into());
        }
    })
    .ok();
    let max_seconds = limits.max_seconds;
    Ok((job, work, Terminal { started, max_seconds, bar: None, last_output: started, line_is_open: false }))
}

/// Prints the compiler's diagnostics and the program's output, and gives the job with its trace.
pub fn execute(document: &Document, limits: &Limits) -> Result<(Job, Trace), Failure> {
    let (job, mut run, mut terminal) = begin(document, limits, Run::new)?;
    report::diagnostics(&run.snapshot().diagnostics, &job.files);
    loop {
        let ended = run.step(FUEL_PER_STEP);
        let written = terminal.show(run.new_output());
        if ended && written.is_ok() {
            break;
        }
        let unwritten = written.err().map(|error| format!("its output cannot be written ({error})"));
        if let Some(reason) = unwritten.or_else(|| terminal.reason_to_stop()) {
            run.stop(&reason);
            terminal.show(run.new_output()).ok();
            break;
        }
        terminal.progress(|| run.progress());
    }
    terminal.clear();
    let mut trace = run.finish();
    if let Some(generated) = document.generate() {
        generated.relabel(&mut trace);
    }
    Ok((job, trace))
}

pub struct Terminal {
    started: Instant,
    max_seconds: Option<Duration>,
    bar: Option<ProgressBar>,
    last_output: Instant,
    /// The program's last line is unfinished, and a progress bar would draw over it.
    line_is_open: bool,
}

impl Terminal {
    pub fn reason_to_stop(&self) -> Option<String> {
        if INTERRUPTED.load(Ordering::Relaxed) {
            return Some("it was interrupted".into());
        }
        let most = self.max_seconds.filter(|&most| self.started.elapsed() >= most)?;
        Some(format!("it ran past --max-seconds {}", most.as_secs_f64()))
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn show(&mut self, output: &[Output]) -> io::Result<()> {
        let Some(last) = output.last() else { return Ok(()) };
        self.clear();
        (self.last_output, self.line_is_open) = (Instant::now(), !last.text.ends_with('\n'));
        for pieces in output.chunk_by(|a, b| a.stderr == b.stderr) {
            let text: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
            let stream: &mut dyn Write = if pieces[0].stderr { &mut io::stderr() } else { &mut io::stdout() };
            stream.write_all(text.as_bytes())?;
            stream.flush()?;
        }
        Ok(())
    }

    pub fn progress(&mut self, progress: impl FnOnce() -> Progress) {
        if self.line_is_open
            || self.last_output.elapsed() < QUIET_BEFORE_PROGRESS
            || !console::user_attended_stderr()
        {
            return;
        }
        let Progress { time, operations, activity, fraction } = progress();
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(100));
        let template =
            if fraction.is_some() { "{bar:20} {pos:>3}% {wide_msg}" } else { "{spinner} {wide_msg}" };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.set_position((fraction.unwrap_or(0.0) * 100.0) as u64);
        let (time, operations) =
            (Clock::default().length(time), words::counted(operations as u64, "operation"));
        bar.set_message(format!("{} ({time} simulated, {operations})", report::printable(&activity)));
        bar.tick();
    }
}
