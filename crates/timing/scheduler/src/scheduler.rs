//! The scheduler's state, its clock, and the life of an operation from ready to ended.

use crate::device::Device;
use crate::nesting::Nesting;
use crate::streams::Streams;
use crate::turns::Turns;
use crate::{Config, Notice, Work};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use streamlanes_model::{
    BufferRange, Cause, Engine, EngineKind, Operation, OperationId, Stream, StreamId, Time,
};

pub struct Scheduler {
    pub(crate) config: Config,
    pub(crate) now: Time,
    pub(crate) streams: Streams,
    pub(crate) devices: Vec<Device>,
    /// What goes into the trace, and beside it what is needed only while scheduling.
    pub(crate) operations: Vec<Operation>,
    pub(crate) pending: Vec<Pending>,
    timers: BinaryHeap<Reverse<(Time, Timer)>>,
    pub(crate) notices: VecDeque<Notice>,
    /// Operations whose last obstacle has just gone. A list, since a chain of them can be long.
    pub(crate) freed: VecDeque<OperationId>,
    /// Host functions of all streams share one thread; the first here is running or about to.
    pub(crate) host_functions: VecDeque<OperationId>,
    pub(crate) turns: Option<Turns>,
    pub(crate) nesting: Nesting,
}

pub(crate) struct Pending {
    pub work: Work,
    pub device: u32,
    pub latency: Time,
    pub earliest: Time,
    /// Promised operations that have not ended.
    pub promises: u32,
    /// Those, and everything else that must happen before it is free to start.
    pub obstacles: u32,
    pub dependants: Vec<(OperationId, Cause)>,
    /// What has held it since its last recorded wait, once it is free of obstacles.
    pub held: Option<(Cause, Option<OperationId>)>,
}

/// Ends sort before arrivals, so that one instant's freed resources are all seen together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    BlocksEnd {
        device: u32,
        group: usize,
    },
    FillEnds(OperationId),
    /// A measured kernel lets the next one in.
    MakesRoom {
        device: u32,
    },
    Triggers(OperationId),
    Arrives(OperationId),
}

impl Scheduler {
    pub fn new(config: Config) -> Self {
        Self {
            streams: Streams::new(config.gpus),
            devices: (0..config.gpus).map(|_| Device::new(&config.profile)).collect(),
            config,
            now: 0,
            operations: Vec::new(),
            pending: Vec::new(),
            timers: BinaryHeap::new(),
            notices: VecDeque::new(),
            freed: VecDeque::new(),
            host_functions: VecDeque::new(),
            turns: None,
            nesting: Nesting::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn operation(&self, id: OperationId) -> &Operation {
        &self.operations[id as usize]
    }

    pub fn operation_count(&self) -> usize {
        self.operations.len()
    }

    pub fn has_ended(&self, id: OperationId) -> bool {
        self.operation(id).ended.is_some()
    }

    pub fn create_stream(&mut self, stream: Stream) -> StreamId {
        self.streams.create(stream)
    }

    pub fn stream(&self, id: StreamId) -> &Stream {
        &self.streams.all[id as usize].description
    }

    pub fn streams(&self) -> Vec<Stream> {
        self.streams.all.iter().map(|stream| stream.description.clone()).collect()
    }

    pub fn rename_stream(&mut self, id: StreamId, name: String) {
        self.streams.all[id as usize].description.name = name;
    }

    /// Replaces what the trace says that the operation touches.
    pub fn set_accesses(&mut self, id: OperationId, reads: Vec<BufferRange>, writes: Vec<BufferRange>) {
        let operation = &mut self.operations[id as usize];
        operation.reads = reads;
        operation.writes = writes;
    }

    /// The operations whose ends make this stream idle.
    pub fn stream_frontier(&self, id: StreamId) -> Vec<OperationId> {
        self.streams.frontier(id)
    }

    /// The last operation of each stream of the device, leaving out those issued before `since`.
    pub fn device_frontier(&self, device: u32, since: OperationId) -> Vec<OperationId> {
        self.streams.device_frontier(device, since)
    }

    /// The operation whose end would make room in the stream's launch queue, if that is full.
    pub fn launch_queue_full(&self, id: StreamId) -> Option<OperationId> {
        let queued = &self.streams.all[id as usize].queued;
        queued.front().copied().filter(|_| queued.len() >= self.config.profile.launch_queue as usize)
    }

    /// As `CUDA_DEVICE_MAX_CONNECTIONS`. Hardware without Hyper-Q ignores it.
    pub fn set_connections(&mut self, count: u32) {
        if self.config.profile.hardware_queues > 0 {
            self.config.profile.hardware_queues = count.clamp(1, 32);
        }
    }

    pub fn engines(&self) -> Vec<Engine> {
        let kinds: &[EngineKind] = match self.config.profile.copy_engines {
            0 | 1 => &[EngineKind::Copy, EngineKind::Compute],
            _ => &[EngineKind::Upload, EngineKind::Compute, EngineKind::Download],
        };
        let of_device = |device| kinds.iter().map(move |&kind| Engine { device, kind });
        let mut engines: Vec<Engine> = (0..self.config.gpus).flat_map(of_device).collect();
        if self.pending.iter().any(|pending| pending.work == Work::HostFunction) {
            engines.push(Engine { device: 0, kind: EngineKind::HostFunctions });
        }
        engines
    }

    pub fn next_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// When something next happens by itself.
    pub fn next_time(&self) -> Option<Time> {
        let timer = self.timers.peek().map(|Reverse((time, _))| *time);
        self.devices.iter().filter_map(|device| device.copies.next_end()).chain(timer).min()
    }

    /// Whether anything is due but the ends of blocks.
    pub fn is_due_beyond_blocks(&self) -> bool {
        let of_blocks: usize = self.devices.iter().map(|device| device.compute.ending_groups()).sum();
        self.timers.len() > of_blocks || self.devices.iter().any(|device| device.copies.next_end().is_some())
    }

    /// Moves to `time`, which must not be past [`Self::next_time`], and does what is due then.
    pub fn advance(&mut self, time: Time) {
        self.now = self.now.max(time);
        for device in 0..self.devices.len() {
            while let Some(copy) = self.devices[device].copies.take_ended(self.now) {
                self.end(copy);
            }
        }
        while let Some(&Reverse((due, timer))) = self.timers.peek()
            && due <= self.now
        {
            self.timers.pop();
            match timer {
                Timer::BlocksEnd { device, group } => self.release_blocks(device, group),
                Timer::FillEnds(id) => self.retire_kernel(id),
                Timer::MakesRoom { device } => self.devices[device as usize].filled_by = None,
                Timer::Triggers(id) => self.let_follower_start(id),
                Timer::Arrives(id) => self.arrive(id),
            }
        }
        self.settle();
    }

    pub fn finish_host_function(&mut self, id: OperationId) {
        self.host_functions.retain(|&other| other != id);
        self.end(id);
        self.settle();
    }

    pub(crate) fn set_timer(&mut self, time: Time, timer: Timer) {
        self.timers.push(Reverse((time, timer)));
    }

    /// Starts everything that can start now.
    pub(crate) fn settle(&mut self) {
        while let Some(id) = self.freed.pop_front() {
            if self.holds_for_turn(id) {
                continue;
            }
            let pending = &self.pending[id as usize];
            match (pending.work, pending.latency.max(pending.earliest.saturating_sub(self.now))) {
                (Work::Nothing, _) => {
                    self.start(id);
                    self.end(id);
                }
                (_, 0) => self.arrive(id),
                (_, latency) => {
                    self.hold(id, Cause::Latency, None);
                    self.set_timer(self.now + latency, Timer::Arrives(id));
                }
            }
        }
        self.dispatch();
    }

    pub(crate) fn start(&mut self, id: OperationId) {
        self.close_wait(id);
        self.operations[id as usize].started = Some(self.now);
    }

    pub(crate) fn end(&mut self, id: OperationId) {
        if self.defers_end(id) {
            return;
        }
        let operation = &mut self.operations[id as usize];
        operation.ended = Some(self.now);
        let stream = operation.stream;
        self.streams.retire(stream);
        self.notices.push_back(Notice::Ended(id));
        for (dependant, cause) in std::mem::take(&mut self.pending[id as usize].dependants) {
            self.remove_obstacle(dependant, cause, Some(id));
        }
        self.end_nested(id);
    }

    pub(crate) fn remove_obstacle(&mut self, id: OperationId, cause: Cause, on: Option<OperationId>) {
        self.record_wait(id, cause, on);
        let pending = &mut self.pending[id as usize];
        if let Cause::Promise(_) = cause {
            pending.promises -= 1;
            if pending.promises == 0 {
                self.operations[id as usize].ready = Some(self.now);
            }
        }
        pending.obstacles -= 1;
        if pending.obstacles == 0 {
            self.freed.push_back(id);
        }
    }
}
