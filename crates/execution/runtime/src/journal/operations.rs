//! The order of operations, and what those touch that run no code.

use super::{Agent, Entry, Journal, Why, whole};
use crate::copy::{Area, Copy, Extent, Fill};
use crate::routines::Footprint;
use streamlanes_driver::Driver;
use streamlanes_model::{OperationId, Time};
use streamlanes_vm::{AccessKind, Span, Touch};

/// What an operation does to memory as it ends.
pub(crate) enum Effect<'a> {
    Copy(&'a Copy),
    Fill(&'a Fill),
    Routine(&'a Footprint),
    /// A stream-ordered allocation or free counts as a write, since no use may overlap it.
    Lifetime(Option<Span>),
}

impl Journal {
    pub fn note_issue(&mut self, by: Agent, id: OperationId, driver: &Driver) {
        let worker = (Agent::Operation(id), None);
        let operation = driver.operation(id);
        let issue = self.seal((by, None));
        self.link(worker, Some(issue), Why::Issue);
        let mut awaited: Vec<_> =
            operation.after.iter().map(|edge| (edge.on, Why::Promise(edge.reason))).collect();
        let barrier = self.barriers.get(&driver.stream(operation.stream).device);
        awaited.extend(barrier.into_iter().flatten().map(|&on| (on, Why::ImplicitSync)));
        self.cursor(worker).awaited = awaited;
    }

    pub fn note_implicit_sync(&mut self, device: u32, driver: &Driver) {
        if self.is_guided {
            self.barriers.insert(device, driver.scheduler().device_frontier(device, 0));
        }
    }

    /// The call that issued this upload reads its source before it returns.
    pub fn note_staging(&mut self, id: OperationId, copy: &Copy) {
        self.staged.insert(id, spans(&[(copy.from, copy.extent)]));
    }

    pub fn note_unpinning(&mut self, address: u64, bytes: u64) {
        self.entries.push(Entry::Settled(Span::new(address, bytes)));
    }

    /// What the kernel does from now on follows all that its blocks or warps did apart. One that `was_split` had
    /// them take their own turns.
    pub fn note_parts_done(&mut self, id: OperationId, was_split: bool) {
        let agent = Agent::Operation(id);
        if was_split || self.partings.remove(&agent).is_some() {
            self.gather(agent);
        }
    }

    /// What an operation does from now on follows another, which has ended.
    pub fn note_awaited(&mut self, id: OperationId, ended: OperationId) {
        self.cursor((Agent::Operation(id), None)).awaited.push((ended, Why::Barrier));
    }

    pub fn note_end(&mut self, id: OperationId, time: Time, effect: Option<Effect>) {
        let worker = (Agent::Operation(id), None);
        let touches = effect.map_or(Vec::new(), |effect| effect.touches(self.staged.contains_key(&id)));
        self.touch(worker, time, touches, None);
        let end = self.seal(worker);
        self.ends.insert(id, end);
        self.cursors.remove(&worker);
    }
}

impl Effect<'_> {
    /// The source of a copy that `is_staged` has been read by the host.
    fn touches(self, is_staged: bool) -> Vec<Touch> {
        let read = |parts: &[_]| whole(AccessKind::Read, spans(parts));
        let write = |parts: &[_]| whole(AccessKind::Write, spans(parts));
        match self {
            Self::Copy(copy) if is_staged => vec![write(&[(copy.to, copy.extent)])],
            Self::Copy(copy) => vec![read(&[(copy.from, copy.extent)]), write(&[(copy.to, copy.extent)])],
            Self::Fill(fill) => vec![write(&[(fill.to, fill.extent)])],
            Self::Routine([reads, writes]) => vec![read(reads), write(writes)],
            Self::Lifetime(span) => vec![whole(AccessKind::Write, Vec::from_iter(span))],
        }
    }
}

fn spans(parts: &[(Area, Extent)]) -> Vec<Span> {
    Span::covering(
        parts.iter().flat_map(|&(area, extent)| area.rows(extent).map(move |at| (at, extent.0[0]))),
    )
}
