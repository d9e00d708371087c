//! The calls that each step stands for.

use super::{Generator, helpers::Helper, writer::emit};
use crate::{
    Action, Buffer, BufferId, Duration, Lane, MemoryKind, Region, Step, StepId, describe::are_peers,
};

/// A region as C++ expressions.
pub(super) struct Span {
    pub pointer: String,
    pub bytes: String,
}

impl<'a> Generator<'a> {
    pub(super) fn step(&mut self, step: &'a Step, group: Option<&'a Step>) {
        self.work.step = Some(step.id);
        if let Some(problem) = self.problems.get(&step.id) {
            return self.work.comment(&format!("Left out: {}. {problem}", self.index.label(step)));
        }
        // `None` stands for the host.
        let stream = self.stream_of(step, group);
        if stream.is_some() {
            let gpu = self.gpu_of(step, group);
            self.work.use_gpu(gpu);
        }
        let stream = stream.as_deref();
        let extents = self.scenario.extents(&step.action);
        let spans: Vec<Span> =
            extents.iter().map(|(region, bytes)| self.span(region, *bytes, group)).collect();
        match (&step.action, stream) {
            (Action::Copy { from, to }, _) => self.copy(step, [from, to], &spans, stream),
            (Action::Memset { region, value }, _) => {
                let Span { pointer, bytes } = &spans[0];
                self.use_gpu_of(&[region.buffer], stream);
                self.call(step, "cudaMemset", &format!("{pointer}, {value}, {bytes}"), stream);
            }
            (Action::Kernel(kernel), Some(stream)) => self.launch(step, kernel, group, &spans, stream),
            (Action::Record {}, Some(stream)) => {
                let index = if group.and_then(Step::chunks).is_some() { "[i]" } else { "" };
                emit!(self.work, "cudaEventRecord({}{index}, {stream});", self.events[&step.id]);
            }
            (Action::Wait { record: Some(record), chunks_back }, _) => {
                self.wait(*record, *chunks_back, group, stream)
            }
            (Action::Synchronize { .. }, Some(stream)) => {
                emit!(self.work, "cudaStreamSynchronize({stream});")
            }
            (Action::Synchronize { gpu }, None) => {
                for gpu in gpu.map_or(0..self.gpus, |gpu| gpu..gpu + 1) {
                    self.work.use_gpu(gpu);
                    emit!(self.work, "cudaDeviceSynchronize();");
                }
            }
            (Action::HostWork { time }, _) => self.host_work(step, *time, group, stream),
            (Action::Allocate { buffer }, _) => self.allocate(*buffer, stream),
            (Action::Free { buffer }, None) => emit!(self.work, "{}", self.release(self.buffer(*buffer))),
            (Action::Free { buffer }, Some(stream)) => {
                self.live.remove(buffer);
                emit!(self.work, "cudaFreeAsync({}, {stream});", self.buffers[buffer]);
            }
            (Action::Prefetch { to_host, .. }, Some(stream)) => {
                let Span { pointer, bytes } = &spans[0];
                let device = if *to_host { "cudaCpuDeviceId".into() } else { self.gpu_of(step, group) };
                self.helpers.insert(Helper::Prefetch);
                self.state_units(step);
                emit!(self.work, "prefetch({pointer}, {bytes}, {device}, {stream});");
            }
            (Action::PeerAccess { from, to, disable }, _) => {
                let (verb, flags) = if *disable { ("Disable", "") } else { ("Enable", ", 0") };
                self.helpers.insert(Helper::Peers);
                self.work.use_gpu(from);
                emit!(self.work, "if (canReach({from}, {to})) cudaDevice{verb}PeerAccess({to}{flags});");
            }
            (Action::Chunks(chunks), _) => self.chunk_loops(step, chunks),
            (Action::Graph { launches, .. }, Some(stream)) => self.graph(step, *launches, stream),
            _ => self.work.comment("Left out: a step that needs a stream."),
        }
    }

    fn buffer(&self, id: BufferId) -> &'a Buffer {
        self.scenario.buffer(id).expect("a scenario's steps use only its own buffers")
    }

    pub(super) fn stream_of(&self, step: &Step, group: Option<&Step>) -> Option<String> {
        match step.lane {
            Lane::Host => None,
            Lane::Stream(id) => self.streams.get(&id).cloned(),
            Lane::Chunk => self.loops.get(&group?.id).map(|names| names.stream.clone()),
        }
    }

    pub(super) fn gpu_of(&self, step: &Step, group: Option<&Step>) -> String {
        match group.and_then(|group| self.loops.get(&group.id)) {
            Some(names) if step.lane == Lane::Chunk => names.gpu.clone(),
            _ => self.scenario.streams_of(step, group).first().map_or(0, |stream| stream.gpu).to_string(),
        }
    }

    /// A call with no stream goes into the default stream of the GPU that holds its memory.
    fn use_gpu_of(&mut self, buffers: &[BufferId], stream: Option<&str>) {
        let on_device =
            buffers.iter().map(|id| self.buffer(*id)).find(|buffer| buffer.memory == MemoryKind::Device);
        if let (Some(buffer), None) = (on_device, stream) {
            self.work.use_gpu(buffer.gpu);
        }
    }

    fn span(&mut self, region: &Region, bytes: u64, group: Option<&Step>) -> Span {
        let mut pointer = self.buffers[&region.buffer].clone();
        if region.offset.0 > 0 {
            pointer = format!("{pointer} + {}", self.bytes(region.offset.0));
        }
        match group.filter(|_| !region.uncut).and_then(|group| Some((group.id, group.chunks()?))) {
            Some((group, chunks)) => {
                let on_device = self.buffer(region.buffer).memory == MemoryKind::Device;
                let reused = chunks.reused_buffers().filter(|_| on_device);
                let (stride, bytes) = self.cut(group, chunks, bytes);
                let offset = match reused {
                    Some(1) => return Span { pointer, bytes },
                    Some(places) => self.local("size_t", "slot", format!("(i % {places}) * {stride}")),
                    None => self.local("size_t", "offset", format!("i * {stride}")),
                };
                Span { pointer: format!("{pointer} + {offset}"), bytes }
            }
            None => Span { pointer, bytes: self.bytes(bytes) },
        }
    }

    pub(super) fn state_units(&mut self, step: &Step) {
        if let Some(units) = step.units.filter(|units| self.ideal_units && *units != 1) {
            self.helpers.insert(Helper::Units);
            emit!(self.work, "UNITS({units});");
        }
    }

    /// Calls a function's `Async` form in a stream, and its plain form on the host.
    fn call(&mut self, step: &Step, function: &str, arguments: &str, stream: Option<&str>) {
        self.state_units(step);
        match stream {
            Some(stream) => self.work.call(&format!("{function}Async({arguments}, {stream});")),
            None => emit!(self.work, "{function}({arguments});"),
        }
    }

    fn copy(&mut self, step: &Step, regions: [&Region; 2], spans: &[Span], stream: Option<&str>) {
        let [from, to] = regions.map(|region| self.buffer(region.buffer));
        let source = &spans[0].pointer;
        let Span { pointer: target, bytes } = &spans[1];
        self.use_gpu_of(&[from.id, to.id], stream);
        if are_peers(from, to) {
            let arguments = format!("{target}, {}, {source}, {}, {bytes}", to.gpu, from.gpu);
            return self.call(step, "cudaMemcpyPeer", &arguments, stream);
        }
        let side = |buffer: &Buffer| if buffer.is_on_host() { "Host" } else { "Device" };
        let is_managed = from.memory == MemoryKind::Managed || to.memory == MemoryKind::Managed;
        let direction = if is_managed { "Default".into() } else { format!("{}To{}", side(from), side(to)) };
        self.call(step, "cudaMemcpy", &format!("{target}, {source}, {bytes}, cudaMemcpy{direction}"), stream);
    }

    fn wait(&mut self, record: StepId, chunks_back: u32, group: Option<&Step>, stream: Option<&str>) {
        let record_group = self.index.group_of(record).filter(|group| group.chunks().is_some());
        let (guard, index) = match record_group.map(|group| group.id) {
            None => (String::new(), String::new()),
            Some(other) if group.map(|group| group.id) != Some(other) => {
                (format!("for (int k = 0; k < {}; k++) ", self.loops[&other].count), "[k]".into())
            }
            Some(_) if chunks_back == 0 => (String::new(), "[i]".into()),
            Some(_) => (format!("if (i >= {chunks_back}) "), format!("[i - {chunks_back}]")),
        };
        let event = &self.events[&record];
        match stream {
            Some(stream) => emit!(self.work, "{guard}cudaStreamWaitEvent({stream}, {event}{index}, 0);"),
            None => emit!(self.work, "{guard}cudaEventSynchronize({event}{index});"),
        }
    }

    fn host_work(&mut self, step: &Step, time: Duration, group: Option<&Step>, stream: Option<&str>) {
        let chunks = group.and_then(Step::chunks).map_or(1, |chunks| u64::from(chunks.count));
        let microseconds = if self.ideal_units {
            u64::from(step.units.unwrap_or(1)) * 1000
        } else {
            time.0.div_ceil(chunks * 1000)
        };
        self.helpers.insert(Helper::Sleep);
        match stream {
            Some(stream) => {
                self.helpers.insert(Helper::HostFunction);
                emit!(self.work, "cudaLaunchHostFunc({stream}, hostWork, (void *)(size_t){microseconds});");
            }
            None => emit!(self.work, "usleep({microseconds});  // Stands in for work on the host."),
        }
    }

    fn allocate(&mut self, id: BufferId, stream: Option<&str>) {
        let buffer = self.buffer(id);
        self.use_gpu_of(&[id], stream);
        let Some(stream) = stream else { return emit!(self.work, "{}", self.allocation(buffer)) };
        self.live.insert(id);
        let size = self.allocated_bytes(buffer);
        emit!(self.work, "CHECK(cudaMallocAsync(&{}, {size}, {stream}));", self.buffers[&id]);
    }
}
