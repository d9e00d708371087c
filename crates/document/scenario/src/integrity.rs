//! What every stored or edited scenario satisfies: unique ids, references that lead somewhere, and
//! numbers within limits. Lesser mistakes are [`crate::Problem`]s, which a scenario may be saved with.

use crate::{Action, Contents, Kernel, Lane, MemoryKind, Scenario, Shape, Step, StepIndex};
use std::{collections::HashSet, fmt::Display, ops::RangeInclusive};

/// The ranges that a scenario's numbers must lie in.
pub mod limits {
    use std::ops::RangeInclusive;

    pub const STEPS: usize = 2000;
    pub const STREAMS: usize = 64;
    pub const BUFFERS: usize = 1000;
    pub const ID: RangeInclusive<u32> = 0..=1_000_000_000;
    pub const GPU: RangeInclusive<u32> = 0..=streamlanes_model::MAX_GPUS - 1;
    pub const PRIORITY: RangeInclusive<i32> = -100..=100;
    pub const UNITS: RangeInclusive<u32> = 1..=1000;
    pub const CHUNKS: RangeInclusive<u32> = 1..=4096;
    pub const CHUNKS_BACK: RangeInclusive<u32> = 0..=4095;
    pub const LAUNCHES: RangeInclusive<u32> = 1..=10_000;
    pub const SHARE: RangeInclusive<u32> = 1..=100;
    pub const SIDE: RangeInclusive<u32> = 1..=i32::MAX as u32;
}

pub(crate) struct Breach {
    /// The field, as in `steps[2].units`.
    pub path: String,
    pub message: String,
}

type Checked = Result<(), Breach>;

pub(crate) fn require(holds: bool, path: impl Display, message: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(Breach { path: path.to_string(), message: message.to_string() }) }
}

pub(crate) fn within<T: PartialOrd + Display>(
    value: T,
    range: RangeInclusive<T>,
    path: impl Display,
) -> Checked {
    let message = format_args!("{value} is not from {} to {}", range.start(), range.end());
    require(range.contains(&value), path, message)
}

fn new_id(seen: &mut HashSet<u32>, id: u32, path: &str) -> Checked {
    within(id, limits::ID, format_args!("{path}.id"))?;
    require(seen.insert(id), format_args!("{path}.id"), format_args!("the id {id} is used twice"))
}

impl Scenario {
    /// Says in plain words why a scenario could not be stored and read back, if it could not.
    pub fn check(&self) -> Result<(), String> {
        self.check_integrity().map_err(|breach| breach.message)
    }

    pub(crate) fn check_integrity(&self) -> Checked {
        for (field, count, most) in [
            ("streams", self.streams.len(), limits::STREAMS),
            ("buffers", self.buffers.len(), limits::BUFFERS),
            ("steps", self.all_steps().count(), limits::STEPS),
        ] {
            require(count <= most, field, format_args!("a scenario can have at most {most} {field}"))?;
        }
        let mut seen = HashSet::new();
        for (index, stream) in self.streams.iter().enumerate() {
            let path = format!("streams[{index}]");
            new_id(&mut seen, stream.id.0, &path)?;
            within(stream.gpu, limits::GPU, format_args!("{path}.gpu"))?;
            within(stream.priority, limits::PRIORITY, format_args!("{path}.priority"))?;
        }
        seen.clear();
        for (index, buffer) in self.buffers.iter().enumerate() {
            let path = format!("buffers[{index}]");
            new_id(&mut seen, buffer.id.0, &path)?;
            within(buffer.gpu, limits::GPU, format_args!("{path}.gpu"))?;
            require(buffer.size.0 > 0, format_args!("{path}.size"), "a buffer needs at least 1 B")?;
            let by_host = buffer.print || buffer.contents != Contents::Unset;
            let message = "the host can neither fill nor print device memory; copy it instead";
            require(!by_host || buffer.memory != MemoryKind::Device, &path, message)?;
        }
        seen.clear();
        let steps = self.index();
        for (index, step) in self.steps.iter().enumerate() {
            let path = format!("steps[{index}]");
            new_id(&mut seen, step.id.0, &path)?;
            self.check_step(step, None, &steps, &path)?;
            let group = if step.chunks().is_some() { "chunks" } else { "graph" };
            for (index, child) in step.children().iter().enumerate() {
                let path = format!("{path}.do.{group}.steps[{index}]");
                new_id(&mut seen, child.id.0, &path)?;
                require(!child.is_group(), format_args!("{path}.do"), "a group cannot hold another group")?;
                self.check_step(child, Some(step), &steps, &path)?;
            }
        }
        Ok(())
    }

    fn check_step(&self, step: &Step, group: Option<&Step>, steps: &StepIndex, path: &str) -> Checked {
        let at = |field: &str| format!("{path}.{field}");
        let known_stream = |id, path| {
            require(self.stream(id).is_some(), path, format_args!("no stream has the id {}", id.0))
        };
        match step.lane {
            Lane::Host => require(step.action.fits_host(), at("in"), "this step needs a stream")?,
            _ if !step.action.fits_stream() => require(false, at("in"), "this step belongs on the host")?,
            Lane::Stream(id) => known_stream(id, at("in"))?,
            Lane::Chunk => {
                let in_chunks = group.and_then(Step::chunks).is_some();
                require(in_chunks, at("in"), "only a step of a chunk group can use the chunk's stream")?;
            }
        }
        within(step.units.unwrap_or(1), limits::UNITS, at("units"))?;
        for id in step.action.buffers() {
            require(self.buffer(id).is_some(), at("do"), format_args!("no buffer has the id {}", id.0))?;
        }
        match &step.action {
            Action::Wait { record, chunks_back } => {
                let known = record.is_none_or(|id| steps.is_record(id));
                require(known, at("do.wait.record"), "no record step has this id")?;
                within(*chunks_back, limits::CHUNKS_BACK, at("do.wait.chunks_back"))
            }
            Action::Synchronize { gpu: Some(gpu) } => within(*gpu, limits::GPU, at("do.synchronize.gpu")),
            Action::PeerAccess { from, to, .. } => within(*from.max(to), limits::GPU, at("do.peer-access")),
            Action::Kernel(Kernel { shape: Shape::Share(percent), .. }) => {
                within(*percent, limits::SHARE, at("do.kernel.shape"))
            }
            Action::Kernel(Kernel { shape: Shape::Grid { grid, block, .. }, .. }) => grid
                .iter()
                .chain(block)
                .try_for_each(|side| within(*side, limits::SIDE, at("do.kernel.shape"))),
            Action::Graph { launches, .. } => within(*launches, limits::LAUNCHES, at("do.graph.launches")),
            Action::Chunks(chunks) => {
                within(chunks.count, limits::CHUNKS, at("do.chunks.count"))?;
                within(chunks.device_buffers.unwrap_or(1), limits::CHUNKS, at("do.chunks.device_buffers"))?;
                within(chunks.streams.len(), 1..=limits::STREAMS, at("do.chunks.streams"))?;
                chunks.streams.iter().try_for_each(|id| known_stream(*id, at("do.chunks.streams")))
            }
            _ => Ok(()),
        }
    }
}
