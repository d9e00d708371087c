//! Calls that stand in for those that a file lacks: it began in mid-run, or lists only the GPU's work.

use super::Issued;
use crate::capture::{Call, PROMPTLY};
use crate::rows::{Moment, Subject};
use streamlanes_model::{CallKind, ThreadId};

/// `issued` is in the order of its starts. The new calls get a `thread` of their own.
pub fn stand_in(calls: &mut Vec<Call>, issued: &mut [Issued], thread: ThreadId, streams: usize) {
    let latest = latest_moments(calls, issued, streams);
    let has_no_calls = calls.is_empty();
    let call = |start, end, kind| Call {
        start,
        end,
        thread,
        name: None,
        kind,
        issued: 0..0,
        subject: Subject::default(),
        recorded: None,
    };
    // When the last operation of each stream, and the one that ends last of all, ended and were issued.
    let mut last = vec![None::<(Moment, Moment)>; streams];
    let mut last_of_all = None::<(Moment, Moment)>;
    let mut host = Moment::MIN;
    for (it, latest) in issued.iter_mut().zip(latest) {
        let start = it.operation.start;
        let stream = it.operation.stream as usize;
        if it.call.is_none() {
            // Work that starts as other work ends was waiting in its stream.
            let before = [last[stream], last_of_all.filter(|_| has_no_calls)].into_iter().flatten();
            let mut ahead = before.filter(|&(end, _)| (0..=PROMPTLY).contains(&(start - end)));
            let mut moment = ahead.next().map_or(start, |(_, moment)| moment).min(latest);
            if has_no_calls {
                // Nothing says why the GPU was idle. Most often the host had waited for it.
                if let Some((end, _)) = last_of_all.filter(|&(end, _)| start - end > PROMPTLY) {
                    calls.push(call(host, end, CallKind::Free));
                }
                moment = moment.max(host);
                host = moment;
            }
            it.call = Some(calls.len());
            calls.push(call(moment, moment, CallKind::Launch));
        }
        last[stream] = it.call.map(|call| (it.operation.end, calls[call].end.min(start)));
        last_of_all = last_of_all.max(last[stream]);
    }
}

/// For each operation, the last moment at which it could have been issued. One that ran ahead of an
/// earlier call's work in the same stream loses its own call.
fn latest_moments(calls: &[Call], issued: &mut [Issued], streams: usize) -> Vec<Moment> {
    let mut next = vec![Moment::MAX; streams];
    let mut latest = vec![0; issued.len()];
    for (it, latest) in issued.iter_mut().zip(&mut latest).rev() {
        let next = &mut next[it.operation.stream as usize];
        it.call = it.call.filter(|&call| calls[call].start <= *next);
        *latest = it.operation.start.min(next.saturating_sub(1));
        *next = it.call.map_or(*next, |call| calls[call].start);
    }
    // What comes ahead of a stream's first recorded call was issued before the capture began.
    let beginning = calls.iter().map(|call| call.start - 1).min().unwrap_or(Moment::MAX);
    let mut is_leading: Vec<bool> = next.iter().map(|&first_call| first_call < Moment::MAX).collect();
    for (it, latest) in issued.iter().zip(&mut latest) {
        let is_leading = &mut is_leading[it.operation.stream as usize];
        *is_leading &= it.call.is_none();
        if *is_leading {
            *latest = beginning.min(*latest);
        }
    }
    latest
}
