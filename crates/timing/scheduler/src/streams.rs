//! What CUDA promises about order: streams, and the legacy default stream.

use std::collections::{BTreeSet, VecDeque};
use streamlanes_model::{Dependency, OperationId, Promise, Stream, StreamId, StreamKind};

pub(crate) struct Streams {
    pub all: Vec<StreamState>,
    devices: Vec<DeviceStreams>,
}

pub(crate) struct StreamState {
    pub description: Stream,
    pub last: Option<OperationId>,
    /// Issued and not ended.
    pub queued: VecDeque<OperationId>,
    /// The hardware queue that it uses while it has work.
    pub connection: u32,
}

#[derive(Default)]
struct DeviceStreams {
    last_legacy: Option<OperationId>,
    /// The blocking streams that were given work since `last_legacy`.
    since_legacy: Vec<StreamId>,
    /// The last operation of each stream.
    lasts: BTreeSet<OperationId>,
    /// How many busy streams use each hardware queue.
    connections: [u32; 32],
}

impl Streams {
    pub fn new(gpus: u32) -> Self {
        Self { all: Vec::new(), devices: (0..gpus).map(|_| DeviceStreams::default()).collect() }
    }

    pub fn create(&mut self, description: Stream) -> StreamId {
        self.all.push(StreamState { description, last: None, queued: VecDeque::new(), connection: 0 });
        self.all.len() as StreamId - 1
    }

    /// Appends an operation and gives what it must follow. A stream that was idle takes the least
    /// used of the `connections` hardware queues.
    pub fn append(&mut self, stream: StreamId, id: OperationId, connections: u32) -> Vec<Dependency> {
        let state = &self.all[stream as usize];
        let previous = state.last;
        let kind = state.description.kind;
        let device = &mut self.devices[state.description.device as usize];
        let default_stream = |on| Dependency { on, reason: Promise::DefaultStream };
        let mut after = Vec::from_iter(previous.map(|on| Dependency { on, reason: Promise::StreamOrder }));
        match kind {
            StreamKind::Legacy => {
                let lasts = device.since_legacy.drain(..).filter_map(|other| self.all[other as usize].last);
                after.extend(lasts.map(default_stream));
                device.last_legacy = Some(id);
            }
            // Only the first operation after the legacy stream's needs the edge; stream order does the rest.
            StreamKind::Blocking | StreamKind::PerThread if previous <= device.last_legacy => {
                after.extend(device.last_legacy.map(default_stream));
                device.since_legacy.push(stream);
            }
            _ => {}
        }
        if let Some(previous) = previous {
            device.lasts.remove(&previous);
        }
        device.lasts.insert(id);

        let state = &mut self.all[stream as usize];
        if state.queued.is_empty() {
            let least_used = (0..connections).min_by_key(|&queue| device.connections[queue as usize]);
            state.connection = least_used.unwrap_or(0);
            device.connections[state.connection as usize] += 1;
        }
        state.last = Some(id);
        state.queued.push_back(id);
        after
    }

    /// The stream's oldest operation has ended.
    pub fn retire(&mut self, stream: StreamId) {
        let state = &mut self.all[stream as usize];
        state.queued.pop_front();
        if state.queued.is_empty() {
            self.devices[state.description.device as usize].connections[state.connection as usize] -= 1;
        }
    }

    pub fn frontier(&self, stream: StreamId) -> Vec<OperationId> {
        let state = &self.all[stream as usize];
        let mut frontier = Vec::from_iter(state.last);
        if state.description.kind == StreamKind::Legacy {
            let others = &self.devices[state.description.device as usize].since_legacy;
            frontier.extend(others.iter().filter_map(|&other| self.all[other as usize].last));
        }
        frontier
    }

    pub fn device_frontier(&self, device: u32, since: OperationId) -> Vec<OperationId> {
        self.devices[device as usize].lasts.range(since..).copied().collect()
    }
}
