//! The rules for when a call that issues work returns to the host.

use crate::{ActiveCall, Driver, Staging};
use streamlanes_model::workload::Work;
use streamlanes_model::{CallKind, Direction, MemoryKind, OperationId, StreamId, Time};

impl Driver {
    /// A call that finds its stream's launch queue full returns when there is room again.
    pub(crate) fn wait_for_launch_queue(&self, call: &mut ActiveCall, stream: StreamId) {
        let is_queued = !matches!(
            call.call.kind,
            CallKind::Record | CallKind::StreamWait | CallKind::GraphLaunch | CallKind::Prefetch
        );
        if is_queued && call.issued.is_empty() {
            call.blockers.extend(self.scheduler.launch_queue_full(stream));
        }
    }

    /// `id` has just been issued for this work, whose `length` may be stated.
    pub(crate) fn wait_as_the_call_does(
        &self,
        call: &mut ActiveCall,
        id: OperationId,
        work: &Work,
        length: Option<Time>,
    ) {
        match (call.call.kind, work) {
            (CallKind::Launch, Work::Kernel(_)) if self.environment.launch_blocking => {
                call.synchronize(vec![id])
            }
            (CallKind::Memset { blocking: true }, Work::Memset { memory, .. })
                if *memory != MemoryKind::Device =>
            {
                call.synchronize(vec![id]);
            }
            (CallKind::Copy { blocking }, &Work::Copy { direction, bytes, from, to }) => {
                let is_managed = [from, to].contains(&MemoryKind::Managed);
                let is_between_gpus =
                    [from, to].iter().all(|end| matches!(end, MemoryKind::Device | MemoryKind::Managed));
                match direction {
                    _ if is_managed && blocking => call.synchronize(vec![id]),
                    _ if is_between_gpus => {}
                    Direction::Upload if from == MemoryKind::Pageable => {
                        self.stage(call, id, bytes, blocking)
                    }
                    Direction::WithinHost => {
                        call.synchronize(vec![id]);
                        call.extra += length.unwrap_or_else(|| self.costs.host_copy(bytes));
                    }
                    _ if blocking => call.synchronize(vec![id]),
                    // It waits, but does not flush the device's prints.
                    _ if to == MemoryKind::Pageable => {
                        call.blockers = vec![id];
                        call.awaited = vec![id];
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn stage(&self, call: &mut ActiveCall, id: OperationId, bytes: u64, blocking: bool) {
        // Only the stream's earlier work is promised to have ended: the copy itself may still be running.
        if blocking {
            call.synchronize(self.operation(id).after.iter().map(|edge| edge.on).collect());
        }
        let staging = match (self.hardware.takes_turns, blocking) {
            (true, true) => Staging::AfterWaiting,
            (true, false) => Staging::AtOnce,
            (false, false) if self.costs.is_staged_at_once(bytes) => Staging::AtOnce,
            (false, _) => Staging::WithTheCopy,
        };
        match staging {
            Staging::AtOnce => call.extra += self.costs.staging(bytes),
            Staging::AfterWaiting => {}
            Staging::WithTheCopy => call.blockers.push(id),
        }
        call.staging = Some(staging);
    }
}
