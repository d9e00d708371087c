//! The order that calls create: waits for the GPU, and thread starts, joins and locks.

use super::{Agent, Why, whole};
use crate::call::ThreadCall::{Create, Join, Lock, Signal, TimedWait, TryLock, Unlock, Wait};
use crate::call::{Call, Class};
use crate::machine::Machine;
use streamlanes_vm::AccessKind;

impl Machine {
    /// A handler of the call has run. Some calls have a second, after they have waited.
    pub fn note_handled(&mut self, call: &Call) {
        let created = (call.entry.class == Class::Threads(Create) && call.value == 0)
            .then(|| self.read_word(call.word(0)));
        let Some(journal) = &mut self.journal else { return };
        let (worker, why) = ((call.agent, None), Why::Call(call.name(), call.stack));
        let is_first = journal.cursor(worker).blockers.is_none();
        journal.cursor(worker).blockers.get_or_insert_with(|| call.timing.blockers().to_vec());
        match call.entry.class {
            Class::Threads(Unlock | Signal) => {
                let step = journal.seal(worker);
                journal.releases.insert(call.word(0), step);
            }
            Class::Threads(Wait | TimedWait) if is_first => {
                let step = journal.seal(worker);
                journal.releases.insert(call.word(1), step);
            }
            Class::Threads(Wait | TimedWait) if call.value == 0 => {
                journal.link(worker, journal.releases.get(&call.word(0)).copied(), why);
                journal.current(worker);
            }
            _ => {}
        }
        if let Some(Ok(handle)) = created {
            let step = journal.seal(worker);
            journal.link((Agent::Thread((handle as u32).wrapping_sub(1)), None), Some(step), why);
        }
    }

    pub fn note_return(&mut self, call: &Call) {
        let time = self.now();
        let Some(journal) = &mut self.journal else { return };
        let (worker, why) = ((call.agent, None), Why::Call(call.name(), call.stack));
        let earlier = match call.entry.class {
            Class::Threads(Lock | TryLock) if call.value == 0 => journal.releases.get(&call.word(0)).copied(),
            Class::Threads(Wait | TimedWait) => journal.releases.get(&call.word(1)).copied(),
            Class::Threads(Join) if call.value == 0 => {
                Some(journal.seal((Agent::Thread(call.unsigned(0).wrapping_sub(1)), None)))
            }
            _ => None,
        };
        journal.link(worker, earlier, why);
        let cursor = journal.cursor(worker);
        cursor.awaited.extend(call.timing.awaited().iter().map(|&id| (id, why)));
        let blockers = cursor.blockers.take().filter(|_| self.guide.is_some()).unwrap_or_default();
        let unpromised = blockers.into_iter().filter(|id| !call.timing.awaited().contains(id));
        cursor.awaited.extend(unpromised.map(|id| (id, Why::Blocked(call.name(), call.stack))));
        if self.guide.is_some() && cursor.has_links() {
            journal.current(worker);
        }
        for &id in call.timing.issued() {
            if let Some(spans) = journal.staged.get_mut(&id).map(std::mem::take) {
                journal.touch(worker, time, vec![whole(AccessKind::Read, spans)], Some(id));
            }
        }
    }
}
