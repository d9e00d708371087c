//! What a change would gain, found by timing a changed workload.

use crate::Run;
use std::sync::Arc;
use streamlanes_analysis::Analysis;
use streamlanes_changes::what_if::{Change, Gain, Language, Plan, candidates, with_link_of};
use streamlanes_driver::{Hardware, SimulationError, simulate};
use streamlanes_model::capture::Format;
use streamlanes_model::workload::{Dependence, Workload};
use streamlanes_model::{Profile, Settings, Time, Trace};

/// A change is worth listing if it saves one part in this many.
const LEAST_GAIN_PART: Time = 100;

/// The workload of a capture or of a finished run, and what it is timed on.
pub struct Subject {
    workload: Workload,
    hardware: Hardware,
    language: Language,
}

pub struct Prediction {
    pub analysis: Analysis,
    /// The changes that found nothing to change.
    pub idle: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WhatIfError {
    #[error(
        "changes cannot be tried on a run that has a fault, follows a chosen schedule or is very long, nor on \
         one with launches from kernels, conditional nodes or launch attributes"
    )]
    NoWorkload,
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

impl Subject {
    pub fn of_capture(workload: Workload, profile: Profile, format: Format) -> Self {
        let language = if format == Format::PyTorch { Language::PyTorch } else { Language::Cuda };
        Self { workload, hardware: Hardware::new(profile, &Settings::default()), language }
    }

    /// The run must have ended. Its commands and streams get the names that its trace has.
    pub fn of_run(run: Run) -> Result<Self, WhatIfError> {
        let mut workload = run.workload().ok_or(WhatIfError::NoWorkload)?;
        let hardware =
            Hardware::new(run.settings().profile().ok_or(WhatIfError::NoWorkload)?, run.settings());
        let trace = run.finish();
        for (command, operation) in workload.commands.iter_mut().zip(trace.operations) {
            command.label = operation.label;
        }
        for (stream, named) in workload.streams.iter_mut().zip(trace.streams) {
            stream.name = named.name;
        }
        Ok(Self { workload, hardware, language: Language::Cuda })
    }

    pub fn workload(&self) -> &Workload {
        &self.workload
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Whether the program might issue other work at another speed, which a prediction cannot know.
    pub fn may_take_another_course(&self) -> bool {
        [Dependence::Poll, Dependence::Threads].iter().any(|it| self.workload.dependences.contains(it))
    }

    /// An empty plan gives the replay.
    pub fn predict(&self, plan: &Plan) -> Result<Prediction, WhatIfError> {
        let mut hardware = self.hardware.clone();
        let mut changed = None;
        let mut idle = Vec::new();
        if !plan.changes.is_empty() || plan.link.is_some() {
            let workload = changed.insert(self.workload.clone());
            if let Some(other) = &plan.link {
                hardware.profile = with_link_of(workload, &hardware.profile, other);
            }
            idle = plan.apply(workload, &hardware.profile, self.language);
        }
        let profile = hardware.profile.clone();
        let trace = simulate(changed.as_ref().unwrap_or(&self.workload), hardware)?;
        Ok(Prediction { analysis: Analysis::new(Arc::new(trace), profile), idle })
    }

    /// The changes that would gain something over `base`, which has none of its own. The greatest gain is first.
    pub fn gains(&self, base: &Plan) -> Result<Vec<Gain>, WhatIfError> {
        let replay = self.predict(base)?.analysis.trace;
        let mut gains = Vec::new();
        for changes in self.candidates(&replay) {
            self.add_gain(&Plan { changes, ..base.clone() }, replay.total(), &mut gains);
        }
        Ok(gains)
    }

    /// What [`Self::add_gain`] should be asked about, given the replay.
    pub fn candidates(&self, replay: &Trace) -> Vec<Vec<Change>> {
        candidates(&self.workload, replay)
    }

    /// Adds the plan to `gains`, the greatest first, if it saves time over the total `before` and over each
    /// of them that has only some of its changes.
    pub fn add_gain(&self, plan: &Plan, before: Time, gains: &mut Vec<Gain>) {
        let Some(prediction) = self.predict(plan).ok().filter(|it| it.idle.is_empty()) else { return };
        let total = prediction.analysis.trace.total();
        let simpler =
            gains.iter().filter(|gain| gain.changes.iter().all(|change| plan.changes.contains(change)));
        let best = simpler.map(|gain| gain.total).fold(before, Time::min);
        if total + best / LEAST_GAIN_PART < best {
            gains.push(Gain { changes: plan.changes.clone(), total });
            gains.sort_by_key(|gain| gain.total);
        }
    }
}
