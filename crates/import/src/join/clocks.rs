//! The GPU's clock and the host's can disagree, so that work seems to start before its call, or to end
//! after the wait for it. Moving all of the GPU's times together mends that, and changes no total.

use super::Issued;
use crate::capture::{Call, median};
use crate::rows::Moment;
use streamlanes_model::{Awaited, CallKind};

/// Work that starts this long before a call is not that call's.
const MOST_SKEW: Moment = 50_000_000;

pub fn align(calls: &[Call], issued: &mut [Issued]) {
    let lead = |it: &Issued| Some(it.operation.start - calls[it.call?].start);
    for it in issued.iter_mut() {
        it.call = it.call.filter(|_| lead(it) > Some(-MOST_SKEW));
    }
    let Some(least_lead) = issued.iter().filter_map(lead).min() else { return };
    let too_late = least_lead.min(lateness(calls, issued).max(0));
    for it in issued {
        it.operation.start -= too_late;
        it.operation.end -= too_late;
    }
}

/// How long after a wait for the whole GPU the thread's last work typically seems to end.
fn lateness(calls: &[Call], issued: &[Issued]) -> Moment {
    let mut ends = vec![None; calls.len()];
    for (call, end) in issued.iter().filter_map(|it| Some((it.call?, it.operation.end))) {
        ends[call] = ends[call].max(Some(end));
    }
    let pairs = calls.windows(2).zip(ends).filter(|(pair, _)| {
        let is_copy = matches!(pair[0].kind, CallKind::Copy { .. });
        let covers = |awaited| awaited == Awaited::Device || awaited == Awaited::Stream && is_copy;
        pair[0].thread == pair[1].thread
            && matches!(pair[1].kind, CallKind::Synchronize(awaited) if covers(awaited))
    });
    median(pairs.filter_map(|(pair, end)| Some(end? - pair[1].end))).unwrap_or(0)
}
