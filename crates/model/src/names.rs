//! What the operations and buffers of some findings are called.

use crate::{
    Agent, Allocation, BufferId, Fact, Finding, Labels, OperationId, OperationKind, Stall, StreamKind, Trace,
    describe_thread,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// It stands apart from a trace, since a race stays on show while another order is played, whose
/// operations may have other numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    operations: BTreeMap<OperationId, OperationName>,
    buffers: BTreeMap<BufferId, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperationName {
    /// "scale".
    pub label: String,
    /// "stream `s1`".
    pub stream: String,
    /// "the kernel scale in stream `s1`".
    pub in_full: String,
    pub is_kernel: bool,
}

impl Names {
    /// For these findings of the trace. With `labels`, things have the builder's names and not the code's.
    pub fn new<'a>(
        trace: &Trace,
        labels: Option<&Labels>,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Self {
        let mut names = Self::default();
        for finding in findings {
            for id in operations(finding) {
                names.operations.insert(id, OperationName::new(trace, id, labels.is_some()));
            }
            for id in buffers(finding) {
                names.buffers.insert(id, describe_buffer(&trace.buffers[id as usize].name, labels));
            }
        }
        names
    }

    /// Panics unless one of the findings speaks of it, as do the next two.
    pub fn operation(&self, id: OperationId) -> &OperationName {
        &self.operations[&id]
    }

    pub fn agent(&self, agent: Agent) -> String {
        match agent {
            Agent::Thread(thread) => describe_thread(thread),
            Agent::Operation(id) => self.operation(id).in_full.clone(),
        }
    }

    pub fn allocation<'a>(&'a self, allocation: &'a Allocation) -> &'a str {
        match allocation {
            Allocation::Buffer(id) => &self.buffers[id],
            Allocation::Stack => "a local variable",
            Allocation::Other(name) => name,
        }
    }
}

/// For the middle of a sentence: "`d_a`", or "a (device)" in a scenario.
pub fn describe_buffer(variable: &str, labels: Option<&Labels>) -> String {
    labels.and_then(|labels| labels.buffers.get(variable).cloned()).unwrap_or_else(|| format!("`{variable}`"))
}

impl OperationName {
    fn new(trace: &Trace, id: OperationId, is_scenario: bool) -> Self {
        let operation = &trace.operations[id as usize];
        let stream = &trace.streams[operation.stream as usize];
        let is_legacy = stream.kind == StreamKind::Legacy;
        let stream = if is_scenario && !is_legacy { stream.name.clone() } else { stream.describe() };
        Self {
            label: operation.label.clone(),
            in_full: format!("{} in {stream}", operation.describe_alone()),
            stream,
            is_kernel: matches!(operation.kind, OperationKind::Kernel { .. }),
        }
    }
}

fn operations(finding: &Finding) -> impl Iterator<Item = OperationId> {
    let remedy = finding.race().into_iter().flat_map(|race| race.missing.operations());
    finding.operations.iter().copied().chain(remedy)
}

fn buffers(finding: &Finding) -> impl Iterator<Item = BufferId> {
    let allocations = match &finding.fact {
        Fact::Race(race) => race.with_others().map(|race| &race.allocation).collect(),
        Fact::KernelRace(race) => vec![&race.allocation],
        Fact::UninitializedRead(read) => read.origin.iter().chain([&read.allocation]).collect(),
        Fact::Deadlock(cycle) => (cycle.iter())
            .filter_map(|waiter| match &waiter.stall {
                Stall::Spinning(polled) | Stall::SpinningForOwnBlocks(polled, _) => Some(polled),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    };
    allocations.into_iter().filter_map(|it| if let Allocation::Buffer(id) = *it { Some(id) } else { None })
}
