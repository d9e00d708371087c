//! The order that calls create: waits for the GPU, and thread starts, joins and locks.

use super::{Agent, Journal, Why, whole};
use crate::call::ThreadCall::{Create, Join, Lock, Signal, TimedWait, TryLock, Unlock, Wait};
use crate::call::{Call, Class, ReadValues};
use streamlanes_model::Time;
use streamlanes_vm::{AccessKind, Memory};

impl Journal {
    /// A handler of the call has run. Some calls have a second, after they have waited.
    pub fn note_handled(&mut self, call: &Call, memory: &Memory) {
        let worker = (call.agent, None);
        let why = Why::Call(call.name(), call.stack);
        let is_first = self.cursor(worker).blockers.is_none();
        self.cursor(worker).blockers.get_or_insert_with(|| call.timing.blockers().to_vec());
        match call.entry.class {
            Class::Threads(Unlock | Signal) => {
                let step = self.seal(worker);
                self.releases.insert(call.word(0), step);
            }
            Class::Threads(Wait | TimedWait) if is_first => {
                let step = self.seal(worker);
                self.releases.insert(call.word(1), step);
            }
            Class::Threads(Wait | TimedWait) if call.value == 0 => {
                self.link(worker, self.releases.get(&call.word(0)).copied(), why);
                self.current(worker);
            }
            _ => {}
        }
        if call.entry.class == Class::Threads(Create)
            && call.value == 0
            && let Ok(handle) = memory.read_word(call.word(0))
        {
            let step = self.seal(worker);
            self.link((Agent::Thread((handle as u32).wrapping_sub(1)), None), Some(step), why);
        }
    }

    pub fn note_return(&mut self, call: &Call, time: Time) {
        let worker = (call.agent, None);
        let why = Why::Call(call.name(), call.stack);
        let earlier = match call.entry.class {
            Class::Threads(Lock | TryLock) if call.value == 0 => self.releases.get(&call.word(0)).copied(),
            Class::Threads(Wait | TimedWait) => self.releases.get(&call.word(1)).copied(),
            Class::Threads(Join) if call.value == 0 => {
                Some(self.seal((Agent::Thread(call.unsigned(0).wrapping_sub(1)), None)))
            }
            _ => None,
        };
        self.link(worker, earlier, why);
        let is_guided = self.is_guided;
        let cursor = self.cursor(worker);
        cursor.awaited.extend(call.timing.awaited().iter().map(|&id| (id, why)));
        let blockers = cursor.blockers.take().filter(|_| is_guided).unwrap_or_default();
        let unpromised = blockers.into_iter().filter(|id| !call.timing.awaited().contains(id));
        cursor.awaited.extend(unpromised.map(|id| (id, Why::Blocked(call.name(), call.stack))));
        if is_guided && cursor.has_links() {
            self.current(worker);
        }
        for &id in call.timing.issued() {
            if let Some(spans) = self.staged.get_mut(&id).map(std::mem::take) {
                self.touch(worker, time, vec![whole(AccessKind::Read, spans)], Some(id));
            }
        }
    }
}
