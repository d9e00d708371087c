//! The host waits only at the end. A pageable copy and a free still hold it, as they must.

use super::{Context, NOTHING, issued, issued_by};
use streamlanes_model::CallKind;
use streamlanes_model::workload::{Call, Request, Step, Workload};

pub fn apply(workload: &mut Workload, context: &Context) -> bool {
    let mut has_changed = std::mem::take(&mut workload.environment.launch_blocking);
    let last_of_all = workload.commands.len().checked_sub(1);
    let has_one_thread = workload.threads.len() == 1;
    for thread in &mut workload.threads {
        let end = thread.steps.iter().rposition(|step| issued_by(step).next().is_some()).unwrap_or(0);
        // A wait belongs with the work that its thread issued last.
        let mut latest = None;
        for (index, step) in thread.steps.iter_mut().enumerate() {
            latest = issued_by(step).next_back().or(latest);
            let is_last = index >= end && (has_one_thread || latest.map(|id| id as usize) == last_of_all);
            let is_selected = context.only.is_none() || latest.is_some_and(|id| context.has(id));
            let Step::Call(call) = step else { continue };
            if is_last || !is_selected || !stop_waiting(call) {
                continue;
            }
            has_changed |= latest.is_some();
            if issued(call).next().is_none() {
                *step = NOTHING;
            }
        }
    }
    has_changed
}

/// Says whether it waited.
fn stop_waiting(call: &mut Call) -> bool {
    let count = call.requests.len();
    call.requests.retain(|request| !matches!(request, Request::Synchronize(_)));
    let has_waited = call.requests.len() < count;
    if has_waited {
        // What is left of a recorded call's time is its waking up.
        call.requests.retain(|request| !matches!(request, Request::Sleep(_)));
    }
    match &mut call.kind {
        CallKind::Synchronize(_) | CallKind::Query(_) | CallKind::ElapsedTime => true,
        CallKind::Copy { blocking: blocking @ true } | CallKind::Memset { blocking: blocking @ true } => {
            *blocking = false;
            call.name = format!("{}Async", call.name).into();
            true
        }
        _ => has_waited,
    }
}
