//! What a run tells its guide, its journal and its checks. A plain run has none of them.

use crate::call::Call;
use crate::checks::{Checks, Reporter};
use crate::commands::Command;
use crate::guide::{Resource, claims_of};
use crate::journal::{Agent, Effect, Entry, Worker};
use crate::machine::Machine;
use crate::symbolizer::Symbolizer;
use streamlanes_model::{OperationId, OperationKind};
use streamlanes_vm::{AccessKind, Part, PartEnd, Span};

impl Machine {
    pub fn may_run(&self, agent: Agent) -> bool {
        self.guide.as_ref().is_none_or(|guide| guide.may_run(agent))
    }

    pub fn checker(&mut self) -> Option<(&mut Checks, Reporter<'_>)> {
        let Self { checks, executable, memory, buffers, library, recorder, driver, .. } = self;
        let symbolizer = Symbolizer { executable, memory, buffers, library };
        Some((checks.as_mut()?, Reporter { symbolizer, recorder, driver }))
    }

    pub fn note_in_turn(&mut self, entry: Entry) {
        if let Some(journal) = &mut self.journal {
            journal.note_in_turn(entry);
        }
    }

    pub fn claim(&mut self, kind: AccessKind, resource: Resource) {
        self.note_in_turn(Entry::Claim(kind, resource.span()));
    }

    /// Passes on what a thread or a kernel has just touched. Says whether it read a flag or a counter.
    pub fn note_accesses(&mut self, worker: Worker) -> bool {
        let (Some(journal), Some(watch)) = (&mut self.journal, &mut self.memory.watch) else { return false };
        journal.is_blind = self.unknowns.host_is_in_doubt();
        if worker.0.operation().is_some_and(|id| self.unknowns.hides_accesses(id)) {
            watch.take();
        }
        let stretches = watch.take();
        let allocations = std::mem::take(&mut watch.allocations);
        let is_cut_short = self.unknowns.estimated || self.cuda.fault.is_some();
        if let Some((checks, reporter)) = self.checker() {
            if is_cut_short {
                checks.give_up_on_unwritten_memory();
            }
            checks.follow(worker.0, &stretches, allocations, reporter);
        }
        self.journal
            .as_mut()
            .is_some_and(|journal| journal.note_accesses(worker, self.driver.now(), stretches))
    }

    /// A thread or a kernel has run for a while, and perhaps now `waits` for memory to change.
    pub fn has_run(&mut self, worker: Worker, waits: bool) {
        let looked = self.note_accesses(worker);
        if let Some(guide) = &mut self.guide {
            guide.has_run(worker, looked, waits);
        }
    }

    pub fn part_stopped(&mut self, agent: Agent, (block, _): Part, end: PartEnd) {
        let Some(guide) = &mut self.guide else { return };
        match (end, &mut self.journal) {
            (PartEnd::Yielded, _) => guide.give_way(),
            (PartEnd::OpenedBarrier { of_grid }, Some(journal)) => {
                journal.meet(agent, |part| of_grid || part.0 == block);
            }
            _ => {}
        }
        guide.end_turn();
    }

    pub fn operation_issued(&mut self, call: &Call, id: OperationId) {
        if let Some(journal) = &mut self.journal {
            journal.note_issue(call.agent, id, &self.driver);
        }
        if let Some(guide) = &mut self.guide {
            guide.operation_issued(call.thread);
        }
    }

    pub fn call_handled(&mut self, call: &Call) {
        if let Some(journal) = &mut self.journal {
            journal.note_handled(call, &self.memory);
        }
        if let Some(guide) = &mut self.guide {
            guide.call_handled(call);
            claims_of(self, call).into_iter().for_each(|(kind, resource)| self.claim(kind, resource));
        }
    }

    /// `kernel` printed into the device's buffer, or else the host to stdout.
    pub fn has_printed(&mut self, text: &[u8], kernel: Option<OperationId>) {
        let Some(guide) = &mut self.guide else { return };
        if kernel.is_none() {
            guide.host_has_printed();
        }
        let Some(journal) = &mut self.journal else { return };
        let stack = match (kernel, guide.latest()) {
            (Some(id), _) => self.driver.operation(id).stack,
            (None, Some(agent)) => self.host.stack_of(agent, &self.executable, &mut self.recorder),
            (None, None) => 0,
        };
        let text = String::from_utf8_lossy(text).into_owned();
        journal.note_in_turn(Entry::Print { text, on_device: kernel.is_some(), stack });
    }

    pub fn note_parts_done(&mut self, id: OperationId) {
        if let Some(journal) = &mut self.journal {
            journal.note_parts_done(id, self.guide.as_ref().is_some_and(|guide| guide.is_split(id)));
        }
    }

    pub fn note_awaited(&mut self, id: OperationId, ended: OperationId) {
        if let Some(journal) = &mut self.journal {
            journal.note_awaited(id, ended);
        }
    }

    pub fn note_end(&mut self, id: OperationId) {
        self.note_parts_done(id);
        let Some(journal) = &mut self.journal else { return };
        let issued = self.gpu.issued.get(&id).filter(|_| self.cuda.fault.is_none());
        let effect = issued.and_then(|issued| match (&issued.command, &self.driver.operation(id).kind) {
            (Command::Copy(copy), _) => Some(Effect::Copy(copy)),
            (Command::Fill(fill), _) => Some(Effect::Fill(fill)),
            (Command::Routine(_), _) => self.gpu.routines.footprints.get(&id).map(Effect::Routine),
            (_, &(OperationKind::Allocate { buffer } | OperationKind::Free { buffer })) => {
                let bytes = self.driver.buffer(buffer).bytes;
                Some(Effect::Lifetime(self.cuda.address_of(buffer).map(|address| Span::new(address, bytes))))
            }
            _ => None,
        });
        journal.note_end(id, self.driver.now(), effect);
    }
}
