//! Making, changing and dissolving groups.

use super::EditError;
use crate::{
    Action, Argument, Body, Chunks, Lane, MemoryKind, Scenario, Size, Step, StepId, StreamKind, Template,
};
use std::collections::HashMap;

impl Scenario {
    /// Gathers steps into a new [`Template::Chunks`] or [`Template::Graph`] group where the first of them is.
    pub fn group(&mut self, ids: &[StepId], template: Template) -> Result<StepId, EditError> {
        let ids = self.outermost(ids);
        let first = *ids.first().ok_or(EditError::NothingToGroup)?;
        if ids.iter().any(|id| self.group_of(*id).is_some() || self.step(*id).is_some_and(Step::is_group)) {
            return Err(EditError::NestedGroup);
        }
        let mut columns: Vec<Lane> = ids.iter().map(|id| self.column_of(*id)).collect();
        columns.retain(|column| *column != Lane::Host);
        columns.dedup();
        let group = self.add(template, self.spot_before(first), columns.first().copied().unwrap_or_default());
        let mut steps = self.take(&ids);
        // The steps of one stream become a pipeline; those of several keep the streams they have.
        if template == Template::Chunks && columns.len() == 1 {
            steps.iter_mut().filter(|step| step.lane != Lane::Host).for_each(|step| step.lane = Lane::Chunk);
        }
        self.insert(steps, crate::Spot { group: Some(group), before: None });
        Ok(group)
    }

    /// Replaces a group by its steps, each issued once. Returns their ids.
    pub fn ungroup(&mut self, id: StepId) -> Vec<StepId> {
        let children =
            self.step(id).map(|group| group.children().iter().map(|step| step.id).collect::<Vec<_>>());
        let children = children.unwrap_or_default();
        self.move_steps(&children, self.spot_before(id), 0);
        self.steps.retain(|step| step.id != id || !step.is_group());
        children
    }

    /// Sets how many streams a chunk group's chunks take turns at. Streams are made as needed, and
    /// those that it gives up are removed if nothing else uses them.
    pub fn set_chunk_streams(&mut self, id: StepId, count: usize) {
        let Some(mut streams) = self.step(id).and_then(Step::chunks).map(|chunks| chunks.streams.clone())
        else {
            return;
        };
        let given_up = streams.split_off(count.max(1).min(streams.len()));
        let gpu = streams.first().and_then(|id| self.stream(*id)).map_or(0, |stream| stream.gpu);
        while streams.len() < count {
            let mut on_gpu =
                self.streams.iter().filter(|stream| stream.kind.is_created() && stream.gpu == gpu);
            let spare = on_gpu.find(|stream| !streams.contains(&stream.id)).map(|stream| stream.id);
            let next = spare.unwrap_or_else(|| self.add_stream(StreamKind::Blocking));
            self.set_stream_gpu(next, gpu);
            streams.push(next);
        }
        if let Some(Action::Chunks(chunks)) = self.step_mut(id).map(|step| &mut step.action) {
            chunks.streams = streams;
        }
        for stream in given_up {
            let uses = |step: &Step| {
                step.lane == Lane::Stream(stream)
                    || step.chunks().is_some_and(|chunks| chunks.streams.contains(&stream))
            };
            if !self.all_steps().any(uses) {
                self.remove_stream(stream);
            }
        }
    }

    /// Replaces a chunk group by every step that it issues, so that each can be moved by itself.
    pub fn unroll(&mut self, id: StepId) -> Result<(), EditError> {
        let chunks = self.step(id).and_then(Step::chunks).ok_or(EditError::NotChunks)?.clone();
        if self.all_steps().count() + chunks.steps.len() * chunks.count as usize > crate::limits::STEPS {
            return Err(EditError::TooManySteps);
        }
        let mut numbers = self.next_step_id().0..;
        let mut new_id = || StepId(numbers.next().unwrap_or_default());
        let pairs = chunks.steps.iter().flat_map(|step| (0..chunks.count).map(|chunk| (step.id, chunk)));
        let ids: HashMap<(StepId, u32), StepId> = pairs.map(|pair| (pair, new_id())).collect();
        let mut steps = Vec::new();
        for first in (0..chunks.count).step_by(chunks.batch() as usize) {
            for pass in chunks.passes() {
                for chunk in first..(first + chunks.batch()).min(chunks.count) {
                    steps.extend(pass.iter().filter_map(|step| self.for_chunk(step, &chunks, chunk, &ids)));
                }
            }
        }
        self.insert(steps, self.spot_before(id));
        // A wait from outside the group waited for the record of every chunk.
        let is_outer_wait =
            |step: &&Step| step.awaited().is_some_and(|record| ids.contains_key(&(record, 0)));
        let outer = self.all_steps().filter(|step| !ids.contains_key(&(step.id, 0))).filter(is_outer_wait);
        for wait in outer.cloned().collect::<Vec<_>>() {
            let records = (0..chunks.count).filter_map(|chunk| ids.get(&(wait.awaited()?, chunk)));
            let actions = records.map(|record| Action::Wait { record: Some(*record), chunks_back: 0 });
            let waits = actions.map(|action| Step::new(new_id(), wait.lane, action)).collect();
            self.insert(waits, self.spot_before(wait.id));
        }
        self.remove_steps(&[id]);
        Ok(())
    }

    /// What a group's step does for one chunk; `None` for a wait on a chunk before the first.
    fn for_chunk(
        &self,
        step: &Step,
        chunks: &Chunks,
        chunk: u32,
        ids: &HashMap<(StepId, u32), StepId>,
    ) -> Option<Step> {
        let mut copy = Step { id: ids[&(step.id, chunk)], ..step.clone() };
        if step.lane == Lane::Chunk {
            copy.lane = Lane::Stream(chunks.streams[chunk as usize % chunks.streams.len()]);
        }
        if step.action.takes_time() {
            copy.name = crate::chunk_label(&self.label(step), chunk);
        }
        for (region, (_, total)) in copy.action.regions_mut().into_iter().zip(self.extents(&step.action)) {
            if !std::mem::take(&mut region.uncut) {
                let on_device =
                    self.buffer(region.buffer).is_some_and(|buffer| buffer.memory == MemoryKind::Device);
                let place =
                    chunks.reused_buffers().filter(|_| on_device).map_or(chunk, |places| chunk % places);
                let is_last = chunk + 1 == chunks.count;
                region.offset =
                    Size(region.offset.0 + u64::from(place) * chunks.chunk_bytes(total)).min(Size::MAX);
                region.size =
                    Some(Size(if is_last { chunks.last_bytes(total) } else { chunks.chunk_bytes(total) }));
            }
        }
        match &mut copy.action {
            Action::Wait { record: Some(record), chunks_back } if ids.contains_key(&(*record, 0)) => {
                *record = ids[&(*record, chunk.checked_sub(std::mem::take(chunks_back))?)];
            }
            Action::HostWork { time } => time.0 /= u64::from(chunks.count),
            Action::Kernel(kernel) => match &mut kernel.body {
                Body::Timed { time, .. } => time.0 /= u64::from(chunks.count),
                Body::Code { arguments, .. } => {
                    for argument in arguments.iter_mut().filter(|argument| **argument == Argument::Chunk) {
                        *argument = Argument::Number(chunk.into());
                    }
                }
            },
            _ => {}
        }
        Some(copy)
    }
}
