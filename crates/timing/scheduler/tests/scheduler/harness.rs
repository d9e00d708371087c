//! A small GPU on which work lasts as long as a test says.

use streamlanes_cost::BlockCost;
use streamlanes_model::workload::BlockShape;
use streamlanes_model::{
    Cause, Dependency, Direction, Operation, OperationId, OperationKind, Profile, Promise, Resource, Stream,
    StreamId, StreamKind, Time, Wait,
};
use streamlanes_scheduler::{Config, Notice, Request, Scheduler, Work};

/// Streams 1 to 4 exist too, and are blocking.
pub const LEGACY: StreamId = 0;

pub const STREAM_ORDER: Cause = Cause::Promise(Promise::StreamOrder);
pub const DEFAULT_STREAM: Cause = Cause::Promise(Promise::DefaultStream);
pub const EVENT: Cause = Cause::Promise(Promise::Event);
pub const NO_THREADS: Cause = Cause::NoRoom(Resource::Threads);

/// It states every figure that the scheduler reads, so that no calibration moves a test.
pub fn profile() -> Profile {
    Profile {
        copy_engines: 2,
        duplex: 1.0,
        hardware_queues: 8,
        resident_kernels: 16,
        delayed_signal: false,
        launch_queue: 1000,
        sms: 2,
        threads_per_sm: 2048,
        blocks_per_sm: 8,
        registers_per_sm: 65_536,
        shared_per_sm: 65_536,
        shared_reserved: 0,
        ..Profile::built_in("h100").unwrap()
    }
}

#[derive(Clone, Debug)]
pub struct Task {
    pub work: Work,
    pub kind: OperationKind,
    /// Of each block, or of a host function.
    pub length: Time,
    pub latency: Time,
    pub after: Vec<Dependency>,
}

fn task(work: Work, kind: OperationKind, length: Time) -> Task {
    Task { work, kind, length, latency: 0, after: Vec::new() }
}

fn copy(direction: Direction, length: Time) -> Task {
    let work = Work::Transfer { upload: direction == Direction::Upload, length, over_pcie: true };
    task(work, OperationKind::Copy { direction, bytes: 1, pageable: false }, length)
}

pub fn upload(length: Time) -> Task {
    copy(Direction::Upload, length)
}

pub fn download(length: Time) -> Task {
    copy(Direction::Download, length)
}

pub fn memset(length: Time, needs_sm: bool) -> Task {
    task(Work::Fill { length, needs_sm }, OperationKind::Memset { bytes: 1 }, length)
}

pub fn host_function(length: Time) -> Task {
    task(Work::HostFunction, OperationKind::HostFunction, length)
}

pub fn record() -> Task {
    task(Work::Nothing, OperationKind::Record { event: 0 }, 0)
}

pub fn wait_for(record: OperationId) -> Task {
    let kind = OperationKind::Wait { event: 0, record: Some(record) };
    Task { after: vec![Dependency { on: record, reason: Promise::Event }], ..task(Work::Nothing, kind, 0) }
}

pub fn threads(threads: u32) -> BlockShape {
    BlockShape { threads, ..BlockShape::default() }
}

pub fn grid(blocks: u32, shape: BlockShape, length: Time) -> Task {
    let kind = OperationKind::Kernel {
        grid: [blocks, 1, 1],
        block: [shape.threads, 1, 1],
        shared_bytes: shape.shared_bytes,
        waves: Vec::new(),
        account: None,
    };
    task(Work::Kernel { blocks: blocks.into(), shape, together: false }, kind, length)
}

/// One warp, which leaves room for others.
pub fn kernel(length: Time) -> Task {
    grid(1, threads(32), length)
}

/// Each block takes a quarter of the GPU's threads.
pub fn quarters(blocks: u32, length: Time) -> Task {
    grid(blocks, threads(1024), length)
}

pub fn held(from: Time, to: Time, cause: Cause, on: OperationId) -> Wait {
    Wait { from, to, cause, on: Some(on) }
}

pub struct Gpu {
    pub scheduler: Scheduler,
    lengths: Vec<Time>,
    /// The one that is running, and when it returns.
    host_function: Option<(OperationId, Time)>,
}

impl Gpu {
    pub fn new(profile: Profile) -> Self {
        Self::with_config(Config { profile, gpus: 1, wddm: false })
    }

    pub fn with_config(config: Config) -> Self {
        let mut gpu = Self { scheduler: Scheduler::new(config), lengths: Vec::new(), host_function: None };
        gpu.stream(StreamKind::Legacy, 0);
        for _ in 1..=4 {
            gpu.stream(StreamKind::Blocking, 0);
        }
        gpu
    }

    pub fn stream(&mut self, kind: StreamKind, priority: i32) -> StreamId {
        self.scheduler.create_stream(Stream { name: String::new(), device: 0, kind, priority })
    }

    pub fn issue(&mut self, stream: StreamId, task: Task) -> OperationId {
        self.lengths.push(task.length);
        self.scheduler.issue(Request {
            stream,
            device: 0,
            work: task.work,
            after: task.after,
            latency: task.latency,
            transit: 0,
            kind: task.kind,
            label: String::new(),
            thread: 0,
            stack: 0,
            reads: Vec::new(),
            writes: Vec::new(),
        })
    }

    /// Lets all work end.
    pub fn run(&mut self) {
        while let Some(time) = self.next_time() {
            self.advance(time);
        }
    }

    pub fn run_until(&mut self, end: Time) {
        while let Some(time) = self.next_time().filter(|&time| time <= end) {
            self.advance(time);
        }
        self.advance(end);
    }

    /// Answers the notices first, since the ends of blocks are not known before.
    fn next_time(&mut self) -> Option<Time> {
        let now = self.scheduler.now();
        while let Some(notice) = self.scheduler.next_notice() {
            match notice {
                Notice::Blocks(id, blocks) => {
                    let cost = BlockCost::until(now + self.lengths[id as usize]);
                    self.scheduler.finish_blocks(id, blocks, cost);
                }
                Notice::HostFunction(id) => self.host_function = Some((id, now + self.lengths[id as usize])),
                Notice::Held(_) | Notice::Ended(_) => {}
            }
        }
        self.host_function.map(|(_, end)| end).into_iter().chain(self.scheduler.next_time()).min()
    }

    fn advance(&mut self, time: Time) {
        self.scheduler.advance(time);
        if let Some((id, _)) = self.host_function.take_if(|(_, end)| *end == time) {
            self.scheduler.finish_host_function(id);
        }
    }

    pub fn operation(&self, id: OperationId) -> &Operation {
        self.scheduler.operation(id)
    }

    /// Its start and its end.
    #[track_caller]
    pub fn times(&self, id: OperationId) -> (Time, Time) {
        let operation = self.operation(id);
        (operation.started.expect("it never started"), operation.ended.expect("it never ended"))
    }

    /// Of all operations, in issue order.
    pub fn starts(&self) -> Vec<Time> {
        (0..self.lengths.len() as OperationId).map(|id| self.times(id).0).collect()
    }

    pub fn waits(&self, id: OperationId) -> &[Wait] {
        &self.operation(id).waits
    }

    /// The start, end and number of blocks of each.
    pub fn waves(&self, id: OperationId) -> Vec<(Time, Time, u32)> {
        let OperationKind::Kernel { waves, .. } = &self.operation(id).kind else { panic!("not a kernel") };
        waves.iter().map(|wave| (wave.start, wave.end, wave.blocks)).collect()
    }
}
