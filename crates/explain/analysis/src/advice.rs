//! Advice: waits that the program did not need and that cost it time, and mistakes in using streams.
//!
//! Each kind has a file, which lists its cases. Like cases are grouped here, and a group that costs
//! too little is dropped.

mod data;
mod default_stream;
mod device_full;
mod early_sync;
mod engine_busy;
mod false_dependency;
mod implicit_sync;
mod kind;
mod launch_bound;
mod lazy_loading;
mod libraries;
mod missed;
mod page_faults;
mod pageable_copy;
mod short_copy;
mod small_copies;
mod survey;
mod unsynchronized_timing;
mod wait_before_record;

use crate::load::covered;
use crate::{Analysis, Item, Sentence};
pub use kind::{AdviceKind, Remedy};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use streamlanes_model::{Saving, Severity, SourceLocation, StackId, Time, Trace};
use streamlanes_present::findings::{self, Statement};
use streamlanes_present::timeline::words;
use survey::Survey;

/// Like cases, told through the worst of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: AdviceKind,
    pub sentence: Sentence,
    pub remedy: Remedy,
    pub count: usize,
    /// The time in which it kept work from running: an estimate, which a simulated repair makes
    /// exact. `None` for a mistake that is not about speed.
    pub stake: Option<Time>,
    /// What the remedy for an overhead gains, where the run has been timed again with it.
    pub saving: Option<Saving>,
    /// What should change, worst first.
    pub culprits: Vec<Item>,
    /// What it held up. Where each culprit is the first of a row, these are the last.
    pub victims: Vec<Item>,
    pub locations: Vec<SourceLocation>,
    /// When it first happened.
    pub time: Time,
}

struct Case {
    sentence: Sentence,
    remedy: Remedy,
    culprit: Option<Item>,
    victim: Option<Item>,
    /// Places that no item stands for.
    stacks: Vec<StackId>,
    time: Time,
    /// How long work was kept from running, from `time` on.
    loss: Option<Time>,
}

impl Analysis {
    /// Mistakes first, then the most time at stake.
    pub fn advice(&self) -> Vec<Advice> {
        let survey = Survey::new(self);
        let kinds = [
            wait_before_record::cases,
            unsynchronized_timing::cases,
            pageable_copy::cases,
            default_stream::cases,
            implicit_sync::cases,
            lazy_loading::cases,
            early_sync::cases,
            false_dependency::cases,
            device_full::cases,
            engine_busy::cases,
            short_copy::cases,
            small_copies::cases,
            launch_bound::cases,
            page_faults::cases,
        ];
        let mut groups = BTreeMap::<_, Vec<Case>>::new();
        for mut case in kinds.iter().flat_map(|cases| cases(&survey)) {
            case.remedy = libraries::remedy(&self.trace, &case).unwrap_or(case.remedy);
            groups.entry(case.remedy).or_default().push(case);
        }
        let mut advice: Vec<Advice> =
            groups.into_values().filter_map(|cases| group(&survey, cases)).collect();
        // A busy engine is then a symptom: the other advice says why no second engine had work.
        if advice.iter().any(|it| it.kind == AdviceKind::FalseDependency) {
            advice.retain(|it| it.kind != AdviceKind::EngineBusy);
        }
        advice.sort_by_key(|it| (it.kind.is_hardware_limit(), it.stake.map(Reverse), it.time));
        advice
    }
}

fn group(survey: &Survey, mut cases: Vec<Case>) -> Option<Advice> {
    cases.sort_by_key(|case| (Reverse(case.loss), case.time));
    let losses: Vec<_> = cases.iter().filter_map(|case| Some((case.time, case.time + case.loss?))).collect();
    let stake = (!losses.is_empty()).then(|| covered(losses));
    if stake.is_some_and(|stake| !survey.matters(stake, cases.iter().map(|case| case.time))) {
        return None;
    }
    let trace = &survey.analysis.trace;
    let culprits = distinct(cases.iter().filter_map(|case| case.culprit));
    let victims = distinct(cases.iter().filter_map(|case| case.victim));
    let stack = |item: &Item| match *item {
        Item::Operation(id) => trace.operations[id as usize].stack,
        Item::HostSpan(index) => trace.host[index as usize].stack,
        Item::Range(_) => 0,
    };
    let stacks = cases.iter().flat_map(|case| case.stacks.iter().copied());
    let stacks = distinct(stacks.chain(culprits.iter().chain(&victims).map(stack)));
    let locations = distinct(stacks.iter().flat_map(|&stack| trace.stacks[stack as usize].iter().cloned()));
    let count = if culprits.is_empty() { cases.len() } else { culprits.len() };
    let time = cases.iter().map(|case| case.time).min()?;
    let Case { sentence, remedy, .. } = cases.swap_remove(0);
    Some(Advice {
        kind: remedy.kind(),
        sentence,
        remedy,
        count,
        stake,
        saving: None,
        culprits,
        victims,
        locations,
        time,
    })
}

fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

impl Advice {
    /// "3 times, 12 ms at stake".
    pub fn extent(&self, trace: &Trace) -> String {
        let clock = streamlanes_present::timeline::Clock::new(trace);
        let count = (self.count > 1).then(|| words::counted(self.count as u64, "time"));
        let stake = self.stake.map(|stake| format!("{} at stake", clock.length(stake)));
        let measure = if self.remedy == Remedy::ShorterBlocks { "the urgent work" } else { "the total" };
        let saving = self.saving.map(|saving| findings::saving(measure, saving, clock));
        count.into_iter().chain(saving.or(stake)).collect::<Vec<_>>().join(", ")
    }

    pub fn statement(&self, trace: &Trace) -> Statement {
        let extent = Some(self.extent(trace)).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
        let operation = |item: &Item| if let Item::Operation(id) = *item { Some(id) } else { None };
        Statement {
            kind: self.kind.id(),
            severity: Severity::Advice,
            message: format!(
                "{} {}{}",
                self.sentence.text(trace),
                self.remedy.text(),
                extent.unwrap_or_default()
            ),
            locations: self.locations.clone(),
            operations: distinct(self.culprits.iter().chain(&self.victims).filter_map(operation)),
            time: self.time,
        }
    }
}
