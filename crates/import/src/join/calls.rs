//! Keeps the calls that matter, one at a time on each thread, and finds each operation's.

use super::Issued;
use crate::capture::Call;
use crate::rows::{Correlation, Moment, Rows};
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_model::CallKind;

/// A call that neither issues nor waits counts as the program's own work, unless it takes this long.
const NOTABLE: Moment = 50_000;
/// Fewer queries in a row are an allocator's housekeeping, and not a wait.
const LEAST_POLLS: u32 = 16;

pub fn join(rows: &mut Rows) -> (Vec<Call>, Vec<Issued>) {
    let issuing: FxHashSet<Correlation> = rows.operations.iter().filter_map(|it| it.correlation).collect();
    let mut calls = Vec::<Call>::new();
    let mut by_correlation = FxHashMap::default();
    let mut polls = 0;
    let mut last_correlation = None;
    rows.calls.sort_by_key(|call| (call.thread, call.start, call.end));
    for row in std::mem::take(&mut rows.calls) {
        let issues = row.correlation.is_some_and(|id| issuing.contains(&id));
        let kind = rows.names[row.name as usize].kind;
        if kind.is_none() && !issues && row.end - row.start < NOTABLE {
            continue;
        }
        let kind = kind.unwrap_or(CallKind::Setup);
        let is_twin = row.correlation.is_some() && row.correlation == last_correlation;
        match calls.last_mut().filter(|last| last.thread == row.thread) {
            // The driver's call within the runtime's, or one call listed under two names.
            Some(last) if row.end < last.end || is_twin && row.start < last.end => {
                last.end = last.end.max(row.end)
            }
            Some(last) if kind.is_query() && last.kind == kind => {
                last.end = row.end;
                polls += 1;
            }
            _ => {
                drop_brief_polling(&mut calls, std::mem::take(&mut polls));
                let last = calls.last().filter(|last| last.thread == row.thread);
                let start = last.map_or(row.start, |last| row.start.max(last.end));
                let subject =
                    row.correlation.and_then(|id| rows.subjects.get(&id)).copied().unwrap_or_default();
                let thread = row.thread;
                let name = Some(row.name);
                calls.push(Call {
                    start,
                    end: row.end,
                    thread,
                    name,
                    kind,
                    issued: 0..0,
                    subject,
                    recorded: None,
                });
            }
        }
        last_correlation = row.correlation;
        if let Some(id) = row.correlation.filter(|_| !calls[calls.len() - 1].kind.is_query()) {
            by_correlation.insert(id, calls.len() - 1);
        }
    }
    drop_brief_polling(&mut calls, polls);

    let call_of = |id: Option<Correlation>| by_correlation.get(&id?).copied();
    for index in 0..calls.len() {
        calls[index].recorded = call_of(calls[index].subject.record).map(|record| calls[record].start);
    }
    let operations = std::mem::take(&mut rows.operations).into_iter();
    let issued: Vec<_> =
        operations.map(|operation| Issued { call: call_of(operation.correlation), operation }).collect();
    without_bystanders(calls, issued)
}

fn drop_brief_polling(calls: &mut Vec<Call>, polls: u32) {
    calls.pop_if(|last| last.kind.is_query() && polls < LEAST_POLLS);
}

/// Leaves out the threads that issue nothing, such as a watchdog's.
fn without_bystanders(calls: Vec<Call>, mut issued: Vec<Issued>) -> (Vec<Call>, Vec<Issued>) {
    let mut threads: FxHashSet<_> = issued.iter().filter_map(|it| Some(calls[it.call?].thread)).collect();
    if !threads.is_empty() {
        let waiting =
            calls.iter().filter(|call| matches!(call.kind, CallKind::Synchronize(_) | CallKind::StreamWait));
        threads.extend(waiting.map(|call| call.thread));
    }
    let mut kept = Vec::new();
    let mut places = Vec::new();
    for call in calls {
        places.push(kept.len());
        if threads.contains(&call.thread) {
            kept.push(call);
        }
    }
    for it in &mut issued {
        it.call = it.call.map(|call| places[call]);
    }
    (kept, issued)
}
