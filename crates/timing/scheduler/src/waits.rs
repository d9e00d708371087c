//! Recording what held each operation, as it happens.

use crate::Scheduler;
use streamlanes_model::{Cause, Operation, OperationId, Time, Wait};

/// Past this many waits, an operation's waits of one cause in a row are merged.
const DETAILED_WAITS: usize = 24;

impl Scheduler {
    /// From now on, this is what holds the operation.
    pub(crate) fn hold(&mut self, id: OperationId, cause: Cause, on: Option<OperationId>) {
        if self.pending[id as usize].held != Some((cause, on)) {
            self.close_wait(id);
            self.pending[id as usize].held = Some((cause, on));
        }
    }

    pub(crate) fn close_wait(&mut self, id: OperationId) {
        if let Some((cause, on)) = self.pending[id as usize].held.take() {
            self.record_wait(id, cause, on);
        }
    }

    pub(crate) fn record_wait(&mut self, id: OperationId, cause: Cause, on: Option<OperationId>) {
        extend_waits(&mut self.operations[id as usize], self.now, cause, on);
    }

    /// What holds an operation that has not started, and the operation in its way.
    pub fn obstacle(&self, id: OperationId) -> Option<(Cause, Option<OperationId>)> {
        let mut earlier = (0..id).rev().zip(self.pending[..id as usize].iter().rev());
        self.pending[id as usize].held.or_else(|| {
            earlier.find_map(|(on, pending)| {
                Some((pending.dependants.iter().find(|it| it.0 == id)?.1, Some(on)))
            })
        })
    }

    /// Every operation so far. The waits of those that have not started reach up to now.
    pub fn operations(&self) -> Vec<Operation> {
        let mut operations = self.operations.clone();
        for (on, pending) in self.pending.iter().enumerate().rev() {
            for &(id, cause) in &pending.dependants {
                extend_waits(&mut operations[id as usize], self.now, cause, Some(on as OperationId));
            }
        }
        for (operation, pending) in operations.iter_mut().zip(&self.pending) {
            if operation.started.is_none() {
                let (cause, on) = pending.held.unwrap_or((Cause::Batched, None));
                extend_waits(operation, self.now, cause, on);
            }
        }
        self.devices.iter().for_each(|device| device.compute.add_open_waves(&mut operations, self.now));
        operations
    }
}

/// Accounts for the time from the last wait's end until `to`.
fn extend_waits(operation: &mut Operation, to: Time, cause: Cause, on: Option<OperationId>) {
    let crowded = operation.waits.len() >= DETAILED_WAITS;
    let from = operation.waits.last().map_or(operation.issued, |wait| wait.to);
    match operation.waits.last_mut() {
        _ if from == to => {}
        Some(last) if last.cause == cause && (last.on == on || crowded) => (last.to, last.on) = (to, on),
        _ => operation.waits.push(Wait { from, to, cause, on }),
    }
}
