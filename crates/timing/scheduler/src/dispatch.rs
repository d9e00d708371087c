//! From the hardware queues into the engines, noting what holds each operation that stays behind.

use crate::{Notice, Scheduler, Work};
use streamlanes_model::{Cause, EngineKind, OperationId};

/// With more operations waiting than this, those far back keep the cause that they had. Otherwise
/// thousands of busy streams would cost time in proportion to their square.
const EXPLAINED: usize = 256;

impl Scheduler {
    /// The operation is free to start, as far as everything but its queue and engine goes.
    pub(crate) fn arrive(&mut self, id: OperationId) {
        let Some(key) = self.queue_of(id) else {
            self.host_functions.push_back(id);
            return;
        };
        let index = self.pending[id as usize].device as usize;
        let device = &mut self.devices[index];
        match device.queues.head(key) {
            Some(head) if head != id => {
                device.behind.insert(id);
                self.explain(index, id);
            }
            _ => device.heads.push(id),
        }
    }

    pub(crate) fn dispatch(&mut self) {
        for device in 0..self.devices.len() {
            if self.devices[device].heads.is_empty() && self.devices[device].behind.is_empty() {
                continue;
            }
            self.dispatch_copies(device);
            self.dispatch_kernels(device);
            self.dispatch_measured(device);
            let state = &self.devices[device];
            let waiting: Vec<_> = state.heads.iter().chain(&state.behind).take(EXPLAINED).copied().collect();
            waiting.into_iter().for_each(|id| self.explain(device, id));
        }
        self.dispatch_host_functions();
    }

    fn dispatch_copies(&mut self, device: usize) {
        let mut index = 0;
        while let Some(&id) = self.devices[device].heads.get(index) {
            let engine = self.engine_kind(id);
            if let Work::Transfer { length, over_pcie, .. } = self.pending[id as usize].work
                && self.devices[device].copies.running(engine).is_none()
            {
                self.devices[device].copies.start(engine, id, length, over_pcie, self.now);
                self.start(id);
                self.leave_queue(device, id);
            } else {
                index += 1;
            }
        }
    }

    fn dispatch_host_functions(&mut self) {
        let Some(&first) = self.host_functions.front() else { return };
        if self.operation(first).started.is_none() {
            self.start(first);
            self.notices.push_back(Notice::HostFunction(first));
        }
        for index in 1..self.host_functions.len() {
            self.hold(self.host_functions[index], Cause::EngineBusy, Some(first));
        }
    }

    /// A copy leaves its queue when it starts, and a kernel when its last block is placed.
    pub(crate) fn leave_queue(&mut self, device: usize, id: OperationId) {
        let Some(key) = self.queue_of(id) else { return };
        let device = &mut self.devices[device];
        device.heads.retain(|&head| head != id);
        device.queues.pop(key);
        if let Some(next) = device.queues.head(key).filter(|next| device.behind.remove(next)) {
            device.heads.push(next);
        }
    }

    pub(crate) fn engine_kind(&self, id: OperationId) -> EngineKind {
        self.operation(id).engine.map_or(EngineKind::Compute, |engine| engine.kind)
    }

    /// A stalled queue head is blamed only when the engine could otherwise have taken the operation.
    fn explain(&mut self, device: usize, id: OperationId) {
        if self.operation(id).started.is_some() {
            return;
        }
        let obstacle = match self.engine_kind(id) {
            EngineKind::Compute => {
                self.measured_obstacle(device, id).or_else(|| self.compute_obstacle(device, id))
            }
            engine => self.devices[device].copies.running(engine).map(|on| (Cause::EngineBusy, Some(on))),
        };
        let head = || self.queue_of(id).and_then(|key| self.devices[device].queues.head(key));
        let (cause, on) = obstacle.unwrap_or_else(|| (Cause::QueueHead, head()));
        self.hold(id, cause, on);
    }
}
