//! Steps by their ids, for code that looks one up for each step of a scenario.

use crate::{Action, Scenario, Step, StepId};
use std::collections::HashMap;

pub struct StepIndex<'a> {
    scenario: &'a Scenario,
    /// Each step with the group that holds it.
    rows: HashMap<StepId, (&'a Step, Option<&'a Step>)>,
    /// In ascending order.
    records: Vec<StepId>,
}

impl Scenario {
    pub fn index(&self) -> StepIndex<'_> {
        let mut records: Vec<StepId> = self.records().map(|step| step.id).collect();
        records.sort_unstable();
        StepIndex { scenario: self, rows: self.rows().map(|row| (row.0.id, row)).collect(), records }
    }
}

impl<'a> StepIndex<'a> {
    pub fn step(&self, id: StepId) -> Option<&'a Step> {
        Some(self.rows.get(&id)?.0)
    }

    pub fn group_of(&self, id: StepId) -> Option<&'a Step> {
        self.rows.get(&id)?.1
    }

    pub fn is_record(&self, id: StepId) -> bool {
        self.step(id).is_some_and(|step| matches!(step.action, Action::Record {}))
    }

    /// As [`Scenario::event_name`].
    pub fn event_name(&self, record: StepId) -> String {
        event_name(self.step(record), || self.records.partition_point(|&id| id <= record))
    }

    /// As [`Scenario::label`].
    pub fn label(&self, step: &Step) -> String {
        self.scenario.label_with(step, |record| self.event_name(record))
    }
}

pub(crate) fn event_name(record: Option<&Step>, number: impl FnOnce() -> usize) -> String {
    match record {
        Some(step) if !step.name.is_empty() => step.name.clone(),
        _ => format!("e{}", number()),
    }
}
