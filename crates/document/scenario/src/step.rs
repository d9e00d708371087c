//! One row of the builder: something that the host does or issues.

use crate::{BufferId, Duration, Kernel, Size, StreamId, is_default};
use serde::{Deserialize, Serialize};

/// Stays the same while a step is moved or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StepId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub id: StepId,
    /// Empty for a label that follows what the step does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(default, rename = "in", skip_serializing_if = "is_default")]
    pub lane: Lane,
    /// Its length in ideal units, for each chunk. `None` is one unit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub units: Option<u32>,
    #[serde(rename = "do")]
    pub action: Action,
}

/// The builder's column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lane {
    #[default]
    Host,
    Stream(StreamId),
    /// Inside a chunk group: the stream whose turn it is.
    Chunk,
}

/// Most actions have a form for the host and a form for a stream; the step's lane picks one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Action {
    /// The buffers decide the direction. On the host it is the blocking `cudaMemcpy`.
    Copy {
        from: Region,
        to: Region,
    },
    Memset {
        region: Region,
        #[serde(default, skip_serializing_if = "is_default")]
        value: u8,
    },
    Kernel(Kernel),
    /// Each record has an event of its own; in a chunk group, one for each chunk.
    Record {},
    /// A stream, or the host, waits for a record.
    Wait {
        #[serde(default, skip_serializing_if = "is_default")]
        record: Option<StepId>,
        /// In the record's chunk group: wait for the record of so many chunks earlier.
        #[serde(default, skip_serializing_if = "is_default")]
        chunks_back: u32,
    },
    /// The host waits for the lane's stream; on the host's own lane, for one GPU or all of them.
    Synchronize {
        #[serde(default, skip_serializing_if = "is_default")]
        gpu: Option<u32>,
    },
    /// In a stream it is a host function. A chunk group divides the time among its chunks.
    HostWork {
        time: Duration,
    },
    /// A buffer that no step allocates exists from the start. In a stream it is stream-ordered.
    Allocate {
        buffer: BufferId,
    },
    Free {
        buffer: BufferId,
    },
    /// Moves managed memory to the stream's GPU, or back.
    Prefetch {
        region: Region,
        #[serde(default, skip_serializing_if = "is_default")]
        to_host: bool,
    },
    /// Lets GPU `from` reach the memory of GPU `to`.
    PeerAccess {
        from: u32,
        to: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        disable: bool,
    },
    Chunks(Chunks),
    /// Its steps are captured once, and the graph is launched into the group's lane.
    Graph {
        launches: u32,
        steps: Vec<Step>,
    },
}

/// A range of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub buffer: BufferId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: Size,
    /// `None` reaches to the buffer's end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<Size>,
    /// In a chunk group, every chunk uses all of it and not its own part.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncut: bool,
}

impl From<BufferId> for Region {
    fn from(buffer: BufferId) -> Self {
        Self { buffer, offset: Size(0), size: None, uncut: false }
    }
}

/// A "for each chunk" group: its steps are issued once for each part of their regions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunks {
    pub count: u32,
    /// Chunks take these in turn.
    pub streams: Vec<StreamId>,
    /// Chunks take turns at so many chunk-sized places in device memory. `None` gives each its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device_buffers: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: Order,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// All steps of one chunk, then the next chunk.
    #[default]
    DepthFirst,
    /// One step for all chunks, then the next step.
    BreadthFirst,
    /// Depth first up to the last kernel and its records, then the remaining steps in a second pass.
    Mixed,
}

impl Chunks {
    /// The steps of each loop over the chunks.
    pub fn passes(&self) -> Vec<&[Step]> {
        let is_kernel = |step: &Step| matches!(step.action, Action::Kernel(_));
        let mut passes = match self.order {
            Order::DepthFirst => vec![&self.steps[..]],
            Order::BreadthFirst => self.steps.chunks(1).collect(),
            Order::Mixed => {
                let split = self.steps.iter().rposition(is_kernel).map_or(0, |last| last + 1);
                let is_record = |step: &&Step| matches!(step.action, Action::Record {});
                let split = split + self.steps[split..].iter().take_while(is_record).count();
                vec![&self.steps[..split], &self.steps[split..]]
            }
        };
        passes.retain(|pass| !pass.is_empty());
        passes
    }

    /// Chunks are issued in batches of this many. Reusing a device buffer is safe only after the
    /// last step of its earlier chunk, so no pass may run further ahead than there are buffers.
    pub fn batch(&self) -> u32 {
        let limit = self.device_buffers.filter(|_| self.passes().len() > 1);
        limit.unwrap_or(self.count).min(self.count).max(1)
    }

    /// The size of every chunk but the last, which may be shorter. No float is cut in two.
    pub fn chunk_bytes(&self, total: u64) -> u64 {
        let bytes = total.div_ceil(u64::from(self.count.max(1)));
        if total.is_multiple_of(4) { bytes.next_multiple_of(4) } else { bytes }
    }

    /// The size of the last chunk; 0 if `total` is too small to reach it.
    pub fn last_bytes(&self, total: u64) -> u64 {
        total.saturating_sub(self.chunk_bytes(total) * u64::from(self.count.saturating_sub(1)))
    }

    /// How many device buffers take turns, if any is used twice.
    pub fn reused_buffers(&self) -> Option<u32> {
        self.device_buffers.filter(|count| *count < self.count)
    }
}

impl Step {
    pub fn new(id: StepId, lane: Lane, action: Action) -> Self {
        Self { id, name: String::new(), lane, units: None, action }
    }

    pub fn is_group(&self) -> bool {
        matches!(self.action, Action::Chunks(_) | Action::Graph { .. })
    }

    pub fn chunks(&self) -> Option<&Chunks> {
        match &self.action {
            Action::Chunks(chunks) => Some(chunks),
            _ => None,
        }
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.action {
            Action::Kernel(kernel) => Some(kernel),
            _ => None,
        }
    }

    /// The record that it waits for.
    pub fn awaited(&self) -> Option<StepId> {
        match self.action {
            Action::Wait { record, .. } => record,
            _ => None,
        }
    }

    /// Groups do not nest, so these are never groups.
    pub fn children(&self) -> &[Step] {
        match &self.action {
            Action::Chunks(Chunks { steps, .. }) | Action::Graph { steps, .. } => steps,
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> Option<&mut Vec<Step>> {
        match &mut self.action {
            Action::Chunks(Chunks { steps, .. }) | Action::Graph { steps, .. } => Some(steps),
            _ => None,
        }
    }
}

impl Action {
    pub fn fits_host(&self) -> bool {
        !matches!(self, Self::Kernel(_) | Self::Record {} | Self::Prefetch { .. } | Self::Graph { .. })
    }

    pub fn fits_stream(&self) -> bool {
        !matches!(self, Self::PeerAccess { .. } | Self::Chunks(_))
    }

    /// Whether it has a length in ideal units.
    pub fn takes_time(&self) -> bool {
        matches!(
            self,
            Self::Copy { .. }
                | Self::Memset { .. }
                | Self::Kernel(_)
                | Self::HostWork { .. }
                | Self::Prefetch { .. }
        )
    }

    pub fn regions(&self) -> Vec<&Region> {
        match self {
            Self::Copy { from, to } => vec![from, to],
            Self::Memset { region, .. } | Self::Prefetch { region, .. } => vec![region],
            Self::Kernel(kernel) => kernel.regions(),
            _ => Vec::new(),
        }
    }

    /// In the order of [`Self::regions`].
    pub fn regions_mut(&mut self) -> Vec<&mut Region> {
        match self {
            Self::Copy { from, to } => vec![from, to],
            Self::Memset { region, .. } | Self::Prefetch { region, .. } => vec![region],
            Self::Kernel(kernel) => kernel.regions_mut(),
            _ => Vec::new(),
        }
    }

    pub fn buffers(&self) -> Vec<BufferId> {
        match self {
            Self::Allocate { buffer } | Self::Free { buffer } => vec![*buffer],
            _ => self.regions().iter().map(|region| region.buffer).collect(),
        }
    }
}
