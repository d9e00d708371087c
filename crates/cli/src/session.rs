//! A document's job under way: compiled, stepped, and begun again if it turns to standard input.

use crate::arguments::Limits;
use crate::terminal::Terminal;
use crate::{Failure, report, sources};
use std::io::IsTerminal;
use std::rc::Rc;
use std::time::Instant;
use streamlanes_engine::{Basis, Check, Effort, OutputSearch, Question, Run, Timing};
use streamlanes_model::{Diagnostic, Job, Trace};
use streamlanes_scenario::Document;

/// About 20 ms of work.
pub const FUEL_PER_STEP: u64 = 20_000_000;

/// Whatever runs a job, once or many times.
pub trait Work {
    /// Says whether it has ended.
    fn step(&mut self, fuel: u64) -> bool;
    fn reads_input(&self) -> bool;
}

macro_rules! work {
    ($($kind:ty: $reads_input:expr),*) => {$(
        impl Work for $kind {
            fn step(&mut self, fuel: u64) -> bool {
                <$kind>::step(self, fuel)
            }

            fn reads_input(&self) -> bool {
                $reads_input(self)
            }
        }
    )*};
}

work! {
    Run: |run: &Run| run.progress().reads_input,
    Check: |check: &Check| check.progress().reads_input,
    Timing: |timing: &Timing| timing.progress().is_some_and(|progress| progress.reads_input),
    OutputSearch: OutputSearch::reads_input,
    Question: Question::reads_input
}

#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    GoesOn,
    BeganAgain,
    Ended,
}

type Start<'a, T> = Box<dyn Fn(&Job) -> Result<T, Vec<Diagnostic>> + 'a>;

pub struct Session<'a, T> {
    /// With the standard input, once the program has asked for that.
    pub document: Document,
    pub job: Job,
    pub work: T,
    pub terminal: Terminal,
    start: Start<'a, T>,
    has_input: bool,
}

impl<'a, T: Work> Session<'a, T> {
    /// Compiles the document's job with `start`, and prints why if that fails.
    pub fn begin(
        document: Document,
        limits: &Limits,
        start: impl Fn(&Job, Effort) -> Result<T, Vec<Diagnostic>> + 'a,
    ) -> Result<Self, Failure> {
        if document.textbook().is_some() {
            return Err("a table of the textbook scheduler holds no program".to_owned().into());
        }
        let started = Instant::now();
        let job = document.job();
        report::problems(&document);
        let effort = if limits.estimate { Effort::Automatic } else { Effort::Full };
        let start: Start<T> = Box::new(move |job| start(job, effort));
        let work = compile(&start, &job)?;
        let has_input = !document.settings.input.is_empty();
        Ok(Self {
            document,
            job,
            work,
            terminal: Terminal::new(started, limits.max_seconds),
            start,
            has_input,
        })
    }

    /// A run is a function of its job, so one that turns to standard input has to begin again with all of it.
    pub fn step(&mut self) -> Result<Course, Failure> {
        let has_ended = self.work.step(FUEL_PER_STEP);
        if !self.has_input && self.work.reads_input() && self.read_input()? {
            self.job = self.document.job();
            self.work = compile(&self.start, &self.job)?;
            return Ok(Course::BeganAgain);
        }
        Ok(if has_ended { Course::Ended } else { Course::GoesOn })
    }

    /// `between` is called after each step but the last.
    pub fn run_to_end(&mut self, mut between: impl FnMut(&mut T, &mut Terminal)) -> Result<(), Failure> {
        while self.step()? != Course::Ended {
            between(&mut self.work, &mut self.terminal);
        }
        self.terminal.clear();
        Ok(())
    }

    /// Says whether there was any.
    fn read_input(&mut self) -> Result<bool, String> {
        self.has_input = true;
        self.terminal.clear();
        if std::io::stdin().is_terminal() {
            report::note("the program reads standard input: type all of it, and end with Ctrl-D");
        }
        self.document.settings.input = self.terminal.off_the_clock(|| sources::read("-"))?.text;
        Ok(!self.document.settings.input.is_empty())
    }
}

/// Runs to the end with none of the program's output. Also gives the reason, if the run had to be stopped.
pub fn run_quietly(document: Document, limits: &Limits) -> Result<(Run, Option<String>), Failure> {
    let mut session = Session::begin(document, limits, Run::new)?;
    let mut stopped = None;
    session.run_to_end(|run, terminal| {
        stopped = terminal.reason_to_stop().inspect(|reason| run.stop(reason));
        terminal.progress(|| run.progress());
    })?;
    Ok((session.work, stopped))
}

/// For a command that shows nothing of a run but its times.
pub fn finished_run(document: Document, limits: &Limits) -> Result<Run, Failure> {
    match run_quietly(document, limits)? {
        (run, None) => Ok(run),
        (_, Some(reason)) => Err(was_stopped(&reason)),
    }
}

/// For one of several jobs that may differ only in their GPU. `basis` goes from each to the next.
pub fn timeline(
    document: Document,
    limits: &Limits,
    basis: &mut Option<Rc<Basis>>,
) -> Result<Trace, Failure> {
    let earlier = basis.take();
    let mut session =
        Session::begin(document, limits, |job, effort| Timing::new(job, effort, earlier.clone()))?;
    let mut stopped = None;
    session.run_to_end(|timing, terminal| {
        stopped = terminal.reason_to_stop().inspect(|reason| timing.stop(reason));
        if let Some(progress) = timing.progress() {
            terminal.progress(|| progress);
        }
    })?;
    if let Some(reason) = stopped {
        return Err(was_stopped(&reason));
    }
    let (trace, next) = session.work.finish();
    *basis = next;
    Ok(trace)
}

fn was_stopped(reason: &str) -> Failure {
    format!("the program was stopped, because {reason}").into()
}

fn compile<T>(start: &Start<T>, job: &Job) -> Result<T, Failure> {
    start(job).map_err(|diagnostics| {
        report::diagnostics(&diagnostics, &job.files);
        Failure::Reported
    })
}
