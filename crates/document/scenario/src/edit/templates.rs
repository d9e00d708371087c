//! The palette's items, and how each becomes a step that makes sense where it is dropped.

use super::data_flow::Neighbours;
use crate::{
    Action, Buffer, BufferId, Chunks, Duration, Kernel, Lane, MemoryKind, Order, Region, Scenario, Size,
    Spot, Step, StepId,
};

const NEW_BUFFER_SIZE: Size = Size::megabytes(64);
pub(super) const NEW_KERNEL_TIME: Duration = Duration::milliseconds(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Template {
    Upload,
    Kernel,
    Download,
    Record,
    StreamSync,
    Wait,
    EventSync,
    DeviceSync,
    DeviceCopy,
    Memset,
    HostFunction,
    HostWork,
    Allocate,
    Free,
    Prefetch,
    PeerCopy,
    PeerAccess,
    Chunks,
    Graph,
}

impl Template {
    /// The five that a beginner needs come first.
    pub const ALL: [Self; 19] = [
        Self::Upload,
        Self::Kernel,
        Self::Download,
        Self::Record,
        Self::StreamSync,
        Self::Chunks,
        Self::Wait,
        Self::EventSync,
        Self::DeviceSync,
        Self::DeviceCopy,
        Self::Memset,
        Self::HostFunction,
        Self::HostWork,
        Self::Allocate,
        Self::Free,
        Self::Prefetch,
        Self::PeerCopy,
        Self::PeerAccess,
        Self::Graph,
    ];

    pub fn label(self) -> &'static str {
        self.words().0
    }

    /// What it does, in one sentence for a beginner.
    pub fn summary(self) -> &'static str {
        self.words().1
    }

    /// Whether it only orders other steps, and takes no time of its own.
    pub fn only_orders(self) -> bool {
        matches!(self, Self::Record | Self::Wait | Self::EventSync | Self::StreamSync | Self::DeviceSync)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Upload => ("Upload", "Copies data from the host to the GPU."),
            Self::Kernel => ("Kernel", "Runs on the GPU, for a length of time or as real code."),
            Self::Download => ("Download", "Copies data from the GPU to the host."),
            Self::Record => ("Event", "Marks a point in a stream that others can wait for."),
            Self::StreamSync => {
                ("Synchronize", "The host waits for everything issued to this stream so far.")
            }
            Self::Wait => ("Event wait", "Later work in this stream waits for an event. The host goes on."),
            Self::EventSync => ("Event sync", "The host waits for an event."),
            Self::DeviceSync => ("Device sync", "The host waits for everything issued so far."),
            Self::DeviceCopy => ("Device copy", "Copies from one buffer to another on the same side."),
            Self::Memset => ("Memset", "Sets every byte of a range to one value."),
            Self::HostFunction => {
                ("Host function", "Runs on the host when the stream reaches it, and holds the stream.")
            }
            Self::HostWork => ("Host work", "Keeps the host busy, so that it issues nothing."),
            Self::Allocate => {
                ("Allocate", "Allocates a buffer: at once on the host, or in a stream's order.")
            }
            Self::Free => ("Free", "Frees a buffer: at once on the host, or in a stream's order."),
            Self::Prefetch => ("Prefetch", "Moves managed memory before it is needed."),
            Self::PeerCopy => ("Peer copy", "Copies from one GPU to another."),
            Self::PeerAccess => ("Peer access", "Lets one GPU reach another's memory directly."),
            Self::Chunks => ("For each chunk", "Cuts the data into chunks and repeats its steps for each."),
            Self::Graph => ("Graph", "Captures its steps once and launches them many times."),
        }
    }

    /// Whether it goes on the host when the user names no column.
    pub fn prefers_host(self) -> bool {
        use Template::*;
        matches!(self, EventSync | DeviceSync | HostWork | Allocate | Free | PeerAccess | Chunks)
    }
}

impl Scenario {
    /// Adds a step in a column, with buffers that continue the work around it.
    pub fn add(&mut self, template: Template, spot: Spot, column: Lane) -> StepId {
        let id = self.next_step_id();
        // A stand-in settles the lane and the place, which the real action then depends on.
        let needs_stream = matches!(template, Template::Kernel | Template::Record | Template::Prefetch);
        let stand_in = match template {
            Template::Chunks => Action::Chunks(self.new_chunks()),
            Template::Graph => Action::Graph { launches: 3, steps: Vec::new() },
            Template::PeerAccess => Action::PeerAccess { from: 0, to: 1, disable: false },
            _ if needs_stream => Action::Record {},
            _ => Action::Synchronize { gpu: None },
        };
        self.insert(vec![Step::new(id, self.lane_at(column, spot), stand_in)], spot);
        if let Some(action) = self.new_action(template, id)
            && let Some(step) = self.step_mut(id)
        {
            step.action = action;
        }
        self.number_kernel(id);
        if matches!(template, Template::Upload | Template::Download) {
            self.offer_data(id);
        }
        id
    }

    pub(super) fn new_chunks(&mut self) -> Chunks {
        let mut streams: Vec<_> =
            self.streams.iter().filter(|s| s.kind.is_created()).map(|stream| stream.id).collect();
        if streams.is_empty() {
            streams.push(self.first_stream());
        }
        Chunks { count: 4, streams, device_buffers: None, order: Order::DepthFirst, steps: Vec::new() }
    }

    /// `None` where the stand-in is right already.
    fn new_action(&mut self, template: Template, id: StepId) -> Option<Action> {
        use MemoryKind::{Device, Managed, Pinned};
        let near = Neighbours::of(self, id)?;
        let gpu = near.gpu;
        let source = near.source();
        let record = near.record();
        let allocated = near.allocated();
        let latest = source.map(|region| region.buffer);
        Some(match template {
            Template::Upload => {
                let from = self.new_buffer(Pinned, gpu);
                Action::Copy { from: from.into(), to: self.twin(from, Device, gpu).into() }
            }
            Template::Download | Template::PeerCopy => {
                let from = source.unwrap_or_else(|| self.new_buffer(Device, gpu).into());
                let buffer = match template {
                    Template::Download => self.twin(from.buffer, Pinned, gpu),
                    _ => self.twin(from.buffer, Device, u32::from(gpu == 0)),
                };
                Action::Copy { from, to: Region { buffer, ..from } }
            }
            Template::DeviceCopy => {
                let from = source.unwrap_or_else(|| self.new_buffer(Device, gpu).into());
                Action::Copy { from, to: self.new_buffer(Device, gpu).into() }
            }
            Template::Kernel => {
                let reads = near.inputs();
                let writes = near.output(&reads).into_iter().collect();
                Action::Kernel(Kernel::timed(NEW_KERNEL_TIME, reads, writes))
            }
            Template::Memset => Action::Memset { region: self.new_buffer(Device, gpu).into(), value: 0 },
            Template::Wait | Template::EventSync => Action::Wait { record, chunks_back: 0 },
            Template::HostFunction | Template::HostWork => {
                Action::HostWork { time: Duration::milliseconds(1) }
            }
            Template::Allocate => Action::Allocate { buffer: self.new_buffer(Device, gpu) },
            Template::Free => {
                Action::Free { buffer: allocated.or(latest).unwrap_or_else(|| self.new_buffer(Device, gpu)) }
            }
            Template::Prefetch => {
                let managed =
                    latest.filter(|id| self.buffer(*id).is_some_and(|buffer| buffer.memory == Managed));
                let region = managed.unwrap_or_else(|| self.new_buffer(Managed, gpu)).into();
                Action::Prefetch { region, to_host: managed.is_some() }
            }
            _ => return None,
        })
    }

    /// As large as the newest buffer, since a scenario's buffers tend to be alike.
    pub fn new_buffer(&mut self, memory: MemoryKind, gpu: u32) -> BufferId {
        let size = self.buffers.last().map_or(NEW_BUFFER_SIZE, |buffer| buffer.size);
        self.add_buffer(&self.unused_buffer_name(), memory, size, gpu)
    }

    /// The buffer of the same name on the host or on a GPU, made if there is none.
    fn twin(&mut self, id: BufferId, memory: MemoryKind, gpu: u32) -> BufferId {
        let Some(Buffer { name, size, .. }) = self.buffer(id).cloned() else { return id };
        let is_there = |buffer: &Buffer| match memory {
            MemoryKind::Device => buffer.memory == memory && buffer.gpu == gpu,
            _ => buffer.is_on_host(),
        };
        let twin = self.buffers.iter().find(|buffer| buffer.name == name && is_there(buffer));
        twin.map(|buffer| buffer.id).unwrap_or_else(|| self.add_buffer(&name, memory, size, gpu))
    }
}
