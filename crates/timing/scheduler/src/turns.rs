//! A mode in which the scheduler's user, not the hardware, decides which operation goes next.

use crate::Scheduler;
use std::collections::BTreeSet;
use streamlanes_model::{Cause, OperationId};

#[derive(Default)]
pub(crate) struct Turns {
    awaiting: BTreeSet<OperationId>,
    given: Option<OperationId>,
}

impl Scheduler {
    /// From now on, work that is free to start waits for [`Self::give_turn`].
    pub fn take_turns(&mut self) {
        self.turns = Some(Turns::default());
    }

    /// The operations that lack only their turn, in issue order.
    pub fn awaiting_turn(&self) -> impl Iterator<Item = OperationId> {
        self.turns.iter().flat_map(|turns| &turns.awaiting).copied()
    }

    /// The operation enters its hardware queue only now, so that the queue adds no order.
    pub fn give_turn(&mut self, id: OperationId) {
        let Some(turns) = self.turns.as_mut().filter(|turns| turns.awaiting.contains(&id)) else { return };
        turns.awaiting.remove(&id);
        turns.given = Some(id);
        self.enter_queue(id);
        self.freed.push_back(id);
        self.settle();
    }

    /// Says whether an operation that is otherwise free to start has to wait for its turn.
    pub(crate) fn holds_for_turn(&mut self, id: OperationId) -> bool {
        let is_work = self.operations[id as usize].kind.is_work();
        let Some(turns) = self.turns.as_mut().filter(|turns| is_work && turns.given != Some(id)) else {
            return false;
        };
        turns.awaiting.insert(id);
        self.hold(id, Cause::Schedule, None);
        true
    }
}
