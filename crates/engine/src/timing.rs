//! A job's timeline, from an earlier job's workload if the two differ only in their GPU.
//!
//! A workload holds on another GPU only if the program has no race, and a check costs more than a run. So the
//! first GPU gets a plain run, the second a check, and the rest are simulated.

use crate::relabel::relabel;
use crate::{Check, Run};
use std::rc::Rc;
use streamlanes_driver::{Hardware, is_exact_on, simulate};
use streamlanes_model::workload::Workload;
use streamlanes_model::{Diagnostic, Job, OperationKind, Progress, Severity, Trace};
use streamlanes_runtime::Effort;

pub struct Timing {
    job: Job,
    method: Method,
}

enum Method {
    /// With what is known of the program, if it has been checked in vain.
    Run(Box<Run>, Option<Rc<Basis>>),
    Check(Box<Check>),
    Simulated(Box<Trace>, Rc<Basis>),
}

/// What a [`Timing`] leaves for the next.
pub struct Basis {
    /// Without its GPU.
    job: Job,
    knowledge: Knowledge,
}

enum Knowledge {
    Unchecked(Workload),
    RaceFree {
        workload: Workload,
        with_implicit_sync: bool,
    },
    /// The check found a fault, or did not cover the whole run.
    Doubtful,
}

impl Knowledge {
    fn workload(&self) -> Option<&Workload> {
        match self {
            Self::Unchecked(workload) | Self::RaceFree { workload, .. } => Some(workload),
            Self::Doubtful => None,
        }
    }

    /// The implicit synchronization of old GPUs hides races that newer ones have.
    fn rules_out_races_on(&self, hardware: &Hardware) -> bool {
        matches!(self, Self::RaceFree { with_implicit_sync, .. } if !with_implicit_sync || hardware.profile.implicit_sync)
    }
}

impl Timing {
    /// The error holds at least one diagnostic of the level `Error`.
    pub fn new(job: &Job, effort: Effort, basis: Option<Rc<Basis>>) -> Result<Self, Vec<Diagnostic>> {
        let basis = basis.filter(|basis| basis.job == without_gpu(job));
        let known = basis.as_ref().and_then(|basis| {
            let workload = basis.knowledge.workload()?;
            Some((workload, basis, hardware_for(workload, job)?))
        });
        let method = match known {
            Some((_, basis, hardware)) if !basis.knowledge.rules_out_races_on(&hardware) => {
                Method::Check(Box::new(Check::new(job, effort)?))
            }
            Some((workload, basis, hardware))
                if let Some(trace) = simulated(workload, hardware.clone(), job) =>
            {
                Method::Simulated(Box::new(trace), basis.clone())
            }
            _ => Method::Run(Box::new(Run::new(job, effort)?), basis),
        };
        Ok(Self { job: without_gpu(job), method })
    }

    /// Does about `fuel` nanoseconds of real work, and says whether the timeline is ready.
    pub fn step(&mut self, fuel: u64) -> bool {
        match &mut self.method {
            Method::Run(run, _) => run.step(fuel),
            Method::Check(check) => check.step(fuel),
            Method::Simulated(..) => true,
        }
    }

    /// `None` if nothing is executed.
    pub fn progress(&self) -> Option<Progress> {
        match &self.method {
            Method::Run(run, _) => Some(run.progress()),
            Method::Check(check) => Some(check.progress()),
            Method::Simulated(..) => None,
        }
    }

    pub fn stop(&mut self, reason: &str) {
        match &mut self.method {
            Method::Run(run, _) => run.stop(reason),
            Method::Check(check) => check.stop(reason),
            Method::Simulated(..) => {}
        }
    }

    /// Runs to the end, unless it was stopped. A simulated trace has no output, and no findings, of which none was an error.
    pub fn finish(mut self) -> (Trace, Option<Rc<Basis>>) {
        self.step(u64::MAX);
        let basis = |knowledge| Rc::new(Basis { job: self.job, knowledge });
        match self.method {
            Method::Simulated(trace, known) => (*trace, Some(known)),
            Method::Run(run, Some(known)) => (run.finish(), Some(known)),
            Method::Run(run, None) => {
                let workload = run.workload().filter(|workload| workload.dependences.is_empty());
                (run.finish(), workload.map(Knowledge::Unchecked).map(basis))
            }
            Method::Check(check) => {
                let mut report = check.finish();
                let is_sound = report.hazards.limit.is_none()
                    && report.hazards.hazards.is_empty()
                    && report.findings().all(|finding| finding.severity != Severity::Error);
                let workload = report.take_workload().filter(|_| is_sound);
                let race_free = workload.and_then(|workload| {
                    let with_implicit_sync = hardware_for(&workload, &report.job)?.profile.implicit_sync;
                    Some(Knowledge::RaceFree { workload, with_implicit_sync })
                });
                (report.into_parts().0, Some(basis(race_free.unwrap_or(Knowledge::Doubtful))))
            }
        }
    }
}

fn without_gpu(job: &Job) -> Job {
    let mut job = job.clone();
    job.settings.device.clear();
    job.settings.custom = None;
    job
}

/// The job's, if the workload holds on it.
fn hardware_for(workload: &Workload, job: &Job) -> Option<Hardware> {
    let profile = job.settings.profile().filter(|it| it.validate().is_ok() && is_exact_on(workload, it))?;
    Some(Hardware::new(profile, &job.settings))
}

fn simulated(workload: &Workload, hardware: Hardware, job: &Job) -> Option<Trace> {
    let trace = simulate(workload, hardware.clone()).ok()?;
    let kernels = trace.operations.iter().filter(|it| matches!(it.kind, OperationKind::Kernel { .. }));
    let longest = kernels.filter_map(|it| Some(it.ended? - it.started?)).max().unwrap_or(0);
    (!hardware.trips_watchdog(longest)).then(|| relabel(trace, job.labels.as_ref()))
}
