//! Every pageable copy uses pinned memory.

use super::{Context, Language, issued};
use streamlanes_model::workload::{Call, Command, Request, Scope, Step, Work, Workload};
use streamlanes_model::{CallKind, Direction, MemoryKind, Time};

/// Staging this much empties the processor's caches, and the code after it runs at about half speed until it
/// has lost so long. Both were seen in a PyTorch loop.
const EVICTING_BYTES: u64 = 8 << 20;
const COLD_CACHE_LOSS: Time = 200_000;
/// A pinned copy in an idle stream starts within this many start latencies of its call's return.
const TRANSIT_LATENCIES: Time = 2;

pub fn apply(workload: &mut Workload, context: &Context) -> bool {
    let mut has_changed = false;
    for thread in &mut workload.threads {
        let mut cold_cache = 0;
        for step in &mut thread.steps {
            match step {
                Step::Work { length, .. } => {
                    let saved = (*length / 2).min(cold_cache);
                    *length -= saved;
                    cold_cache -= saved;
                }
                Step::Call(call) => {
                    for id in issued(call).collect::<Vec<_>>() {
                        cold_cache = 0;
                        let command = &mut workload.commands[id as usize];
                        let Some(bytes) = context.has(id).then(|| pin(command, context)).flatten() else {
                            continue;
                        };
                        has_changed = true;
                        for range in command.reads.iter().chain(&command.writes) {
                            pin_kind(&mut workload.buffers[range.buffer as usize].kind);
                        }
                        if command.measured.is_some() && !command.in_graph {
                            leave_out_staging(call, id, context);
                            let evicts = bytes >= EVICTING_BYTES && context.language == Language::PyTorch;
                            cold_cache = if evicts { COLD_CACHE_LOSS } else { 0 };
                        }
                    }
                }
                _ => {}
            }
        }
    }
    has_changed
}

fn pin_kind(kind: &mut MemoryKind) {
    if *kind == MemoryKind::Pageable {
        *kind = MemoryKind::Pinned;
    }
}

/// Gives its size, if it was a pageable copy.
fn pin(command: &mut Command, context: &Context) -> Option<u64> {
    let is_pageable = command.work.is_pageable_copy();
    let Work::Copy { direction, bytes, from, to } = &mut command.work else { return None };
    if !is_pageable || *direction == Direction::WithinHost {
        return None;
    }
    pin_kind(from);
    pin_kind(to);
    if let Some(measured) = &mut command.measured {
        command.length = command.length.min(Some(context.costs.copy(*direction, *bytes, false)));
        measured.transit = measured.transit.min(context.costs.start_latency(false) * TRANSIT_LATENCIES);
        measured.latency = measured.latency.min(context.costs.profile().call_cost);
        measured.was_slowed = false;
    }
    Some(*bytes)
}

/// A recorded call's time and its wait have the staging in them. One without `Async` still waits.
fn leave_out_staging(call: &mut Call, id: u32, context: &Context) {
    call.cost = call.cost.min(Some(context.costs.call(call.kind)));
    call.requests.retain(|request| matches!(request, Request::Issue(_)));
    if call.kind == (CallKind::Copy { blocking: true }) {
        call.requests.push(Request::Synchronize(Scope::Commands(vec![id])));
    }
}
