//! What is worked out in a second worker once the timeline is shown: races, and then repairs.

use crate::{
    runner::{Runner, Status},
    side_runner::SideRunner,
    state::State,
};
use leptos::prelude::*;
use std::sync::Arc;
use streamlanes_analysis::Analysis;
use streamlanes_model::{Ending, Hazards, Job};
use streamlanes_protocol::{Answer, Inquiry};
use streamlanes_repair::{Repair, Search};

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
    pub fn start(
        state: State,
        runner: Runner,
        analysis: Memo<Option<Arc<Analysis>>>,
        is_scheduled: Memo<bool>,
    ) -> Self {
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
            checks.side.forget();
            checks.races.set(RaceCheck::Waiting);
            checks.stage.set(Stage::NotStarted);
            checks.repairs.set(Vec::new());
        });
        Effect::new(move || {
            let is_settled = runner.status.get() == Status::Finished && state.preview.read().is_none();
            let Some(analysis) = analysis.get().filter(|_| is_settled) else { return };
            let is_heavy =
                analysis.trace.estimated || matches!(analysis.trace.ending, Ending::Stopped { .. });
            let hazards = match checks.races.get() {
                RaceCheck::Waiting if is_heavy => return checks.races.set(RaceCheck::OnRequest),
                RaceCheck::Waiting | RaceCheck::OnRequest if !is_heavy => return checks.find_races(),
                RaceCheck::Done(hazards) => hazards,
                // A program's repairs are tried on a scenario of its own, which is light.
                RaceCheck::OnRequest if state.document.read_untracked().scenario().is_none() => {
                    Arc::default()
                }
                _ => return,
            };
            let is_wanted = checks.wants_repairs.get() && !state.locked.get();
            if is_wanted && !is_scheduled.get() && checks.stage.get() == Stage::NotStarted {
                checks.stage.set(Stage::Simulating);
                checks.simulate(Search::new(&state.document.get_untracked(), &analysis, &hazards));
            }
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
    fn simulate(self, mut search: Search) {
        let Some(job) = search.job() else {
            self.repairs.set(search.repairs().to_vec());
            return self.stage.set(Stage::Over);
        };
        self.side.inquire(job, Inquiry::Trial, move |answer| {
            search.give(if let Ok(Answer::Trial(trace, hazards)) = answer {
                Some((*trace, hazards))
            } else {
                None
            });
            self.simulate(search);
        });
    }
}
