//! The searches for races, repairs and other outputs, behind one face.

use crate::effort;
use std::rc::Rc;
use std::sync::Arc;
use streamlanes_changes::what_if::Plan;
use streamlanes_engine::{
    Basis, Check, Effort, OutputSearch, Question, Rebuild, RepairSearch, Report, Run, Subject, Timing,
    WhatIfError,
};
use streamlanes_model::{Diagnostic, Job, capitalized};
use streamlanes_protocol::{Answer, Inquiry, Opened};
use streamlanes_scenario::{Content, Document, Rebuilt};

pub enum Search {
    Hazards(Check),
    /// The check that repairs start from, where the page has not asked for one.
    BeforeRepairs(Check, Document),
    Repairs(RepairSearch),
    Rebuild(Rebuild),
    Outputs(OutputSearch),
    Question(Question),
    Timeline(Timing),
    /// The run whose workload is then changed.
    Gains(Run),
    WhatIf(Run, Plan),
}

/// A step leaves a search to go on with, or its answer.
pub enum Outcome {
    Searching(Box<Search>),
    Answered(Box<Answer>, Option<Kept>),
}

/// What an inquiry leaves that may spare the next one a run.
pub enum Kept {
    /// Of a whole check, for the repairs.
    Report(Box<Report>),
    Basis(Rc<Basis>),
}

impl Search {
    pub fn new(job: &Job, inquiry: Inquiry, kept: Option<Kept>) -> Result<Self, Vec<Diagnostic>> {
        let (checked, basis) = match kept {
            Some(Kept::Report(report)) => (Some(report), None),
            Some(Kept::Basis(basis)) => (None, Some(basis)),
            None => (None, None),
        };
        Ok(match inquiry {
            Inquiry::Hazards => Self::Hazards(Check::new(job, Effort::Full)?),
            Inquiry::Repairs { document, compute_everything } => match checked.filter(|it| it.job == *job) {
                Some(report) => Self::Repairs(RepairSearch::new(&document, &report)),
                None => Self::BeforeRepairs(Check::new(job, effort(compute_everything))?, *document),
            },
            Inquiry::Timeline => Self::Timeline(Timing::new(job, Effort::Automatic, basis)?),
            Inquiry::Gains => Self::Gains(Run::new(job, Effort::Automatic)?),
            Inquiry::WhatIf(changes) => Self::WhatIf(Run::new(job, Effort::Automatic)?, Plan::of(&changes)),
            Inquiry::Rebuild => Self::Rebuild(Rebuild::new(job)?),
            Inquiry::Outputs(options) => Self::Outputs(OutputSearch::new(job, options)?),
            Inquiry::Question(options, text) => Self::Question(Question::new(job, options, &text)?),
        })
    }

    pub fn step(mut self: Box<Self>, fuel: u64) -> Outcome {
        let has_ended = match &mut *self {
            Self::Hazards(check) | Self::BeforeRepairs(check, _) => check.step(fuel),
            Self::Repairs(search) => search.step(fuel),
            Self::Timeline(timing) => timing.step(fuel),
            Self::Gains(run) | Self::WhatIf(run, _) => run.step(fuel),
            Self::Rebuild(rebuild) => rebuild.step(fuel),
            Self::Outputs(search) => search.step(fuel),
            Self::Question(search) => search.step(fuel),
        };
        if has_ended { self.finish() } else { Outcome::Searching(self) }
    }

    /// Its next steps give what it has found so far.
    pub fn stop(&mut self, reason: &str) {
        match self {
            Self::Hazards(check) | Self::BeforeRepairs(check, _) => check.stop(reason),
            Self::Repairs(search) => search.stop(),
            Self::Timeline(timing) => timing.stop(reason),
            Self::Gains(run) | Self::WhatIf(run, _) => run.stop(reason),
            Self::Rebuild(rebuild) => rebuild.stop(reason),
            Self::Outputs(search) => search.stop(reason),
            Self::Question(search) => search.stop(reason),
        }
    }

    fn finish(self) -> Outcome {
        let answered = |answer| Outcome::Answered(Box::new(answer), None);
        match self {
            Self::Hazards(check) => {
                let report = Box::new(check.finish());
                let answer = Answer::Hazards(report.hazards.clone());
                Outcome::Answered(Box::new(answer), (!report.was_stopped()).then_some(Kept::Report(report)))
            }
            Self::Timeline(timing) => {
                let (trace, basis) = timing.finish();
                Outcome::Answered(Box::new(Answer::Timeline(Box::new(trace))), basis.map(Kept::Basis))
            }
            Self::BeforeRepairs(check, document) => {
                Outcome::Searching(Box::new(Self::Repairs(RepairSearch::new(&document, &check.finish()))))
            }
            Self::Repairs(search) => answered(Answer::Repairs(search.finish())),
            Self::Gains(run) => {
                let gains = Subject::of_run(run).and_then(|subject| subject.gains(&Plan::default()));
                answered(Answer::Gains(gains.map_err(sentence)))
            }
            Self::WhatIf(run, plan) => {
                let prediction = Subject::of_run(run).and_then(|subject| subject.predict(&plan));
                let trace = prediction.map(|it| Box::new(Arc::unwrap_or_clone(it.analysis.trace)));
                answered(Answer::WhatIf(trace.map_err(sentence)))
            }
            Self::Rebuild(rebuild) => {
                answered(Answer::Rebuilt(rebuild.finish().map(opened).map_err(|error| error.to_string())))
            }
            Self::Outputs(search) => answered(Answer::Outputs(search.finish())),
            Self::Question(search) => answered(Answer::Verdict(search.finish())),
        }
    }
}

fn opened(Rebuilt { scenario, notes }: Rebuilt) -> Box<Opened> {
    let document =
        Document { title: String::new(), settings: Default::default(), content: Content::Scenario(scenario) };
    Box::new(Opened { document, notes })
}

fn sentence(error: WhatIfError) -> String {
    capitalized(&format!("{error}."))
}
