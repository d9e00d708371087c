//! The driver's state and its clock.

use crate::blocks::Grid;
use crate::host::Host;
use crate::recording::Recording;
use rustc_hash::FxHashMap;
use streamlanes_cost::Costs;
use streamlanes_model::workload::{Dependence, Environment, Work, Workload};
use streamlanes_model::{
    Buffer, BufferId, BufferRange, Operation, OperationId, PeerLink, Profile, Settings, Stream, StreamId,
    Time, Trace,
};
use streamlanes_scheduler::{Config, Notice, Scheduler};

/// Windows ends a kernel that holds the display's GPU for this long.
const WATCHDOG: Time = 2_000_000_000;

/// What a workload is timed on.
#[derive(Clone, Debug)]
pub struct Hardware {
    pub profile: Profile,
    pub peer_link: PeerLink,
    pub wddm: bool,
    /// Operations start when they are given their turn, and nothing waits longer than CUDA promises.
    pub takes_turns: bool,
}

impl Hardware {
    /// The `profile` is that of the settings, or one that takes its place.
    pub fn new(mut profile: Profile, settings: &Settings) -> Self {
        let of_schedule = settings.schedule.as_ref().map(|schedule| schedule.implicit_sync);
        profile.implicit_sync = of_schedule.or(settings.implicit_sync).unwrap_or(profile.implicit_sync);
        let takes_turns = settings.schedule.is_some();
        Self { profile, peer_link: settings.peer_link, wddm: settings.wddm && !takes_turns, takes_turns }
    }

    pub fn trips_watchdog(&self, kernel_length: Time) -> bool {
        self.wddm && kernel_length > WATCHDOG
    }

    /// Whether a kernel can fault pages in, and so share managed memory with the host.
    pub fn has_page_faults(&self) -> bool {
        self.profile.compute_capability >= (6, 0) && !self.wddm
    }
}

pub struct Driver {
    pub(crate) hardware: Hardware,
    pub(crate) costs: Costs,
    gpus: u32,
    pub(crate) environment: Environment,
    pub(crate) scheduler: Scheduler,
    pub(crate) host: Host,
    pub(crate) buffers: Vec<Buffer>,
    /// The kernels that have been issued and have not ended.
    pub(crate) grids: FxHashMap<OperationId, Grid>,
    /// The buffers that operations free when they end.
    pub(crate) frees: FxHashMap<OperationId, BufferId>,
    pub(crate) recording: Recording,
}

impl Driver {
    pub fn new(hardware: Hardware, gpus: u32, ideal_units: bool) -> Self {
        let costs = Costs::new(hardware.profile.clone(), hardware.peer_link, ideal_units);
        let mut profile = costs.profile().clone();
        if hardware.takes_turns {
            // The hardware must add no order of its own to what CUDA promises.
            profile.copy_engines = profile.copy_engines.max(1);
            profile.resident_kernels = u32::MAX;
            profile.launch_queue = u32::MAX;
            profile.delayed_signal = false;
        }
        let mut scheduler = Scheduler::new(Config { profile, gpus, wddm: hardware.wddm });
        if hardware.takes_turns {
            scheduler.take_turns();
        }
        Self {
            recording: Recording::new(!hardware.takes_turns),
            hardware,
            costs,
            gpus,
            environment: Environment::default(),
            scheduler,
            host: Host::default(),
            buffers: Vec::new(),
            grids: FxHashMap::default(),
            frees: FxHashMap::default(),
        }
    }

    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    pub fn profile(&self) -> &Profile {
        &self.hardware.profile
    }

    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    pub fn gpus(&self) -> u32 {
        self.gpus
    }

    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub fn now(&self) -> Time {
        self.scheduler.now()
    }

    pub fn operation(&self, id: OperationId) -> &Operation {
        self.scheduler.operation(id)
    }

    pub fn operation_count(&self) -> usize {
        self.scheduler.operation_count()
    }

    pub fn has_ended(&self, id: OperationId) -> bool {
        self.scheduler.has_ended(id)
    }

    /// Call it before any command is issued.
    pub fn set_environment(&mut self, environment: Environment) {
        self.environment = environment;
        if let Some(count) = environment.connections {
            self.scheduler.set_connections(count);
        }
    }

    /// The stream gets the nearest priority that the GPU has.
    pub fn create_stream(&mut self, stream: Stream) -> StreamId {
        self.recording.add_priority(stream.priority);
        let priority = stream.priority.clamp(self.profile().greatest_priority, 0);
        self.scheduler.create_stream(Stream { priority, ..stream })
    }

    pub fn stream(&self, id: StreamId) -> &Stream {
        self.scheduler.stream(id)
    }

    pub fn rename_stream(&mut self, id: StreamId, name: String) {
        self.scheduler.rename_stream(id, name);
    }

    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    pub fn buffer(&self, id: BufferId) -> &Buffer {
        &self.buffers[id as usize]
    }

    pub fn buffer_mut(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.buffers[id as usize]
    }

    /// A request to allocate it gives it its time.
    pub fn add_buffer(&mut self, buffer: Buffer) -> BufferId {
        self.buffers.push(buffer);
        self.buffers.len() as BufferId - 1
    }

    /// Says what a kernel has touched, which is known only once it has run.
    pub fn set_accesses(&mut self, id: OperationId, reads: Vec<BufferRange>, writes: Vec<BufferRange>) {
        if let Some(command) = self.recording.command(id) {
            command.reads.clone_from(&reads);
            command.writes.clone_from(&writes);
        }
        self.scheduler.set_accesses(id, reads, writes);
    }

    /// Moves to `time`, which must not be past the scheduler's next, and does what is due then.
    pub fn advance(&mut self, time: Time) {
        self.scheduler.advance(time);
    }

    pub fn next_notice(&mut self) -> Option<Notice> {
        let notice = self.scheduler.next_notice()?;
        match &notice {
            Notice::Blocks(id, blocks) => self.blocks_placed(*id, blocks.clone()),
            Notice::HostFunction(_) | Notice::Held(_) => {}
            Notice::Ended(id) => {
                if let Some(grid) = self.grids.remove(id) {
                    self.close_account(*id, grid.account);
                }
                if let Some(buffer) = self.frees.remove(id) {
                    self.buffers[buffer as usize].freed = Some(self.now());
                }
            }
        }
        Some(notice)
    }

    pub fn give_turn(&mut self, id: OperationId) {
        self.scheduler.give_turn(id);
    }

    pub fn finish_host_function(&mut self, id: OperationId) {
        let length = self.operation(id).started.map(|start| self.now() - start);
        if let Some(command) = self.recording.command(id).filter(|command| command.work == Work::HostFunction)
        {
            command.length = length;
        }
        self.scheduler.finish_host_function(id);
    }

    /// The process ends. The GPU still finishes what it was given, so that the timeline shows it.
    pub fn exit(&mut self) {
        (0..self.host.thread_count()).for_each(|thread| self.end_thread(thread));
        self.scheduler.submit();
    }

    pub fn depends_on(&mut self, dependence: Dependence) {
        self.recording.dependences.insert(dependence);
    }

    /// The timeline so far. What the program computed is not the driver's to know.
    pub fn trace(&self) -> Trace {
        self.trace_with(self.host.clone())
    }

    /// As [`Self::trace`], without a copy of the host's lanes.
    pub fn into_trace(mut self) -> Trace {
        let host = std::mem::take(&mut self.host);
        self.trace_with(host)
    }

    fn trace_with(&self, host: Host) -> Trace {
        let mut trace = Trace {
            end: self.now(),
            ideal_units: self.costs.ideal_units(),
            gpus: self.gpus,
            engines: self.scheduler.engines(),
            streams: self.scheduler.streams(),
            buffers: self.buffers.clone(),
            operations: self.scheduler.operations(),
            ..Trace::default()
        };
        host.fill(&mut trace);
        trace
    }

    /// What has been fed so far, without stacks or an exit status. `None` if that was too much to keep,
    /// followed a schedule or met a fault, or if it had nested work or launch attributes.
    pub fn workload(&self) -> Option<Workload> {
        let workload = Workload {
            gpus: self.gpus,
            ideal_units: self.costs.ideal_units(),
            environment: self.environment,
            streams: self.scheduler.streams(),
            buffers: self.buffers.clone(),
            ranges: self.host.ranges().to_vec(),
            ..Workload::default()
        };
        self.recording.complete(workload, self.host.thread_names())
    }
}
