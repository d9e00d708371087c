//! What is worked out in a second worker once the timeline is shown: races, and then repairs.

use crate::{
    runner::{Runner, Status},
    side_runner::SideRunner,
    signals::SetIfNew,
    state::State,
};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_changes::Repair;
use streamlanes_model::{Ending, Hazards, Job};
use streamlanes_protocol::{Answer, Inquiry};
use streamlanes_scenario::Document;

/// Milliseconds of quiet before races are looked for, so that the search takes no processor from a drag.
const PAUSE: u32 = 250;

#[derive(Clone, PartialEq)]
pub enum RaceCheck {
    /// For the run to end.
    Waiting,
    /// The run was estimated or stopped, so a check may take long.
    OnRequest,
    Running,
    Done(Arc<Hazards>),
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    NotStarted,
    Simulating,
    Over,
}

#[derive(Clone, Copy)]
pub struct Checks {
    /// The job without any schedule: other orders are the same whichever is being played.
    pub job: Memo<Arc<Job>>,
    pub races: RwSignal<RaceCheck>,
    /// Repairs are simulated only while someone looks at the findings.
    pub wants_repairs: RwSignal<bool>,
    pub stage: RwSignal<Stage>,
    pub repairs: RwSignal<Vec<Repair>>,
    side: SideRunner,
}

impl Checks {
    pub fn start(state: State, runner: Runner, is_scheduled: Memo<bool>) -> Self {
        let job = Memo::new(move |_| {
            let mut job = (*state.job.get()).clone();
            job.settings.schedule = None;
            Arc::new(job)
        });
        let checks = Self {
            job,
            races: RwSignal::new(RaceCheck::Waiting),
            wants_repairs: RwSignal::new(false),
            stage: RwSignal::new(Stage::NotStarted),
            repairs: RwSignal::default(),
            side: SideRunner::new(),
        };
        Effect::new(move || {
            job.track();
            state.generated.track();
            checks.side.forget();
            checks.races.set_if_new(RaceCheck::Waiting);
            checks.stage.set_if_new(Stage::NotStarted);
            checks.repairs.set_if_new(Vec::new());
        });
        // The effect keeps the timer, so the next edit cancels it.
        Effect::new(move |_: Option<Option<Timeout>>| {
            let is_settled = runner.status.get() == Status::Finished
                && state.preview.read().is_none()
                && !state.is_capture.get();
            let trace = state.trace.get().filter(|_| is_settled)?;
            let is_heavy = trace.estimated || matches!(trace.ending, Ending::Stopped { .. });
            let is_checked = match checks.races.get() {
                RaceCheck::Waiting | RaceCheck::OnRequest if !is_heavy => {
                    return Some(Timeout::new(PAUSE, move || checks.find_races()));
                }
                RaceCheck::Waiting => {
                    checks.races.set(RaceCheck::OnRequest);
                    false
                }
                RaceCheck::Done(_) => true,
                // A heavy program's repairs are tried on estimates, and say so.
                RaceCheck::OnRequest => state.document.read_untracked().scenario().is_none(),
                RaceCheck::Running | RaceCheck::Failed(_) => false,
            };
            let is_wanted = checks.wants_repairs.get() && !state.locked.get() && !is_scheduled.get();
            let has_exited = trace.is_whole();
            if is_checked && is_wanted && has_exited && checks.stage.get() == Stage::NotStarted {
                checks.simulate(Document::clone(&state.document.read_untracked()), !trace.estimated);
            }
            None
        });
        checks
    }

    pub fn find_races(self) {
        self.races.set(RaceCheck::Running);
        self.stage.set(Stage::NotStarted);
        let job = (*self.job.get_untracked()).clone();
        self.side.inquire(job, Inquiry::Hazards, move |answer| {
            self.races.set(match answer {
                Ok(Answer::Hazards(hazards)) => RaceCheck::Done(Arc::new(hazards)),
                other => RaceCheck::Failed(other.err().unwrap_or_default()),
            });
        });
    }

    pub fn stop_finding_races(self) {
        self.side.stop();
    }

    /// The repairs are shown together, so that no button changes under the pointer.
    fn simulate(self, document: Document, compute_everything: bool) {
        self.stage.set(Stage::Simulating);
        let job = (*self.job.get_untracked()).clone();
        self.side.inquire(
            job,
            Inquiry::Repairs { document: Box::new(document), compute_everything },
            move |answer| {
                if let Ok(Answer::Repairs(repairs)) = answer {
                    self.repairs.set(repairs);
                }
                self.stage.set(Stage::Over);
            },
        );
    }
}
