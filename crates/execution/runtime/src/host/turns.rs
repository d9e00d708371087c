//! What a run that follows a schedule needs to know of host threads.

use super::{HostThread, Next};
use crate::journal::Agent;
use crate::machine::Machine;
use streamlanes_model::StackId;
use streamlanes_vm::Readiness;

impl HostThread {
    pub fn agent(&self) -> Agent {
        self.host_function.map_or(Agent::Thread(self.id), Agent::Operation)
    }
}

impl Machine {
    /// The threads that are not blocked in a call.
    pub fn thread_readiness(&self) -> impl Iterator<Item = (Agent, Readiness)> {
        self.host.live.values().filter(|_| self.host.exit_status.is_none()).filter_map(|thread| {
            let readiness = match (thread.wake, &thread.next) {
                _ if thread.polled.is_some() && thread.code.is_disturbed(&self.memory) => Readiness::Ready,
                (None, _) => thread.polled.map(|_| Readiness::Polling)?,
                (Some(wake), Next::Blocked(_)) if wake > self.now() => Readiness::Patient,
                _ if thread.polled.is_some() => Readiness::Patient,
                _ => Readiness::Ready,
            };
            Some((thread.agent(), readiness))
        })
    }

    /// Makes a parked thread go on `at_once`, or else when it gives up.
    pub fn rouse_thread(&mut self, agent: Agent, at_once: bool) {
        let (now, version) = (self.now(), self.memory.version());
        for thread in self.host.live.values_mut().filter(|it| it.agent() == agent && it.polled.is_some()) {
            thread.polled = Some(version);
            thread.wake = if at_once { Some(now) } else { thread.wake };
        }
    }

    pub fn stack_of(&mut self, agent: Agent) -> StackId {
        let Some(thread) = self.host.live.values().find(|thread| thread.agent() == agent) else { return 0 };
        let frames = self.user_frames(&thread.code.stack());
        self.recorder.stack(self.executable.program(), &frames)
    }
}
