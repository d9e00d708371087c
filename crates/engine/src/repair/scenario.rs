//! Checks the changes proposed for a scenario one by one, and keeps the best for each purpose.

use super::outcome::{NO_SLOWER, Outcome};
use crate::{Check, Report};
use std::collections::VecDeque;
use streamlanes_changes::{Proposal, Purpose, Repair, proposals};
use streamlanes_model::{Ending, Progress, Time};
use streamlanes_runtime::Effort;
use streamlanes_scenario::Document;

/// A change that mends nothing is offered only if it leaves this part of the time, or less.
const WORTH_TRYING: f64 = 0.88;
/// Of two changes, the later and bolder one must be this much better.
const CLEARLY_BETTER: f64 = 0.96;

pub struct ScenarioSearch {
    baseline: Outcome,
    proposals: VecDeque<Proposal>,
    trial: Option<(Proposal, Check)>,
    /// At most one for each purpose.
    pub repairs: Vec<Repair>,
}

impl ScenarioSearch {
    pub fn new(document: &Document, report: &Report) -> Self {
        let baseline = Outcome::new(report);
        let trace = report.trace();
        // How a program ends may be unknown while all its GPU work is known.
        let is_known = matches!(trace.ending, Ending::Exited(_) | Ending::Unknown) && !trace.unknown.total;
        let proposals =
            if is_known { proposals(document, trace, &baseline.advice, &report.hazards) } else { Vec::new() };
        Self { baseline, proposals: proposals.into(), trial: None, repairs: Vec::new() }
    }

    /// Gives up the changes that only look for more speed.
    pub fn skip_ideas(&mut self) {
        self.proposals.retain(|proposal| proposal.purpose != Purpose::Speed);
    }

    pub fn step(&mut self, fuel: u64) -> bool {
        if self.trial.is_none() {
            let Some(proposal) = self.proposals.pop_front() else { return true };
            let check = Check::new(&proposal.document.job(), Effort::Automatic).ok();
            self.trial = check.map(|check| (proposal, check));
        }
        if let Some((proposal, check)) = self.trial.take_if(|(_, check)| check.step(fuel)) {
            let report = check.finish();
            if report.trace().ending == Ending::Exited(0) {
                self.judge(proposal, &Outcome::new(&report));
            }
        }
        false
    }

    pub fn progress(&self) -> Progress {
        self.trial.as_ref().map(|(_, check)| check.progress()).unwrap_or_default()
    }

    fn judge(&mut self, Proposal { purpose, label, document }: Proposal, outcome: &Outcome) {
        let baseline = &self.baseline;
        let repair = baseline.repair(outcome, purpose, label, document);
        let within = |part: f64, of: Time| outcome.total as f64 <= part * of as f64;
        let helps = match purpose {
            Purpose::Hazard(_) | Purpose::Fault(_) => outcome.errors() < baseline.errors(),
            Purpose::Speed => within(WORTH_TRYING, baseline.total),
            // With several faults, mending one may gain nothing until the others are mended too.
            Purpose::Advice(kind) => {
                let is_mended = outcome.cases(kind) < baseline.cases(kind);
                let is_harmless = !baseline.is_about_speed(purpose) || within(NO_SLOWER, baseline.total);
                repair.is_faster() || is_mended && is_harmless
            }
        };
        if !helps || outcome.errors() > baseline.errors() {
            return;
        }
        match self.repairs.iter_mut().find(|known| known.purpose == purpose) {
            Some(known) if within(CLEARLY_BETTER, known.after) => *known = repair,
            Some(_) => {}
            None => self.repairs.push(repair),
        }
    }
}
