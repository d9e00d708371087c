//! What turns use besides memory. Two turns whose claims do not conflict can swap places.

use crate::call::{Call, Class, ThreadCall};
use crate::journal::Entry;
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;
use streamlanes_model::{Awaited, CallKind, OperationId, StreamId, StreamKind};
use streamlanes_vm::AccessKind::{self, Add, Read, Write};
use streamlanes_vm::Span;

/// Above all real addresses, and those that stand for shared memory.
const CLAIMS_BASE: u64 = 1 << 63;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Resource {
    /// Every turn reads it, and one that changes the rules for all writes it.
    Everything,
    /// Host code reads it, and exiting writes it.
    Process,
    /// How far an operation has come.
    Progress(OperationId),
    /// What has been issued to a stream, and to all the streams of a device.
    Stream(StreamId),
    Device(u32),
    Event(u64),
    /// The queue for a mutex or a condition, and whether a mutex is held.
    Queue(u64),
    Held(u64),
    ThreadNumbers,
}

impl Machine {
    pub fn claim(&mut self, kind: AccessKind, resource: Resource) {
        // Two resources with one address only make more orders seem worth trying.
        let address = CLAIMS_BASE + rustc_hash::FxBuildHasher.hash_one(resource) % (1 << 32);
        self.note_in_turn(Entry::Claim(kind, Span::new(address, 1)));
    }

    pub(super) fn claim_for_call(&mut self, call: &Call) {
        let (first, second) = (call.word(0), call.word(1));
        let mut claims = match call.entry.class {
            Class::Exit => vec![(Write, Resource::Process)],
            Class::Threads(ThreadCall::Create) => vec![(Write, Resource::ThreadNumbers)],
            Class::Threads(ThreadCall::Lock | ThreadCall::Signal) => vec![(Write, Resource::Queue(first))],
            Class::Threads(ThreadCall::Unlock) => vec![(Add, Resource::Held(first))],
            Class::Threads(ThreadCall::TryLock) => {
                vec![(Write, Resource::Queue(first)), (Read, Resource::Held(first))]
            }
            Class::Threads(ThreadCall::Wait | ThreadCall::TimedWait) => {
                vec![
                    (Write, Resource::Queue(first)),
                    (Write, Resource::Queue(second)),
                    (Add, Resource::Held(second)),
                ]
            }
            Class::Stream(CallKind::Record) => vec![(Write, Resource::Event(first))],
            Class::Stream(CallKind::StreamWait) => vec![(Read, Resource::Event(second))],
            Class::Stream(CallKind::Synchronize(awaited) | CallKind::Query(awaited)) => match awaited {
                Awaited::Event => vec![(Read, Resource::Event(first))],
                Awaited::Device => vec![(Write, Resource::Device(call.device))],
                Awaited::Stream => {
                    self.stream(call, first).map_or(Vec::new(), |stream| self.stream_claims(stream, Read))
                }
            },
            _ => Vec::new(),
        };
        for &id in call.timing.issued() {
            claims.extend(self.stream_claims(self.driver.operation(id).stream, Write));
        }
        if call.entry.class.is_query() {
            claims.extend(
                self.work_behind(call.timing.asked()).into_iter().map(|id| (Read, Resource::Progress(id))),
            );
        }
        claims.into_iter().for_each(|(kind, resource)| self.claim(kind, resource));
    }

    fn stream_claims(&self, id: StreamId, kind: AccessKind) -> Vec<(AccessKind, Resource)> {
        let stream = self.driver.stream(id);
        let on_device = if stream.kind == StreamKind::Legacy { Write } else { Read };
        vec![(kind, Resource::Stream(id)), (on_device, Resource::Device(stream.device))]
    }

    /// The operations that take turns and whose ends end these, looking through records and waits.
    fn work_behind(&self, operations: &[OperationId]) -> Vec<OperationId> {
        let (mut open, mut seen, mut work) = (operations.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(id) = open.pop() {
            let operation = self.driver.operation(id);
            if operation.kind.is_work() {
                work.push(id);
            } else {
                open.extend(operation.after.iter().map(|edge| edge.on).filter(|&on| seen.insert(on)));
            }
        }
        work
    }
}
