//! Adding, changing and removing streams and buffers.

use crate::{
    Action, Buffer, BufferId, Contents, Lane, MemoryKind, Scenario, Size, StepId, Stream, StreamId,
    StreamKind, Template,
};

impl Scenario {
    /// The default and per-thread streams exist once, so asking again returns the same one.
    pub fn add_stream(&mut self, kind: StreamKind) -> StreamId {
        let existing =
            self.streams.iter().find(|stream| !kind.is_created() && stream.kind == kind && stream.gpu == 0);
        if let Some(stream) = existing {
            return stream.id;
        }
        let id = StreamId(self.streams.iter().map(|stream| stream.id.0).max().unwrap_or(0) + 1);
        let stream = Stream { id, name: self.stream_name(kind), kind, priority: 0, gpu: 0 };
        self.streams.insert(if kind == StreamKind::Default { 0 } else { self.streams.len() }, stream);
        id
    }

    fn stream_name(&self, kind: StreamKind) -> String {
        let is_free = |name: &String| self.streams.iter().all(|stream| stream.name != *name);
        match kind {
            StreamKind::Default => "Default stream".into(),
            StreamKind::PerThread => "Per-thread stream".into(),
            _ => (1..).map(|number| format!("Stream {number}")).find(is_free).unwrap_or_default(),
        }
    }

    /// A name that the user did not choose follows the kind.
    pub fn set_stream_kind(&mut self, id: StreamId, kind: StreamKind) {
        let name = self.stream_name(kind);
        let Some(old) = self.stream(id).map(|stream| self.stream_name(stream.kind)) else { return };
        let Some(stream) = self.stream_mut(id) else { return };
        let is_numbered =
            stream.name.strip_prefix("Stream ").is_some_and(|number| number.parse::<u32>().is_ok());
        if stream.name == old || (is_numbered && !kind.is_created()) {
            stream.name = name;
        }
        stream.kind = kind;
        stream.priority = if kind.is_created() { stream.priority } else { 0 };
    }

    /// Device buffers follow once all the streams that use them have gone, except those of peer copies.
    pub fn set_stream_gpu(&mut self, id: StreamId, gpu: u32) {
        let Some(stream) = self.stream_mut(id) else { return };
        let old = std::mem::replace(&mut stream.gpu, gpu);
        let follows = |buffer: &&Buffer| {
            let users: Vec<_> =
                self.rows().filter(|(step, _)| step.action.buffers().contains(&buffer.id)).collect();
            let streams = || users.iter().flat_map(|(step, group)| self.streams_of(step, *group));
            (buffer.memory, buffer.gpu) == (MemoryKind::Device, old)
                && streams().any(|stream| stream.id == id)
                && streams().all(|stream| stream.gpu == gpu)
                && users.iter().all(|(step, _)| self.template_of(step) != Template::PeerCopy)
        };
        let following: Vec<_> =
            self.buffers.iter().filter(|_| old != gpu).filter(follows).map(|it| it.id).collect();
        self.buffers.iter_mut().filter(|it| following.contains(&it.id)).for_each(|buffer| buffer.gpu = gpu);
    }

    pub(crate) fn first_stream(&mut self) -> StreamId {
        self.streams.first().map(|stream| stream.id).unwrap_or_else(|| self.add_stream(StreamKind::Blocking))
    }

    /// Its steps go with it, as do chunk groups that have no other stream.
    pub fn remove_stream(&mut self, id: StreamId) {
        let doomed = self.all_steps().filter(|step| {
            step.lane == Lane::Stream(id)
                || step.chunks().is_some_and(|chunks| chunks.streams.iter().all(|s| *s == id))
        });
        self.remove_steps(&doomed.map(|step| step.id).collect::<Vec<_>>());
        self.streams.retain(|stream| stream.id != id);
        self.for_each_step(|step| {
            if let Action::Chunks(chunks) = &mut step.action {
                chunks.streams.retain(|stream| *stream != id);
            }
        });
    }

    /// "a", "b" and so on: the first that no buffer has.
    pub fn unused_buffer_name(&self) -> String {
        let names = ('a'..='z').map(String::from).chain((27..).map(|number| format!("data{number}")));
        names
            .into_iter()
            .find(|name| self.buffers.iter().all(|buffer| buffer.name != *name))
            .unwrap_or_default()
    }

    pub fn add_buffer(&mut self, name: &str, memory: MemoryKind, size: Size, gpu: u32) -> BufferId {
        let id = BufferId(self.buffers.iter().map(|buffer| buffer.id.0).max().unwrap_or(0) + 1);
        let gpu = if memory == MemoryKind::Device { gpu } else { 0 };
        self.buffers.push(Buffer {
            id,
            name: name.into(),
            memory,
            size,
            gpu,
            contents: Contents::Unset,
            print: false,
        });
        id
    }

    /// The host can neither fill nor print device memory, so that forgets both.
    pub fn set_memory(&mut self, id: BufferId, memory: MemoryKind) {
        let Some(buffer) = self.buffer_mut(id) else { return };
        buffer.memory = memory;
        if memory == MemoryKind::Device {
            buffer.contents = Contents::Unset;
            buffer.print = false;
        } else {
            buffer.gpu = 0;
        }
    }

    pub fn users_of(&self, id: BufferId) -> Vec<StepId> {
        self.all_steps().filter(|step| step.action.buffers().contains(&id)).map(|step| step.id).collect()
    }

    /// The steps that use it go with it.
    pub fn remove_buffer(&mut self, id: BufferId) {
        self.remove_steps(&self.users_of(id));
        self.buffers.retain(|buffer| buffer.id != id);
    }

    /// Sets how much a copy, memset or prefetch moves. A buffer that it uses whole is resized with
    /// its namesakes of the same size, so that a pipeline stays in step; a stated range is changed,
    /// and its buffer grows if it must.
    pub fn resize_step(&mut self, id: StepId, size: Size) {
        let Some(step) = self.step_mut(id) else { return };
        let is_whole =
            step.action.regions().iter().all(|region| region.size.is_none() && region.offset.0 == 0);
        let mut ends = Vec::new();
        for region in step.action.regions_mut() {
            region.size = (!is_whole).then_some(size);
            ends.push((region.buffer, Size(region.offset.0 + size.0).min(Size::MAX)));
        }
        for (id, end) in ends {
            let Some(Buffer { name, size: old, .. }) = self.buffer(id).cloned() else { continue };
            for buffer in &mut self.buffers {
                if is_whole && buffer.name == name && buffer.size == old {
                    buffer.size = end;
                } else if buffer.id == id {
                    buffer.size = old.max(end);
                }
            }
        }
    }
}
