//! From a file's rows to a [`Capture`], mending what real files get wrong on the way.

mod calls;
mod clocks;
mod streams;
mod unrecorded;

use crate::Error;
use crate::capture::{Call, Capture};
use crate::error::MAX_DAYS;
use crate::rows::{Moment, OperationRow, RangeRow, Rows};
use std::cmp::Reverse;
use streamlanes_model::CallKind;

const DAY: Moment = 24 * 3600 * 1_000_000_000;

/// An operation, with the index of the call that issued it.
struct Issued {
    operation: OperationRow,
    call: Option<usize>,
}

pub fn join(mut rows: Rows) -> Result<Capture, Error> {
    // Kineto gives the time 0 to work whose time it has lost.
    if rows.operations.iter().any(|operation| operation.start > MAX_DAYS * DAY) {
        rows.operations.retain(|operation| operation.start != 0);
    }
    let (first, last) =
        extent(rows.operations.iter().map(|it| (it.start, it.end))).ok_or(Error::NoGpuWork)?;
    if last - first > MAX_DAYS * DAY {
        return Err(Error::TooLarge { most: MAX_DAYS as u64, unit: "days" });
    }
    let is_near = |start: Moment, end: Moment| start > first - DAY && end < last + DAY;
    rows.calls.retain(|call| is_near(call.start, call.end));
    rows.ranges.retain(|range| is_near(range.start, range.end));

    let (mut calls, mut issued) = calls::join(&mut rows);
    clocks::align(&calls, &mut issued);
    issued.sort_by_key(|it| (it.operation.start, it.operation.end));
    streams::untangle(&calls, &mut issued, &mut rows.streams);
    unrecorded::stand_in(&mut calls, &mut issued, rows.thread_count() as u32, rows.streams.len());
    let (calls, operations) = in_issue_order(calls, issued);
    let ranges = telling_ranges(rows.ranges, &calls);
    let Rows { format, gpu, names, streams, .. } = rows;
    Ok(Capture { format, gpu, names, streams, operations, calls, ranges, steps: Vec::new() }.with_steps())
}

fn extent(intervals: impl Iterator<Item = (Moment, Moment)>) -> Option<(Moment, Moment)> {
    intervals.reduce(|(first, last), (start, end)| (first.min(start), last.max(end)))
}

fn in_issue_order(calls: Vec<Call>, mut issued: Vec<Issued>) -> (Vec<Call>, Vec<OperationRow>) {
    let mut calls: Vec<(usize, Call)> = calls.into_iter().enumerate().collect();
    calls.sort_by_key(|(_, call)| (call.start, call.end));
    let mut places = vec![0; calls.len()];
    for (place, (index, _)) in calls.iter().enumerate() {
        places[*index] = place;
    }
    let place_of = |it: &Issued| it.call.map_or(0, |call| places[call]);
    issued.sort_by_key(place_of);
    let mut next = 0;
    for (place, (_, call)) in calls.iter_mut().enumerate() {
        let count = issued[next..].iter().take_while(|it| place_of(it) == place).count();
        call.issued = next..next + count;
        next += count;
        if count > 0 && call.kind == CallKind::Setup {
            call.kind = CallKind::Launch;
        }
    }
    (calls.into_iter().map(|(_, call)| call).collect(), issued.into_iter().map(|it| it.operation).collect())
}

/// The user's own ranges, and the outermost operators that make a call. The rest would only crowd.
fn telling_ranges(mut ranges: Vec<RangeRow>, calls: &[Call]) -> Vec<RangeRow> {
    let mut starts: Vec<_> = calls.iter().map(|call| (call.thread, call.start)).collect();
    starts.sort_unstable();
    ranges.sort_by_key(|range| (range.thread, range.start, Reverse(range.end)));
    let mut outer_ends = (0, Moment::MIN);
    ranges.retain(|range| {
        if !range.is_operator {
            return true;
        }
        let is_outermost = (range.thread, range.start) >= outer_ends;
        outer_ends = outer_ends.max((range.thread, range.end));
        let next_call = starts.partition_point(|&start| start < (range.thread, range.start));
        is_outermost && starts.get(next_call).is_some_and(|&start| start <= (range.thread, range.end))
    });
    ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
    ranges.shrink_to_fit();
    ranges
}
