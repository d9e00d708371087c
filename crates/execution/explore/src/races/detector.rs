//! Finds accesses to the same bytes that nothing orders, as a run's journal comes in.

use crate::happens_before::HappensBefore;
use crate::shadow::Shadow;
use rustc_hash::FxHashMap;
use streamlanes_model::{OperationId, Promise, StackId, Time};
use streamlanes_runtime::{Agent, Entry, Link, Run, StepId, Why};
use streamlanes_vm::{AccessKind, Site, Span, Touch};

const MOST_RACES: usize = 50;
const MOST_SPIN_WAITS: usize = 6;
/// How far back to look for the operation that a signal waited for.
const LOOK_BACK: usize = 2000;
/// About 300 MB.
const MOST_CLOCK_ENTRIES: u64 = 30_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub step: StepId,
    pub agent: Agent,
    pub kind: AccessKind,
    pub site: Site,
    pub time: Time,
    /// The upload for which the host read pageable memory.
    pub on_behalf: Option<OperationId>,
}

/// A step is recorded piece by piece, and those pieces are one access.
impl PartialEq for Access {
    fn eq(&self, other: &Self) -> bool {
        (self.step, self.kind, self.site) == (other.step, other.kind, other.site)
    }
}

/// What the races that are reported together have in common, on each side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Call(StackId),
    HostCode(Site),
}

/// The races between two places in the program.
pub struct RaceGroup {
    /// The earlier first.
    pub accesses: [Access; 2],
    pub start: u64,
    pub end: u64,
    pub count: u32,
    /// It is no fault: one side reads a kernel's counter to follow its progress, or to start a compare-and-swap.
    pub is_deliberate: bool,
    latest: [Agent; 2],
}

/// A kernel saw a value that it could only get because another operation had run, unordered.
#[derive(Clone, Copy)]
pub struct SpinWait {
    pub waiter: OperationId,
    pub site: Site,
    pub on: OperationId,
}

#[derive(Default)]
pub struct Detector {
    order: HappensBefore,
    agents: Vec<Agent>,
    shadow: Shadow<Access>,
    /// Until there is one, no plain read can be part of a handshake.
    has_ordered_writes: bool,
    groups: FxHashMap<[Origin; 2], usize>,
    pub races: Vec<RaceGroup>,
    pub spin_waits: Vec<SpinWait>,
    pub is_too_large: bool,
}

impl Detector {
    /// Takes in what the run has done since the last call, and gives the fuel that this took.
    pub fn follow(&mut self, run: &mut Run) -> u64 {
        let before = self.shadow.work + self.order.size;
        for entry in run.take_journal() {
            self.is_too_large |= self.order.size > MOST_CLOCK_ENTRIES;
            match entry {
                _ if self.is_too_large => break,
                Entry::Step { agent, after, .. } => self.add_step(agent, after),
                Entry::Touches { step, time, touches, on_behalf } => {
                    let agent = self.agents[step as usize];
                    let access = |touch: &Touch| Access {
                        step,
                        agent,
                        kind: touch.kind,
                        site: touch.site,
                        time,
                        on_behalf,
                    };
                    touches.iter().for_each(|touch| self.acquire(run, access(touch), &touch.spans));
                    touches.iter().for_each(|touch| self.check(run, access(touch), &touch.spans));
                }
                Entry::Settled(span) => {
                    self.shadow.record(&span, None, |old| matches!(old.agent, Agent::Operation(_)))
                }
                // The rest is for the search for outputs.
                _ => {}
            }
        }
        20 * (self.shadow.work + self.order.size - before)
    }

    pub fn is_ordered(&self, earlier: &Access, later: &Access) -> bool {
        self.order.reaches(earlier.step, later.step)
    }

    fn add_step(&mut self, agent: Agent, mut after: Vec<Link>) {
        after.retain(|link| link.why.is_promised());
        after.sort_by_key(|link| !matches!(link.why, Why::Sequence | Why::Promise(Promise::StreamOrder)));
        self.order.add(&after.iter().map(|link| link.step).collect::<Vec<_>>());
        self.agents.push(agent);
    }

    /// Seeing a value orders its writer's earlier accesses, if either side is volatile or atomic.
    fn acquire(&mut self, run: &Run, read: Access, spans: &[Span]) {
        if read.kind.writes() || !(read.kind.is_ordered() || self.has_ordered_writes) {
            return;
        }
        let mut writers = Vec::new();
        let mut unfinished = Vec::new();
        let signals = |old: &Access| {
            old.kind.writes()
                && (old.kind.is_ordered() || read.kind.is_ordered())
                && !self.order.reaches(old.step, read.step)
        };
        for span in spans {
            self.shadow.visit(span, signals, |old, shared| {
                writers.push(old.step);
                if old.accumulates() && !read.kind.is_ordered() && old.agent != read.agent {
                    unfinished.push((*old, shared));
                }
            });
        }
        unfinished.into_iter().for_each(|(old, shared)| self.add_race(run, [old, read], &shared));
        writers.sort_unstable();
        for &writer in writers.iter().rev() {
            if !self.order.reaches(writer, read.step) {
                self.note_spin_wait(run, writer, read);
                self.order.add_edge(writer, read.step);
            }
        }
    }

    fn note_spin_wait(&mut self, run: &Run, writer: StepId, read: Access) {
        let Agent::Operation(waiter) = read.agent else { return };
        if !read.kind.is_ordered() || self.spin_waits.len() == MOST_SPIN_WAITS {
            return;
        }
        let needed = (0..=writer).rev().take(LOOK_BACK).find_map(|step| match self.agents[step as usize] {
            Agent::Operation(id) if id != waiter && run.operation(id).kind.is_work() => {
                Some(id).filter(|_| self.order.reaches(step, writer) && !self.order.reaches(step, read.step))
            }
            _ => None,
        });
        let stacks = |waiter, on| [waiter, on].map(|id| run.operation(id).stack);
        let is_new = |&on: &OperationId| {
            self.spin_waits.iter().all(|it| stacks(it.waiter, it.on) != stacks(waiter, on))
        };
        let spin_wait = needed.filter(is_new).map(|on| SpinWait { waiter, site: read.site, on });
        self.spin_waits.extend(spin_wait);
    }

    fn check(&mut self, run: &Run, new: Access, spans: &[Span]) {
        self.has_ordered_writes |= new.kind.is_ordered() && new.kind.writes();
        if new.kind == AccessKind::Signal {
            self.excuse_stale_reads(new.agent, spans);
        }
        let order = &self.order;
        let is_before = |old: &Access| order.reaches(old.step, new.step);
        let races = |old: &Access| {
            (!old.kind.is_ordered() || old.accumulates() && !new.kind.is_ordered())
                && (old.kind.writes() || new.kind.writes())
                && old.agent != new.agent
                && !is_before(old)
        };
        // Whatever races with an access that is forgotten also races with the one that replaces it.
        let replaces = |old: &Access| match new.kind {
            AccessKind::Read => old.kind == AccessKind::Read && is_before(old),
            AccessKind::Write => old.kind.is_ordered() || is_before(old),
            // A loop of compare-and-swap starts with a plain read, which may be stale.
            AccessKind::Signal => {
                old.kind.is_ordered() || old.kind == AccessKind::Read && old.agent == new.agent
            }
            _ => old.kind.is_ordered() && is_before(old),
        };
        let mut found = Vec::new();
        for span in spans.iter().filter(|_| new.kind != AccessKind::Observe) {
            if !new.kind.is_ordered() || new.accumulates() {
                self.shadow.visit(span, races, |old, shared| found.push((*old, shared)));
            }
            self.shadow.record(span, Some(new), replaces);
        }
        found.into_iter().for_each(|(old, shared)| self.add_race(run, [old, new], &shared));
    }

    /// Whoever read these bytes beside a kernel's atomics has gone on to change them with one of its own.
    fn excuse_stale_reads(&mut self, agent: Agent, spans: &[Span]) {
        for race in &mut self.races {
            let [counter, read] = race.accesses;
            race.is_deliberate |= counter.accumulates()
                && (read.agent, read.kind) == (agent, AccessKind::Read)
                && spans.iter().any(|span| (span.start..span.end).contains(&race.start));
        }
    }

    fn add_race(&mut self, run: &Run, accesses: [Access; 2], shared: &Span) {
        let origins = accesses.map(|access| match access.operation() {
            Some(id) => Origin::Call(run.operation(id).stack),
            None => Origin::HostCode(access.site),
        });
        let agents = accesses.map(|access| access.agent);
        if let Some(&index) = self.groups.get(&origins).or(self.groups.get(&[origins[1], origins[0]])) {
            let race = &mut self.races[index];
            let goes_on = race.accesses.iter().zip(&accesses).all(|(first, next)| next.continues(first));
            if goes_on && run.place(race.start).base == run.place(shared.start).base {
                race.start = race.start.min(shared.start);
                race.end = race.end.max(shared.end);
            }
            race.is_deliberate |= race.start == shared.start && is_poll(race.accesses, accesses);
            let latest = std::mem::replace(&mut race.latest, agents);
            race.count += u32::from(latest != agents && latest != [agents[1], agents[0]]);
        } else if self.races.len() < MOST_RACES
            && !is_inside_library(run, accesses.map(|it| it.site), shared.start)
        {
            self.groups.insert(origins, self.races.len());
            self.races.push(RaceGroup {
                accesses,
                start: shared.start,
                end: shared.end,
                count: 1,
                is_deliberate: false,
                latest: agents,
            });
        }
    }
}

impl Access {
    /// A kernel that takes several steps, as one with atomics does, is still one access.
    fn continues(&self, first: &Self) -> bool {
        let is_same_operation = matches!(self.agent, Agent::Operation(_)) && self.agent == first.agent;
        self == first || (is_same_operation && (self.kind, self.site) == (first.kind, first.site))
    }

    /// Whether a kernel builds up a result with atomics. Those need no order among themselves, but the result does.
    fn accumulates(&self) -> bool {
        matches!(self.kind, AccessKind::Add | AccessKind::Update) && self.agent.operation().is_some()
    }

    pub fn operation(&self) -> Option<OperationId> {
        match self.agent {
            Agent::Operation(id) => Some(id),
            Agent::Thread(_) => self.on_behalf,
        }
    }
}

/// Whether two different reads meet the atomics of one launch, and were both issued after it.
fn is_poll(first: [Access; 2], next: [Access; 2]) -> bool {
    let sides = |[a, b]: [Access; 2]| {
        let (counter, read) = if a.accumulates() { (a, b) } else { (b, a) };
        let is_later = read.agent.operation().is_none_or(|id| Some(id) > counter.agent.operation());
        (counter.accumulates() && !read.kind.writes() && is_later).then_some((counter.agent, read.step))
    };
    sides(first).zip(sides(next)).is_some_and(|(first, next)| first.0 == next.0 && first.1 != next.1)
}

/// The real C and C++ libraries guard their own state, such as `std::cout`, and give each thread
/// its own `errno`.
pub fn is_inside_library(run: &Run, sites: [Site; 2], address: u64) -> bool {
    let place = run.place(address);
    place.buffer.is_none() && (place.is_errno || sites.iter().all(|&site| run.is_built_in(site)))
}
