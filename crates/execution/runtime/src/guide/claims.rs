//! What turns use besides memory. Two turns whose claims do not conflict can swap places.

use crate::call::{Call, Class};
use crate::journal::Entry;
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;
use streamlanes_model::{OperationId, StreamId, StreamKind};
use streamlanes_vm::AccessKind::{self, Add, Read, Write};
use streamlanes_vm::Span;

/// Above all real addresses, and those that stand for shared memory.
const CLAIMS_BASE: u64 = 1 << 63;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Thing {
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
    pub fn claim(&mut self, kind: AccessKind, thing: Thing) {
        // Two things with one address only make more orders seem worth trying.
        let address = CLAIMS_BASE + rustc_hash::FxBuildHasher.hash_one(thing) % (1 << 32);
        self.note_in_turn(Entry::Claim(kind, Span::new(address, 1)));
    }

    pub(super) fn claim_for_call(&mut self, call: &Call) {
        let (first, second) = (call.word(0), call.word(1));
        let mut claims = match call.name() {
            "exit" => vec![(Write, Thing::Process)],
            "pthread_create" => vec![(Write, Thing::ThreadNumbers)],
            "pthread_mutex_lock" => vec![(Write, Thing::Queue(first))],
            "pthread_mutex_unlock" => vec![(Add, Thing::Held(first))],
            "pthread_mutex_trylock" => vec![(Write, Thing::Queue(first)), (Read, Thing::Held(first))],
            "pthread_cond_signal" | "pthread_cond_broadcast" => vec![(Write, Thing::Queue(first))],
            "pthread_cond_wait" | "cond_wait_until" => {
                vec![(Write, Thing::Queue(first)), (Write, Thing::Queue(second)), (Add, Thing::Held(second))]
            }
            "cudaEventRecord" => vec![(Write, Thing::Event(first))],
            "cudaEventSynchronize" | "cudaEventQuery" => vec![(Read, Thing::Event(first))],
            "cudaStreamWaitEvent" => vec![(Read, Thing::Event(second))],
            "cudaDeviceSynchronize" => vec![(Write, Thing::Device(call.device))],
            "cudaStreamSynchronize" | "cudaStreamQuery" => {
                self.stream(call, first).map_or(Vec::new(), |stream| self.stream_claims(stream, Read))
            }
            _ => Vec::new(),
        };
        for &id in &call.issued {
            claims.extend(self.stream_claims(self.scheduler.operation(id).stream, Write));
        }
        if call.entry.class == Class::Query {
            claims.extend(self.work_behind(&call.asked).into_iter().map(|id| (Read, Thing::Progress(id))));
        }
        claims.into_iter().for_each(|(kind, thing)| self.claim(kind, thing));
    }

    fn stream_claims(&self, id: StreamId, kind: AccessKind) -> Vec<(AccessKind, Thing)> {
        let stream = self.scheduler.stream(id);
        let on_device = if stream.kind == StreamKind::Legacy { Write } else { Read };
        vec![(kind, Thing::Stream(id)), (on_device, Thing::Device(stream.device))]
    }

    /// The operations that take turns and whose ends end these, looking through records and waits.
    fn work_behind(&self, operations: &[OperationId]) -> Vec<OperationId> {
        let (mut open, mut seen, mut work) = (operations.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(id) = open.pop() {
            let operation = self.scheduler.operation(id);
            if operation.kind.is_work() {
                work.push(id);
            } else {
                open.extend(operation.after.iter().map(|edge| edge.on).filter(|&on| seen.insert(on)));
            }
        }
        work
    }
}
