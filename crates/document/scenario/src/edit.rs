//! Changes to a scenario. Each keeps ids unique and references sound, and depends on nothing but
//! its arguments, so a caller previews or undoes one by keeping a copy.

mod bars;
mod data_flow;
mod error;
mod groups;
mod kernels;
mod resources;
mod templates;
mod waits;

use crate::{Action, BufferId, Lane, Scenario, Step, StepId};
pub use bars::StepBar;
pub use error::EditError;
use std::collections::HashMap;
pub use templates::*;

/// A place in issue order. The default is the very end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub group: Option<StepId>,
    /// `None` is the end of the group, or of the scenario.
    pub before: Option<StepId>,
}

impl Scenario {
    pub fn spot_before(&self, id: StepId) -> Spot {
        Spot { group: self.group_of(id).map(|group| group.id), before: Some(id) }
    }

    pub fn spot_after(&self, id: StepId) -> Spot {
        let group = self.group_of(id);
        let siblings = group.map_or(&self.steps[..], Step::children);
        let next = siblings.iter().skip_while(|step| step.id != id).nth(1);
        Spot { group: group.map(|group| group.id), before: next.map(|step| step.id) }
    }

    /// Every place for the `moving` steps, from top to bottom: one above each of the builder's other
    /// rows, where a group has a closing row too, and one at the end.
    pub fn spots(&self, moving: &[StepId]) -> Vec<Spot> {
        let stays = |step: &&Step| !moving.contains(&step.id);
        let mut spots = Vec::new();
        for step in self.steps.iter().filter(stays) {
            spots.push(Spot { group: None, before: Some(step.id) });
            if step.is_group() {
                let inside = step.children().iter().filter(stays).map(|child| Some(child.id)).chain([None]);
                spots.extend(inside.map(|before| Spot { group: Some(step.id), before }));
            }
        }
        spots.push(Spot::default());
        spots
    }

    /// The columns, from left to right.
    pub fn lanes(&self) -> Vec<Lane> {
        std::iter::once(Lane::Host).chain(self.streams.iter().map(|stream| Lane::Stream(stream.id))).collect()
    }

    pub(crate) fn next_step_id(&self) -> StepId {
        StepId(self.all_steps().map(|step| step.id.0).max().unwrap_or(0) + 1)
    }

    /// Puts steps at a spot. If one is a group and the spot is inside a group, they go after that group.
    pub(crate) fn insert(&mut self, mut steps: Vec<Step>, mut spot: Spot) {
        if let Some(group) = spot.group.filter(|_| steps.iter().any(Step::is_group)) {
            spot = self.spot_after(group);
        }
        for step in &mut steps {
            step.lane = self.nearest_lane(&step.action, step.lane, spot.group);
        }
        let list = match spot.group.and_then(|group| self.step_mut(group)?.children_mut()) {
            Some(children) => children,
            None => &mut self.steps,
        };
        let index = list.iter().position(|step| Some(step.id) == spot.before).unwrap_or(list.len());
        list.splice(index..index, steps);
    }

    /// `lane` if the action can be there, or else the first lane where it can.
    fn nearest_lane(&mut self, action: &Action, lane: Lane, group: Option<StepId>) -> Lane {
        let in_chunks = group.and_then(|group| self.step(group)?.chunks()).is_some();
        match lane {
            _ if !action.fits_stream() => Lane::Host,
            Lane::Host if action.fits_host() => lane,
            Lane::Stream(id) if self.stream(id).is_some() => lane,
            _ if in_chunks => Lane::Chunk,
            _ => Lane::Stream(self.first_stream()),
        }
    }

    /// The lane that a column means at a spot: a chunk group's own streams all stand for [`Lane::Chunk`].
    pub fn lane_at(&self, column: Lane, spot: Spot) -> Lane {
        match (column, spot.group.and_then(|group| self.step(group)?.chunks())) {
            (Lane::Stream(id), Some(chunks)) if chunks.streams.contains(&id) => Lane::Chunk,
            _ => column,
        }
    }

    /// The leftmost column of a step.
    pub fn column_of(&self, id: StepId) -> Lane {
        let streams = self.step(id).map(|step| self.streams_of(step, self.group_of(id))).unwrap_or_default();
        let first = self.streams.iter().find(|stream| streams.contains(stream));
        first.map_or(Lane::Host, |stream| Lane::Stream(stream.id))
    }

    /// Those of `ids` that exist and whose group is not among them, from top to bottom.
    pub fn outermost(&self, ids: &[StepId]) -> Vec<StepId> {
        let rows = self.rows().filter(|(_, group)| group.is_none_or(|group| !ids.contains(&group.id)));
        rows.map(|(step, _)| step.id).filter(|id| ids.contains(id)).collect()
    }

    fn take(&mut self, ids: &[StepId]) -> Vec<Step> {
        let taken = self.outermost(ids).iter().filter_map(|id| self.step(*id).cloned()).collect();
        self.steps.retain(|step| !ids.contains(&step.id));
        for children in self.steps.iter_mut().filter_map(Step::children_mut) {
            children.retain(|step| !ids.contains(&step.id));
        }
        taken
    }

    /// Gathers steps at a spot, in their present order, and moves each `shift` columns to the right.
    pub fn move_steps(&mut self, ids: &[StepId], mut spot: Spot, shift: isize) {
        if let Some(group) = spot.group.filter(|group| ids.contains(group)) {
            spot = self.spot_before(group);
        }
        while let Some(moved) = spot.before.filter(|before| ids.contains(before)) {
            spot = self.spot_after(moved);
        }
        let lanes: Vec<Lane> =
            self.outermost(ids).iter().map(|id| self.shifted_lane(*id, spot, shift)).collect();
        let mut steps = self.take(ids);
        for (step, lane) in steps.iter_mut().zip(lanes) {
            step.lane = lane;
        }
        self.insert(steps, spot);
    }

    fn shifted_lane(&self, id: StepId, spot: Spot, shift: isize) -> Lane {
        if let Some(step) = self.step(id).filter(|_| shift == 0 && self.spot_before(id).group == spot.group) {
            return step.lane;
        }
        let lanes = self.lanes();
        let column = lanes.iter().position(|lane| *lane == self.column_of(id)).unwrap_or(0);
        self.lane_at(lanes[column.saturating_add_signed(shift).min(lanes.len() - 1)], spot)
    }

    /// Moves steps one place up or down, into and out of groups where they can go.
    pub fn nudge_steps(&mut self, ids: &[StepId], down: bool) {
        let ids = self.outermost(ids);
        let Some(mut here) = ids.first().map(|first| self.spot_before(*first)) else { return };
        while let Some(moved) = here.before.filter(|before| ids.contains(before)) {
            here = self.spot_after(moved);
        }
        let has_group = ids.iter().any(|id| self.step(*id).is_some_and(Step::is_group));
        let mut spots = self.spots(&ids);
        spots.retain(|spot| !has_group || spot.group.is_none());
        let index = spots.iter().position(|spot| *spot == here);
        if let Some(spot) =
            index.and_then(|index| spots.get(index.checked_add_signed(if down { 1 } else { -1 })?))
        {
            self.move_steps(&ids, *spot, 0);
        }
    }

    /// Moves steps sideways, each staying in its row.
    pub fn shift_steps(&mut self, ids: &[StepId], shift: isize) {
        for id in self.outermost(ids) {
            let spot = self.spot_before(id);
            // A step whose chunks take turns is several columns wide, so it must go further to leave them.
            let leaves = |shift: &isize| {
                self.step(id).map(|step| step.lane) != Some(self.shifted_lane(id, spot, *shift))
            };
            let distance = (1..=self.streams.len() as isize).map(|times| shift * times).find(leaves);
            self.move_steps(&[id], spot, distance.unwrap_or(0));
        }
    }

    /// Also removes the waits for removed records, and the buffers that only removed steps used.
    pub fn remove_steps(&mut self, ids: &[StepId]) {
        let removed = self.take(ids);
        let orphans =
            self.all_steps().filter(|step| step.awaited().is_some_and(|record| self.step(record).is_none()));
        self.take(&orphans.map(|step| step.id).collect::<Vec<_>>());
        let steps = removed.iter().flat_map(|step| std::iter::once(step).chain(step.children()));
        let mut freed: Vec<BufferId> = steps.flat_map(|step| step.action.buffers()).collect();
        freed.retain(|id| self.users_of(*id).is_empty());
        self.buffers.retain(|buffer| !freed.contains(&buffer.id));
    }

    /// Puts copies after the last of the steps, and returns their ids.
    pub fn duplicate(&mut self, ids: &[StepId]) -> Vec<StepId> {
        let originals = self.outermost(ids);
        let Some(spot) = originals.last().map(|last| self.spot_after(*last)) else { return Vec::new() };
        let mut copies: Vec<Step> = originals.iter().filter_map(|id| self.step(*id).cloned()).collect();
        let mut renumbered = HashMap::new();
        let first = self.next_step_id().0;
        for (copy, original) in copies.iter_mut().zip(originals) {
            copy.lane = self.shifted_lane(original, spot, 0);
        }
        let mut loose = Self { steps: copies, ..Self::default() };
        loose.for_each_step(|step| {
            let id = StepId(first + renumbered.len() as u32);
            renumbered.insert(std::mem::replace(&mut step.id, id), id);
        });
        loose.for_each_step(|step| {
            if let Action::Wait { record: Some(record), .. } = &mut step.action {
                *record = renumbered.get(record).copied().unwrap_or(*record);
            }
        });
        let ids = loose.steps.iter().map(|step| step.id).collect();
        let all: Vec<StepId> = loose.all_steps().map(|step| step.id).collect();
        self.insert(loose.steps, spot);
        all.into_iter().for_each(|id| self.number_kernel(id));
        ids
    }
}
