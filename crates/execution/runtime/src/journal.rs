//! An optional record of who touched which bytes, and of what CUDA promises about their order.

mod calls;
mod entry;

pub use entry::{Agent, Entry, Link, StepId, Turn, Why};

use crate::commands::Command;
use crate::copy::{Area, Extent};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_ir::LocationId;
use streamlanes_model::{OperationId, OperationKind};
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
    turn_of: Option<Worker>,
    /// Values that an estimate never computed make false races, such as at an index read from memory.
    is_blind: bool,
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
        (cursor.latest, cursor.open) = (Some(self.steps), true);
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
        let (worker, common) = ((agent, Some((block as u32, None))), self.seal((agent, None)));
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

fn spans(area: Area, extent: Extent) -> Vec<Span> {
    Span::covering(area.rows(extent).map(|start| (start, extent.0[0])))
}

impl Machine {
    pub fn start_journal(&mut self) {
        self.journal = Some(Journal::default());
        self.memory.watch = Some(Box::default());
    }

    pub fn stack_at(&self, site: Site) -> Vec<LocationId> {
        self.memory.watch.as_ref().map_or(Vec::new(), |watch| watch.stack(site))
    }

    /// Records what a thread or a kernel has just touched. Says whether it read a flag or a counter.
    pub fn note_accesses(&mut self, worker: Worker) -> bool {
        let time = self.now();
        let (Some(journal), Some(watch)) = (&mut self.journal, &mut self.memory.watch) else { return false };
        journal.is_blind = self.unknowns.host_is_in_doubt();
        if matches!(worker.0, Agent::Operation(id) if self.unknowns.hides_accesses(id)) {
            watch.take();
        }
        let (stretches, allocations) = (watch.take(), std::mem::take(&mut watch.allocations));
        self.check_accesses(worker.0, &stretches, allocations);
        let Some(journal) = &mut self.journal else { return false };
        let mut observed = false;
        for Stretch { party, touches } in stretches {
            // A schedule says for itself who takes turns.
            let worker = if self.guide.is_some() { worker } else { journal.worker_for(worker.0, party) };
            observed |= touches.iter().any(|touch| touch.kind == AccessKind::Observe);
            journal.touch(worker, time, touches, None);
        }
        observed
    }

    pub fn note_issue(&mut self, by: Agent, id: OperationId) {
        let Some(journal) = &mut self.journal else { return };
        let (worker, operation) = ((Agent::Operation(id), None), self.driver.operation(id));
        let issue = journal.seal((by, None));
        journal.link(worker, Some(issue), Why::Issue);
        let mut awaited: Vec<_> =
            operation.after.iter().map(|edge| (edge.on, Why::Promise(edge.reason))).collect();
        let barrier = journal.barriers.get(&self.driver.stream(operation.stream).device);
        awaited.extend(barrier.into_iter().flatten().map(|&on| (on, Why::ImplicitSync)));
        journal.cursor(worker).awaited = awaited;
    }

    pub fn note_implicit_sync(&mut self, device: u32) {
        if let Some(journal) = self.journal.as_mut().filter(|_| self.guide.is_some()) {
            journal.barriers.insert(device, self.driver.scheduler().device_frontier(device, 0));
        }
    }

    /// The call that issued this upload reads its source before it returns.
    pub fn note_staging(&mut self, id: OperationId, from: Area, extent: Extent) {
        self.journal.iter_mut().for_each(|journal| drop(journal.staged.insert(id, spans(from, extent))));
    }

    pub fn note_settled(&mut self, address: u64, bytes: u64) {
        self.journal
            .iter_mut()
            .for_each(|journal| journal.entries.push(Entry::Settled(Span::new(address, bytes))));
    }

    /// What the kernel does from now on follows all that its blocks or warps did apart.
    pub fn note_parts_done(&mut self, id: OperationId) {
        let was_split = self.guide.as_ref().is_some_and(|guide| guide.is_split(id));
        let agent = Agent::Operation(id);
        if let Some(journal) = &mut self.journal
            && (was_split || journal.partings.remove(&agent).is_some())
        {
            journal.gather(agent);
        }
    }

    /// What an operation does from now on follows another, which has ended.
    pub fn note_awaited(&mut self, id: OperationId, ended: OperationId) {
        if let Some(journal) = &mut self.journal {
            journal.cursor((Agent::Operation(id), None)).awaited.push((ended, Why::Barrier));
        }
    }

    pub fn note_end(&mut self, id: OperationId) {
        if self.journal.is_none() {
            return;
        }
        let (touches, time) = (self.touches_at_end(id), self.now());
        self.note_parts_done(id);
        let Some(journal) = &mut self.journal else { return };
        let worker = (Agent::Operation(id), None);
        journal.touch(worker, time, touches, None);
        let end = journal.seal(worker);
        journal.ends.insert(id, end);
        journal.cursors.remove(&worker);
    }

    /// Stream-ordered allocations and frees count as writes, since no use may overlap them.
    fn touches_at_end(&self, id: OperationId) -> Vec<Touch> {
        let command =
            self.gpu.issued.get(&id).filter(|_| self.cuda.fault.is_none()).map(|issued| &issued.command);
        let is_staged = self.journal.as_ref().is_some_and(|journal| journal.staged.contains_key(&id));
        match (command, &self.driver.operation(id).kind) {
            (Some(Command::Copy(copy)), _) => {
                let read = (!is_staged).then(|| whole(AccessKind::Read, spans(copy.from, copy.extent)));
                read.into_iter().chain([whole(AccessKind::Write, spans(copy.to, copy.extent))]).collect()
            }
            (Some(Command::Routine(_)), _) => {
                let parts = self.gpu.routines.footprints.get(&id).into_iter().flatten();
                let touch = |(parts, kind): (&Vec<(Area, Extent)>, _)| {
                    let lines = parts
                        .iter()
                        .flat_map(|&(area, extent)| area.rows(extent).map(move |at| (at, extent.0[0])));
                    whole(kind, Span::covering(lines))
                };
                parts.zip([AccessKind::Read, AccessKind::Write]).map(touch).collect()
            }
            (Some(Command::Fill(fill)), _) => vec![whole(AccessKind::Write, spans(fill.to, fill.extent))],
            (Some(_), &(OperationKind::Allocate { buffer } | OperationKind::Free { buffer })) => {
                let bytes = self.driver.buffer(buffer).bytes;
                let span = self.cuda.address_of(buffer).map(|address| Span::new(address, bytes));
                vec![whole(AccessKind::Write, Vec::from_iter(span))]
            }
            _ => Vec::new(),
        }
    }
}
