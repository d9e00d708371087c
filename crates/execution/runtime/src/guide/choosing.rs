//! Who can take the next turn, and who does.

use super::Guide;
use super::claims::Resource;
use crate::commands::Command;
use crate::journal::{Agent, Turn, Worker};
use crate::machine::Machine;
use streamlanes_driver::{Driver, blocks_per_sm};
use streamlanes_model::{Actor, Granularity, KernelPart, OperationId, OperationKind};
use streamlanes_vm::{AccessKind, Readiness};

/// A kernel with more blocks, or warps, than this runs whole.
const MOST_PARTS: u64 = 256;
/// Every so often whoever has waited longest goes, so that no loop starves the others.
const FAIR_TURN: u64 = 256;
/// The held actor waits for this many polls in a row, and for this many turns in all.
const POLLS_BEFORE_HELD: u32 = 1000;
const LONGEST_HOLD: u64 = 200_000;
/// Threads that poll this often in a row for a kernel that is stuck never get an answer.
const HOPELESS_POLLS: u32 = 3000;
/// The most that a block's shared memory can take.
const SHARED_BYTES: u64 = 1 << 24;
/// Above all real addresses.
const SHARED_BASE: u64 = 1 << 62;

#[derive(Clone, Copy)]
struct Candidate {
    actor: Actor,
    /// `None` for [`Actor::NoOverlap`].
    worker: Option<Worker>,
    readiness: Readiness,
    /// It is an operation that has not started.
    starts: bool,
    stalled: bool,
}

impl Guide {
    /// Lower goes first.
    fn rank(&self, candidate: &Candidate) -> u32 {
        let whole = match candidate.actor {
            Actor::Operation { thread, number, .. } => Actor::Operation { thread, number, part: None },
            other => other,
        };
        match candidate {
            Candidate { actor: Actor::NoOverlap, .. } => 5,
            _ if self.schedule.held == Some(whole) && self.turns < LONGEST_HOLD && !candidate.stalled => 2,
            Candidate { stalled: true, .. }
                if self.schedule.held.is_some() && self.stalled_turns < POLLS_BEFORE_HELD =>
            {
                1
            }
            Candidate { stalled: true, .. } => 4,
            Candidate { readiness: Readiness::Patient, .. } => 3,
            _ => 0,
        }
    }

    fn choose(&mut self, candidates: &[Candidate]) -> Option<Candidate> {
        while let Some(&actor) = self.schedule.choices.get(self.followed) {
            self.followed += 1;
            match candidates.iter().find(|candidate| candidate.actor == actor) {
                None if actor == Actor::NoOverlap => return Some(NO_OVERLAP),
                None => {}
                found => return found.copied(),
            }
        }
        let is_fair = self.turns % FAIR_TURN == FAIR_TURN - 1;
        let order = |candidate: &&Candidate| {
            let rank = self.rank(candidate);
            let latest = candidate.worker.and_then(|worker| self.latest_turns.get(&worker));
            (rank, latest.filter(|_| is_fair || candidate.stalled).copied())
        };
        candidates.iter().min_by_key(order).copied()
    }
}

const NO_OVERLAP: Candidate = Candidate {
    actor: Actor::NoOverlap,
    worker: None,
    readiness: Readiness::Ready,
    starts: false,
    stalled: false,
};

/// Gives the turn to someone, and says whether there was anyone.
pub(crate) fn next_turn(machine: &mut Machine) -> bool {
    if machine.guide.is_none() {
        return false;
    }
    close_turn(machine);
    let (candidates, is_stuck) = candidates(machine);
    machine.fuel.used += 300 + 30 * candidates.len() as u64;
    let Some(guide) = &mut machine.guide else { return false };
    let Some(chosen) = guide.choose(&candidates) else { return false };
    guide.stalled_turns = if chosen.stalled { guide.stalled_turns + 1 } else { 0 };
    if is_stuck && guide.stalled_turns > HOPELESS_POLLS {
        return false;
    }
    guide.turns += 1;
    guide.no_overlap |= chosen.actor == Actor::NoOverlap;
    guide.active = chosen.worker;
    guide.latest = chosen.worker;
    guide.part_starts = true;
    guide.looks = 0;
    guide.polled = false;
    guide.was_healthy = machine.cuda.fault.is_none();
    guide.latest_turns.extend(chosen.worker.map(|worker| (worker, guide.turns)));

    let operation = chosen.worker.and_then(|(agent, _)| match agent {
        Agent::Operation(id) => Some(id),
        Agent::Thread(_) => None,
    });
    let starts = operation.filter(|_| chosen.starts);
    starts.inspect(|&id| plan_split(machine, id));
    if let (Some(journal), Some(guide)) = (&mut machine.journal, &machine.guide) {
        let all_stalled = candidates.iter().all(|candidate| candidate.stalled);
        let offered = candidates.iter().filter(|it| !it.stalled || all_stalled || it.actor == chosen.actor);
        let enabled: Vec<Actor> = offered.map(|candidate| candidate.actor).collect();
        let too_large = operation.is_some_and(|id| guide.too_large.contains(&id));
        let skips_polls = enabled.len() < candidates.len();
        journal
            .begin_turn(chosen.worker, Turn { actor: chosen.actor, enabled, starts, too_large, skips_polls });
    }
    begin_turn(machine, chosen, operation);
    true
}

fn begin_turn(machine: &mut Machine, chosen: Candidate, operation: Option<OperationId>) {
    let Some((agent, part)) = chosen.worker else {
        return machine.claim(AccessKind::Write, Resource::Everything);
    };
    machine.claim(AccessKind::Read, Resource::Everything);
    let kind = operation.map(|id| &machine.driver.operation(id).kind);
    if kind.is_none_or(|kind| *kind == OperationKind::HostFunction) {
        machine.claim(AccessKind::Read, Resource::Process);
    }
    operation.inspect(|&id| machine.claim(AccessKind::Add, Resource::Progress(id)));
    if let Some(watch) = &mut machine.memory.watch {
        let block = operation.zip(part.filter(|(_, warp)| warp.is_some()));
        let number = block.map(|(id, (block, _))| u64::from(id) * MOST_PARTS + u64::from(block));
        watch.shared_base = number.map(|number| SHARED_BASE + number * SHARED_BYTES);
    }
    let is_ready = chosen.readiness == Readiness::Ready;
    match operation {
        Some(id) if chosen.starts => machine.driver.give_turn(id),
        Some(id) if machine.gpu.kernels.contains_key(&id) => {
            machine.gpu.rouse_kernel(id, is_ready || part.is_some(), &machine.memory, &machine.driver)
        }
        _ => machine.host.rouse(agent, is_ready, &machine.memory, &machine.driver),
    }
}

/// Notes what the turn that has just ended means for the others.
fn close_turn(machine: &mut Machine) {
    let Some(guide) = &mut machine.guide else { return };
    let Some(worker) = guide.latest.take() else { return };
    if !guide.polled {
        guide.stalled.clear();
        guide.polls.retain(|(poller, _)| *poller == worker);
    }
    if guide.was_healthy && machine.cuda.fault.is_some() {
        machine.claim(AccessKind::Write, Resource::Everything);
    }
}

fn plan_split(machine: &mut Machine, id: OperationId) {
    let (Some(guide), Some(issued)) = (&mut machine.guide, machine.gpu.issued.get(&id)) else { return };
    let Command::Kernel(launch) = &issued.command else { return };
    let parts = match guide.schedule.granularity {
        Granularity::Operation => return,
        Granularity::Block => launch.blocks(),
        Granularity::Warp => launch.blocks().saturating_mul(launch.shape.threads.div_ceil(32).into()),
    };
    let capacity = blocks_per_sm(machine.driver.profile(), launch.shape) * machine.driver.profile().sms;
    let fits = parts <= MOST_PARTS && launch.blocks() <= u64::from(capacity);
    if fits { &mut guide.split } else { &mut guide.too_large }.insert(id);
}

/// In the order in which they go if nothing else decides; and whether a kernel polls.
fn candidates(machine: &mut Machine) -> (Vec<Candidate>, bool) {
    let mut waiting: Vec<(Worker, Readiness)> = machine
        .host
        .readiness(&machine.memory, &machine.driver)
        .map(|(agent, it)| ((agent, None), it))
        .collect();
    let threads = waiting.len();
    let Some(guide) = &machine.guide else { return (Vec::new(), false) };
    let mut polled_devices = Vec::new();
    for (&id, kernel) in &mut machine.gpu.kernels {
        let by_warp = guide.is_split(id).then_some(guide.schedule.granularity == Granularity::Warp);
        let parts = kernel.readiness(&machine.executable, &mut machine.memory, by_warp);
        let is_waiting = |&(part, readiness): &_| {
            readiness != Readiness::Ready || guide.stalled.contains(&(Agent::Operation(id), part))
        };
        if parts.iter().any(is_waiting) {
            polled_devices.push(machine.driver.operation(id).engine.map(|engine| engine.device));
        }
        waiting.extend(parts.into_iter().map(|(part, readiness)| ((Agent::Operation(id), part), readiness)));
    }
    let is_stuck = waiting[threads..].iter().any(|(_, readiness)| *readiness == Readiness::Polling);
    let candidate = |worker: Worker, readiness, starts| Candidate {
        actor: actor(guide, worker, &machine.driver),
        worker: Some(worker),
        readiness,
        starts,
        stalled: guide.stalled.contains(&worker),
    };
    waiting.retain(|(_, readiness)| *readiness != Readiness::Polling);
    let mut candidates: Vec<_> = waiting.iter().map(|&(worker, it)| candidate(worker, it, false)).collect();
    let is_at_rest = candidates.iter().all(|it| it.stalled || it.readiness != Readiness::Ready);

    // Host functions share one thread.
    let in_host_function = machine.host.live.values().any(|thread| thread.host_function.is_some());
    let mut would_overlap = false;
    for id in machine.driver.scheduler().awaiting_turn() {
        let operation = machine.driver.operation(id);
        let is_host_function = operation.kind == OperationKind::HostFunction;
        let overlaps =
            !is_host_function && polled_devices.contains(&operation.engine.map(|engine| engine.device));
        would_overlap |= overlaps;
        if !(overlaps && guide.no_overlap || is_host_function && in_host_function) {
            candidates.push(candidate((Agent::Operation(id), None), Readiness::Ready, true));
        }
    }
    if would_overlap && is_at_rest && !guide.no_overlap {
        candidates.push(NO_OVERLAP);
    }
    (candidates, is_stuck)
}

fn actor(guide: &Guide, (agent, part): Worker, driver: &Driver) -> Actor {
    match agent {
        Agent::Thread(thread) => Actor::Thread(thread),
        Agent::Operation(id) => Actor::Operation {
            thread: driver.operation(id).thread,
            number: guide.numbers[id as usize],
            part: part.map(|(block, warp)| KernelPart { block, warp }),
        },
    }
}
