//! Once nothing can go on: following who waits for whom until the chain closes.

use super::{HostThread, Next};
use crate::commands::Command;
use crate::journal::Agent;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_model::{
    Allocation, Fact, Finding, Operation, OperationId, OperationKind, SourceLocation, Stall, Waiter,
};
use streamlanes_vm::Space;

/// Why an agent does not go on, and for whom it waits.
type Waiting = (Stall, Option<Agent>);

impl Machine {
    pub fn report_deadlock(&mut self) {
        let (mut agents, mut chain) = (FxHashMap::default(), Vec::new());
        let mut next = self.host.live.values().next().map(HostThread::agent);
        while let Some(agent) = next.filter(|agent| !agents.contains_key(agent)) {
            let waiter = self.waiter(agent);
            next = waiter.on;
            agents.insert(agent, chain.len());
            chain.push(waiter);
        }
        let start = next.map_or(chain.len().saturating_sub(1), |agent| agents[&agent]);
        let mut cycle = chain.split_off(start);
        // The story is easiest to follow from the kernel that spins.
        let spinner = cycle
            .iter()
            .position(|it| it.agent.operation().is_some_and(|id| self.gpu.kernels.contains_key(&id)));
        cycle.rotate_left(spinner.unwrap_or(0));

        let locations =
            SourceLocation::distinct(cycle.iter().chain(chain.first()).flat_map(|it| &it.locations));
        let operations = cycle.iter().filter_map(|waiter| waiter.agent.operation()).collect();
        self.recorder.add_finding(Finding::new(Fact::Deadlock(cycle), locations, operations, self.now()));
    }

    fn waiter(&mut self, agent: Agent) -> Waiter {
        let (stall, on) = self.waiting(agent);
        let mut stacks = vec![self.stack_of(agent)];
        if let Agent::Operation(id) = agent {
            let frames =
                self.gpu.kernels.get(&id).map_or(Vec::new(), |it| self.user_frames(&it.waiting_at()));
            stacks.push(self.recorder.stack(self.executable.program(), &frames));
            stacks.push(self.driver.operation(id).stack);
        }
        Waiter { agent, stall, on, locations: self.recorder.locations(&stacks) }
    }

    fn waiting(&self, agent: Agent) -> Waiting {
        let thread = self.host.live.iter().find(|(_, thread)| thread.agent() == agent);
        match (thread, agent) {
            (Some((&key, thread)), _) => self.thread_waiting(key, thread),
            (_, Agent::Operation(id)) => match self.gpu.kernels.get(&id) {
                Some(kernel) if !kernel.waiting_at().is_empty() => {
                    self.polling(agent, &kernel.polled_addresses())
                }
                _ => self.queued(id),
            },
            _ => (Stall::Ended, None),
        }
    }

    fn thread_waiting(&self, key: u32, thread: &HostThread) -> Waiting {
        let unended = |id: &OperationId| !self.driver.has_ended(*id);
        match &thread.next {
            Next::Blocked(call) => {
                let work = call.timing.blockers().iter().copied().filter(unended).min().map(Agent::Operation);
                let other = || {
                    self.host
                        .locks
                        .awaited_by(key, &self.host)
                        .or_else(|| self.other_host_code(thread.agent()))
                };
                (Stall::Blocked(call.name().into()), work.or_else(other))
            }
            _ if thread.polled.is_some() => self.polling(thread.agent(), &thread.code.polled()),
            _ => (
                Stall::Polling,
                (0..self.driver.operation_count() as u32).find(unended).map(Agent::Operation),
            ),
        }
    }

    fn other_host_code(&self, waiter: Agent) -> Option<Agent> {
        let functions = self
            .gpu
            .issued
            .iter()
            .filter(|(_, issued)| matches!(issued.command, Command::HostFunction { .. }));
        let function = functions.map(|(&id, _)| id).filter(|&id| Agent::Operation(id) != waiter).min();
        let thread = self.host.live.values().map(HostThread::agent).find(|&other| other != waiter);
        if let Agent::Thread(_) = waiter { function.map(Agent::Operation).or(thread) } else { thread }
    }

    fn queued(&self, id: OperationId) -> Waiting {
        let (cause, on) = self.driver.scheduler().obstacle(id).unzip();
        let on = on.flatten().or(self.gpu.kernels.keys().copied().find(|&running| running != id));
        (Stall::Queued(cause), on.map(Agent::Operation))
    }

    /// Nobody can know who was meant to write the memory, so this names the likeliest.
    fn polling(&self, waiter: Agent, addresses: &[u64]) -> Waiting {
        let shared =
            |address: &&u64| self.memory.find(**address).is_some_and(|it| it.space != Space::Pageable);
        let Some(&address) = addresses.iter().find(shared).or(addresses.first()) else {
            return (Stall::Looping, None);
        };
        let region = self.memory.find(address);
        let polled = self.buffer_range(address, 1);
        let allocation = match (polled, region) {
            (Some(range), _) => Allocation::Buffer(range.buffer),
            (_, Some(region)) => Allocation::Other(self.memory.name(region.id).into()),
            _ => Allocation::Other("memory".into()),
        };

        let mut others: Vec<OperationId> =
            self.gpu.issued.keys().copied().filter(|&id| Agent::Operation(id) != waiter).collect();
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
        let unplaced = |id| self.gpu.kernels.get(&id).map(|kernel| kernel.unplaced());
        let is_kept_out = |id, operation: &Operation| is_kernel(operation) && unplaced(id) != Some(0);

        let copy = find(&|id, operation| !is_kernel(operation) && writes(id));
        if let (None, Agent::Operation(id)) = (copy, waiter)
            && let Some(left @ 1..) = unplaced(id)
        {
            return (Stall::SpinningForOwnBlocks(allocation, left), Some(waiter));
        }
        let host = self.other_host_code(waiter);
        let is_on_host = region.is_some_and(|region| !matches!(region.space, Space::Device(_)));
        let writer = copy
            .or_else(|| find(&|id, operation| is_kept_out(id, operation) && writes(id)))
            .or(host.filter(|_| is_on_host))
            .or_else(|| find(&is_kept_out))
            .or_else(|| find(&|_, operation| is_kernel(operation)))
            .or(host);
        (Stall::Spinning(allocation), writer)
    }
}
