//! What turns use besides memory. Two turns whose claims do not conflict can swap places.

use crate::api::stream_of;
use crate::call::{Call, Class, ThreadCall};
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;
use streamlanes_driver::Driver;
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

impl Resource {
    /// The byte that stands for it. Two resources with one address only make more orders seem worth trying.
    pub fn span(self) -> Span {
        Span::new(CLAIMS_BASE + rustc_hash::FxBuildHasher.hash_one(self) % (1 << 32), 1)
    }
}

pub(crate) fn claims_of(machine: &mut Machine, call: &Call) -> Vec<(AccessKind, Resource)> {
    let first = call.word(0);
    let second = call.word(1);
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
            Awaited::Stream => stream_of(machine, call, first)
                .map_or(Vec::new(), |stream| stream_claims(stream, Read, &machine.driver)),
        },
        _ => Vec::new(),
    };
    for &id in call.timing.issued() {
        claims.extend(stream_claims(machine.driver.operation(id).stream, Write, &machine.driver));
    }
    if call.entry.class.is_query() {
        claims.extend(
            work_behind(call.timing.asked(), &machine.driver)
                .into_iter()
                .map(|id| (Read, Resource::Progress(id))),
        );
    }
    claims
}

fn stream_claims(id: StreamId, kind: AccessKind, driver: &Driver) -> Vec<(AccessKind, Resource)> {
    let stream = driver.stream(id);
    let on_device = if stream.kind == StreamKind::Legacy { Write } else { Read };
    vec![(kind, Resource::Stream(id)), (on_device, Resource::Device(stream.device))]
}

/// The operations that take turns and whose ends end these, looking through records and waits.
fn work_behind(operations: &[OperationId], driver: &Driver) -> Vec<OperationId> {
    let mut open = operations.to_vec();
    let mut seen = FxHashSet::default();
    let mut work = Vec::new();
    while let Some(id) = open.pop() {
        let operation = driver.operation(id);
        if operation.kind.is_work() {
            work.push(id);
        } else {
            open.extend(operation.after.iter().map(|edge| edge.on).filter(|&on| seen.insert(on)));
        }
    }
    work
}
