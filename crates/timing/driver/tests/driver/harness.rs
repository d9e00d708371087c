//! One host thread that feeds a driver call by call, on a GPU with round figures.

use streamlanes_driver::{ActiveCall, Driver, Hardware, NOT_READY, Notice};
use streamlanes_model::workload::{
    BlockRun, BlockShape, Call, Chain, Command, Counts, Kernel, Latency, Request, Scope, Work,
};
use streamlanes_model::{
    Awaited, CallKind, Direction, HostSpan, MemoryKind, OperationId, Profile, Settings, Stream, StreamId,
    StreamKind, Time,
};

/// Streams 1 and 2 are blocking.
pub const LEGACY: StreamId = 0;
pub const NON_BLOCKING: StreamId = 3;

/// What a launch or a copy costs the host; a record or a synchronize; and a query of a stream.
pub const CALL: Time = 7_000;
pub const LIGHT_CALL: Time = CALL / 5;
pub const QUERY: Time = CALL / 14;
/// From being free to start to starting, and from the end of a wait to the return.
pub const START: Time = 2_000;
pub const WAKE: Time = START;
pub const COPY_LATENCY: Time = 300;
pub const STAGING_BYTES: u64 = 100_000;
/// The length of every kernel, and the end of one that is launched first.
pub const KERNEL: Time = 1_000_000;
pub const KERNEL_END: Time = CALL + START + KERNEL;

/// The link moves 10 bytes in a nanosecond, and the host stages 5.
pub fn profile() -> Profile {
    Profile {
        call_cost: CALL,
        start_latency: START,
        copy_latency: COPY_LATENCY,
        upload_speed: 10.0,
        download_speed: 10.0,
        staging_upload_speed: 5.0,
        staging_download_speed: 5.0,
        staging_bytes: STAGING_BYTES,
        ..Profile::built_in("h100").unwrap()
    }
}

pub fn copy(from: MemoryKind, to: MemoryKind, bytes: u64) -> Work {
    let is_on_gpu = |memory| matches!(memory, MemoryKind::Device | MemoryKind::Managed);
    let direction = match (is_on_gpu(from), is_on_gpu(to)) {
        (false, true) => Direction::Upload,
        (true, false) => Direction::Download,
        (true, true) => Direction::WithinDevice,
        (false, false) => Direction::WithinHost,
    };
    Work::Copy { direction, bytes, from, to }
}

pub struct Host {
    pub driver: Driver,
}

impl Host {
    pub fn new() -> Self {
        Self::on(profile(), &Settings::default())
    }

    pub fn on(profile: Profile, settings: &Settings) -> Self {
        let mut driver = Driver::new(Hardware::new(profile, settings), 1, settings.ideal_units);
        driver.add_thread("main".into());
        for kind in [StreamKind::Legacy, StreamKind::Blocking, StreamKind::Blocking, StreamKind::NonBlocking]
        {
            driver.create_stream(Stream { name: String::new(), device: 0, kind, priority: 0 });
        }
        Self { driver }
    }

    /// With a kernel in this stream, as operation 0. The next call starts at `CALL`.
    pub fn with_kernel_in(stream: StreamId) -> Self {
        let mut host = Self::new();
        host.launch(stream);
        host
    }

    pub fn launch(&mut self, stream: StreamId) -> HostSpan {
        let kernel = Kernel {
            grid: [1; 3],
            block: [32, 1, 1],
            shape: BlockShape { threads: 32, ..BlockShape::default() },
            cooperative: false,
            runs: vec![BlockRun {
                blocks: 0..1,
                counts: Counts::default(),
                latency: Latency::Chain(Chain::default()),
            }],
            waits: None,
        };
        let command =
            Command { length: Some(KERNEL), ..Command::new(Work::Kernel(kernel), stream, 0, String::new()) };
        self.call(CallKind::Launch, |driver, call| {
            driver.issue(call, command);
        })
    }

    pub fn issue(&mut self, kind: CallKind, stream: StreamId, work: Work) -> HostSpan {
        self.call(kind, |driver, call| {
            driver.issue(call, Command::new(work, stream, 0, String::new()));
        })
    }

    pub fn request(&mut self, kind: CallKind, request: Request) -> HostSpan {
        self.call(kind, |driver, call| driver.request(call, request))
    }

    pub fn synchronize(&mut self, scope: Scope) -> HostSpan {
        self.request(CallKind::Synchronize(awaited(&scope)), Request::Synchronize(scope))
    }

    pub fn query(&mut self, scope: Scope) -> HostSpan {
        self.request(CallKind::Query(awaited(&scope)), Request::Query(scope))
    }

    /// Takes a call through its whole life, and gives its span of the trace.
    fn call(&mut self, kind: CallKind, requests: impl FnOnce(&mut Driver, &mut ActiveCall)) -> HostSpan {
        let (mut call, time) = self.driver.begin_call(0, Call::new("call", kind, 0), true);
        self.run_until(time);
        requests(&mut self.driver, &mut call);
        let mut is_blocked = self.driver.blocks(&mut call, false);
        while is_blocked {
            self.settle_blocks();
            self.driver.advance(self.driver.scheduler().next_time().expect("the call never returns"));
            is_blocked = !self.settle_blocks().into_iter().any(|id| self.driver.releases(&mut call, id));
        }
        let time = self.driver.return_time(&mut call);
        self.run_until(time);
        let status = if kind.is_query() && !call.is_answered() { NOT_READY } else { 0 };
        self.driver.end_call(&mut call, status);
        self.driver.trace().host.pop().unwrap()
    }

    /// Answers the driver's notices, and gives the operations that have ended.
    fn settle_blocks(&mut self) -> Vec<OperationId> {
        let mut ended = Vec::new();
        while let Some(notice) = self.driver.next_notice() {
            match notice {
                Notice::Blocks(id, _) => assert_eq!(self.driver.settle_blocks(id), None),
                Notice::Ended(id) => ended.push(id),
                Notice::HostFunction(_) | Notice::Held(_) => unreachable!(),
            }
        }
        ended
    }

    pub fn run_until(&mut self, end: Time) {
        self.settle_blocks();
        while let Some(time) = self.driver.scheduler().next_time().filter(|&time| time <= end) {
            self.driver.advance(time);
            self.settle_blocks();
        }
        self.driver.advance(end);
    }

    /// Lets all work end, and gives this operation's start and end.
    pub fn times(&mut self, id: OperationId) -> (Time, Time) {
        self.run_until(self.driver.now() + 10 * KERNEL);
        let operation = self.driver.operation(id);
        (operation.started.expect("it never started"), operation.ended.expect("it never ended"))
    }
}

fn awaited(scope: &Scope) -> Awaited {
    match scope {
        Scope::Device(_) => Awaited::Device,
        Scope::Stream(_) => Awaited::Stream,
        Scope::Commands(_) => Awaited::Event,
    }
}
