//! One run of a job, taken in steps so that its caller can show progress and stop it.

use crate::compile::{Compiled, compile};
use crate::machine::Machine;
use streamlanes_model::workload::Workload;
use streamlanes_model::{Diagnostic, Ending, Job, Output, Progress, Trace};

/// The fuel after which [`Effort::Automatic`] estimates: a few seconds of real work.
const AUTOMATIC_FUEL: u64 = 2_200_000_000;
/// Work that is done in a second and a half is not worth an estimate and a second run.
const QUICK_FUEL: u64 = 1_400_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Computes in full up to a budget, and estimates what comes after.
    Automatic,
    /// The same with a smaller budget, for a first timeline that a full run will replace.
    Quick,
    /// Samples every large kernel and long loop.
    Estimate,
    Full,
}

pub struct Run {
    pub(crate) machine: Machine,
    /// How many pieces of output [`Run::new_output`] has given.
    output_seen: usize,
}

impl Run {
    /// Compiles the job. The error holds at least one diagnostic of the level `Error`.
    pub fn new(job: &Job, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        Self::start(job, compile(job)?, effort)
    }

    pub(crate) fn start(job: &Job, compiled: Compiled, effort: Effort) -> Result<Self, Vec<Diagnostic>> {
        let full_fuel = match effort {
            Effort::Automatic => AUTOMATIC_FUEL,
            Effort::Quick => QUICK_FUEL,
            Effort::Estimate => 0,
            Effort::Full => u64::MAX,
        };
        let machine = Machine::new(job, compiled, full_fuel)
            .map_err(|error| vec![Diagnostic::error(error.to_string())])?;
        Ok(Self { machine, output_seen: 0 })
    }

    /// Has work executed even where it repeats earlier work. That changes nothing but the time that the run takes.
    pub fn execute_repeats(&mut self) {
        self.machine.gpu.repeats_work = false;
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the run has ended. How a run is
    /// cut into steps never changes its result.
    pub fn step(&mut self, fuel: u64) -> bool {
        let until = self.machine.fuel.used.saturating_add(fuel);
        while self.machine.ending.is_none() && self.machine.fuel.used < until {
            self.machine.step();
        }
        self.machine.ending.is_some()
    }

    pub fn progress(&self) -> Progress {
        let kernel = self.machine.gpu.kernel_progress(&self.machine.driver);
        Progress {
            time: self.machine.now(),
            operations: self.machine.driver.operation_count(),
            reads_input: self.machine.library.reads_input(),
            fraction: kernel.as_ref().map(|(_, fraction)| *fraction),
            activity: kernel.map_or("Host code".into(), |(name, _)| format!("Kernel {name}")),
        }
    }

    /// What the program has printed since this was last called.
    pub fn new_output(&mut self) -> &[Output] {
        let output = self.machine.console.pieces();
        &output[std::mem::replace(&mut self.output_seen, output.len())..]
    }

    /// The trace so far.
    pub fn snapshot(&self) -> Trace {
        self.machine.trace()
    }

    /// What the program did, apart from how long it took. `None` until the run has ended, and for one that
    /// faulted, hung, followed a schedule or was too long to keep.
    pub fn workload(&self) -> Option<Workload> {
        self.machine.workload()
    }

    pub fn stop(&mut self, reason: &str) {
        self.machine.ending.get_or_insert(Ending::Stopped { reason: reason.into() });
    }

    /// Runs to the end, unless the run was stopped.
    pub fn finish(mut self) -> Trace {
        self.step(u64::MAX);
        self.machine.trace()
    }
}
