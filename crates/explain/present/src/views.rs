//! What the host, the SMs and memory hold at one moment of a run, read from its trace.

pub mod memory;
pub mod sms;

use streamlanes_model::{HostSpan, Operation, ThreadId, Time, Trace, Wait};

/// An operation that never ended is running for ever.
pub fn is_running(operation: &Operation, now: Time) -> bool {
    operation.started.is_some_and(|started| started <= now) && !has_ended(operation, now)
}

fn has_ended(operation: &Operation, now: Time) -> bool {
    operation.ended.is_some_and(|ended| ended <= now)
}

/// What held an operation at this moment.
pub fn wait_at(operation: &Operation, now: Time) -> Option<&Wait> {
    let last = operation.waits.last().filter(|last| operation.started.is_none() && last.from <= now);
    operation.waits.iter().find(|wait| (wait.from..wait.to).contains(&now)).or(last)
}

/// What a host thread is doing, as an index into [`Trace::host`] and the span there.
pub fn host_span(trace: &Trace, thread: ThreadId, now: Time) -> Option<(u32, &HostSpan)> {
    let begun = &trace.host[..trace.host.partition_point(|span| span.start <= now)];
    let index = begun.iter().rposition(|span| span.thread == thread)?;
    // A thread that hangs is still in its last call when the run ends.
    (now < begun[index].end || begun[index].end >= trace.end).then(|| (index as u32, &begun[index]))
}
