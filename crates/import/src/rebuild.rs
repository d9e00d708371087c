//! From a capture to a workload that the scheduler times anew.
//!
//! A workload keeps how long each thing took, and what it waited for. So a change to one part moves all
//! that depended on it.

mod delays;
mod engines;
mod gpu;
mod host_waits;
mod order;
mod stream_waits;
mod threads;

use crate::capture::{self, Call, Capture, elapsed};
use crate::rows::{Moment, OperationRow};
use std::ops::Range;
use streamlanes_model::capture::{Format, Summary};
use streamlanes_model::workload::{Command, Measured, Work, Workload};
use streamlanes_model::{CallKind, Direction, Profile, Promise, Stream, StreamId};

pub struct Rebuilt {
    pub workload: Workload,
    /// The GPU that it was recorded on, with the delays that are typical of the capture.
    pub profile: Profile,
    pub summary: Summary,
}

/// Some calls in a row, with their operations. Both are numbered from 0, and so are the streams in use.
struct Part<'a> {
    capture: &'a Capture,
    calls: Vec<Call>,
    operations: &'a [OperationRow],
    streams: Vec<Stream>,
    /// For each operation: its stream, the one before it there, and its call.
    stream_of: Vec<StreamId>,
    previous: Vec<Option<usize>>,
    call_of: Vec<usize>,
}

impl<'a> Part<'a> {
    fn new(capture: &'a Capture, calls: Range<usize>) -> Self {
        let mut calls = capture.calls[calls].to_vec();
        let first = calls.first().map_or(0, |call| call.issued.start);
        let operations = &capture.operations[first..calls.last().map_or(0, |call| call.issued.end)];
        let mut streams = Vec::new();
        let mut devices = Vec::new();
        let mut renumbered = vec![None; capture.streams.len()];
        let mut number = |id: StreamId| {
            *renumbered[id as usize].get_or_insert_with(|| {
                let stream = &capture.streams[id as usize];
                devices.push(stream.device);
                streams.push(stream.clone());
                streams.len() as StreamId - 1
            })
        };
        let stream_of: Vec<_> = operations.iter().map(|operation| number(operation.stream)).collect();
        devices.sort_unstable();
        devices.dedup();
        for stream in &mut streams {
            stream.device = devices.partition_point(|&device| device < stream.device) as u32;
        }
        let mut call_of = Vec::with_capacity(operations.len());
        for (index, call) in calls.iter_mut().enumerate() {
            call.issued = call.issued.start - first..call.issued.end - first;
            call_of.resize(call.issued.end, index);
            for stream in [&mut call.subject.stream, &mut call.subject.event_stream] {
                // A stream without work here matches none of those with some.
                *stream = stream.map(|id| renumbered[id as usize].unwrap_or(streams.len() as StreamId + id));
            }
        }
        let mut last = vec![None; streams.len()];
        let previous =
            stream_of.iter().enumerate().map(|(id, &stream)| last[stream as usize].replace(id)).collect();
        Self { capture, calls, operations, streams, stream_of, previous, call_of }
    }

    fn start(&self, operation: usize) -> Moment {
        self.operations[operation].start
    }

    fn end(&self, operation: usize) -> Moment {
        self.operations[operation].end
    }

    fn call(&self, operation: usize) -> &Call {
        &self.calls[self.call_of[operation]]
    }

    fn device(&self, operation: usize) -> u32 {
        self.streams[self.stream_of[operation] as usize].device
    }

    fn label(&self, operation: &OperationRow) -> String {
        let name = &self.capture.names[operation.name as usize];
        match operation.work {
            _ if self.capture.format == Format::Exported => crate::kernel_name::clipped(&name.full),
            Work::Copy { direction: Direction::Upload, .. } => "Upload".into(),
            Work::Copy { direction: Direction::Download, .. } => "Download".into(),
            Work::Copy { .. } => "Copy".into(),
            Work::Memset { .. } => "Memset".into(),
            _ => name.short.to_string(),
        }
    }
}

impl Rebuilt {
    pub(crate) fn new(capture: &Capture, calls: Range<usize>) -> Self {
        let mut part = Part::new(capture, calls);
        let (mut profile, link_is_measured) = gpu::profile(capture);
        let typical = delays::Typical::new(&part, &profile);
        typical.calibrate(&mut profile);
        let mut order = order::Order::new(&mut part);
        let mut engines = engines::Engines::new(&part, &profile);
        stream_waits::infer(&part, &engines, &mut order);
        order.explain_late_starts(&part, &engines);
        let delays = delays::Delays::new(&part, &order, &mut engines, &typical);

        let commands = part.operations.iter().enumerate().map(|(id, operation)| {
            let measured = Measured {
                name: capture.names[operation.name as usize].full.clone(),
                transit: delays.transit[id],
                latency: delays.latency[id],
                holds: engines.holds[id],
                was_slowed: engines.was_slowed[id],
            };
            Command {
                after: order.after[id].clone(),
                in_graph: part.call(id).kind == CallKind::GraphLaunch,
                length: Some(elapsed(delays.start[id], operation.end)),
                measured: Some(measured),
                ..Command::new(
                    operation.work.clone(),
                    part.stream_of[id],
                    part.device(id),
                    part.label(operation),
                )
            }
        });
        let mut workload = Workload {
            gpus: part.streams.iter().map(|stream| stream.device + 1).max().unwrap_or(1),
            commands: commands.collect(),
            streams: part.streams.clone(),
            stacks: vec![Vec::new()],
            ..Workload::default()
        };
        threads::add(&part, &delays, &profile, &mut workload);
        let inferred = order.after.iter().flatten().filter(|edge| edge.reason == Promise::Inferred);
        let summary = Summary {
            format: capture.format,
            operations: part.operations.len() as u32,
            span: capture::span(part.operations),
            inferred_waits: inferred.count() as u32,
            without_call: part.call_of.iter().filter(|&&call| part.calls[call].name.is_none()).count() as u32,
            unexplained: delays.unexplained,
            link_is_measured,
        };
        Self { workload, profile, summary }
    }
}
