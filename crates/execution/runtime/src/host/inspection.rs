//! What a debugger sees of a host thread, and does to it, between the machine's steps.

use super::{HostThread, Next};
use streamlanes_ir::LocationId;
use streamlanes_model::Time;
use streamlanes_vm::{Thread, ThreadStop};

impl HostThread {
    pub fn code(&self) -> &Thread {
        &self.code
    }

    pub fn code_mut(&mut self) -> &mut Thread {
        &mut self.code
    }

    /// Why its code has stopped, and when that is due to be acted on.
    pub fn pending_stop(&self) -> Option<(&ThreadStop, Time)> {
        if let Next::Stopped(stop) = &self.next { Some((stop, self.wake?)) } else { None }
    }

    /// The user's frames of the call that it is in.
    pub fn call_frames(&self) -> &[LocationId] {
        match &self.next {
            Next::Handler(call, _) | Next::Blocked(call) | Next::Return(call) => &call.frames,
            Next::Code | Next::Stopped(_) => &[],
        }
    }

    /// Whether it is due to go on in its own code.
    pub fn is_computing(&self) -> bool {
        matches!(self.next, Next::Code) && self.wake.is_some()
    }

    /// How many queries of its present loop were answered without stopping it.
    pub fn polls_answered(&self) -> u64 {
        self.polling.answers()
    }

    /// Has it stop for each query, and none skip ahead.
    pub fn forget_polls(&mut self) {
        self.polling = Default::default();
    }

    pub fn delay_until(&mut self, time: Time) {
        self.wake = self.wake.max(Some(time));
    }

    /// Answers the call at which its code has stopped, unknown to the runtime.
    pub fn answer(&mut self, result: u64) {
        self.code.resume(result);
        self.next = Next::Code;
    }
}
