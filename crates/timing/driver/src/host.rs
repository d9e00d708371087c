//! The host's lanes of the timeline: calls, the work between them, clock readings and ranges.

use crate::Driver;
use rustc_hash::FxHashMap;
use streamlanes_model::workload::{Call, Dependence, Step};
use streamlanes_model::{
    CallKind, ClockRead, HostSpan, HostThread, NamedRange, OperationId, StackId, ThreadId, Time, Trace,
};

/// The end of a span or range that is still open.
pub const OPEN: Time = Time::MAX;
/// `cudaErrorNotReady`.
pub const NOT_READY: u32 = 600;

/// Host code between calls is drawn only if it takes this long.
const VISIBLE_WORK: Time = 1_000;
const MAX_SPANS: usize = 3_000_000;
const MAX_CLOCK_READS: usize = 200_000;
const MAX_RANGES: usize = 1_000_000;

/// Indexes the spans in the order in which they were opened.
pub(crate) type SpanId = u32;

#[derive(Clone, Default)]
pub(crate) struct Host {
    lanes: Vec<Lane>,
    spans: Vec<HostSpan>,
    /// For each span, the index of its step in the recording.
    steps: Vec<u32>,
    clock_reads: Vec<ClockRead>,
    ranges: Vec<NamedRange>,
}

#[derive(Clone)]
struct Lane {
    name: String,
    last_span: Option<SpanId>,
    /// Set while the thread runs its own code.
    work: Option<Stretch>,
    /// For each device: the thread has waited for every operation before this one.
    synchronized: FxHashMap<u32, OperationId>,
}

/// Host code between two calls.
#[derive(Clone, Copy)]
struct Stretch {
    start: Time,
    /// Where the longest part of it that has been seen was spent, and that part's length.
    stack: StackId,
    longest_part: Time,
}

impl Host {
    pub fn thread_count(&self) -> ThreadId {
        self.lanes.len() as ThreadId
    }

    pub fn thread_names(&self) -> impl Iterator<Item = String> {
        self.lanes.iter().map(|lane| lane.name.clone())
    }

    pub fn ranges(&self) -> &[NamedRange] {
        &self.ranges
    }

    pub fn synchronized(&mut self, thread: ThreadId, device: u32) -> &mut OperationId {
        self.lanes[thread as usize].synchronized.entry(device).or_default()
    }

    pub fn span(&mut self, id: Option<SpanId>) -> Option<&mut HostSpan> {
        self.spans.get_mut(id? as usize)
    }

    pub fn last_span(&self, thread: ThreadId) -> Option<SpanId> {
        self.lanes[thread as usize].last_span
    }

    pub fn step_of(&self, span: SpanId) -> u32 {
        self.steps[span as usize]
    }

    pub fn is_working(&self, thread: ThreadId) -> bool {
        self.lanes[thread as usize].work.is_some()
    }

    /// The thread's last span, if that is the same query as `call` and found the work unfinished.
    pub fn fruitless_query(&self, thread: ThreadId, call: &Call) -> Option<SpanId> {
        self.last_span(thread).filter(|&id| {
            let last = &self.spans[id as usize];
            last.status == NOT_READY && last.stack == call.stack && last.call == call.kind
        })
    }

    pub fn open_span(&mut self, thread: ThreadId, call: &Call, start: Time, step: u32) -> Option<SpanId> {
        if self.spans.len() >= MAX_SPANS {
            return None;
        }
        self.spans.push(span(thread, call, start));
        self.steps.push(step);
        self.lanes[thread as usize].last_span = Some(self.spans.len() as SpanId - 1);
        self.last_span(thread)
    }

    pub fn begin_work(&mut self, thread: ThreadId, start: Time) {
        self.lanes[thread as usize].work = Some(Stretch { start, stack: 0, longest_part: 0 });
    }

    /// Work that follows a sleep, and is brief or has no place of its own, goes on in the sleep's span.
    fn add_work(&mut self, thread: ThreadId, Stretch { start, stack, .. }: Stretch, end: Time, step: u32) {
        let is_visible = end.saturating_sub(start) >= VISIBLE_WORK;
        let continues = |last: &&mut HostSpan| {
            last.call == CallKind::Work
                && last.end == start
                && (stack == 0 || last.stack == stack || !is_visible)
        };
        if let Some(last) = self.span(self.last_span(thread)).filter(continues) {
            last.end = end;
        } else if is_visible {
            let opened = self.open_span(thread, &work(stack), start, step);
            self.span(opened).into_iter().for_each(|span| span.end = end);
        }
    }

    pub fn fill(self, trace: &mut Trace) {
        trace.threads = self.thread_names().map(|name| HostThread { name }).collect();
        trace.clock_reads = self.clock_reads;
        trace.ranges = self.ranges;
        trace.ranges.iter_mut().for_each(|range| range.end = range.end.min(trace.end));

        let unfinished = (0..)
            .zip(&self.lanes)
            .filter_map(|(thread, lane)| lane.work.map(|stretch| (thread, stretch)))
            .filter(|(_, stretch)| stretch.start.saturating_add(VISIBLE_WORK) <= trace.end)
            .map(|(thread, stretch)| span(thread, &work(stretch.stack), stretch.start));
        let mut spans = self.spans;
        spans.extend(unfinished);
        // Work is added when it ends, after other threads' spans that started later.
        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by_key(|&id| spans[id].start);
        let mut positions = vec![0; spans.len()];
        (0..).zip(order).for_each(|(position, id)| positions[id] = position);
        spans.sort_by_cached_key(|span| span.start);
        trace.host = spans;
        for span in &mut trace.host {
            span.end = span.end.min(trace.end).max(span.start);
            span.blocked = span.blocked.map(|(from, to)| (from, to.min(trace.end)));
            span.after.iter_mut().for_each(|other| *other = positions[*other as usize]);
        }
    }
}

fn work(stack: StackId) -> Call {
    Call::new("Host work", CallKind::Work, stack)
}

fn span(thread: ThreadId, call: &Call, start: Time) -> HostSpan {
    HostSpan {
        thread,
        kind: call.kind.span_kind(),
        call: call.kind,
        name: call.name.to_string(),
        start,
        end: OPEN,
        blocked: None,
        stack: call.stack,
        issued: Vec::new(),
        awaited: Vec::new(),
        released_by: None,
        after: Vec::new(),
        status: 0,
        is_barrier: false,
        loads_kernel: false,
    }
}

impl Driver {
    /// A thread that runs its own code from now on.
    pub fn add_thread(&mut self, name: String) -> ThreadId {
        let thread = self.host.thread_count();
        if thread > 0 {
            self.depends_on(Dependence::Threads);
        }
        self.host.lanes.push(Lane { name, last_span: None, work: None, synchronized: FxHashMap::default() });
        self.host.begin_work(thread, self.now());
        self.recording.add_thread(self.now());
        thread
    }

    pub fn thread_count(&self) -> ThreadId {
        self.host.thread_count()
    }

    /// The thread's own code stops here, for a call or for good.
    pub fn end_thread(&mut self, thread: ThreadId) {
        let Some(stretch) = self.host.lanes[thread as usize].work.take() else { return };
        let now = self.now();
        let step = self.recording.next_step(thread);
        self.recording.add_work(thread, now, stretch.stack);
        self.host.add_work(thread, stretch, now, step);
    }

    /// The thread's own code has spent `length` at this place.
    pub fn locate_work(&mut self, thread: ThreadId, length: Time, stack: StackId) {
        if let Some(stretch) = &mut self.host.lanes[thread as usize].work
            && stack != 0
            && length >= stretch.longest_part
        {
            stretch.stack = stack;
            stretch.longest_part = length;
        }
    }

    /// The thread's own code has done nothing until then but repeat its last query, in vain.
    pub fn prolong_query(&mut self, thread: ThreadId, until: Time) {
        let last = self.host.span(self.host.last_span(thread));
        if let Some(span) = last.filter(|span| span.status == NOT_READY) {
            span.end = until;
            self.host.begin_work(thread, until);
        }
    }

    /// Readings from one place with nothing issued between them are one.
    pub fn read_clock(&mut self, thread: ThreadId, time: Time, stack: StackId, repeated: bool) {
        let read = ClockRead { thread, time, stack, repeated, issued: self.operation_count() as OperationId };
        self.depends_on(Dependence::Clock);
        let host = &mut self.host;
        let is_full = host.clock_reads.len() >= MAX_CLOCK_READS;
        match host.clock_reads.last_mut() {
            Some(last) if (last.thread, last.stack, last.issued) == (thread, stack, read.issued) => {
                if std::mem::replace(&mut last.repeated, true) {
                    return;
                }
            }
            _ if is_full => return,
            _ => host.clock_reads.push(read),
        }
        self.record_moment(
            read.thread,
            read.time,
            Step::ClockRead { stack: read.stack, repeated: read.repeated },
        );
    }

    /// Gives the range's index, or `None` past the limit.
    pub fn start_range(&mut self, thread: ThreadId, name: String, depth: u32) -> Option<u32> {
        let index = Some(self.host.ranges.len()).filter(|&index| index < MAX_RANGES)? as u32;
        self.host.ranges.push(NamedRange { thread, name, start: self.now(), end: OPEN, depth });
        self.record_moment(thread, self.now(), Step::RangeStarts(index));
        Some(index)
    }

    /// `thread` need not be the one that started it.
    pub fn end_range(&mut self, thread: ThreadId, index: u32) {
        let now = self.now();
        if let Some(range) = self.host.ranges.get_mut(index as usize).filter(|range| range.end == OPEN) {
            range.end = now;
            self.record_moment(thread, now, Step::RangeEnds(index));
        }
    }

    fn record_moment(&mut self, thread: ThreadId, time: Time, step: Step) {
        // A host function has the lane of a thread that may be in a call.
        if self.host.is_working(thread) {
            self.recording.add_work(thread, time, 0);
        }
        self.recording.add_step(thread, step, time);
    }
}
