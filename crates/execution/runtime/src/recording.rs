//! Runs that keep a journal, and the means to put its entries into the program's own terms.

use crate::api::Callable;
use crate::call::Class;
use crate::checks::Checks;
use crate::compile::{Compiled, compile};
use crate::journal::{Entry, Journal};
use crate::machine::Machine;
use crate::symbolizer::{Place, Symbolizer};
use crate::{Effort, Run};
use streamlanes_ir::{ExternId, Program};
use streamlanes_model::{Diagnostic, Finding, Job, Operation, OperationId, Schedule, SourceLocation};
use streamlanes_vm::Site;

/// A job that has been compiled, to be run many times.
pub struct Prepared {
    job: Job,
    compiled: Compiled,
}

impl Prepared {
    pub fn new(job: &Job) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { job: job.clone(), compiled: compile(job)? })
    }

    pub fn program(&self) -> &Program {
        &self.compiled.program
    }

    /// Whether the function asks if work has ended.
    pub fn is_query(&self, id: ExternId) -> bool {
        self.class(id).is_some_and(Class::is_query)
    }

    /// Whether the function only asks, sleeps or takes a lock, as a waiting loop may.
    pub fn only_waits(&self, id: ExternId) -> bool {
        use Class::*;
        self.is_query(id)
            || matches!(self.class(id), Some(Sleep | Yield | Threads(_) | Lookup | LastError | Plain))
    }

    fn class(&self, id: ExternId) -> Option<Class> {
        match self.compiled.callables[id.index()] {
            Callable::Runtime(entry) => Some(entry.class),
            Callable::Native { .. } => None,
        }
    }

    /// A run that keeps a journal, and follows this schedule in place of the job's own.
    pub fn record(&self, effort: Effort, schedule: Option<Schedule>) -> Result<Run, Vec<Diagnostic>> {
        let mut job = self.job.clone();
        job.settings.schedule = schedule;
        let mut run = Run::start(&job, self.compiled.clone(), effort)?;
        run.machine.journal = Some(Journal::new(job.settings.schedule.is_some()));
        run.machine.memory.watch = Some(Box::default());
        Ok(run)
    }
}

impl Run {
    /// What has happened since this was last called.
    pub fn take_journal(&mut self) -> Vec<Entry> {
        self.machine.journal.as_mut().map_or(Vec::new(), |journal| std::mem::take(&mut journal.entries))
    }

    /// Has a run that keeps a journal look for defects too. Call it before the first step. Unless memory
    /// `starts_unwritten`, it counts as initialized.
    pub fn look_for_defects(&mut self, starts_unwritten: bool) {
        self.machine.checks = Some(Checks::new(starts_unwritten));
    }

    pub fn defects(&self) -> &[Finding] {
        self.machine.checks.as_ref().map_or(&[], |checks| &checks.found)
    }

    /// A launch of each kernel whose threads were compared with each other only for a part of its work.
    pub fn sampled_launches(&self) -> &[OperationId] {
        self.machine.checks.as_ref().map_or(&[], |checks| &checks.sampled)
    }

    pub fn fuel_used(&self) -> u64 {
        self.machine.fuel.used
    }

    pub fn operation(&self, id: OperationId) -> &Operation {
        self.machine.driver.operation(id)
    }

    /// The site and the calls that led to it, as far as they lie in the user's files.
    pub fn locations(&self, site: Site) -> Vec<SourceLocation> {
        self.symbolizer().locations(site)
    }

    pub fn is_built_in(&self, site: Site) -> bool {
        self.symbolizer().is_built_in(site)
    }

    pub fn place(&self, address: u64) -> Place {
        self.symbolizer().place(address)
    }

    fn symbolizer(&self) -> Symbolizer<'_> {
        let Machine { executable, memory, buffers, library, .. } = &self.machine;
        Symbolizer { executable, memory, buffers, library }
    }
}
