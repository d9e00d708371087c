//! Drives a program's run to the end in real time, and passes on what it prints.

use crate::arguments::Limits;
use crate::input::Origin;
use crate::session::{Course, Session};
use crate::{Failure, report};
use std::io::ErrorKind;
use streamlanes_engine::Run;
use streamlanes_model::{Job, Trace};
use streamlanes_scenario::Document;

/// Prints the compiler's diagnostics and the program's output, and gives the job with its trace.
pub fn execute(document: &Document, limits: &Limits, origin: Origin) -> Result<(Job, Trace), Failure> {
    let mut session = Session::begin(document.clone(), limits, Run::new)?;
    report::diagnostics(&session.work.snapshot().diagnostics, &session.job.files);
    // The pieces of output that have been shown, and how many of them this run has yet to repeat.
    let mut shown = 0;
    let mut repeated = 0;
    loop {
        let course = session.step()?;
        if course == Course::BeganAgain {
            repeated = shown;
            continue;
        }
        let Session { work: run, terminal, .. } = &mut session;
        let output = run.new_output();
        let (again, new) = output.split_at(output.len().min(repeated));
        repeated -= again.len();
        shown += new.len();
        let written = terminal.show(new, origin);
        // A reader such as `head` may have seen enough, but any other failure loses output.
        if let Some(error) = written.as_ref().err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            return Err(format!("cannot write the program's output: {error}").into());
        }
        if course == Course::Ended && written.is_ok() {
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
    session.terminal.clear();
    Ok((session.job, session.work.finish()))
}
