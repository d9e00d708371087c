//! The Chrome trace event format, which Perfetto and `chrome://tracing` open.

use crate::export::{View, caption, label};
use crate::timeline::{Bar, Clock, Item, Lane, LaneKind, Layout, Place, words};
use serde_json::{Value, json};
use streamlanes_model::{HostSpanKind, OperationId, OperationKind, StackId, Time, Trace};

const HOST_PROCESS: u32 = 1;
const GPU_PROCESS: u32 = 2;

/// Holds the whole run, whatever the view's window. Each row of a lane is a track. `gpu` is the name of the one that it ran on.
pub fn trace_json(trace: &Trace, view: &View, gpu: &str) -> String {
    let layout = Layout::new(trace, view.grouping);
    let first_tracks =
        layout.lanes.iter().scan(1, |next, lane| Some(std::mem::replace(next, *next + lane.rows.len())));
    let mut issuers = vec![None; trace.operations.len()];
    for (index, span) in (0..).zip(&trace.host) {
        span.issued.iter().for_each(|&id| issuers[id as usize] = Some(index));
    }
    let mut awaited = vec![Vec::new(); trace.operations.len()];
    layout.arrows.iter().for_each(|arrow| awaited[arrow.to as usize].push(arrow.from));
    let first_tracks = first_tracks.collect();
    let mut writer = Writer { trace, layout: &layout, first_tracks, issuers, awaited, events: Vec::new() };
    for (pid, name) in [(HOST_PROCESS, "Host"), (GPU_PROCESS, "GPU")] {
        writer.add(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}));
    }
    for (index, lane) in layout.lanes.iter().enumerate() {
        writer.lane(index, lane);
    }
    // In ideal units most calls take no time: they lie on one spot, and no arrow could tell them apart.
    for (index, span) in (0..).zip(&trace.host).filter(|(_, span)| span.end > span.start) {
        for &id in &span.issued {
            let operation = &trace.operations[id as usize];
            if operation.engine.is_some() {
                writer.flow("issue", Item::HostSpan(index), operation.issued, id);
            }
        }
    }
    for arrow in &layout.arrows {
        let ended = trace.operations[arrow.from as usize].ended.unwrap_or(trace.end);
        writer.flow("dependency", Item::Operation(arrow.from), ended, arrow.to);
    }
    let about =
        json!({"title": view.title, "gpu": gpu, "summary": caption(trace), "estimated": trace.estimated});
    let events = writer.events.join(",\n");
    format!("{{\"traceEvents\":[\n{events}\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{about}}}\n")
}

fn microseconds(time: Time) -> f64 {
    time as f64 / 1e3
}

struct Writer<'a> {
    trace: &'a Trace,
    layout: &'a Layout,
    /// The number of each lane's first track.
    first_tracks: Vec<usize>,
    /// For each operation: the host span that issued it, and the work in other streams that it waits for.
    issuers: Vec<Option<u32>>,
    awaited: Vec<Vec<OperationId>>,
    /// Already as text, which is far smaller than a tree of values.
    events: Vec<String>,
}

impl Writer<'_> {
    fn add(&mut self, event: Value) {
        self.events.push(event.to_string());
    }

    fn add_to_track(&mut self, lane: usize, row: usize, mut event: Value) {
        let on_host = matches!(self.layout.lanes[lane].kind, LaneKind::Host | LaneKind::Ranges);
        event["pid"] = json!(if on_host { HOST_PROCESS } else { GPU_PROCESS });
        event["tid"] = json!(self.first_tracks[lane] + row);
        self.add(event);
    }

    fn lane(&mut self, index: usize, lane: &Lane) {
        if let LaneKind::Memory(levels) = &lane.kind {
            for &(time, bytes) in levels {
                let ts = microseconds(time);
                self.add(json!({"ph": "C", "name": lane.title, "pid": GPU_PROCESS, "ts": ts, "args": {"bytes": bytes}}));
            }
            return;
        }
        for (row, bars) in lane.rows.iter().enumerate() {
            let name = match lane.kind {
                LaneKind::Host | LaneKind::Ranges if !lane.detail.is_empty() => {
                    format!("{}: {}", lane.title, lane.detail)
                }
                _ => lane.title.clone(),
            };
            let order = json!({"sort_index": self.first_tracks[index] + row});
            self.add_to_track(index, row, json!({"ph": "M", "name": "thread_name", "args": {"name": name}}));
            self.add_to_track(index, row, json!({"ph": "M", "name": "thread_sort_index", "args": order}));
            for bar in &bars.0 {
                self.add_to_track(index, row, self.slice(bar));
            }
        }
    }

    fn slice(&self, bar: &Bar) -> Value {
        let (category, args) = match bar.item {
            Item::Operation(id) => self.operation(id),
            Item::HostSpan(id) => {
                let span = &self.trace.host[id as usize];
                let blocked = span.blocked.map_or(0, |(from, to)| to - from);
                let category = if matches!(span.kind, HostSpanKind::Setup | HostSpanKind::Call) {
                    "cuda_api"
                } else {
                    "host"
                };
                let source = self.source(span.stack);
                (category, json!({"blocked_us": microseconds(blocked), "source": source, "correlation": id}))
            }
            Item::Range(_) => ("nvtx", json!({})),
        };
        let ts = microseconds(bar.start);
        let dur = microseconds(bar.end - bar.start);
        json!({"ph": "X", "name": label(self.trace, bar.item), "cat": category, "ts": ts, "dur": dur, "args": args})
    }

    fn operation(&self, id: OperationId) -> (&'static str, Value) {
        let operation = &self.trace.operations[id as usize];
        let clock = Clock { origin: 0, ideal_units: self.trace.ideal_units };
        let waits = operation.waits.iter().map(|wait| {
            let other = wait.on.map_or("other work", |other| &self.trace.operations[other as usize].label);
            format!(
                "{} {}",
                clock.length(wait.to - wait.from),
                words::cause(operation, wait.cause).replace("{}", other)
            )
        });
        let mut args = json!({
            "stream": words::stream(self.trace, operation.stream),
            "what": words::operation(operation),
            "issued_us": microseconds(operation.issued),
            "waited": waits.collect::<Vec<_>>(),
            "source": self.source(operation.stack),
            // With the rest, the file opens again as a capture.
            "id": id,
            "correlation": self.issuers[id as usize],
            "after": self.awaited[id as usize],
            "device": self.trace.streams[operation.stream as usize].device,
            "stream_id": operation.stream,
            "stream_kind": self.trace.streams[operation.stream as usize].kind,
        });
        let category = match operation.kind {
            OperationKind::Copy { direction, bytes, pageable } => {
                args["bytes"] = json!(bytes);
                args["direction"] = json!(direction);
                args["pageable"] = json!(pageable);
                "memcpy"
            }
            OperationKind::Memset { bytes } => {
                args["bytes"] = json!(bytes);
                "memset"
            }
            OperationKind::Kernel { grid, block, .. } => {
                (args["grid"], args["block"]) = (json!(grid), json!(block));
                "kernel"
            }
            OperationKind::HostFunction => "host_function",
            _ => "ordering",
        };
        (category, args)
    }

    fn source(&self, stack: StackId) -> Vec<String> {
        let calls = self.trace.stacks.get(stack as usize).into_iter().flatten();
        calls.map(|call| format!("{}:{}", call.file, call.line)).collect()
    }

    /// An arrow binds to the slices that hold its ends, so it leaves `from` by that slice's last nanosecond.
    fn flow(&mut self, name: &str, from: Item, leaves: Time, to: OperationId) {
        let layout = self.layout;
        let end = |item, time: Time| {
            let place = layout.place(item)?;
            let bar = layout.bar(place)?;
            Some((place, time.min(bar.end.saturating_sub(1)).max(bar.start)))
        };
        let (Some(from), Some(to)) = (end(from, leaves), end(Item::Operation(to), 0)) else { return };
        let id = self.events.len();
        for (phase, (Place { lane, row, .. }, time)) in [("s", from), ("f", to)] {
            let event = json!({"ph": phase, "bp": "e", "name": name, "cat": "flow", "id": id, "ts": microseconds(time)});
            self.add_to_track(lane as usize, row as usize, event);
        }
    }
}
