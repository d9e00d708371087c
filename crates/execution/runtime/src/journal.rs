//! An optional record of who touched which bytes, and of what CUDA promises about their order.

mod calls;
mod entry;
mod operations;

pub use entry::{Agent, Entry, Link, StepId, Turn, Why};
pub(crate) use operations::Effect;

use rustc_hash::FxHashMap;
use streamlanes_model::{OperationId, Time};
use streamlanes_vm::{AccessKind, Part, Party, Site, Span, Stretch, Touch};

/// Each block that is kept apart lengthens the clocks of the race detector.
const MOST_PARTINGS: u32 = 64;

/// An agent, or a part of a kernel that takes its own turns.
pub(crate) type Worker = (Agent, Option<Part>);

#[derive(Default)]
pub(crate) struct Journal {
    pub entries: Vec<Entry>,
    steps: StepId,
    cursors: FxHashMap<Worker, Cursor>,
    /// The last step of each operation that has ended.
    ends: FxHashMap<OperationId, StepId>,
    /// The latest unlock of each mutex and signal of each condition, by its address.
    releases: FxHashMap<u64, StepId>,
    /// Uploads from pageable memory whose source the host reads within the call.
    staged: FxHashMap<OperationId, Vec<Span>>,
    /// For each device, the work before its latest implicit synchronization.
    barriers: FxHashMap<u32, Vec<OperationId>>,
    /// For each kernel, how often its blocks have gone their own ways since they were last gathered.
    partings: FxHashMap<Agent, u32>,
    /// The run follows a schedule.
    is_guided: bool,
    turn_of: Option<Worker>,
    /// Values that an estimate never computed make false races, such as at an index read from memory.
    pub is_blind: bool,
}

#[derive(Default)]
struct Cursor {
    latest: Option<StepId>,
    /// Whether plain accesses may still join the latest step.
    open: bool,
    /// What its next step comes after.
    links: Vec<Link>,
    /// The same, for operations that may not have ended yet.
    awaited: Vec<(OperationId, Why)>,
    /// While it is in a call: what that waits for without a promise.
    blockers: Option<Vec<OperationId>>,
}

impl Journal {
    pub fn new(is_guided: bool) -> Self {
        Self { is_guided, ..Self::default() }
    }

    /// For the entries that only a run with a schedule has.
    pub fn note_in_turn(&mut self, entry: Entry) {
        if self.is_guided {
            self.entries.push(entry);
        }
    }

    /// Records what a thread or a kernel has just touched. Says whether it read a flag or a counter.
    pub fn note_accesses(&mut self, worker: Worker, time: Time, stretches: Vec<Stretch>) -> bool {
        let mut observed = false;
        for Stretch { party, touches } in stretches {
            // A schedule says for itself who takes turns.
            let worker = if self.is_guided { worker } else { self.worker_for(worker.0, party) };
            observed |= touches.iter().any(|touch| touch.kind == AccessKind::Observe);
            self.touch(worker, time, touches, None);
        }
        observed
    }

    fn cursor(&mut self, worker: Worker) -> &mut Cursor {
        self.cursors.entry(worker).or_default()
    }

    fn link(&mut self, worker: Worker, step: Option<StepId>, why: Why) {
        self.cursor(worker).links.extend(step.map(|step| Link { step, why }));
    }

    /// The step that the worker's accesses now belong to.
    fn current(&mut self, worker: Worker) -> StepId {
        let cursor = self.cursors.entry(worker).or_default();
        if let Some(step) = cursor.latest.filter(|_| cursor.open && !cursor.has_links()) {
            return step;
        }
        let mut after = Vec::from_iter(cursor.latest.map(|step| Link { step, why: Why::Sequence }));
        after.append(&mut cursor.links);
        after.extend(
            cursor.awaited.drain(..).filter_map(|(id, why)| Some(Link { step: *self.ends.get(&id)?, why })),
        );
        cursor.latest = Some(self.steps);
        cursor.open = true;
        self.entries.push(Entry::Step { agent: worker.0, after, in_turn: self.turn_of == Some(worker) });
        self.steps += 1;
        self.steps - 1
    }

    /// A step that stands for all that the worker has done so far, and for nothing later.
    fn seal(&mut self, worker: Worker) -> StepId {
        let cursor = self.cursor(worker);
        let step = cursor.latest.filter(|_| !cursor.has_links()).unwrap_or_else(|| self.current(worker));
        self.cursor(worker).open = false;
        step
    }

    pub fn begin_turn(&mut self, worker: Option<Worker>, turn: Turn) {
        self.entries.push(Entry::Turn(turn));
        self.turn_of = worker;
        let Some(worker) = worker else { return };
        if worker.1.is_some() && self.cursor(worker).latest.is_none() {
            let launch = self.seal((worker.0, None));
            self.link(worker, Some(launch), Why::Sequence);
        }
        self.cursor(worker).open = false;
        self.current(worker);
    }

    /// All these parts of a kernel have come to a barrier, or to its end.
    pub fn meet(&mut self, agent: Agent, includes: impl Fn(Part) -> bool) -> Vec<Link> {
        let parts =
            self.cursors.iter().filter(|((other, part), _)| *other == agent && part.is_some_and(&includes));
        let mut parts: Vec<_> =
            parts.filter_map(|(&(_, part), cursor)| Some((part, cursor.latest?))).collect();
        parts.sort_unstable();
        let links: Vec<_> = parts.iter().map(|&(_, step)| Link { step, why: Why::Barrier }).collect();
        parts.iter().for_each(|&(part, _)| self.cursor((agent, part)).links.extend(&links));
        links
    }

    /// The kernel as a whole goes on after all its parts.
    fn gather(&mut self, kernel: Agent) {
        let links = self.meet(kernel, |_| true);
        self.cursors.retain(|&(agent, part), _| agent != kernel || part.is_none());
        self.cursor((kernel, None)).links.extend(links);
    }

    /// A block that has read a flag follows the kernel's other blocks, but they do not follow it.
    fn worker_for(&mut self, agent: Agent, party: Party) -> Worker {
        let partings = self.partings.get(&agent).copied();
        if partings.is_some_and(|count| party == Party::All || count >= MOST_PARTINGS) {
            self.partings.remove(&agent);
            self.gather(agent);
        }
        let Party::Informed(block) = party else { return (agent, None) };
        *self.partings.entry(agent).or_default() += 1;
        let worker = (agent, Some((block as u32, None)));
        let common = self.seal((agent, None));
        self.link(worker, Some(common), Why::Sequence);
        worker
    }

    fn touch(&mut self, worker: Worker, time: u64, touches: Vec<Touch>, on_behalf: Option<OperationId>) {
        if self.is_blind || touches.is_empty() {
            return;
        }
        self.cursor(worker).open &= touches.iter().all(|touch| touch.kind != AccessKind::Observe);
        let step = self.current(worker);
        self.cursor(worker).open = touches.iter().all(|touch| !touch.kind.is_ordered());
        self.entries.push(Entry::Touches { step, time, touches, on_behalf });
    }
}

impl Cursor {
    fn has_links(&self) -> bool {
        !self.links.is_empty() || !self.awaited.is_empty()
    }
}

fn whole(kind: AccessKind, spans: Vec<Span>) -> Touch {
    Touch { kind, site: Site::default(), spans, first: None }
}
