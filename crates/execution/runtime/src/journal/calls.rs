//! The order that calls create: waits for the GPU, and thread starts, joins and locks.

use super::{Doer, Why, whole};
use crate::call::Call;
use crate::machine::Machine;
use streamlanes_vm::AccessKind;

impl Machine {
    /// A handler of the call has run. Some calls have a second, after they have waited.
    pub fn note_handled(&mut self, call: &Call) {
        let created =
            (call.name() == "pthread_create" && call.value == 0).then(|| self.read_word(call.word(0)));
        let Some(journal) = &mut self.journal else { return };
        let (worker, why) = ((call.doer, None), Why::Call(call.name(), call.stack));
        let is_first = journal.cursor(worker).blockers.is_none();
        journal.cursor(worker).blockers.get_or_insert_with(|| call.blockers.clone());
        match call.name() {
            "pthread_mutex_unlock" | "pthread_cond_signal" | "pthread_cond_broadcast" => {
                let step = journal.seal(worker);
                journal.releases.insert(call.word(0), step);
            }
            "pthread_cond_wait" | "cond_wait_until" if is_first => {
                let step = journal.seal(worker);
                journal.releases.insert(call.word(1), step);
            }
            "pthread_cond_wait" | "cond_wait_until" if call.value == 0 => {
                journal.link(worker, journal.releases.get(&call.word(0)).copied(), why);
                journal.current(worker);
            }
            _ => {}
        }
        if let Some(Ok(handle)) = created {
            let step = journal.seal(worker);
            journal.link((Doer::Thread((handle as u32).wrapping_sub(1)), None), Some(step), why);
        }
    }

    pub fn note_return(&mut self, call: &Call) {
        let time = self.now();
        let Some(journal) = &mut self.journal else { return };
        let (worker, why) = ((call.doer, None), Why::Call(call.name(), call.stack));
        let earlier = match call.name() {
            "pthread_mutex_lock" | "pthread_mutex_trylock" if call.value == 0 => {
                journal.releases.get(&call.word(0)).copied()
            }
            "pthread_cond_wait" | "cond_wait_until" => journal.releases.get(&call.word(1)).copied(),
            "pthread_join" if call.value == 0 => {
                Some(journal.seal((Doer::Thread(call.unsigned(0).wrapping_sub(1)), None)))
            }
            _ => None,
        };
        journal.link(worker, earlier, why);
        let cursor = journal.cursor(worker);
        cursor.awaited.extend(call.awaited.iter().map(|&id| (id, why)));
        let blockers = cursor.blockers.take().filter(|_| self.guide.is_some()).unwrap_or_default();
        let unpromised = blockers.into_iter().filter(|id| !call.awaited.contains(id));
        cursor.awaited.extend(unpromised.map(|id| (id, Why::Blocked(call.name(), call.stack))));
        if self.guide.is_some() && cursor.has_links() {
            journal.current(worker);
        }
        for &id in &call.issued {
            if let Some(spans) = journal.staged.get_mut(&id).map(std::mem::take) {
                journal.touch(worker, time, vec![whole(AccessKind::Read, spans)], Some(id));
            }
        }
    }
}
