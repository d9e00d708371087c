//! What a run that follows a schedule needs to know of host threads.

use super::{HostThread, HostThreads, Next};
use crate::journal::Agent;
use crate::recorder::Recorder;
use streamlanes_driver::Driver;
use streamlanes_model::StackId;
use streamlanes_vm::{Executable, Memory, Readiness};

impl HostThread {
    pub fn agent(&self) -> Agent {
        self.host_function.map_or(Agent::Thread(self.id), Agent::Operation)
    }
}

impl HostThreads {
    /// The threads that are not blocked in a call.
    pub fn readiness(&self, memory: &Memory, driver: &Driver) -> impl Iterator<Item = (Agent, Readiness)> {
        self.live.values().filter(|_| self.exit_status.is_none()).filter_map(|thread| {
            let readiness = match (thread.wake, &thread.next) {
                _ if thread.polled.is_some() && thread.code.is_disturbed(memory) => Readiness::Ready,
                (None, _) => thread.polled.map(|_| Readiness::Polling)?,
                (Some(wake), Next::Blocked(_)) if wake > driver.now() => Readiness::Patient,
                _ if thread.polled.is_some() => Readiness::Patient,
                _ => Readiness::Ready,
            };
            Some((thread.agent(), readiness))
        })
    }

    /// Makes a parked thread go on `at_once`, or else when it gives up.
    pub fn rouse(&mut self, agent: Agent, at_once: bool, memory: &Memory, driver: &Driver) {
        let now = driver.now();
        let version = memory.version();
        for thread in self.live.values_mut().filter(|it| it.agent() == agent && it.polled.is_some()) {
            thread.polled = Some(version);
            thread.wake = if at_once { Some(now) } else { thread.wake };
        }
    }

    pub fn stack_of(&mut self, agent: Agent, executable: &Executable, recorder: &mut Recorder) -> StackId {
        let Some(thread) = self.live.values().find(|thread| thread.agent() == agent) else { return 0 };
        recorder.user_stack(executable.program(), &thread.code.stack())
    }
}
