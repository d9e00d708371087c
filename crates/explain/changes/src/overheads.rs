//! The remedies for overheads, made in a workload so that their gains can be simulated.

use crate::what_if::{Change, Language, NOTHING, Pattern, Plan, issued_by};
use std::collections::BTreeSet;
use streamlanes_analysis::{Advice, Item, Remedy};
use streamlanes_model::Profile;
use streamlanes_model::workload::{CommandId, Migration, Request, Step, Work, Workload};

/// Each row of launches takes a pass over the workload, so only the worst become graphs.
const MOST_GRAPHS: usize = 64;
/// A kernel that holds up an urgent one is cut into this many times as many blocks.
const CUTS: u32 = 16;

pub fn is_overhead(remedy: Remedy) -> bool {
    matches!(remedy, Remedy::JoinCopies | Remedy::LaunchAsGraph | Remedy::Prefetch | Remedy::ShorterBlocks)
}

/// The advice must be about a run of this workload.
pub fn mend(workload: &mut Workload, advice: &Advice, profile: &Profile) {
    let rows = || operations(&advice.culprits).zip(operations(&advice.victims));
    match advice.remedy {
        Remedy::JoinCopies => join_copies(workload, rows()),
        Remedy::LaunchAsGraph => {
            for (first, last) in rows().take(MOST_GRAPHS) {
                apply(Change::Graph, [first, last].into(), workload, profile);
            }
        }
        Remedy::Prefetch => {
            for id in operations(&advice.culprits) {
                if let Work::Migration { by, .. } = &mut workload.commands[id as usize].work {
                    *by = Migration::Prefetch;
                }
            }
        }
        Remedy::ShorterBlocks => shorten_blocks(workload, operations(&advice.culprits).collect(), profile),
        _ => {}
    }
}

/// Pools keep what they have once taken.
pub fn keep_pool_memory(workload: &mut Workload) {
    for step in workload.threads.iter_mut().flat_map(|thread| &mut thread.steps) {
        let Step::Call(call) = step else { continue };
        for request in &mut call.requests {
            if let Request::GrowPool { bytes, regained, .. } = request {
                *bytes -= std::mem::take(regained);
            }
        }
    }
}

pub fn operations(items: &[Item]) -> impl Iterator<Item = CommandId> {
    items.iter().filter_map(|item| if let Item::Operation(id) = *item { Some(id) } else { None })
}

fn apply(change: Change, only: BTreeSet<CommandId>, workload: &mut Workload, profile: &Profile) {
    Plan { only: Some(only), ..Plan::of(&[change]) }.apply(workload, profile, Language::Cuda);
}

/// The first copy of each row moves the bytes of all, and the other calls are left out.
fn join_copies(workload: &mut Workload, rows: impl Iterator<Item = (CommandId, CommandId)>) {
    let mut dropped = BTreeSet::new();
    for (first, last) in rows {
        let mut rest = 0;
        for id in first + 1..=last {
            if let Work::Copy { bytes, .. } = workload.commands[id as usize].work {
                rest += bytes;
                dropped.insert(id);
            }
        }
        if let Work::Copy { bytes, .. } = &mut workload.commands[first as usize].work {
            *bytes += rest;
        }
    }
    for step in workload.threads.iter_mut().flat_map(|thread| &mut thread.steps) {
        if issued_by(step).next().is_some() && issued_by(step).all(|id| dropped.contains(&id)) {
            *step = NOTHING;
        }
    }
}

fn shorten_blocks(workload: &mut Workload, kernels: BTreeSet<CommandId>, profile: &Profile) {
    let shorter = Change::Scale { kernels: Pattern::ANY, factor: 1.0 / f64::from(CUTS) };
    apply(shorter, kernels.clone(), workload, profile);
    for id in kernels {
        let Work::Kernel(kernel) = &mut workload.commands[id as usize].work else { continue };
        kernel.grid[2] *= CUTS;
        for run in &mut kernel.runs {
            run.blocks = run.blocks.start * u64::from(CUTS)..run.blocks.end * u64::from(CUTS);
            run.counts = run.counts.scaled(CUTS.into(), 1);
        }
    }
}
