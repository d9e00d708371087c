//! Work that lies within other work: what the GPU itself launches, and kernels that start before the one
//! ahead of them in their stream has ended.

use crate::scheduler::Timer;
use crate::{Notice, Scheduler, Work};
use std::collections::{BTreeMap, BTreeSet};
use streamlanes_model::{Cause, Dependency, OperationId, Promise, StreamId, Time};

const OVERLAPPED: Cause = Cause::Promise(Promise::StreamOrder);

/// What a launch asks for beyond its stream's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaunchAttributes {
    /// It may start once the kernel ahead of it has [triggered](Scheduler::trigger).
    pub overlaps: bool,
    pub priority: Option<i32>,
}

#[derive(Default)]
pub(crate) struct Nesting {
    /// The GPU feeds these itself, past the host's queues, barriers and command buffers.
    pub device_streams: BTreeSet<StreamId>,
    pub attributes: BTreeMap<OperationId, LaunchAttributes>,
    holds: BTreeMap<OperationId, Hold>,
    /// The kernel that may overlap each.
    followers: BTreeMap<OperationId, OperationId>,
    triggered: BTreeSet<OperationId>,
}

#[derive(Default)]
struct Hold {
    count: u32,
    /// Its own work is done.
    is_due: bool,
}

impl Scheduler {
    pub fn feed_from_device(&mut self, stream: StreamId) {
        self.nesting.device_streams.insert(stream);
    }

    pub fn is_fed_from_device(&self, stream: StreamId) -> bool {
        self.nesting.device_streams.contains(&stream)
    }

    /// For the operation that is issued next.
    pub fn set_attributes(&mut self, attributes: LaunchAttributes) {
        self.nesting.attributes.insert(self.operations.len() as OperationId, attributes);
    }

    /// The operation, which may be the next to be issued, gives [`Notice::Held`] when its own work is done. It
    /// ends only after [`Self::release_end`].
    pub fn hold_end(&mut self, id: OperationId) {
        self.nesting.holds.entry(id).or_default().count += 1;
    }

    pub fn release_end(&mut self, id: OperationId) {
        self.drop_hold(id);
        self.settle();
    }

    /// From `time` on, the kernel after this one may start, if it has asked to.
    pub fn trigger(&mut self, id: OperationId, time: Time) {
        self.set_timer(time.max(self.now), Timer::Triggers(id));
    }

    /// The kernel that this one may overlap, if that has not ended.
    pub fn primary(&self, id: OperationId) -> Option<OperationId> {
        self.nesting
            .followers
            .iter()
            .rev()
            .find(|(_, follower)| **follower == id)
            .map(|(&primary, _)| primary)
    }

    fn drop_hold(&mut self, id: OperationId) {
        let Some(hold) = self.nesting.holds.get_mut(&id) else { return };
        hold.count -= 1;
        if hold.count == 0 && self.nesting.holds.remove(&id).is_some_and(|hold| hold.is_due) {
            self.end(id);
        }
    }

    /// Says whether an operation whose own work is done has to wait for its end.
    pub(crate) fn defers_end(&mut self, id: OperationId) -> bool {
        let Some(hold) = self.nesting.holds.get_mut(&id) else { return false };
        hold.is_due = true;
        self.notices.push_back(Notice::Held(id));
        true
    }

    pub(crate) fn end_nested(&mut self, id: OperationId) {
        self.nesting.attributes.remove(&id);
        self.nesting.triggered.remove(&id);
        if let Some(follower) = self.nesting.followers.remove(&id) {
            self.drop_hold(follower);
        }
    }

    /// If a new kernel may overlap the `previous` one, it follows only what that followed, and ends after it.
    /// Gives the obstacle that stands until the trigger.
    pub(crate) fn overlap(
        &mut self,
        id: OperationId,
        previous: Option<OperationId>,
        after: &mut Vec<Dependency>,
    ) -> Option<(OperationId, Cause)> {
        let primary = previous.filter(|_| self.nesting.attributes.get(&id).is_some_and(|it| it.overlaps))?;
        if self.has_ended(primary) || !matches!(self.pending[primary as usize].work, Work::Kernel { .. }) {
            return None;
        }
        let inherited = &self.operation(primary).after;
        after.retain(|edge| edge.on != primary && inherited.iter().all(|other| other.on != edge.on));
        after.extend(inherited);
        self.hold_end(id);
        self.nesting.followers.insert(primary, id);
        (!self.nesting.triggered.contains(&primary)).then_some((primary, OVERLAPPED))
    }

    pub(crate) fn let_follower_start(&mut self, id: OperationId) {
        if self.has_ended(id) {
            return;
        }
        self.nesting.triggered.insert(id);
        let Some(&follower) = self.nesting.followers.get(&id) else { return };
        let dependants = &mut self.pending[id as usize].dependants;
        if let Some(index) = dependants.iter().position(|&it| it == (follower, OVERLAPPED)) {
            dependants.remove(index);
            self.remove_obstacle(follower, OVERLAPPED, Some(id));
        }
    }
}
