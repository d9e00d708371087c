//! Making one step wait for another.

use super::EditError;
use crate::{Action, Lane, Scenario, Step, StepId};
use std::collections::HashSet;

/// A lane, told apart from the like lane of another chunk group.
type Queue = (Lane, Option<StepId>);

impl Scenario {
    /// Makes `to` wait for `from`, with a record after one and a wait before the other. Returns the wait.
    ///
    /// A wait can only follow a record that was issued already, so if `to` is above `from`, it moves
    /// below it together with the steps in between that depend on it.
    pub fn connect(&mut self, from: StepId, to: StepId) -> Result<StepId, EditError> {
        let (source, target) = self.step(from).zip(self.step(to)).ok_or(EditError::NoSuchStep)?;
        let source_lane = source.lane;
        let target_lane = target.lane;
        let source_group = self.spot_before(from).group;
        let target_group = self.spot_before(to).group;
        if source_lane == Lane::Host {
            return Err(EditError::RecordOnHost);
        }
        if source_lane == target_lane && (source_lane != Lane::Chunk || source_group == target_group) {
            return Err(EditError::SameStream);
        }
        let is_graph =
            |group: Option<StepId>| group.and_then(|id| self.step(id)).is_some_and(|g| g.chunks().is_none());
        if source_group != target_group && (is_graph(source_group) || is_graph(target_group)) {
            return Err(EditError::CrossesGraph);
        }
        // A wait that is itself the target is given another record, which may well be an earlier one.
        let is_redirected = target.awaited().is_some_and(|record| Some(record) != self.record_of(from));
        if !is_redirected && self.followers(from, to, false).is_some_and(|steps| steps.contains(&to)) {
            return Err(EditError::AlreadyWaits);
        }
        let in_the_way = self.followers(to, from, true).unwrap_or_default();
        if in_the_way.contains(&from) {
            return Err(EditError::Cycle);
        }
        if !in_the_way.is_empty() && source_group != target_group {
            return Err(EditError::WaitBeforeRecord);
        }
        let in_the_way: Vec<StepId> =
            in_the_way.into_iter().filter(|id| self.spot_before(*id).group == target_group).collect();
        let record = self.record_of(from).unwrap_or_else(|| {
            let record = self.next_step_id();
            self.insert(vec![Step::new(record, source_lane, Action::Record {})], self.spot_after(from));
            record
        });
        self.move_steps(&in_the_way, self.spot_after(record), 0);
        if let Some(Action::Wait { record: awaited, .. }) = self.step_mut(to).map(|step| &mut step.action) {
            *awaited = Some(record);
            return Ok(to);
        }
        let id = self.next_step_id();
        let wait = Step::new(id, target_lane, Action::Wait { record: Some(record), chunks_back: 0 });
        self.insert(vec![wait], self.spot_before(to));
        Ok(id)
    }

    /// The step `first`, and those down to `last` that streams and events keep after it. `None` if `last` is
    /// above it. `through_host` adds all that is issued after the host has waited for one of them.
    fn followers(&self, first: StepId, last: StepId, through_host: bool) -> Option<Vec<StepId>> {
        let mut queues: HashSet<Queue> = HashSet::new();
        let mut followers = Vec::new();
        let mut holds_host = false;
        for (step, group) in self.rows().skip_while(|(step, _)| step.id != first) {
            let queue = (step.lane, group.map(|group| group.id).filter(|_| step.lane == Lane::Chunk));
            let waits = matches!(step.action, Action::Wait { record: Some(record), chunks_back: 0 } if followers.contains(&record));
            if step.id == first || waits || holds_host || queues.contains(&queue) {
                holds_host |= through_host && waits && step.lane == Lane::Host;
                queues.insert(queue);
                followers.push(step.id);
            }
            if step.id == last {
                return Some(followers);
            }
        }
        None
    }

    /// The step itself if it is a record, or else a record that directly follows it in its lane.
    fn record_of(&self, id: StepId) -> Option<StepId> {
        let lane = self.step(id)?.lane;
        let is_record = |id: &StepId| self.records().any(|record| record.id == *id && record.lane == lane);
        [Some(id), self.spot_after(id).before].into_iter().flatten().find(is_record)
    }
}
