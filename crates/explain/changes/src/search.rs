//! Simulates proposals one by one, and keeps the best for each purpose.

use crate::proposals::Subject;
use crate::{Proposal, Purpose, Repair};
use std::collections::VecDeque;
use std::sync::Arc;
use streamlanes_analysis::{Advice, AdviceKind, Analysis};
use streamlanes_model::{Ending, Hazards, Job, Time, Trace};
use streamlanes_scenario::Document;

/// A change that mends nothing is offered only if it leaves this part of the time, or less.
const WORTH_TRYING: f64 = 0.88;
/// Of two changes, the later and bolder one must be this much better.
const CLEARLY_BETTER: f64 = 0.96;

#[derive(Default)]
pub struct Search {
    baseline: Outcome,
    proposals: VecDeque<Proposal>,
    repairs: Vec<Repair>,
}

#[derive(Default)]
struct Outcome {
    total: Time,
    advice: Vec<Advice>,
    hazards: u64,
    is_estimated: bool,
}

impl Outcome {
    fn new(analysis: &Analysis, hazards: &Hazards) -> Self {
        let pairs =
            hazards.hazards.iter().map(|it| it.finding.race().map_or(1, |race| u64::from(race.count)));
        Self {
            total: analysis.trace.busy_span().map_or(0, |(from, to)| to - from),
            advice: analysis.advice(),
            is_estimated: analysis.trace.estimated,
            hazards: pairs.sum::<u64>() + analysis.trace.findings.len() as u64,
        }
    }

    fn cases(&self, kind: AdviceKind) -> usize {
        self.advice.iter().filter(|it| it.kind == kind).map(|it| it.count).sum()
    }
}

impl Search {
    /// `analysis` and `hazards` are those of a scenario's own run.
    pub fn new(document: &Document, analysis: &Analysis, hazards: &Hazards) -> Self {
        let mut search = Self::default();
        // How a program ends may be unknown while all its GPU work is known.
        let trace = &analysis.trace;
        if !matches!(trace.ending, Ending::Exited(_) | Ending::Unknown) || trace.unknown.total {
            return search;
        }
        search.propose(document, analysis, hazards);
        search
    }

    /// What to run next, with a check for races. `None` once the search is over.
    pub fn job(&self) -> Option<Job> {
        self.proposals.front().map(|proposal| proposal.document.job())
    }

    /// Takes the result of [`Self::job`]; `None` if it could not be run.
    pub fn give(&mut self, result: Option<(Trace, Hazards)>) {
        let result = result.filter(|(trace, _)| matches!(trace.ending, Ending::Exited(0)));
        let analyse = |document: &Document| {
            let (trace, hazards) = result?;
            Some((Analysis::new(Arc::new(trace), document.settings.profile()?), hazards))
        };
        if let Some(proposal) = self.proposals.pop_front()
            && let Some((analysis, hazards)) = analyse(&proposal.document)
        {
            self.judge(proposal, &Outcome::new(&analysis, &hazards));
        }
    }

    /// Gives up the changes that only look for more speed.
    pub fn skip_ideas(&mut self) {
        self.proposals.retain(|proposal| proposal.purpose != Purpose::Speed);
    }

    /// At most one for each purpose.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }

    fn propose(&mut self, document: &Document, analysis: &Analysis, hazards: &Hazards) {
        self.baseline = Outcome::new(analysis, hazards);
        let Some(subject) = Subject::new(document, &analysis.trace) else { return };
        for proposal in subject.proposals(&self.baseline.advice, hazards) {
            let is_new =
                |other: &Proposal| other.purpose != proposal.purpose || other.document != proposal.document;
            if self.proposals.iter().all(is_new) {
                self.proposals.push_back(proposal);
            }
        }
    }

    fn judge(&mut self, Proposal { purpose, label, document }: Proposal, outcome: &Outcome) {
        let baseline = &self.baseline;
        let repair = Repair {
            purpose,
            label,
            document,
            before: baseline.total,
            after: outcome.total,
            diff: Vec::new(),
            is_checked_in_full: !outcome.is_estimated,
        };
        let within = |part: f64, of: Time| outcome.total as f64 <= part * of as f64;
        let helps = match purpose {
            Purpose::Hazard(_) | Purpose::Fault(_) => outcome.hazards < baseline.hazards,
            Purpose::Speed => within(WORTH_TRYING, baseline.total),
            // With several faults, mending one may gain nothing until the others are mended too.
            Purpose::Advice(kind) => {
                let is_about_speed = baseline.advice.iter().any(|it| it.kind == kind && it.stake.is_some());
                let is_mended = outcome.cases(kind) < baseline.cases(kind);
                repair.is_faster() || is_mended && (!is_about_speed || within(1.02, baseline.total))
            }
        };
        if !helps || outcome.hazards > baseline.hazards {
            return;
        }
        match self.repairs.iter_mut().find(|known| known.purpose == purpose) {
            Some(known) if within(CLEARLY_BETTER, known.after) => *known = repair,
            Some(_) => {}
            None => self.repairs.push(repair),
        }
    }
}
