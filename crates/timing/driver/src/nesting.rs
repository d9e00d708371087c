//! Work that the GPU itself launches, and launches with attributes. A workload cannot hold either.

use crate::Driver;
use streamlanes_model::workload::Command;
use streamlanes_model::{Dependency, OperationId, OperationKind, Stream, StreamId, Time};
use streamlanes_scheduler::LaunchAttributes;

/// On an H100, work that the GPU launches takes about this many times as long to start as the host's does.
const SLOWER_START: Time = 4;

impl Driver {
    /// For a launch from a kernel, and for the first nodes of a conditional node's body.
    pub(crate) fn latency_from_device(&self, command: &Command) -> Option<Time> {
        let is_start = |edge: &Dependency| self.operation(edge.on).kind == OperationKind::Marker;
        let is_launched = self.scheduler.is_fed_from_device(command.stream)
            && (!command.in_graph || command.after.iter().any(is_start));
        is_launched.then(|| SLOWER_START * self.costs.start_latency(false))
    }

    pub fn create_device_stream(&mut self, stream: Stream) -> StreamId {
        let id = self.create_stream(stream);
        self.scheduler.feed_from_device(id);
        id
    }

    /// For the kernel that is issued next. It gets the nearest priority that the GPU has.
    pub fn set_attributes(&mut self, attributes: LaunchAttributes) {
        self.recording.abandon();
        let priority = attributes.priority.map(|it| it.clamp(self.profile().greatest_priority, 0));
        let overlaps = attributes.overlaps && !self.hardware.takes_turns;
        self.scheduler.set_attributes(LaunchAttributes { overlaps, priority });
    }

    pub fn trigger(&mut self, id: OperationId, time: Time) {
        self.scheduler.trigger(id, time);
    }

    pub fn hold_end(&mut self, id: OperationId) {
        self.recording.abandon();
        self.scheduler.hold_end(id);
    }

    pub fn release_end(&mut self, id: OperationId) {
        self.scheduler.release_end(id);
    }
}
