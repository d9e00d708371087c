//! What takes part in a run, whatever the size of the stage: GPUs, engines, queues and lanes.

use crate::{
    steps::Steps,
    timeline::{self, Grouping, Summary, Track, Window, words},
};
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_model::{
    Cause, Direction, Engine, EngineKind, Operation, OperationId, OperationKind, PeerLink, Settings,
    StreamId, Trace,
};

/// Further GPUs have no card, and their tokens go straight to the timeline.
const MOST_GPUS: usize = 4;
/// With more hardware queues than this on a GPU, its streams make the clearer picture.
const MOST_HARDWARE_QUEUES: usize = 5;

/// What the stage shows of the machine that a trace does not hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hardware {
    pub name: String,
    pub sms: u32,
    pub peer_link: PeerLink,
}

impl Hardware {
    pub fn new(settings: &Settings) -> Self {
        let (name, sms) = settings.profile().map_or(("GPU".into(), 1), |it| (words::gpu(&it), it.sms));
        Self { name, sms, peer_link: settings.peer_link }
    }
}

/// Where operations wait. A token is in one place at a time, so it is shown in its hardware queue
/// where streams share those, which is how one blocks another, and otherwise in its stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queue {
    Hardware { engine: EngineKind, priority: i32, number: u32 },
    Stream(StreamId),
}

pub struct Gpu {
    pub device: u32,
    pub engines: Vec<EngineKind>,
    /// Each with the number of operations that pass through it.
    pub queues: Vec<(Queue, usize)>,
}

pub struct Cast {
    pub gpus: Vec<Gpu>,
    pub gpus_left_out: usize,
    /// For each operation: its GPU in `gpus`, and its queue among that GPU's.
    pub queue_of: Vec<Option<(usize, usize)>>,
    /// For each operation: the one of [`Steps::calls`] that issued it.
    pub call_of: Vec<usize>,
    pub calls: usize,
    pub hues: Vec<usize>,
    pub timeline: timeline::Layout,
    /// The timeline's lanes of engines that work, as indices.
    pub lanes: Vec<(usize, Engine)>,
    pub window: Window,
    pub has_peer_copies: bool,
    /// The GPUs and directions in which copies are staged.
    pub staged: Vec<(u32, Direction)>,
}

impl Cast {
    pub fn new(trace: &Trace, steps: &Steps) -> Self {
        let devices: BTreeSet<u32> = shown(trace).map(|(_, operation)| device_of(trace, operation)).collect();
        let mut queue_of = vec![None; trace.operations.len()];
        let mut gpus = Vec::new();
        for (index, &device) in devices.iter().take(MOST_GPUS).enumerate() {
            let queues = queues(trace, device);
            for (row, members) in queues.values().enumerate() {
                members.iter().for_each(|&id| queue_of[id as usize] = Some((index, row)));
            }
            let is_own = |it: &&Engine| it.device == device && it.kind != EngineKind::HostFunctions;
            gpus.push(Gpu {
                device,
                engines: trace.engines.iter().filter(is_own).map(|engine| engine.kind).collect(),
                queues: queues.into_iter().map(|(queue, members)| (queue, members.len())).collect(),
            });
        }
        let mut call_of = vec![0; trace.operations.len()];
        for (index, call) in steps.calls.iter().enumerate() {
            trace.host[call.span as usize].issued.iter().for_each(|&id| call_of[id as usize] = index);
        }
        let timeline = timeline::Layout::new(trace, Grouping::Engines);
        let working = timeline.lanes.iter().enumerate().filter_map(|(index, lane)| match lane.track {
            Some(Track::Engine(engine)) if !lane.rows[0].0.is_empty() => Some((index, engine)),
            _ => None,
        });
        Self {
            gpus,
            gpus_left_out: devices.len().saturating_sub(MOST_GPUS),
            queue_of,
            call_of,
            calls: steps.calls.len(),
            hues: timeline::hues(trace),
            lanes: working.collect(),
            timeline,
            window: Summary::new(trace).work,
            has_peer_copies: trace.operations.iter().any(is_peer_copy),
            staged: staged(trace),
        }
    }

    pub fn gpu_index(&self, device: u32) -> Option<usize> {
        self.gpus.iter().position(|gpu| gpu.device == device)
    }

    pub fn has_host_functions(&self) -> bool {
        self.lanes.iter().any(|(_, engine)| engine.kind == EngineKind::HostFunctions)
    }
}

/// The operations that have tokens.
pub fn shown(trace: &Trace) -> impl Iterator<Item = (OperationId, &Operation)> {
    (0..).zip(&trace.operations).filter(|(_, operation)| operation.kind != OperationKind::Marker)
}

fn is_peer_copy(operation: &Operation) -> bool {
    matches!(operation.kind, OperationKind::Copy { direction: Direction::Peer { .. }, .. })
}

fn staged(trace: &Trace) -> Vec<(u32, Direction)> {
    let mut staged = Vec::new();
    for operation in &trace.operations {
        if let OperationKind::Copy { direction, pageable: true, .. } = operation.kind
            && !staged.contains(&(device_of(trace, operation), direction))
        {
            staged.push((device_of(trace, operation), direction));
        }
    }
    staged
}

fn gpu_engine(operation: &Operation) -> Option<Engine> {
    operation.engine.filter(|engine| engine.kind != EngineKind::HostFunctions)
}

pub fn device_of(trace: &Trace, operation: &Operation) -> u32 {
    gpu_engine(operation).map_or(trace.streams[operation.stream as usize].device, |engine| engine.device)
}

fn queues(trace: &Trace, device: u32) -> BTreeMap<Queue, Vec<OperationId>> {
    let own = || shown(trace).filter(|(_, operation)| device_of(trace, operation) == device);
    let hardware_queue = |operation: &Operation| {
        let engine = gpu_engine(operation)?.kind;
        // Kernels of different priority never share a queue.
        let priority = trace.streams[operation.stream as usize].priority;
        let priority = if engine == EngineKind::Compute { priority } else { 0 };
        Some(Queue::Hardware { engine, priority, number: operation.queue })
    };
    let mut latest = BTreeMap::<Queue, &Operation>::new();
    let mut streams_meet = false;
    for (queue, operation) in own().filter_map(|(_, it)| Some((hardware_queue(it)?, it))) {
        let meets = |ahead: &Operation| {
            ahead.stream != operation.stream && ahead.ended.is_none_or(|end| operation.issued < end)
        };
        streams_meet |= latest.insert(queue, operation).is_some_and(meets);
    }
    // Records and waits have no hardware queue. Away from the work that they hold, they are hard to follow.
    let has_gates = own().any(|(_, it)| matches!(it.kind, OperationKind::Wait { .. }));
    let is_blocked = own().flat_map(|(_, it)| &it.waits).any(|wait| wait.cause == Cause::QueueHead);
    let is_shared = streams_meet && latest.len() <= MOST_HARDWARE_QUEUES && (is_blocked || !has_gates);
    let mut queues = BTreeMap::<Queue, Vec<OperationId>>::new();
    for (id, operation) in own() {
        let queue = hardware_queue(operation).filter(|_| is_shared);
        queues.entry(queue.unwrap_or(Queue::Stream(operation.stream))).or_default().push(id);
    }
    queues
}
