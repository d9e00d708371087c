//! "Open in builder": a program as a scenario, with its own kernels if they run there as they did.

use std::collections::HashMap;
use streamlanes_model::{Diagnostic, Ending, Job, OperationId, OperationKind, Time, Trace};
use streamlanes_rewrite::kernel_sources;
use streamlanes_runtime::{Effort, LoggedLaunch, Passed, Run, read_syntax};
use streamlanes_scenario::{Given, OwnKernel, RebuildError, Rebuilt, Scenario, Values};

/// Kernels whose time depends on inputs that the builder lacks may change by this part, and no more.
const FAITHFUL: f64 = 0.15;

pub struct Rebuild {
    job: Job,
    /// Of the program, and then of the draft.
    run: Run,
    draft: Option<Draft>,
    outcome: Option<Result<Rebuilt, RebuildError>>,
}

/// A scenario with the program's kernels, and what it was made from.
struct Draft {
    rebuilt: Rebuilt,
    trace: Trace,
    values: Values,
}

fn logged_run(job: &Job) -> Result<Run, Vec<Diagnostic>> {
    let mut run = Run::new(job, Effort::Automatic)?;
    run.log_work();
    Ok(run)
}

impl Rebuild {
    pub fn new(job: &Job) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { job: job.clone(), run: logged_run(job)?, draft: None, outcome: None })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the scenario is ready.
    pub fn step(&mut self, fuel: u64) -> bool {
        if self.outcome.is_none() && self.run.step(fuel) {
            let trace = self.run.snapshot();
            let log = self.run.take_work_log();
            match self.draft.take() {
                Some(draft) => self.outcome = Some(draft.settle(&trace, &log.written)),
                None => {
                    let kernels = own_kernels(&self.job, &log.launches);
                    self.try_draft(trace, Values { kernels, written: log.written });
                }
            }
        }
        self.outcome.is_some()
    }

    pub fn stop(&mut self, reason: &str) {
        self.outcome = Some(Err(RebuildError::Stopped(reason.into())));
    }

    pub fn finish(mut self) -> Result<Rebuilt, RebuildError> {
        while !self.step(u64::MAX) {}
        self.outcome.expect("the last step has an outcome")
    }

    fn try_draft(&mut self, trace: Trace, values: Values) {
        let has_code = |it: &Rebuilt| {
            it.scenario.all_steps().any(|step| step.kernel().is_some_and(|it| it.source().is_some()))
        };
        let rebuilt = Scenario::from_program(&trace, &values).ok().filter(has_code);
        let settings = &self.job.settings;
        let run =
            rebuilt.as_ref().and_then(|it| logged_run(&it.scenario.generate(settings).job(settings)).ok());
        match rebuilt.zip(run) {
            Some((rebuilt, run)) => (self.draft, self.run) = (Some(Draft { rebuilt, trace, values }), run),
            None => self.outcome = Some(Scenario::from_program(&trace, &Values::default())),
        }
    }
}

fn own_kernels(job: &Job, launches: &[LoggedLaunch]) -> HashMap<OperationId, OwnKernel> {
    let names = launches.iter().map(|launch| launch.kernel.as_str()).collect();
    let sources = read_syntax(job).map(|syntax| kernel_sources(&syntax, &names)).unwrap_or_default();
    let given = |passed: &Option<Passed>| match *passed.as_ref()? {
        Passed::Pointer(range) => Some(Given::Pointer(range)),
        Passed::Number(number) => Some(Given::Number(number)),
    };
    let own = |launch: &LoggedLaunch| {
        let source = sources.get(&launch.kernel)?.clone();
        let arguments = launch.arguments.iter().map(given).collect::<Option<_>>()?;
        Some((launch.operation, OwnKernel { source, arguments, dynamic_shared: launch.dynamic_shared }))
    };
    launches.iter().filter_map(own).collect()
}

impl Draft {
    /// It stands if its kernels ran without a fault, and for as long as in the program.
    fn settle(
        mut self,
        trace: &Trace,
        written: &HashMap<OperationId, Vec<(u64, u32)>>,
    ) -> Result<Rebuilt, RebuildError> {
        let computing = |trace: &Trace| -> Time {
            trace
                .operations
                .iter()
                .filter(|it| matches!(it.kind, OperationKind::Kernel { .. }))
                .map(|it| it.alone)
                .sum()
        };
        let is_faithful = computing(&self.trace).abs_diff(computing(trace)) as f64
            <= FAITHFUL * computing(&self.trace) as f64;
        if !is_faithful
            || !trace.findings.is_empty()
            || !matches!(trace.ending, Ending::Exited(0) | Ending::Unknown)
        {
            return Scenario::from_program(&self.trace, &Values::default());
        }
        let pairs = copies(&self.trace).zip(copies(trace));
        let mut known = pairs.filter_map(|(old, new)| self.values.written.get(&old).zip(written.get(&new)));
        let note = if known.all(|(old, new)| old == new) {
            "The kernels are the program's own, and its inputs are filled in from a sample of their values."
        } else {
            self.rebuilt.scenario.buffers.iter_mut().for_each(|buffer| buffer.print = false);
            "The kernels are the program's own. Its inputs are not kept, so they compute other values."
        };
        self.rebuilt.notes.insert(0, note.into());
        Ok(self.rebuilt)
    }
}

fn copies(trace: &Trace) -> impl Iterator<Item = OperationId> {
    (0..)
        .zip(&trace.operations)
        .filter(|(_, it)| matches!(it.kind, OperationKind::Copy { .. }))
        .map(|it| it.0)
}
