//! Once nothing can go on: following who waits for whom until the chain closes.

use super::{HostThread, HostThreads, Next};
use crate::commands::Command;
use crate::gpu_work::GpuWork;
use crate::journal::Agent;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_driver::Driver;
use streamlanes_model::{
    Allocation, Fact, Finding, Operation, OperationId, OperationKind, SourceLocation, Stall, Waiter,
};
use streamlanes_vm::Space;

/// Why an agent does not go on, and for whom it waits.
type Waiting = (Stall, Option<Agent>);

pub(crate) fn report_deadlock(machine: &mut Machine) {
    let mut agents = FxHashMap::default();
    let mut chain = Vec::new();
    let mut next = machine.host.live.values().next().map(HostThread::agent);
    while let Some(agent) = next.filter(|agent| !agents.contains_key(agent)) {
        let waiter = waiter(machine, agent);
        next = waiter.on;
        agents.insert(agent, chain.len());
        chain.push(waiter);
    }
    let start = next.map_or(chain.len().saturating_sub(1), |agent| agents[&agent]);
    let mut cycle = chain.split_off(start);
    // The story is easiest to follow from the kernel that spins.
    let spinner = cycle
        .iter()
        .position(|it| it.agent.operation().is_some_and(|id| machine.gpu.kernels.contains_key(&id)));
    cycle.rotate_left(spinner.unwrap_or(0));

    let locations = SourceLocation::distinct(cycle.iter().chain(chain.first()).flat_map(|it| &it.locations));
    let operations = cycle.iter().filter_map(|waiter| waiter.agent.operation()).collect();
    machine.recorder.add_finding(Finding::new(Fact::Deadlock(cycle), locations, operations, machine.now()));
}

fn waiter(machine: &mut Machine, agent: Agent) -> Waiter {
    let (stall, on) = waiting(machine, agent);
    let mut stacks = vec![machine.host.stack_of(agent, &machine.executable, &mut machine.recorder)];
    if let Agent::Operation(id) = agent {
        let stack = machine.gpu.kernels.get(&id).map_or(Vec::new(), |it| it.waiting_at());
        stacks.push(machine.recorder.user_stack(machine.executable.program(), &stack));
        stacks.push(machine.driver.operation(id).stack);
    }
    Waiter { agent, stall, on, locations: machine.recorder.locations(&stacks) }
}

fn waiting(machine: &Machine, agent: Agent) -> Waiting {
    let thread = machine.host.live.iter().find(|(_, thread)| thread.agent() == agent);
    match (thread, agent) {
        (Some((&key, thread)), _) => thread_waiting(machine, key, thread),
        (_, Agent::Operation(id)) => match machine.gpu.kernels.get(&id) {
            Some(kernel) if !kernel.waiting_at().is_empty() => {
                polling(machine, agent, &kernel.polled_addresses())
            }
            _ => queued(id, &machine.gpu, &machine.driver),
        },
        _ => (Stall::Ended, None),
    }
}

fn thread_waiting(machine: &Machine, key: u32, thread: &HostThread) -> Waiting {
    let unended = |id: &OperationId| !machine.driver.has_ended(*id);
    match &thread.next {
        Next::Blocked(call) => {
            let work = call.timing.blockers().iter().copied().filter(unended).min().map(Agent::Operation);
            let other = || {
                machine
                    .host
                    .locks
                    .awaited_by(key, &machine.host)
                    .or_else(|| other_host_code(thread.agent(), &machine.host, &machine.gpu))
            };
            (Stall::Blocked(call.name().into()), work.or_else(other))
        }
        _ if thread.polled.is_some() => polling(machine, thread.agent(), &thread.code.polled()),
        _ => {
            (Stall::Polling, (0..machine.driver.operation_count() as u32).find(unended).map(Agent::Operation))
        }
    }
}

fn other_host_code(waiter: Agent, host: &HostThreads, gpu: &GpuWork) -> Option<Agent> {
    let functions =
        gpu.issued.iter().filter(|(_, issued)| matches!(issued.command, Command::HostFunction { .. }));
    let function = functions.map(|(&id, _)| id).filter(|&id| Agent::Operation(id) != waiter).min();
    let thread = host.live.values().map(HostThread::agent).find(|&other| other != waiter);
    if let Agent::Thread(_) = waiter { function.map(Agent::Operation).or(thread) } else { thread }
}

fn queued(id: OperationId, gpu: &GpuWork, driver: &Driver) -> Waiting {
    let (cause, on) = driver.scheduler().obstacle(id).unzip();
    let on = on.flatten().or(gpu.kernels.keys().copied().find(|&running| running != id));
    (Stall::Queued(cause), on.map(Agent::Operation))
}

/// Nobody can know who was meant to write the memory, so this names the likeliest.
fn polling(machine: &Machine, waiter: Agent, addresses: &[u64]) -> Waiting {
    let shared =
        |address: &&u64| machine.memory.find(**address).is_some_and(|it| it.space != Space::Pageable);
    let Some(&address) = addresses.iter().find(shared).or(addresses.first()) else {
        return (Stall::Looping, None);
    };
    let region = machine.memory.find(address);
    let polled = machine.buffers.range(address, 1, &machine.memory);
    let allocation = match (polled, region) {
        (Some(range), _) => Allocation::Buffer(range.buffer),
        (_, Some(region)) => Allocation::Other(machine.memory.name(region.id).into()),
        _ => Allocation::Other("memory".into()),
    };

    let mut others: Vec<OperationId> =
        machine.gpu.issued.keys().copied().filter(|&id| Agent::Operation(id) != waiter).collect();
    others.sort_unstable();
    let find = |wanted: &dyn Fn(OperationId, &Operation) -> bool| {
        others.iter().copied().find(|&id| wanted(id, machine.driver.operation(id))).map(Agent::Operation)
    };
    let writes = |id| {
        let [_, writes] =
            machine.gpu.possible_accesses(id, &machine.buffers, &machine.memory, &machine.driver);
        polled.is_some_and(|at| {
            let mut ranges = writes.iter().filter(|range| range.buffer == at.buffer);
            ranges.any(|range| (range.offset..range.offset + range.bytes).contains(&at.offset))
        })
    };
    let is_kernel = |operation: &Operation| matches!(operation.kind, OperationKind::Kernel { .. });
    let unplaced = |id| machine.gpu.kernels.get(&id).map(|kernel| kernel.unplaced());
    let is_kept_out = |id, operation: &Operation| is_kernel(operation) && unplaced(id) != Some(0);

    let copy = find(&|id, operation| !is_kernel(operation) && writes(id));
    if let (None, Agent::Operation(id)) = (copy, waiter)
        && let Some(left @ 1..) = unplaced(id)
    {
        return (Stall::SpinningForOwnBlocks(allocation, left), Some(waiter));
    }
    let host = other_host_code(waiter, &machine.host, &machine.gpu);
    let is_on_host = region.is_some_and(|region| !matches!(region.space, Space::Device(_)));
    let writer = copy
        .or_else(|| find(&|id, operation| is_kept_out(id, operation) && writes(id)))
        .or(host.filter(|_| is_on_host))
        .or_else(|| find(&is_kept_out))
        .or_else(|| find(&|_, operation| is_kernel(operation)))
        .or(host);
    (Stall::Spinning(allocation), writer)
}
