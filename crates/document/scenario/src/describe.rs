//! Words for steps and buffers, shared by the builder, the timeline and the generated comments.

use crate::{
    Action, Body, Buffer, BufferId, Duration, Lane, MemoryKind, Order, Region, Scenario, Shape, Signature,
    Size, Step, StepId, Template,
};

impl Order {
    pub const ALL: [Self; 3] = [Self::DepthFirst, Self::BreadthFirst, Self::Mixed];

    pub fn label(self) -> &'static str {
        match self {
            Self::DepthFirst => "Depth first",
            Self::BreadthFirst => "Breadth first",
            Self::Mixed => "Mixed",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::DepthFirst => "Depth first: every step of one chunk, then the next chunk.",
            Self::BreadthFirst => "Breadth first: one step for every chunk, then the next step.",
            Self::Mixed => "Mixed: each chunk up to its last kernel, then the remaining steps.",
        }
    }
}

pub fn memory_label(memory: MemoryKind) -> &'static str {
    match memory {
        MemoryKind::Pageable => "pageable",
        MemoryKind::Pinned => "pinned",
        MemoryKind::Mapped => "mapped",
        MemoryKind::Managed => "managed",
        MemoryKind::Device => "device",
    }
}

/// "1 chunk", "2 chunks".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Buffer {
    /// As [`Scenario::buffer_label`], for a caller that has counted the scenario's GPUs.
    pub fn label(&self, gpus: u32) -> String {
        if self.memory == MemoryKind::Device && gpus > 1 {
            format!("{} (GPU {})", self.name, self.gpu)
        } else {
            format!("{} ({})", self.name, memory_label(self.memory))
        }
    }
}

/// A name that ends in this is numbered as on a blackboard: "H2D(0)", "H2D(1)".
pub(crate) const CHUNK_INDEX: &str = "(i)";

/// What a step of a chunk group is called for one chunk, as in "Upload a 1". `chunk` counts from 0.
pub fn chunk_label(label: &str, chunk: u32) -> String {
    match label.strip_suffix(CHUNK_INDEX) {
        Some(stem) => format!("{stem}({chunk})"),
        None => format!("{label} {}", chunk + 1),
    }
}

impl Scenario {
    /// The palette item that a step now is, which its lane and buffers decide.
    pub fn template_of(&self, step: &Step) -> Template {
        let by_lane = |host, stream| if step.lane == Lane::Host { host } else { stream };
        match &step.action {
            Action::Copy { from, to } => match (self.buffer(from.buffer), self.buffer(to.buffer)) {
                (Some(from), Some(to)) if from.is_on_host() && !to.is_on_host() => Template::Upload,
                (Some(from), Some(to)) if !from.is_on_host() && to.is_on_host() => Template::Download,
                (Some(from), Some(to)) if are_peers(from, to) => Template::PeerCopy,
                _ => Template::DeviceCopy,
            },
            Action::Memset { .. } => Template::Memset,
            Action::Kernel(_) => Template::Kernel,
            Action::Record {} => Template::Record,
            Action::Wait { .. } => by_lane(Template::EventSync, Template::Wait),
            Action::Synchronize { .. } => by_lane(Template::DeviceSync, Template::StreamSync),
            Action::HostWork { .. } => by_lane(Template::HostWork, Template::HostFunction),
            Action::Allocate { .. } => Template::Allocate,
            Action::Free { .. } => Template::Free,
            Action::Prefetch { .. } => Template::Prefetch,
            Action::PeerAccess { .. } => Template::PeerAccess,
            Action::Chunks(_) => Template::Chunks,
            Action::Graph { .. } => Template::Graph,
        }
    }

    /// The user's name for a step, or a short one such as "Upload a".
    pub fn label(&self, step: &Step) -> String {
        self.label_with(step, |record| self.event_name(record))
    }

    pub(crate) fn label_with(&self, step: &Step, event_name: impl Fn(StepId) -> String) -> String {
        let template = self.template_of(step);
        let with = |verb: &str, buffer: BufferId| {
            format!("{verb} {}", self.buffer(buffer).map_or("?", |buffer| &buffer.name))
        };
        match &step.action {
            Action::Record {} => format!("Record {}", event_name(step.id)),
            _ if !step.name.is_empty() => step.name.clone(),
            Action::Copy { from, .. } if template == Template::DeviceCopy => with("Copy", from.buffer),
            Action::Copy { from: region, .. }
            | Action::Memset { region, .. }
            | Action::Prefetch { region, .. } => with(template.label(), region.buffer),
            Action::Allocate { buffer } | Action::Free { buffer } => with(template.label(), *buffer),
            Action::Wait { record: Some(record), .. } => format!("Wait for {}", event_name(*record)),
            Action::Kernel(kernel) => {
                let signature = kernel.source().and_then(|source| Signature::parse(source.text()).ok());
                signature.map_or_else(|| "Kernel".into(), |signature| signature.name)
            }
            _ => template.label().into(),
        }
    }

    /// Events without a name are numbered in the order in which they were added.
    pub fn event_name(&self, record: StepId) -> String {
        let number = || self.records().filter(|step| step.id <= record).count();
        crate::index::event_name(self.step(record), number)
    }

    pub fn records(&self) -> impl Iterator<Item = &Step> {
        self.all_steps().filter(|step| matches!(step.action, Action::Record {}))
    }

    /// "a (pinned)", which tells a host buffer from its twin on the device.
    pub fn buffer_label(&self, buffer: &Buffer) -> String {
        buffer.label(self.gpus())
    }

    /// A few words on a step's size or length, for its card. In a chunk group they are one chunk's.
    pub fn detail(&self, step: &Step, group: Option<&Step>, ideal_units: bool) -> String {
        let chunks = group.and_then(Step::chunks);
        let time = |time: &Duration| Duration(time.0 / chunks.map_or(1, |c| c.count.max(1).into())).rounded();
        let mut parts = Vec::new();
        match &step.action {
            action if ideal_units && action.takes_time() => {
                parts.push(counted(step.units.unwrap_or(1), "unit"))
            }
            Action::Copy { .. } | Action::Memset { .. } | Action::Prefetch { .. } => {
                let (region, bytes) = self.extents(&step.action)[0];
                let bytes =
                    chunks.filter(|_| !region.uncut).map_or(bytes, |chunks| chunks.chunk_bytes(bytes));
                parts.push(Size(bytes).rounded());
            }
            Action::HostWork { time: length } => parts.push(time(length)),
            Action::Kernel(kernel) => {
                if let Body::Timed { time: length, .. } = &kernel.body {
                    parts.push(time(length));
                }
            }
            Action::Wait { chunks_back: back @ 1.., .. } => {
                parts.push(format!("{} back", counted(*back, "chunk")))
            }
            Action::Synchronize { gpu: Some(gpu) } if step.lane == Lane::Host => {
                parts.push(format!("GPU {gpu}"))
            }
            Action::PeerAccess { from, to, disable } => {
                parts.push(format!("GPU {from} → {to}{}", if *disable { " off" } else { "" }));
            }
            Action::Graph { .. } => parts.extend(
                self.streams_of(step, None)
                    .iter()
                    .map(|stream| format!("captured once, launched into {}", stream.name)),
            ),
            _ => {}
        }
        parts.extend(self.caveat(step));
        parts.join(" · ")
    }

    /// The buffers that a kernel uses, as "a, b → c"; empty if it has none, or is no kernel.
    pub fn data_of(&self, step: &Step) -> String {
        let names = |regions: &mut dyn Iterator<Item = &Region>| {
            let mut names: Vec<&str> =
                regions.filter_map(|it| Some(&*self.buffer(it.buffer)?.name)).collect();
            names.dedup();
            names.join(", ")
        };
        match step.kernel().map(|kernel| (kernel, &kernel.body)) {
            Some((_, Body::Timed { reads, writes, .. })) => {
                match (names(&mut reads.iter()), names(&mut writes.iter())) {
                    (reads, writes) if reads.is_empty() && writes.is_empty() => String::new(),
                    (reads, writes) if writes.is_empty() => format!("reads {reads}"),
                    (reads, writes) if reads.is_empty() => format!("writes {writes}"),
                    (reads, writes) => format!("{reads} → {writes}"),
                }
            }
            Some((kernel, Body::Code { .. })) => names(&mut kernel.regions().into_iter()),
            None => String::new(),
        }
    }

    /// What sets a step apart from the usual one of its kind.
    fn caveat(&self, step: &Step) -> Option<String> {
        let is_pageable = |region: &Region| {
            self.buffer(region.buffer).is_some_and(|buffer| buffer.memory == MemoryKind::Pageable)
        };
        match &step.action {
            Action::Copy { .. } if step.lane == Lane::Host => Some("blocking".into()),
            Action::Copy { from, to } if is_pageable(from) || is_pageable(to) => Some("pageable".into()),
            Action::Kernel(kernel) => match kernel.shape {
                Shape::Share(100) | Shape::PerElement => None,
                Shape::Share(50) => Some("half".into()),
                Shape::Share(percent) => Some(format!("{percent}%")),
                Shape::Grid { grid, .. } => Some(counted(
                    grid.iter().fold(1, |all: u64, side| all.saturating_mul((*side).into())),
                    "block",
                )),
            },
            _ => None,
        }
    }
}

pub(crate) fn are_peers(one: &Buffer, other: &Buffer) -> bool {
    one.memory == MemoryKind::Device && other.memory == MemoryKind::Device && one.gpu != other.gpu
}
