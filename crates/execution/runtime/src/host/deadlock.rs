//! Once nothing can go on: following who waits for whom until the chain closes.

use super::{HostThread, Next};
use crate::commands::Command;
use crate::journal::Agent;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_model::{
    Cause, Finding, Operation, OperationId, OperationKind, Promise, Severity, SourceLocation, Waiter,
    capitalized,
};
use streamlanes_vm::Space;

/// A long chain is told by its first and last few links.
const TOLD: usize = 4;

/// The rest of a sentence about a waiter, and for whom it waits.
type Waiting = (String, Option<Agent>);

impl Machine {
    pub fn report_deadlock(&mut self) {
        let (mut agents, mut chain) = (FxHashMap::default(), Vec::new());
        let mut next = self.host.live.values().next().map(HostThread::agent);
        while let Some(agent) = next.filter(|agent| !agents.contains_key(agent)) {
            let waits;
            (waits, next) = self.waiting(agent);
            agents.insert(agent, chain.len());
            chain.push(self.waiter(agent, waits));
        }
        let start = next.map_or(chain.len().saturating_sub(1), |agent| agents[&agent]);
        let mut cycle = chain.split_off(start);
        // The story is easiest to follow from the kernel that spins.
        let spinner =
            cycle.iter().position(|it| it.operation.is_some_and(|id| self.kernels.contains_key(&id)));
        cycle.rotate_left(spinner.unwrap_or(0));

        let mut sentences: Vec<String> =
            cycle.iter().map(|it| format!("{} {}.", it.name, it.waits)).collect();
        if sentences.len() > 2 * TOLD + 1 {
            let untold = format!("{} more wait in turn.", sentences.len() - 2 * TOLD);
            sentences.splice(TOLD..sentences.len() - TOLD, [untold]);
        }
        let locations =
            SourceLocation::distinct(cycle.iter().chain(chain.first()).flat_map(|it| &it.locations));
        let (time, message) = (self.now(), format!("The program hangs. {}", sentences.join(" ")));
        let operations = cycle.iter().filter_map(|waiter| waiter.operation).collect();
        let (kind, severity) = ("deadlock".into(), Severity::Error);
        self.recorder.add_finding(Finding { kind, severity, message, locations, operations, time });
        self.recorder.deadlock = cycle;
    }

    fn waiter(&mut self, agent: Agent, waits: String) -> Waiter {
        let mut stacks = vec![self.stack_of(agent)];
        let (operation, thread) = match agent {
            Agent::Thread(thread) => (None, thread),
            Agent::Operation(id) => {
                let frames =
                    self.kernels.get(&id).map_or(Vec::new(), |it| self.user_frames(&it.waiting_at()));
                stacks.push(self.recorder.stack(self.executable.program(), &frames));
                stacks.push(self.driver.operation(id).stack);
                (Some(id), self.driver.operation(id).thread)
            }
        };
        let (name, locations) = (capitalized(&self.name_of(agent)), self.recorder.locations(&stacks));
        Waiter { operation, thread, name, waits, locations }
    }

    fn name_of(&self, agent: Agent) -> String {
        match agent {
            Agent::Thread(thread) => streamlanes_model::describe_thread(thread),
            Agent::Operation(id) => {
                let operation = self.driver.operation(id);
                operation.describe(self.driver.stream(operation.stream))
            }
        }
    }

    fn waiting(&self, agent: Agent) -> Waiting {
        let thread = self.host.live.iter().find(|(_, thread)| thread.agent() == agent);
        match (thread, agent) {
            (Some((&key, thread)), _) => self.thread_waiting(key, thread),
            (_, Agent::Operation(id)) => match self.kernels.get(&id) {
                Some(kernel) if !kernel.waiting_at().is_empty() => {
                    self.polling(agent, &kernel.polled_addresses())
                }
                _ => self.queued(id),
            },
            _ => ("has ended".into(), None),
        }
    }

    fn thread_waiting(&self, key: u32, thread: &HostThread) -> Waiting {
        let unended = |id: &OperationId| !self.driver.has_ended(*id);
        let (verb, awaited) = match &thread.next {
            Next::Blocked(call) => {
                let work = call.timing.blockers().iter().copied().filter(unended).min().map(Agent::Operation);
                let other = || {
                    self.locks.awaited_by(key, &self.host).or_else(|| self.other_host_code(thread.agent()))
                };
                (format!("is blocked in {}", call.name()), work.or_else(other))
            }
            _ if thread.polled.is_some() => return self.polling(thread.agent(), &thread.code.polled()),
            _ => (
                "polls".into(),
                (0..self.driver.operation_count() as u32).find(unended).map(Agent::Operation),
            ),
        };
        let whom = awaited.map_or("something that will never happen".into(), |other| self.name_of(other));
        (format!("{verb}, waiting for {whom}"), awaited)
    }

    fn other_host_code(&self, waiter: Agent) -> Option<Agent> {
        let functions =
            self.issued.iter().filter(|(_, issued)| matches!(issued.command, Command::HostFunction { .. }));
        let function = functions.map(|(&id, _)| id).filter(|&id| Agent::Operation(id) != waiter).min();
        let thread = self.host.live.values().map(HostThread::agent).find(|&other| other != waiter);
        if let Agent::Thread(_) = waiter { function.map(Agent::Operation).or(thread) } else { thread }
    }

    fn queued(&self, id: OperationId) -> Waiting {
        let (cause, on) = self.driver.scheduler().obstacle(id).unzip();
        let on = on.flatten().or(self.kernels.keys().copied().find(|&running| running != id));
        let reason = match cause {
            Some(Cause::Promise(Promise::StreamOrder)) => "comes before it in that stream",
            Some(Cause::Promise(Promise::Event)) => "has to complete the event",
            Some(Cause::Promise(Promise::DefaultStream)) => "the default stream orders before it",
            Some(Cause::Promise(Promise::Graph | Promise::PeerCopy)) => "CUDA orders before it",
            Some(Cause::ImplicitSync) => "an implicit synchronization puts before it",
            Some(Cause::QueueHead) => "is stuck ahead of it in the hardware queue",
            Some(Cause::NoRoom(_) | Cause::EarlierKernel | Cause::Priority) => "leaves it no room on the SMs",
            Some(Cause::EngineBusy | Cause::KernelLimit) => "holds a GPU that cannot run both at once",
            _ => "has the GPU to itself in this schedule",
        };
        let on = on.map(Agent::Operation);
        (on.map_or("cannot go on".into(), |on| format!("waits for {}, which {reason}", self.name_of(on))), on)
    }

    /// Nobody can know who was meant to write the memory, so this names the likeliest.
    fn polling(&self, waiter: Agent, addresses: &[u64]) -> Waiting {
        let shared =
            |address: &&u64| self.memory.find(**address).is_some_and(|it| it.space != Space::Pageable);
        let Some(&address) = addresses.iter().find(shared).or(addresses.first()) else {
            return ("loops for ever".into(), None);
        };
        let region = self.memory.find(address);
        let polled = self.buffer_range(address, 1);
        let name = match (polled, region) {
            (Some(range), _) => format!("`{}`", self.driver.buffer(range.buffer).name),
            (_, Some(region)) => self.memory.name(region.id).into(),
            _ => "memory".into(),
        };

        let mut others: Vec<OperationId> =
            self.issued.keys().copied().filter(|&id| Agent::Operation(id) != waiter).collect();
        others.sort_unstable();
        let find = |wanted: &dyn Fn(OperationId, &Operation) -> bool| {
            others.iter().copied().find(|&id| wanted(id, self.driver.operation(id))).map(Agent::Operation)
        };
        let writes = |id| {
            let [_, writes] = self.possible_accesses(id);
            polled.is_some_and(|at| {
                let mut ranges = writes.iter().filter(|range| range.buffer == at.buffer);
                ranges.any(|range| (range.offset..range.offset + range.bytes).contains(&at.offset))
            })
        };
        let is_kernel = |operation: &Operation| matches!(operation.kind, OperationKind::Kernel { .. });
        let unplaced = |id| self.kernels.get(&id).map(|kernel| kernel.unplaced());
        let is_kept_out = |id, operation: &Operation| is_kernel(operation) && unplaced(id) != Some(0);

        let copy = find(&|id, operation| !is_kernel(operation) && writes(id));
        if let (None, Agent::Operation(id)) = (copy, waiter)
            && let Some(left @ 1..) = unplaced(id)
        {
            let blocks =
                if left == 1 { "1 of its own blocks".into() } else { format!("{left} of its own blocks") };
            let waits = format!(
                "spins on {name}, waiting for {blocks}, for which the SMs have no room until the spinning ones end"
            );
            return (waits, Some(waiter));
        }
        let host = self.other_host_code(waiter);
        let is_on_host = region.is_some_and(|region| !matches!(region.space, Space::Device(_)));
        let writer = copy
            .or_else(|| find(&|id, operation| is_kept_out(id, operation) && writes(id)))
            .or(host.filter(|_| is_on_host))
            .or_else(|| find(&is_kept_out))
            .or_else(|| find(&|_, operation| is_kernel(operation)))
            .or(host);
        match writer {
            Some(writer) => {
                (format!("spins on {name}, waiting for {} to change it", self.name_of(writer)), Some(writer))
            }
            None => (format!("spins on {name}, which nothing will change"), None),
        }
    }
}
