//! Changes as functions from a workload to a workload. None runs a kernel again, so they serve a capture,
//! a program and a scenario alike.

mod change;
mod data_order;
mod graph;
mod link;
mod no_waits;
mod pin;
mod scale;
mod upload_stream;

pub use change::{Change, ChangeError, Language, Pattern};
pub use link::with_link_of;

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_cost::Costs;
use streamlanes_model::workload::{Call, Command, CommandId, Request, Step, Work, Workload};
use streamlanes_model::{OperationKind, PeerLink, Profile, Time, Trace};

/// A question about a workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// The commands that the changes touch; `None` is all.
    pub only: Option<BTreeSet<CommandId>>,
    /// The GPU whose link and copy engines take the place of the workload's.
    pub link: Option<Box<Profile>>,
}

/// Some changes, and the total time with them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub changes: Vec<Change>,
    pub total: Time,
}

/// What every change needs to know.
struct Context<'a> {
    only: Option<&'a BTreeSet<CommandId>>,
    costs: Costs,
    language: Language,
}

impl Context<'_> {
    fn has(&self, id: CommandId) -> bool {
        self.only.is_none_or(|only| only.contains(&id))
    }
}

impl Plan {
    pub fn of(changes: &[Change]) -> Self {
        Self { changes: changes.to_vec(), ..Self::default() }
    }

    /// Makes the changes, in an order of its own. Gives those that found nothing to change.
    pub fn apply(&self, workload: &mut Workload, profile: &Profile, language: Language) -> Vec<Change> {
        let costs = Costs::new(profile.clone(), PeerLink::default(), workload.ideal_units);
        let context = Context { only: self.only.as_ref(), costs, language };
        let mut changes: Vec<&Change> = self.changes.iter().collect();
        changes.sort_by_key(|change| change.turn());
        changes.dedup_by(|a, b| a == b && !matches!(a, Change::Scale { .. }));
        let mut idle = Vec::new();
        let mut has_reordered = false;
        for change in changes {
            let has_changed = match change {
                Change::Pin => pin::apply(workload, &context),
                Change::NoWaits => no_waits::apply(workload, &context),
                Change::UploadStream => upload_stream::apply(workload, &context),
                Change::Graph => graph::apply(workload, &context),
                Change::Scale { kernels, factor } => scale::apply(workload, &context, kernels, *factor),
            };
            idle.extend((!has_changed).then(|| change.clone()));
            has_reordered |= has_changed && matches!(change, Change::NoWaits | Change::UploadStream);
        }
        if has_reordered {
            data_order::keep(workload);
        }
        idle
    }
}

/// The names of a trace's kernels. The one that takes most time in all is first.
pub fn kernel_names(trace: &Trace) -> Vec<&str> {
    let mut totals = BTreeMap::<&str, Time>::new();
    for operation in trace.operations.iter().filter(|it| matches!(it.kind, OperationKind::Kernel { .. })) {
        *totals.entry(&operation.label).or_default() += operation.alone;
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
    totals.into_iter().map(|(name, _)| name).collect()
}

/// The plainest pattern that picks this kernel and no other.
fn pattern_for(workload: &Workload, name: &str) -> Pattern {
    let holding = Pattern::Holding(name.into());
    let exactly = Pattern::Exactly(name.into());
    let mut kernels = workload.commands.iter().filter(|command| is_kernel(command));
    if kernels.all(|it| holding.matches(it) == exactly.matches(it)) { holding } else { exactly }
}

/// The combinations that are worth trying on a workload, given its replay.
pub fn candidates(workload: &Workload, replay: &Trace) -> Vec<Vec<Change>> {
    use Change::{Graph, NoWaits, Pin, UploadStream};
    let has_pageable = workload.commands.iter().any(|command| command.work.is_pageable_copy());
    let pinned =
        |changes: &[Change]| has_pageable.then_some(Pin).into_iter().chain(changes.iter().cloned()).collect();
    let mut candidates = vec![vec![Pin], vec![NoWaits], pinned(&[NoWaits]), pinned(&[UploadStream])];
    candidates.extend([pinned(&[NoWaits, UploadStream]), vec![Graph]]);
    let longest = kernel_names(replay).first().map(|name| pattern_for(workload, name));
    candidates.extend(longest.map(|kernels| vec![Change::Scale { kernels, factor: 0.5 }]));
    candidates.dedup();
    candidates
}

fn issued(call: &Call) -> impl DoubleEndedIterator<Item = CommandId> {
    call.requests.iter().filter_map(|request| if let Request::Issue(id) = request { Some(*id) } else { None })
}

pub(crate) fn issued_by(step: &Step) -> impl DoubleEndedIterator<Item = CommandId> {
    let call = if let Step::Call(call) = step { Some(call) } else { None };
    call.into_iter().flat_map(issued)
}

/// Takes a step's place, since other threads know steps by their indexes.
pub(crate) const NOTHING: Step = Step::Work { length: 0, stack: 0 };

fn is_kernel(command: &Command) -> bool {
    matches!(command.work, Work::Kernel(_))
}
