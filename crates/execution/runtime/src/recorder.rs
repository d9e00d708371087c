//! The parts of the trace that the scheduler does not keep: host spans, stacks, buffers, findings.

use crate::call::{Call, Error};
use crate::machine::Machine;
use crate::names::Names;
use rustc_hash::FxHashMap;
use streamlanes_ir::{LocationId, Program};
use streamlanes_model::{
    Buffer, BufferId, ClockRead, Diagnostic, Finding, HostSpan, HostSpanKind, HostThread, NamedRange,
    OperationId, Sample, Severity, SourceFile, SourceLocation, StackId, ThreadId, Time, Trace, Waiter,
};
use streamlanes_vm::{Fault, FaultKind};

/// Host code between calls is drawn only if it takes this long.
const VISIBLE_WORK: Time = 1_000;
const MAX_SPANS: usize = 3_000_000;
const MAX_CLOCK_READS: usize = 200_000;
const MAX_FINDINGS: usize = 200;
/// Deep recursion keeps its innermost frames.
const MAX_FRAMES: usize = 32;
/// The end of a span or range that is still open.
pub const OPEN: Time = Time::MAX;

pub(crate) struct Recorder {
    pub names: Names,
    pub buffers: Vec<Buffer>,
    /// By the id of the memory region.
    pub buffer_ids: FxHashMap<u32, BufferId>,
    /// One for each of `buffers`.
    pub buffer_addresses: Vec<u64>,
    pub samples: Vec<Sample>,
    pub ranges: Vec<NamedRange>,
    pub deadlock: Vec<Waiter>,
    spans: Vec<HostSpan>,
    clock_reads: Vec<ClockRead>,
    /// The latest span of each thread.
    last_spans: Vec<Option<u32>>,
    stacks: Vec<Vec<SourceLocation>>,
    stack_ids: FxHashMap<Vec<LocationId>, StackId>,
    findings: Vec<Finding>,
    diagnostics: Vec<Diagnostic>,
}

pub fn source_location(program: &Program, frame: &LocationId) -> SourceLocation {
    let location = program.locations[frame.index()];
    SourceLocation { file: program.files[location.file as usize].name.clone(), line: location.line }
}

impl Recorder {
    pub fn new(files: &[SourceFile], diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            names: Names::new(files),
            buffers: Vec::new(),
            buffer_ids: FxHashMap::default(),
            buffer_addresses: Vec::new(),
            samples: Vec::new(),
            ranges: Vec::new(),
            deadlock: Vec::new(),
            spans: Vec::new(),
            clock_reads: Vec::new(),
            last_spans: Vec::new(),
            stacks: vec![Vec::new()],
            stack_ids: FxHashMap::from_iter([(Vec::new(), 0)]),
            findings: Vec::new(),
            diagnostics,
        }
    }

    pub fn add_thread(&mut self) -> ThreadId {
        self.last_spans.push(None);
        self.last_spans.len() as ThreadId - 1
    }

    pub fn stack(&mut self, program: &Program, frames: &[LocationId]) -> StackId {
        if let Some(&id) = self.stack_ids.get(frames) {
            return id;
        }
        self.stacks.push(frames.iter().map(|frame| source_location(program, frame)).collect());
        self.stack_ids.insert(frames.to_vec(), self.stacks.len() as StackId - 1);
        self.stacks.len() as StackId - 1
    }

    /// The places in these stacks, each once.
    pub fn locations(&self, stacks: &[StackId]) -> Vec<SourceLocation> {
        SourceLocation::distinct(stacks.iter().flat_map(|&stack| &self.stacks[stack as usize]))
    }

    /// Keeps one finding of each kind for each place.
    pub fn add_finding(&mut self, finding: Finding) {
        let same = |known: &Finding| {
            known.kind == finding.kind && known.locations.first() == finding.locations.first()
        };
        if self.findings.len() < MAX_FINDINGS && !self.findings.iter().any(same) {
            self.findings.push(finding);
        }
    }

    pub fn add_work(&mut self, thread: ThreadId, start: Time, end: Time, stack: StackId) {
        if let Some(last) = self.last_span(thread)
            && last.kind == HostSpanKind::Work
            && last.end == start
            && (stack == 0 || last.stack == stack || end - start < VISIBLE_WORK)
        {
            last.end = end;
        } else if end.saturating_sub(start) >= VISIBLE_WORK
            && let Some(span) = self.open_span(thread, HostSpanKind::Work, "Host work", start, stack)
        {
            self.spans[span as usize].end = end;
        }
    }

    /// Readings from one place with nothing issued between them are one.
    pub fn add_clock_read(&mut self, read: ClockRead) {
        let is_full = self.clock_reads.len() >= MAX_CLOCK_READS;
        let has_issued = |since| {
            let recent = self.spans.iter().rev().take_while(|span| span.start >= since);
            recent.take(8).any(|span| !span.issued.is_empty())
        };
        match self.clock_reads.last_mut() {
            Some(last)
                if (last.thread, last.stack) == (read.thread, read.stack) && !has_issued(last.time) =>
            {
                last.repeated = true;
            }
            _ if is_full => {}
            _ => self.clock_reads.push(read),
        }
    }

    fn last_span(&mut self, thread: ThreadId) -> Option<&mut HostSpan> {
        self.last_spans[thread as usize].map(|span| &mut self.spans[span as usize])
    }

    /// A query that repeats a fruitless one goes on in the same span.
    pub fn open_span(
        &mut self,
        thread: ThreadId,
        kind: HostSpanKind,
        name: &str,
        start: Time,
        stack: StackId,
    ) -> Option<u32> {
        if let Some(last) = self.last_span(thread)
            && last.status == Error::NotReady as u32
            && (last.stack, last.name.as_str()) == (stack, name)
        {
            last.end = OPEN;
            return self.last_spans[thread as usize];
        }
        if self.spans.len() >= MAX_SPANS {
            return None;
        }
        self.spans.push(HostSpan {
            thread,
            kind,
            name: name.into(),
            start,
            end: OPEN,
            blocked: None,
            stack,
            issued: Vec::new(),
            awaited: Vec::new(),
            released_by: None,
            after: Vec::new(),
            status: 0,
        });
        self.last_spans[thread as usize] = Some(self.spans.len() as u32 - 1);
        self.last_spans[thread as usize]
    }

    /// A span of no length, for the start or end of a thread.
    pub fn mark(&mut self, thread: ThreadId, name: &str, time: Time, after: Option<u32>) -> Option<u32> {
        let index = self.open_span(thread, HostSpanKind::Threads, name, time, 0)?;
        let span = &mut self.spans[index as usize];
        (span.end, span.after) = (time, Vec::from_iter(after));
        Some(index)
    }

    fn span_of(&mut self, call: &Call) -> Option<&mut HostSpan> {
        call.span.map(|span| &mut self.spans[span as usize])
    }

    pub fn begin_blocking(&mut self, call: &Call, now: Time) {
        if let Some(span) = self.span_of(call) {
            span.blocked = Some((span.blocked.map_or(now, |(from, _)| from), OPEN));
            (span.issued, span.released_by) = (call.issued.clone(), call.blockers.last().copied());
        }
    }

    pub fn end_blocking(&mut self, call: &Call, now: Time) {
        if let Some((_, to)) = self.span_of(call).and_then(|span| span.blocked.as_mut()) {
            *to = now;
        }
    }

    pub fn set_released_by(&mut self, call: &Call, id: OperationId) {
        if let Some(span) = self.span_of(call) {
            span.released_by = Some(id);
        }
    }

    pub fn order_after(&mut self, call: &Call, other: Option<u32>) {
        let other = other.filter(|&other| self.spans[other as usize].thread != call.thread);
        if let Some(span) = self.span_of(call) {
            span.after.extend(other);
        }
    }

    pub fn close_span(&mut self, call: &Call, now: Time) {
        if let Some(span) = self.span_of(call) {
            (span.end, span.issued, span.awaited) = (now, call.issued.clone(), call.awaited.clone());
        }
    }

    /// A call too brief to draw gets a span all the same if it fails.
    pub fn set_status(&mut self, call: &Call, status: u32, now: Time) {
        if let Some(span) = self.span_of(call) {
            span.status = status;
        } else if status != 0
            && let Some(index) =
                self.open_span(call.thread, HostSpanKind::Setup, call.name(), now, call.stack)
        {
            (self.spans[index as usize].end, self.spans[index as usize].status) = (now, status);
        }
    }

    pub fn fill(&self, trace: &mut Trace) {
        let name = |index| if index == 0 { "Host".into() } else { format!("Host thread {index}") };
        trace.threads = (0..self.last_spans.len()).map(|index| HostThread { name: name(index) }).collect();
        trace.buffers = self.buffers.clone();
        trace.stacks = self.stacks.clone();
        trace.clock_reads = self.clock_reads.clone();
        trace.samples = self.samples.clone();
        trace.findings = self.findings.clone();
        trace.deadlock = self.deadlock.clone();
        trace.diagnostics = self.diagnostics.clone();
        trace.ranges = self.ranges.clone();
        trace.ranges.iter_mut().for_each(|range| range.end = range.end.min(trace.end));

        // A parked thread's work is recorded when it wakes, after spans that started later.
        let mut order: Vec<usize> = (0..self.spans.len()).collect();
        order.sort_by_key(|&index| self.spans[index].start);
        let mut position = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| position[old] = new as u32);
        trace.host = order.iter().map(|&index| self.spans[index].clone()).collect();
        for span in &mut trace.host {
            span.end = span.end.min(trace.end).max(span.start);
            span.blocked = span.blocked.map(|(from, to)| (from, to.min(trace.end)));
            span.after.iter_mut().for_each(|other| *other = position[*other as usize]);
        }
    }
}

impl Machine {
    /// The frames of a stack that lie in the user's files, with inlined calls restored.
    pub fn user_frames(&self, stack: &[LocationId]) -> Vec<LocationId> {
        let program = self.executable.program();
        let location = |id: &LocationId| program.locations.get(id.index());
        let frames =
            stack.iter().flat_map(|&id| std::iter::successors(Some(id), |id| location(id)?.inlined_at));
        // The hidden function that calls `main` stands at its name, and is no call of the user's.
        let start = location(&program.functions[program.entry.index()].location);
        let is_users = |id: &LocationId| {
            location(id).filter(|&at| Some(at) != start).is_some_and(|at| {
                at.line > 0 && program.files.get(at.file as usize).is_some_and(|file| !file.built_in)
            })
        };
        frames.filter(is_users).take(MAX_FRAMES).collect()
    }

    /// A finding at these frames, and at the call that issued the operation.
    pub fn report(
        &mut self,
        kind: &str,
        severity: Severity,
        message: String,
        frames: &[LocationId],
        operation: Option<OperationId>,
    ) {
        let mut stacks = vec![self.recorder.stack(self.executable.program(), frames)];
        stacks.extend(operation.map(|id| self.scheduler.operation(id).stack));
        let (locations, operations) = (self.recorder.locations(&stacks), Vec::from_iter(operation));
        self.recorder.add_finding(Finding {
            kind: kind.into(),
            severity,
            message,
            locations,
            operations,
            time: self.now(),
        });
    }

    pub fn report_fault(&mut self, fault: &Fault, operation: Option<OperationId>) {
        let kind = match fault.kind {
            FaultKind::OutOfBounds => "out-of-bounds",
            FaultKind::UseAfterFree => "use-after-free",
            FaultKind::WrongMemorySpace => "wrong-memory-space",
            FaultKind::Misaligned => "misaligned-access",
            FaultKind::BarrierDivergence => "barrier-divergence",
            FaultKind::Assert => "failed-assertion",
            FaultKind::Trap | FaultKind::BadCall => "trap",
            FaultKind::StackOverflow => "stack-overflow",
            FaultKind::DivideByZero => "divide-by-zero",
            FaultKind::MemoryLimit => return,
        };
        // Values that were never computed make false faults, such as an index read from memory.
        if !self.unknowns.is_in_doubt(operation) {
            self.report(
                kind,
                Severity::Error,
                fault.message.clone(),
                &self.user_frames(&fault.stack),
                operation,
            );
        }
    }
}
