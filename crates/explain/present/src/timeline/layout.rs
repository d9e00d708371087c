//! Which lane and row each operation, host span and named range goes in.

use crate::timeline::{Arrow, Bar, Item, Row, arrows::arrows, summary::busy_time, words};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use streamlanes_model::{Engine, MemoryKind, Operation, OperationKind, StreamId, StreamKind, Time, Trace};

/// Hues for created streams, which take them in turn. Hue 0 is for default streams.
const HUES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    #[default]
    Engines,
    Streams,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LaneKind {
    Host,
    Ranges,
    /// With the part of the total time in which it worked.
    Engine(f64),
    /// With its hue.
    Stream(usize),
    /// Operations that take no engine, such as event records.
    Marks,
    /// Bytes of device memory in use, from each time on.
    Memory(Vec<(Time, u64)>),
}

/// What a lane of GPU work stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Track {
    Engine(Engine),
    Stream(StreamId),
}

impl Track {
    pub fn carries(self, operation: &Operation) -> bool {
        match self {
            Self::Engine(engine) => operation.engine == Some(engine),
            Self::Stream(stream) => operation.stream == stream && operation.engine.is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub track: Option<Track>,
    pub kind: LaneKind,
    pub title: String,
    pub detail: String,
    /// At least one. There are more where things overlap, as concurrent kernels do.
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub lane: u32,
    pub row: u32,
    pub index: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub lanes: Vec<Lane>,
    pub arrows: Vec<Arrow>,
    operations: Vec<Option<Place>>,
    host_spans: Vec<Option<Place>>,
}

/// The hue of each stream.
pub fn hues(trace: &Trace) -> Vec<usize> {
    let mut created = 0;
    let hue = |kind| match kind {
        StreamKind::Legacy => 0,
        StreamKind::PerThread if trace.threads.len() <= 1 => 0,
        _ => {
            created += 1;
            1 + (created - 1) % HUES
        }
    };
    trace.streams.iter().map(|stream| stream.kind).map(hue).collect()
}

impl Layout {
    pub fn new(trace: &Trace, grouping: Grouping) -> Self {
        Self::with_streams(trace, grouping, &[])
    }

    /// The `kept` streams get lanes even if they are idle, so that work can be dropped there.
    pub fn with_streams(trace: &Trace, grouping: Grouping, kept: &[StreamId]) -> Self {
        let mut lanes = host_lanes(trace);
        lanes.extend(gpu_lanes(trace, grouping, kept));
        lanes.extend((0..trace.gpus).filter_map(|device| memory_lane(trace, device)));

        let mut operations = vec![None; trace.operations.len()];
        let mut host_spans = vec![None; trace.host.len()];
        for (lane, rows) in (0..).zip(lanes.iter().map(|lane| &lane.rows)) {
            for (row, bars) in (0..).zip(rows) {
                for (index, bar) in (0..).zip(&bars.0) {
                    let place = Some(Place { lane, row, index });
                    match bar.item {
                        Item::Operation(id) => operations[id as usize] = place,
                        Item::HostSpan(id) => host_spans[id as usize] = place,
                        Item::Range(_) => {}
                    }
                }
            }
        }
        let arrows = arrows(trace, |id| operations[id as usize].is_some());
        Self { lanes, arrows, operations, host_spans }
    }

    /// `None` for what is not drawn, such as an operation that never started.
    pub fn place(&self, item: Item) -> Option<Place> {
        match item {
            Item::Operation(id) => *self.operations.get(id as usize)?,
            Item::HostSpan(id) => *self.host_spans.get(id as usize)?,
            Item::Range(_) => None,
        }
    }

    /// The places of operations and of host spans, for sending these long lists in parts.
    pub fn places_mut(&mut self) -> [&mut Vec<Option<Place>>; 2] {
        [&mut self.operations, &mut self.host_spans]
    }

    pub fn bar(&self, place: Place) -> Option<&Bar> {
        self.lanes.get(place.lane as usize)?.rows.get(place.row as usize)?.0.get(place.index as usize)
    }
}

/// The lanes of a [`Layout`] that hold operations.
pub fn gpu_lanes(trace: &Trace, grouping: Grouping, kept: &[StreamId]) -> Vec<Lane> {
    match grouping {
        Grouping::Engines => engine_lanes(trace),
        Grouping::Streams => stream_lanes(trace, kept),
    }
}

/// The bars of the operations that started, sorted into groups.
fn group<K: Ord>(trace: &Trace, key: impl Fn(&Operation) -> K) -> BTreeMap<K, Vec<Bar>> {
    let mut groups = BTreeMap::<K, Vec<Bar>>::new();
    for (id, operation) in (0..).zip(&trace.operations) {
        let Some(started) = operation.started.filter(|_| operation.kind != OperationKind::Marker) else {
            continue;
        };
        let end = operation.ended.unwrap_or(trace.end).max(started);
        let start = if operation.engine.is_some() { started } else { end };
        groups.entry(key(operation)).or_default().push(Bar { item: Item::Operation(id), start, end });
    }
    groups
}

fn host_lanes(trace: &Trace) -> Vec<Lane> {
    let mut threads = vec![(Vec::new(), Vec::<Vec<Bar>>::new()); trace.threads.len()];
    for (id, span) in (0..).zip(&trace.host) {
        let bar = Bar { item: Item::HostSpan(id), start: span.start, end: span.end.max(span.start) };
        threads[span.thread as usize].0.push(bar);
    }
    for (id, range) in (0..).zip(&trace.ranges) {
        let depths = &mut threads[range.thread as usize].1;
        depths.resize(depths.len().max(range.depth as usize + 1), Vec::new());
        let bar = Bar { item: Item::Range(id), start: range.start, end: range.end.max(range.start) };
        depths[range.depth as usize].push(bar);
    }
    let mut lanes = Vec::new();
    for (thread, (spans, depths)) in trace.threads.iter().zip(threads) {
        let detail = if trace.threads.len() > 1 { thread.name.clone() } else { String::new() };
        if !depths.is_empty() {
            let rows = depths.into_iter().flat_map(Row::stack).collect();
            lanes.push(Lane {
                track: None,
                kind: LaneKind::Ranges,
                title: "NVTX".into(),
                detail: detail.clone(),
                rows,
            });
        }
        lanes.push(Lane {
            track: None,
            kind: LaneKind::Host,
            title: "Host".into(),
            detail,
            rows: Row::stack(spans),
        });
    }
    lanes
}

fn engine_lanes(trace: &Trace) -> Vec<Lane> {
    let mut groups = group(trace, |operation| operation.engine);
    let total = trace.busy_span().map_or(0, |(from, to)| to - from).max(1);
    // Idle engines are left out, unless that would leave nothing to see.
    let has_work = groups.keys().any(Option::is_some);
    let mut lanes = Vec::new();
    let mut engines: Vec<Engine> = trace.engines.clone();
    engines.extend(groups.keys().flatten().filter(|engine| !trace.engines.contains(engine)));
    for engine in engines {
        let bars = groups.remove(&Some(engine)).unwrap_or_default();
        if bars.is_empty() && (has_work || engine.kind == streamlanes_model::EngineKind::HostFunctions) {
            continue;
        }
        let used = busy_time(bars.iter().map(|bar| (bar.start, bar.end))) as f64 / total as f64;
        let detail = format!("{} busy", words::percent(used));
        let title = words::engine(trace, engine);
        lanes.push(Lane {
            track: Some(Track::Engine(engine)),
            kind: LaneKind::Engine(used),
            title,
            detail,
            rows: Row::stack(bars),
        });
    }
    if let Some(marks) = groups.remove(&None) {
        // A wait often ends at the very moment of its record, so the two kinds get a row each.
        let is_wait = |bar: &Bar| matches!(bar.item, Item::Operation(id) if matches!(trace.operations[id as usize].kind, OperationKind::Wait { .. }));
        let (waits, others): (Vec<_>, Vec<_>) = marks.into_iter().partition(is_wait);
        let rows = [others, waits].into_iter().filter(|bars| !bars.is_empty()).flat_map(Row::stack).collect();
        lanes.push(Lane {
            track: None,
            kind: LaneKind::Marks,
            title: "Events".into(),
            detail: String::new(),
            rows,
        });
    }
    lanes
}

fn stream_lanes(trace: &Trace, kept: &[StreamId]) -> Vec<Lane> {
    let hues = hues(trace);
    let lane = |((_, id), bars): ((u32, u32), Vec<Bar>)| {
        let stream = &trace.streams[id as usize];
        Lane {
            track: Some(Track::Stream(id)),
            kind: LaneKind::Stream(hues[id as usize]),
            title: words::stream(trace, id),
            detail: words::stream_traits(trace, stream),
            rows: Row::stack(bars),
        }
    };
    let device_and_stream =
        |operation: &Operation| (trace.streams[operation.stream as usize].device, operation.stream);
    let mut groups = group(trace, device_and_stream);
    for id in kept {
        groups.entry((trace.streams[*id as usize].device, *id)).or_default();
    }
    groups.into_iter().map(lane).collect()
}

fn memory_lane(trace: &Trace, device: u32) -> Option<Lane> {
    let mut changes = BTreeMap::<Time, i128>::new();
    for buffer in trace.buffers.iter().filter(|b| b.kind == MemoryKind::Device && b.device == device) {
        *changes.entry(buffer.allocated).or_default() += i128::from(buffer.bytes);
        if let Some(freed) = buffer.freed {
            *changes.entry(freed).or_default() -= i128::from(buffer.bytes);
        }
    }
    let mut in_use = 0;
    let mut levels = Vec::new();
    for (time, change) in changes {
        in_use += change;
        levels.push((time, in_use.max(0) as u64));
    }
    // A level that stays as it is while the GPU works has nothing to show.
    let is_level = |(from, to)| levels.iter().all(|&(time, _)| time <= from || time >= to);
    if trace.busy_span().or(trace.ideal_units.then_some((0, trace.end))).is_some_and(is_level) {
        return None;
    }
    let peak = levels.iter().map(|&(_, bytes)| bytes).max()?;
    Some(Lane {
        track: None,
        kind: LaneKind::Memory(levels),
        title: if trace.gpus > 1 { format!("GPU {device} memory") } else { "Memory".into() },
        detail: format!("peak {}", words::bytes(peak)),
        rows: vec![Row::default()],
    })
}
