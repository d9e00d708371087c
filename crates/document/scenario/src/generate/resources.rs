//! Creating and destroying streams, buffers and events.

use super::{Generator, helpers::Helper, writer::emit};
use crate::{Action, Buffer, BufferId, Contents, MemoryKind, Scenario, Step, StreamKind};
use std::collections::{HashMap, HashSet};

/// A device buffer that chunks only take turns at needs no more than their places.
pub(super) fn needed_bytes(scenario: &Scenario) -> HashMap<BufferId, u64> {
    let mut needed = HashMap::new();
    for (step, group) in scenario.rows() {
        for (region, bytes) in scenario.extents(&step.action) {
            let Some(buffer) = scenario.buffer(region.buffer) else { continue };
            let chunks =
                group.and_then(Step::chunks).filter(|_| buffer.memory == MemoryKind::Device && !region.uncut);
            let places = chunks.and_then(|it| Some(u64::from(it.reused_buffers()?) * it.chunk_bytes(bytes)));
            let need = places.map_or(buffer.size.0, |places| region.offset.0 + places);
            let most = needed.entry(buffer.id).or_insert(need);
            *most = need.max(*most);
        }
    }
    needed
}

impl Generator<'_> {
    pub(super) fn create_resources(&mut self) {
        self.create_streams();
        self.setup.blank();
        self.create_buffers();
        self.setup.blank();
        let scenario = self.scenario;
        for group in scenario.steps.iter().filter(|step| step.chunks().is_some()) {
            self.declare_loop(group);
        }
        for (record, group) in scenario.rows().filter(|(step, _)| matches!(step.action, Action::Record {})) {
            let name = self.names.suffixed(&self.index.event_name(record.id), "Event");
            self.create_event(&name, record, group);
            self.events.insert(record.id, name);
        }
    }

    fn create_streams(&mut self) {
        for stream in &self.scenario.streams {
            let name = match stream.kind {
                StreamKind::Default => "0".into(),
                StreamKind::PerThread => "cudaStreamPerThread".into(),
                StreamKind::Blocking | StreamKind::NonBlocking => self.names.suffixed(&stream.name, "Stream"),
            };
            self.streams.insert(stream.id, name);
        }
        let created = || self.scenario.streams.iter().filter(|stream| stream.kind.is_created());
        let names: Vec<&str> = created().map(|stream| self.streams[&stream.id].as_str()).collect();
        for line in names.chunks(6) {
            emit!(self.setup, "cudaStream_t {};", line.join(", "));
        }
        for (stream, name) in created().zip(names) {
            let blocking = stream.kind == StreamKind::Blocking;
            let flags = if blocking { "cudaStreamDefault" } else { "cudaStreamNonBlocking" };
            self.setup.use_gpu(stream.gpu);
            match stream.priority {
                0 if blocking => emit!(self.setup, "cudaStreamCreate(&{name});"),
                0 => emit!(self.setup, "cudaStreamCreateWithFlags(&{name}, {flags});"),
                priority => emit!(self.setup, "cudaStreamCreateWithPriority(&{name}, {flags}, {priority});"),
            }
        }
    }

    fn create_buffers(&mut self) {
        let scenario = self.scenario;
        let late = self.allocated_by_steps();
        let mut declarators = Vec::new();
        for buffer in &scenario.buffers {
            let prefix = match buffer.memory {
                MemoryKind::Device => "d",
                MemoryKind::Managed => "m",
                _ => "h",
            };
            let name = self.names.prefixed(prefix, &buffer.name);
            let is_late = late.contains(&buffer.id);
            declarators.push(format!("*{name}{}", if is_late { " = NULL" } else { "" }));
            self.buffers.insert(buffer.id, name);
        }
        for line in declarators.chunks(6) {
            emit!(self.setup, "char {};", line.join(", "));
        }
        for buffer in &scenario.buffers {
            if !late.contains(&buffer.id) {
                if buffer.memory == MemoryKind::Device {
                    self.setup.use_gpu(buffer.gpu);
                }
                emit!(self.setup, "{}", self.allocation(buffer));
            }
        }
    }

    /// A step that first frees a buffer and then allocates it again still needs it at the start.
    fn allocated_by_steps(&self) -> HashSet<BufferId> {
        let mut seen = HashSet::new();
        let mut late = HashSet::new();
        for step in self.scenario.all_steps().filter(|step| !self.problems.contains_key(&step.id)) {
            match step.action {
                Action::Allocate { buffer } if seen.insert(buffer) => _ = late.insert(buffer),
                Action::Free { buffer } => _ = seen.insert(buffer),
                _ => {}
            }
        }
        late
    }

    pub(super) fn allocated_bytes(&mut self, buffer: &Buffer) -> String {
        self.bytes(self.needed_bytes.get(&buffer.id).copied().unwrap_or(buffer.size.0))
    }

    /// The lines that allocate a buffer at once and give it its contents.
    pub(super) fn allocation(&mut self, buffer: &Buffer) -> String {
        self.live.insert(buffer.id);
        let size = self.allocated_bytes(buffer);
        let name = &self.buffers[&buffer.id];
        let allocate = match buffer.memory {
            MemoryKind::Pageable => format!("{name} = (char *)malloc({size});"),
            MemoryKind::Pinned => format!("CHECK(cudaMallocHost(&{name}, {size}));"),
            MemoryKind::Mapped => format!("CHECK(cudaHostAlloc(&{name}, {size}, cudaHostAllocMapped));"),
            MemoryKind::Managed => format!("CHECK(cudaMallocManaged(&{name}, {size}));"),
            MemoryKind::Device => format!("CHECK(cudaMalloc(&{name}, {size}));"),
        };
        let (first, step) = match buffer.contents {
            Contents::Unset => return allocate,
            Contents::Zeros => return format!("{allocate}\nmemset({name}, 0, {size});"),
            Contents::Ones => (1, 0),
            Contents::Counting => (0, 1),
        };
        self.helpers.insert(Helper::Fill);
        format!("{allocate}\nfillFloats((float *){name}, {size}, {first}, {step});")
    }

    /// The lines that print a buffer if it asks for that, and free it at once.
    pub(super) fn release(&mut self, buffer: &Buffer) -> String {
        let was_live = self.live.remove(&buffer.id);
        let name = self.buffers[&buffer.id].clone();
        let free = match buffer.memory {
            MemoryKind::Pageable => "free",
            MemoryKind::Pinned | MemoryKind::Mapped => "cudaFreeHost",
            MemoryKind::Managed | MemoryKind::Device => "cudaFree",
        };
        if !(buffer.print && was_live) {
            return format!("{free}({name});");
        }
        self.helpers.insert(Helper::Print);
        format!("printFloats(\"{name}\", (float *){name}, {});\n{free}({name});", self.bytes(buffer.size.0))
    }

    /// Creates the event that `step` records, on the GPU of its stream: in a chunk group, an array.
    pub(super) fn create_event(&mut self, name: &str, step: &Step, group: Option<&Step>) {
        let count = group.and_then(|group| self.loops.get(&group.id)).map(|names| names.count.clone());
        let gpu = self.gpu_of(step, group);
        let Some(count) = count else {
            emit!(self.setup, "cudaEvent_t {name};");
            self.setup.use_gpu(gpu);
            emit!(self.setup, "cudaEventCreateWithFlags(&{name}, cudaEventDisableTiming);");
            return emit!(self.cleanup, "cudaEventDestroy({name});");
        };
        let each = format!("for (int i = 0; i < {count}; i++)");
        emit!(self.setup, "cudaEvent_t {name}[{count}];");
        self.setup.open(&each);
        self.setup.use_gpu(gpu);
        emit!(self.setup, "cudaEventCreateWithFlags(&{name}[i], cudaEventDisableTiming);");
        self.setup.close();
        emit!(self.cleanup, "{each} cudaEventDestroy({name}[i]);");
    }

    pub(super) fn destroy_resources(&mut self) {
        let scenario = self.scenario;
        for buffer in &scenario.buffers {
            if self.live.contains(&buffer.id) {
                emit!(self.cleanup, "{}", self.release(buffer));
            }
        }
        for stream in scenario.streams.iter().filter(|stream| stream.kind.is_created()) {
            emit!(self.cleanup, "cudaStreamDestroy({});", self.streams[&stream.id]);
        }
    }

    /// A size as a programmer would write it: `64 * MB`.
    pub(super) fn bytes(&mut self, bytes: u64) -> String {
        for (shift, unit, helper) in
            [(30, "GB", Helper::Gigabyte), (20, "MB", Helper::Megabyte), (10, "KB", Helper::Kilobyte)]
        {
            if bytes > 0 && bytes.trailing_zeros() >= shift {
                self.helpers.insert(helper);
                return format!("{} * {unit}", bytes >> shift);
            }
        }
        bytes.to_string()
    }
}
