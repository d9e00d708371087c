//! "Open in builder": a run's operations as a scenario to rearrange.

mod fold;
mod own_kernels;

pub use own_kernels::{Given, OwnKernel, Values};

use crate::{
    Action, BufferId, Duration, Kernel, Lane, MemoryKind, Region, Scenario, Shape, Size, Step, StepId,
    StreamId, StreamKind, limits,
};
use std::collections::{BTreeSet, HashMap, HashSet};
use streamlanes_model::{
    self as model, Awaited, BufferRange, CallKind, Direction, HostSpan, HostSpanKind, Operation, OperationId,
    OperationKind, Trace, UNIT, Wave,
};

/// Shorter stretches of host code are the loops around the calls, not work worth a row.
pub(crate) const LEAST_HOST_WORK: u64 = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Rebuilt {
    pub scenario: Scenario,
    /// How the scenario differs from the program, in sentences for the user.
    pub notes: Vec<String>,
}

struct Rebuilder<'a> {
    trace: &'a Trace,
    scenario: Scenario,
    streams: HashMap<model::StreamId, StreamId>,
    buffers: HashMap<model::BufferId, BufferId>,
    /// The record step that marks the end of an operation.
    records: HashMap<OperationId, StepId>,
    /// Operations that a graph's edge leaves for another stream.
    branching: HashSet<OperationId>,
    values: &'a Values,
    /// The call that each step came from.
    origins: Vec<model::StackId>,
}

/// Why a run does not become a scenario.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RebuildError {
    #[error("This run put no work into any stream, so there is nothing to arrange.")]
    NoWork,
    #[error("This run has {operations} operations, and the builder holds at most {} steps.", limits::STEPS)]
    TooLong { operations: usize },
    #[error("This run does not fit the builder: {0}.")]
    Unfit(String),
    #[error("This run does not fit the builder: {0}.")]
    Gpu(#[from] model::FigureOutOfRange),
    #[error("The program was not opened: {0}.")]
    Stopped(String),
}

impl Scenario {
    /// Kernels become lengths of time, so the timeline stays and the values go.
    pub fn from_trace(trace: &Trace) -> Result<Rebuilt, RebuildError> {
        Self::rebuild(trace, &Values::default()).map(|(rebuilt, _)| rebuilt)
    }

    /// As [`Self::from_trace`], but with the code and values that are given, and regular loops become chunk groups.
    pub fn from_program(trace: &Trace, values: &Values) -> Result<Rebuilt, RebuildError> {
        let (mut rebuilt, origins) = Self::rebuild(trace, values)?;
        let folded =
            Self { steps: fold::fold(&rebuilt.scenario.steps, &origins), ..rebuilt.scenario.clone() };
        if folded.check().is_ok() && folded.problems().len() <= rebuilt.scenario.problems().len() {
            rebuilt.scenario = folded;
        }
        Ok(rebuilt)
    }

    fn rebuild(trace: &Trace, values: &Values) -> Result<(Rebuilt, Vec<model::StackId>), RebuildError> {
        let issues = |span: &HostSpan| !span.issued.is_empty() && span.kind != HostSpanKind::Setup;
        let first = trace.host.iter().position(issues);
        let last = trace.host.iter().rposition(issues);
        let (first, last) = first.zip(last).ok_or(RebuildError::NoWork)?;
        if trace.operations.len() > limits::STEPS {
            return Err(RebuildError::TooLong { operations: trace.operations.len() });
        }
        let mut rebuilder = Rebuilder {
            trace,
            scenario: Scenario::default(),
            streams: HashMap::new(),
            buffers: HashMap::new(),
            records: HashMap::new(),
            branching: trace.operations.iter().flat_map(|operation| graph_edges(trace, operation)).collect(),
            values,
            origins: Vec::new(),
        };
        let used: HashSet<_> = trace.operations.iter().map(|operation| operation.stream).collect();
        for id in (0..trace.streams.len() as u32).filter(|id| used.contains(id)) {
            rebuilder.add_stream(id);
        }
        rebuilder.enable_peer_access();
        rebuilder.origins.resize(rebuilder.scenario.steps.len(), 0);
        let spans = &trace.host[first..=last];
        let one_thread = spans.iter().filter(|span| issues(span)).all(|span| span.thread == spans[0].thread);
        for span in spans {
            rebuilder.add_operations(span);
            if one_thread && span.thread == spans[0].thread {
                rebuilder.add_host_step(span);
            }
            rebuilder.origins.resize(rebuilder.scenario.steps.len(), span.stack);
        }
        if !values.kernels.is_empty() {
            rebuilder.keep_values();
        }
        let Rebuilder { scenario, origins, .. } = rebuilder;
        let (timed, own): (Vec<_>, Vec<_>) = scenario
            .all_steps()
            .filter(|step| step.kernel().is_some())
            .partition(|step| step.kernel().and_then(Kernel::source).is_none());
        scenario.check().map_err(RebuildError::Unfit)?;
        let notes = [
            (!timed.is_empty() && own.is_empty(), "Kernels keep their length, but compute nothing."),
            (
                !timed.is_empty() && !own.is_empty(),
                "Those that the builder cannot launch keep only their length.",
            ),
            (
                !one_thread,
                "One host thread now issues everything, and the threads' own work and waits are left out.",
            ),
            (
                trace.streams.iter().any(|s| s.kind == model::StreamKind::Graph),
                "Graphs became streams and events.",
            ),
            (
                trace.operations.iter().any(|op| op.ended.is_none()),
                "The run ended early, so some lengths are guesses.",
            ),
        ];
        let notes = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_string()).collect();
        Ok((Rebuilt { scenario, notes }, origins))
    }
}

fn graph_edges<'a>(trace: &'a Trace, operation: &'a Operation) -> impl Iterator<Item = OperationId> + 'a {
    let edges = operation.after.iter().filter(|edge| operation.waits_directly(edge)).map(|edge| edge.on);
    edges.filter(|on| trace.operations[*on as usize].stream != operation.stream)
}

impl Rebuilder<'_> {
    fn add_stream(&mut self, id: model::StreamId) {
        let traced = &self.trace.streams[id as usize];
        let kind = match traced.kind {
            model::StreamKind::Legacy => StreamKind::Default,
            // Each host thread has its own, which behaves as a blocking stream does.
            model::StreamKind::PerThread if self.trace.threads.len() == 1 => StreamKind::PerThread,
            model::StreamKind::PerThread | model::StreamKind::Blocking => StreamKind::Blocking,
            model::StreamKind::NonBlocking | model::StreamKind::Graph => StreamKind::NonBlocking,
        };
        let new = self.scenario.add_stream(StreamKind::Blocking);
        self.scenario.set_stream_kind(new, kind);
        if let Some(stream) = self.scenario.stream_mut(new) {
            stream.gpu = traced.device;
            stream.priority = traced.priority;
            if kind.is_created() && !traced.name.is_empty() {
                stream.name.clone_from(&traced.name);
            }
        }
        self.streams.insert(id, new);
    }

    /// A copy that went directly between GPUs would otherwise go through the host.
    fn enable_peer_access(&mut self) {
        let pairs = self.trace.operations.iter().filter_map(|operation| match operation.kind {
            OperationKind::Copy { direction: Direction::Peer { from, to }, .. } => Some((from, to)),
            _ => None,
        });
        for (from, to) in pairs.collect::<BTreeSet<_>>() {
            self.push(Lane::Host, Action::PeerAccess { from, to, disable: false });
        }
    }

    fn buffer(&mut self, id: model::BufferId) -> BufferId {
        let traced = &self.trace.buffers[id as usize];
        let name = ["h_", "d_", "m_"]
            .iter()
            .find_map(|prefix| traced.name.strip_prefix(prefix))
            .unwrap_or(&traced.name);
        let size = Size(traced.bytes.max(1)).min(Size::MAX);
        *self
            .buffers
            .entry(id)
            .or_insert_with(|| self.scenario.add_buffer(name, traced.kind, size, traced.device))
    }

    fn region(&mut self, range: &BufferRange) -> Region {
        let is_whole = range.offset == 0 && range.bytes == self.trace.buffers[range.buffer as usize].bytes;
        let size = (!is_whole).then_some(Size(range.bytes));
        Region { offset: Size(range.offset), size, ..self.buffer(range.buffer).into() }
    }

    fn regions(&mut self, ranges: &[BufferRange]) -> Vec<Region> {
        ranges.iter().filter(|range| range.bytes > 0).map(|range| self.region(range)).collect()
    }

    /// The `bytes` that a copy or memset moves, which are fewer than it spans if its rows have gaps.
    fn moved(&mut self, ranges: &[BufferRange], bytes: u64, memory: MemoryKind, gpu: u32) -> Region {
        match ranges.first() {
            Some(range) => self.region(&BufferRange { bytes, ..*range }),
            None => {
                self.scenario.add_buffer(&self.scenario.unused_buffer_name(), memory, Size(bytes), gpu).into()
            }
        }
    }

    fn push(&mut self, lane: Lane, action: Action) -> &mut Step {
        let index = self.scenario.steps.len();
        self.scenario.steps.push(Step::new(StepId(index as u32 + 1), lane, action));
        &mut self.scenario.steps[index]
    }

    fn units(&self, time: u64) -> Option<u32> {
        let units = ((time + UNIT / 2) / UNIT).clamp(1, (*limits::UNITS.end()).into()) as u32;
        (self.trace.ideal_units && units != 1).then_some(units)
    }

    fn add_operations(&mut self, span: &HostSpan) {
        let trace = self.trace;
        let is_copy =
            |id: &&OperationId| matches!(trace.operations[**id as usize].kind, OperationKind::Copy { .. });
        let is_memcpy = matches!(span.call, CallKind::Copy { .. });
        // A copy between GPUs that goes through the host is one step, though it is two operations.
        let second_hop = span.issued.iter().filter(is_copy).nth(1).filter(|_| is_memcpy);
        for &id in span.issued.iter().filter(|id| Some(*id) != second_hop) {
            let operation = &trace.operations[id as usize];
            let stream = Lane::Stream(self.streams[&operation.stream]);
            for record in graph_edges(trace, operation)
                .filter_map(|on| self.records.get(&on).copied())
                .collect::<Vec<_>>()
            {
                self.push(stream, Action::Wait { record: Some(record), chunks_back: 0 });
            }
            let last = second_hop.map_or(operation, |hop| &trace.operations[*hop as usize]);
            if let Some(action) = self.action(id, last) {
                let is_plain = matches!(
                    span.call,
                    CallKind::Copy { blocking: true } | CallKind::Memset { blocking: true }
                );
                let units = self.units(operation.alone).filter(|_| action.takes_time());
                let step =
                    self.push(if is_plain && action.fits_host() { Lane::Host } else { stream }, action);
                step.units = units;
                if step.kernel().is_some() {
                    step.name.clone_from(&operation.label);
                }
            }
            if self.branching.contains(&id) || matches!(operation.kind, OperationKind::Record { .. }) {
                let record = self.push(stream, Action::Record {}).id;
                self.records.insert(id, record);
            }
        }
    }

    /// `last` is the operation itself, or the second hop of its copy.
    fn action(&mut self, id: OperationId, last: &Operation) -> Option<Action> {
        let operation = &self.trace.operations[id as usize];
        let own = self.values.kernels.get(&id);
        if let Some(kernel) = own.and_then(|own| self.own_kernel(operation, own)) {
            return Some(Action::Kernel(kernel));
        }
        let gpu = self.trace.streams[operation.stream as usize].device;
        let time = Duration(operation.alone).min(Duration::MAX);
        Some(match &operation.kind {
            OperationKind::Copy { bytes: 0, .. } | OperationKind::Memset { bytes: 0 } => return None,
            OperationKind::Copy { direction, bytes, pageable } => {
                let host = if *pageable { MemoryKind::Pageable } else { MemoryKind::Pinned };
                let side = |on_host| {
                    if on_host || *direction == Direction::WithinHost { host } else { MemoryKind::Device }
                };
                let from = self.moved(&operation.reads, *bytes, side(*direction == Direction::Upload), gpu);
                let to = self.moved(&last.writes, *bytes, side(*direction == Direction::Download), gpu);
                let is_managed =
                    self.scenario.buffer(to.buffer).is_some_and(|b| b.memory == MemoryKind::Managed);
                if is_managed && from == to {
                    Action::Prefetch { region: to, to_host: *direction == Direction::Download }
                } else {
                    Action::Copy { from, to }
                }
            }
            OperationKind::Memset { bytes } => Action::Memset {
                region: self.moved(&operation.writes, *bytes, MemoryKind::Device, gpu),
                value: self.values.written.get(&id).map_or(0, |words| words[0].1 as u8),
            },
            OperationKind::Kernel { grid, block, shared_bytes, waves, .. } => {
                let kernel =
                    Kernel::timed(time, self.regions(&operation.reads), self.regions(&operation.writes));
                Action::Kernel(Kernel { shape: shape(*grid, *block, *shared_bytes, waves), ..kernel })
            }
            OperationKind::Wait { record, .. } => {
                Action::Wait { record: Some(*self.records.get(&(*record)?)?), chunks_back: 0 }
            }
            OperationKind::HostFunction => Action::HostWork { time },
            OperationKind::Allocate { buffer } => Action::Allocate { buffer: self.buffer(*buffer) },
            OperationKind::Free { buffer } => Action::Free { buffer: self.buffer(*buffer) },
            OperationKind::Record { .. } | OperationKind::Marker => return None,
        })
    }

    /// The host's own work, its waits, and the allocations that it makes between operations.
    fn add_host_step(&mut self, span: &HostSpan) {
        let awaited = span.awaited.iter().max().map(|id| (*id, &self.trace.operations[*id as usize]));
        let length = span.end - span.start;
        let units = self.units(span.end - span.start);
        match (span.call, awaited) {
            (CallKind::Work, _) if length >= LEAST_HOST_WORK => {
                self.push(Lane::Host, Action::HostWork { time: Duration(length).min(Duration::MAX) }).units =
                    units;
            }
            (CallKind::Synchronize(Awaited::Device), Some((_, operation))) => {
                let gpu = (self.trace.gpus > 1).then(|| self.trace.streams[operation.stream as usize].device);
                self.push(Lane::Host, Action::Synchronize { gpu });
            }
            (
                CallKind::Synchronize(Awaited::Stream) | CallKind::Query(Awaited::Stream),
                Some((_, operation)),
            ) => {
                self.push(Lane::Stream(self.streams[&operation.stream]), Action::Synchronize { gpu: None });
            }
            (CallKind::Synchronize(Awaited::Event) | CallKind::Query(Awaited::Event), Some((id, _))) => {
                if let Some(record) = self.records.get(&id).copied() {
                    self.push(Lane::Host, Action::Wait { record: Some(record), chunks_back: 0 });
                }
            }
            (CallKind::Allocate | CallKind::Free, _) => self.add_allocation(span),
            _ => {}
        }
    }

    fn add_allocation(&mut self, span: &HostSpan) {
        let during = |time: u64| (span.start..=span.end).contains(&time);
        let frees = span.call == CallKind::Free;
        let allocates = span.call == CallKind::Allocate;
        let found = (0..).zip(&self.trace.buffers).find(|(id, buffer)| {
            let is_new =
                !self.buffers.contains_key(id) && buffer.stack == span.stack && during(buffer.allocated);
            let freed_before =
                |known| self.scenario.steps.iter().any(|step| step.action == Action::Free { buffer: known });
            let is_freed =
                buffer.freed.is_some_and(during) && !self.buffers.get(id).copied().is_some_and(freed_before);
            (allocates && is_new) || (frees && is_freed)
        });
        if let Some((id, _)) = found {
            let buffer = self.buffer(id);
            self.push(Lane::Host, if frees { Action::Free { buffer } } else { Action::Allocate { buffer } });
        }
    }
}

/// A grid that is resident all at once is kept. One that takes several waves fills the GPU instead,
/// since the time of a fixed-length kernel is that of each block.
fn shape(grid: [u32; 3], block: [u32; 3], shared_bytes: u32, waves: &[Wave]) -> Shape {
    let blocks: u64 = grid.iter().map(|side| u64::from(*side)).product();
    let needed =
        waves.first().map(|wave| f64::from(wave.share) * blocks as f64 / f64::from(wave.blocks.max(1)));
    if needed.is_some_and(|share| share < 0.999) {
        Shape::Grid { grid, block, shared: Size(shared_bytes.into()) }
    } else {
        Shape::default()
    }
}
