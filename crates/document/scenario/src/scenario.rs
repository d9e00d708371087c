//! Streams, buffers and the steps that use them. Users store these types in links and files, so a
//! field's name and default never change; see `docs/formats.md`.

use crate::{Action, Lane, Region, Size, Step, StepId, is_default};
use serde::{Deserialize, Serialize};
pub use streamlanes_model::MemoryKind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// In the order of the builder's columns.
    pub streams: Vec<Stream>,
    pub buffers: Vec<Buffer>,
    /// In issue order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StreamId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BufferId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stream {
    pub id: StreamId,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: StreamKind,
    /// Lower is more urgent. Only created streams have one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: i32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpu: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StreamKind {
    /// Stream 0.
    Default,
    PerThread,
    #[default]
    Blocking,
    NonBlocking,
}

impl StreamKind {
    /// Whether the program creates it; the others exist once on each GPU.
    pub fn is_created(self) -> bool {
        matches!(self, Self::Blocking | Self::NonBlocking)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    pub id: BufferId,
    /// A host buffer and a device buffer often share one.
    pub name: String,
    pub memory: MemoryKind,
    pub size: Size,
    /// Matters only for device memory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpu: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub contents: Contents,
    /// The program prints its first and last floats before it ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub print: bool,
}

/// The floats that a buffer starts with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contents {
    #[default]
    Unset,
    Zeros,
    Ones,
    /// 0, 1, 2 and so on.
    Counting,
}

impl Buffer {
    pub fn is_on_host(&self) -> bool {
        matches!(self.memory, MemoryKind::Pageable | MemoryKind::Pinned | MemoryKind::Mapped)
    }
}

impl Scenario {
    pub fn stream(&self, id: StreamId) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.id == id)
    }

    pub fn stream_mut(&mut self, id: StreamId) -> Option<&mut Stream> {
        self.streams.iter_mut().find(|stream| stream.id == id)
    }

    pub fn buffer(&self, id: BufferId) -> Option<&Buffer> {
        // Ids ascend, unless a file was written by hand.
        match self.buffers.binary_search_by_key(&id, |buffer| buffer.id) {
            Ok(place) => Some(&self.buffers[place]),
            Err(_) => self.buffers.iter().find(|buffer| buffer.id == id),
        }
    }

    pub fn buffer_mut(&mut self, id: BufferId) -> Option<&mut Buffer> {
        self.buffers.iter_mut().find(|buffer| buffer.id == id)
    }

    /// Every step from top to bottom, each with the group that holds it.
    pub fn rows(&self) -> impl Iterator<Item = (&Step, Option<&Step>)> {
        self.steps.iter().flat_map(|step| {
            std::iter::once((step, None)).chain(step.children().iter().map(move |child| (child, Some(step))))
        })
    }

    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.rows().map(|(step, _)| step)
    }

    pub fn step(&self, id: StepId) -> Option<&Step> {
        self.all_steps().find(|step| step.id == id)
    }

    pub fn step_mut(&mut self, id: StepId) -> Option<&mut Step> {
        let holds = |step: &Step| step.children().iter().any(|child| child.id == id);
        let outer = self.steps.iter_mut().find(|step| step.id == id || holds(step))?;
        if outer.id == id { Some(outer) } else { outer.children_mut()?.iter_mut().find(|step| step.id == id) }
    }

    pub(crate) fn for_each_step(&mut self, mut change: impl FnMut(&mut Step)) {
        for step in &mut self.steps {
            change(step);
            step.children_mut().into_iter().flatten().for_each(&mut change);
        }
    }

    pub fn group_of(&self, id: StepId) -> Option<&Step> {
        self.rows().find(|(step, _)| step.id == id)?.1
    }

    /// The streams that a step goes into: none on the host, several if chunks take turns.
    pub fn streams_of(&self, step: &Step, group: Option<&Step>) -> Vec<&Stream> {
        match (step.lane, group.and_then(Step::chunks)) {
            (Lane::Stream(id), _) => self.stream(id).into_iter().collect(),
            (Lane::Chunk, Some(chunks)) => chunks.streams.iter().filter_map(|id| self.stream(*id)).collect(),
            _ => Vec::new(),
        }
    }

    /// How many GPUs it uses.
    pub fn gpus(&self) -> u32 {
        let named = self.all_steps().filter_map(|step| match step.action {
            Action::PeerAccess { from, to, .. } => Some(from.max(to)),
            Action::Synchronize { gpu } if step.lane == Lane::Host => gpu,
            _ => None,
        });
        let on_device = self.buffers.iter().filter(|buffer| buffer.memory == MemoryKind::Device);
        let gpus = self.streams.iter().map(|stream| stream.gpu).chain(on_device.map(|buffer| buffer.gpu));
        gpus.chain(named).max().unwrap_or(0).saturating_add(1)
    }

    /// A region's stated size, or else what is left of its buffer.
    pub fn bytes_in(&self, region: &Region) -> u64 {
        let rest =
            || self.buffer(region.buffer).map_or(0, |buffer| buffer.size.0.saturating_sub(region.offset.0));
        region.size.map_or_else(rest, |size| size.0)
    }

    /// Each region that an action uses, with the bytes that it uses there before any cutting into
    /// chunks. A copy moves as much as the shorter of its two regions holds.
    pub fn extents<'a>(&self, action: &'a Action) -> Vec<(&'a Region, u64)> {
        let most = match action {
            Action::Copy { from, to } => self.bytes_in(from).min(self.bytes_in(to)),
            _ => u64::MAX,
        };
        action.regions().into_iter().map(|region| (region, self.bytes_in(region).min(most))).collect()
    }
}
