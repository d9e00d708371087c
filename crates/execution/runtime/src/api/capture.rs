//! Stream capture: work becomes graph nodes, and calls that cannot be captured spoil the capture.

use super::Cuda;
use super::failures::Blame;
use super::graphs::read_nodes;
use super::streams::stream_of;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::machine::Machine;
use std::collections::BTreeMap;
use streamlanes_driver::Driver;
use streamlanes_model::{Fact, OperationId, Rule, StackId, StreamId, StreamKind};
use streamlanes_vm::Space;

/// The values of `cudaStreamCaptureMode`.
const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;
/// The `cudaStreamUpdateCaptureDependenciesFlags` that replaces instead of adding.
const SET_DEPENDENCIES: u32 = 1;

entries! {
    "cudaStreamBeginCapture" Stream(StreamSetting) => |machine, call| begin(machine, call, None, call.unsigned(1)),
    "__sl_cudaStreamBeginCaptureToGraph" Stream(StreamSetting) => |machine, call| {
        let graph = call.word(1);
        machine.cuda.graphs.graph(graph)?;
        require(!machine.cuda.captures.builds(graph), Error::IllegalState)?;
        let last_nodes = read_nodes(machine, graph, call.word(2), call.word(3))?;
        begin(machine, call, Some(CapturePoint { graph, last_nodes }), call.unsigned(4))
    },
    "cudaStreamUpdateCaptureDependencies" Stream(StreamSetting) => update_dependencies,
    "cudaThreadExchangeStreamCaptureMode" Lookup => |machine, call| {
        let mode = machine.memory.read_unsigned(call.word(0))?;
        require(mode <= RELAXED, Error::InvalidValue)?;
        let old = machine.cuda.captures.thread_modes.insert(call.key, mode).unwrap_or(GLOBAL);
        machine.write_int(call.word(0), old as i32)
    },
    "cudaStreamEndCapture" Stream(StreamSetting) => end,
    "cudaStreamIsCapturing" Lookup => describe,
    "cudaStreamGetCaptureInfo" Lookup => describe,
}

#[derive(Default)]
pub(super) struct Captures {
    /// By the handle of the graph being built.
    open: BTreeMap<u64, Capture>,
    streams: BTreeMap<StreamId, CapturePoint>,
    /// How strictly each thread that has chosen takes the captures under way.
    thread_modes: BTreeMap<u32, u32>,
    /// The calls that began the latest capture, and that spoiled it.
    begun: StackId,
    spoiled: StackId,
}

struct Capture {
    origin: StreamId,
    thread: u32,
    mode: u32,
    invalid: bool,
    /// How many nodes the graph had beforehand.
    earlier_nodes: usize,
}

/// The nodes that the next one in a stream will follow.
#[derive(Clone)]
pub(super) struct CapturePoint {
    graph: u64,
    last_nodes: Vec<usize>,
}

impl Captures {
    pub fn builds(&self, graph: u64) -> bool {
        self.open.contains_key(&graph)
    }

    /// The call at `stack` has failed. `None` unless a capture is the cause.
    pub fn blame(&mut self, error: Error, stack: StackId) -> Option<Blame> {
        let rule = match error {
            Error::CaptureInvalidated => return Some((Rule::CaptureSpoiled, self.spoiled)),
            Error::CaptureUnsupported if !self.open.is_empty() => Some(Rule::UnsafeInCapture),
            Error::CaptureImplicit => Some(Rule::LegacyStreamInCapture),
            Error::CaptureIsolation => Some(Rule::WaitLeavesCapture),
            _ => None,
        };
        if self.spoiled == 0 && self.open.values().any(|capture| capture.invalid) {
            self.spoiled = stack;
        }
        rule.map(|rule| (rule, self.begun))
    }

    fn of(&mut self, stream: StreamId) -> Option<&mut Capture> {
        self.open.get_mut(&self.streams.get(&stream)?.graph)
    }

    /// Where the stream stands in its capture, if it is in one.
    pub(super) fn point(&mut self, stream: StreamId, driver: &Driver) -> Outcome<Option<CapturePoint>> {
        if self.open.is_empty() {
            return Ok(None);
        }
        if let Some(other) = self.linked_to(stream, driver) {
            self.invalidate(other, Error::CaptureImplicit)?;
        }
        require(self.of(stream).is_none_or(|capture| !capture.invalid), Error::CaptureInvalidated)?;
        Ok(self.streams.get(&stream).cloned())
    }

    /// For the legacy stream: a blocking stream that is being captured, and so would have to wait for it.
    fn linked_to(&self, stream: StreamId, driver: &Driver) -> Option<StreamId> {
        let legacy = Some(driver.stream(stream)).filter(|stream| stream.kind == StreamKind::Legacy)?;
        self.streams.keys().copied().find(|&other| {
            let other = driver.stream(other);
            other.device == legacy.device && other.kind != StreamKind::NonBlocking
        })
    }

    /// The stream waits for an event that was recorded in a capture.
    pub(super) fn join(&mut self, stream: StreamId, mut point: CapturePoint, driver: &Driver) -> Outcome {
        require(self.open.contains_key(&point.graph), Error::InvalidValue)?;
        require(driver.stream(stream).kind != StreamKind::Legacy, Error::CaptureImplicit)?;
        if let Some(own) = self.point(stream, driver)? {
            if own.graph != point.graph {
                return self.invalidate(stream, Error::CaptureMerge);
            }
            point.last_nodes.retain(|node| !own.last_nodes.contains(node));
            point.last_nodes.splice(0..0, own.last_nodes);
        }
        self.streams.insert(stream, point);
        Ok(())
    }

    /// Fails with `error` and spoils the stream's capture, if it is in one.
    pub(super) fn invalidate(&mut self, stream: StreamId, error: Error) -> Outcome {
        let Some(capture) = self.of(stream) else { return Ok(()) };
        capture.invalid = true;
        Err(error)
    }

    pub(super) fn use_event(&mut self, point: &CapturePoint) -> Error {
        let Some(capture) = self.open.get_mut(&point.graph) else { return Error::InvalidValue };
        capture.invalid = true;
        Error::CapturedEvent
    }

    pub(super) fn forbid_in(&mut self, stream: StreamId, driver: &Driver) -> Outcome {
        self.point(stream, driver)?;
        self.invalidate(stream, Error::CaptureUnsupported)
    }

    pub(super) fn forbid_on_device(&mut self, device: u32, driver: &Driver) -> Outcome {
        let mut streams = self.streams.keys().copied();
        let stream = streams.find(|&stream| driver.stream(stream).device == device);
        stream.map_or(Ok(()), |stream| self.invalidate(stream, Error::CaptureUnsupported))
    }

    pub(super) fn forbid_unless_relaxed(&mut self, call: &Call) -> Outcome {
        let own_mode = self.thread_modes.get(&call.key).copied().unwrap_or(GLOBAL);
        let forbids = |capture: &&Capture| {
            let is_own = capture.mode != RELAXED && capture.thread == call.key;
            own_mode != RELAXED && (is_own || own_mode == GLOBAL && capture.mode == GLOBAL)
        };
        let stream = self.open.values().find(forbids).map(|capture| capture.origin);
        stream.map_or(Ok(()), |stream| self.invalidate(stream, Error::CaptureUnsupported))
    }
}

impl Cuda {
    /// Makes the command a node if the stream is being captured, and says whether it is.
    pub fn capture(
        &mut self,
        stream: StreamId,
        command: &Command,
        call: &Call,
        driver: &Driver,
    ) -> Outcome<bool> {
        let Some(CapturePoint { graph, last_nodes }) = self.captures.point(stream, driver)? else {
            return Ok(false);
        };
        let node = self.graphs.add_node(graph, command.clone(), last_nodes, call.stack)?;
        self.captures.streams.insert(stream, CapturePoint { graph, last_nodes: vec![node] });
        Ok(true)
    }
}

/// The call has issued this operation to a stream that is not being captured.
pub(crate) fn check_for_escape(machine: &mut Machine, call: &Call, operation: OperationId) {
    let is_capturing = machine.cuda.captures.open.values().any(|capture| capture.thread == call.key);
    if is_capturing && machine.driver.operation(operation).engine.is_some() {
        let begun = machine.recorder.locations(&[machine.cuda.captures.begun]).into_iter().next();
        machine.recorder.report(
            Fact::EscapedCapture { operation, begun },
            0,
            Some(operation),
            &machine.driver,
        );
    }
}

/// The graph's handle serves as the capture's id too.
fn describe(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    require(machine.cuda.captures.linked_to(stream, &machine.driver).is_none(), Error::CaptureImplicit)?;
    let status = machine.cuda.captures.of(stream).map_or(0, |capture| 1 + i32::from(capture.invalid));
    machine.write_int(call.word(1), status)?;
    let Some(CapturePoint { graph, last_nodes }) = machine.cuda.captures.streams.get(&stream).cloned() else {
        return Ok(());
    };
    let mut list = 0;
    if call.word(4) != 0 {
        let nodes = machine.cuda.graphs.graph(graph)?;
        let handles = Vec::from_iter(last_nodes.iter().flat_map(|&node| nodes[node].handle.to_le_bytes()));
        let allocated =
            machine.memory.allocate(handles.len() as u64, Space::Pageable, "a capture's last nodes");
        list = allocated.ok_or(Error::MemoryAllocation)?;
        machine.write_bytes(list, &handles)?;
    }
    let answers = (2..).map(|index| call.word(index)).zip([graph, graph, list, last_nodes.len() as u64]);
    answers.filter(|&(to, _)| to != 0).try_for_each(|(to, answer)| machine.write_word(to, answer))
}

fn update_dependencies(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    let mut point = machine.cuda.captures.point(stream, &machine.driver)?.ok_or(Error::IllegalState)?;
    let given = read_nodes(machine, point.graph, call.word(1), call.word(2))?;
    point.last_nodes.retain(|node| call.unsigned(3) != SET_DEPENDENCIES && !given.contains(node));
    point.last_nodes.extend(given);
    machine.cuda.captures.streams.insert(stream, point);
    Ok(())
}

/// Captures into a new graph, unless `start` names a place in one.
fn begin(machine: &mut Machine, call: &Call, start: Option<CapturePoint>, mode: u32) -> Outcome {
    let origin = stream_of(machine, call, call.word(0))?;
    require(mode <= RELAXED, Error::InvalidValue)?;
    require(machine.driver.stream(origin).kind != StreamKind::Legacy, Error::CaptureUnsupported)?;
    require(!machine.cuda.captures.streams.contains_key(&origin), Error::IllegalState)?;
    let graphs = &mut machine.cuda.graphs.graphs;
    let start =
        start.unwrap_or_else(|| CapturePoint { graph: graphs.add(Vec::new()), last_nodes: Vec::new() });
    let capture = Capture {
        origin,
        thread: call.key,
        mode,
        invalid: false,
        earlier_nodes: graphs.get(start.graph)?.len(),
    };
    machine.cuda.captures.begun = call.stack;
    machine.cuda.captures.spoiled = 0;
    machine.cuda.captures.open.insert(start.graph, capture);
    machine.cuda.captures.streams.insert(origin, start);
    Ok(())
}

fn end(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(0))?;
    // A capture into a given graph needs no place for the result.
    let give = |machine: &mut Machine, graph| {
        if call.word(1) == 0 { Ok(()) } else { machine.write_word(call.word(1), graph) }
    };
    give(machine, 0)?;
    let captures = &mut machine.cuda.captures;
    let CapturePoint { graph, last_nodes } =
        captures.streams.get(&stream).cloned().ok_or(Error::IllegalState)?;
    let &mut Capture { origin, thread, mode, invalid, earlier_nodes } =
        captures.of(stream).ok_or(Error::IllegalState)?;
    if origin != stream {
        return machine.cuda.captures.invalidate(stream, Error::CaptureUnmatched);
    }
    require(mode == RELAXED || thread == call.key, Error::CaptureWrongThread)?;
    captures.open.remove(&graph);
    captures.streams.retain(|_, point| point.graph != graph);
    require(!invalid, Error::CaptureInvalidated)?;

    // A captured node only follows earlier ones, so one backward pass finds all that were joined.
    let nodes = machine.cuda.graphs.graphs.get(graph)?;
    let mut joined = vec![false; nodes.len()];
    last_nodes.iter().for_each(|&node| joined[node] = true);
    for (index, node) in nodes.iter().enumerate().skip(earlier_nodes).rev() {
        if !joined[index] {
            let stack = node.stack;
            return Err(machine.cuda.refuse(Error::CaptureUnjoined, Rule::ForkNotJoined, stack));
        }
        node.after.iter().for_each(|&earlier| joined[earlier] = true);
    }
    give(machine, graph)
}
