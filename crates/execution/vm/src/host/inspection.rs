//! What a debugger learns from a host thread.

use super::{Running, Thread};

impl Thread {
    /// Has each reading of the clock kept from now on.
    pub fn log_clock(&mut self) {
        self.clock_log.get_or_insert_default();
    }

    pub fn take_clock_log(&mut self) -> Vec<u64> {
        self.clock_log.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl Running<'_> {
    /// The innermost call is about to return.
    #[inline]
    pub(super) fn keep_departing_local(&mut self) {
        let Some(local) = self.memory.kept().and_then(|kept| kept.local.clone()) else { return };
        let thread = &*self.thread;
        let start = local.addresses.start;
        let callers_end = thread.calls.iter().rev().nth(1).map_or(0, |caller| caller.stack_top);
        if start >= callers_end && thread.local_at(self.executable, start).as_ref() == Some(&local) {
            self.memory.keep_local(local.addresses);
        }
    }
}
