//! Working out which rule a call broke, once it has failed.

use super::Cuda;
use crate::call::{Call, Class, Error, Outcome};
use crate::machine::Machine;
use streamlanes_model::{CallKind, MemoryKind, Rule, StackId};
use streamlanes_vm::Space;

/// A rule, and the other call that it speaks of. Stack 0 is none.
pub(crate) type Blame = (Rule, StackId);

impl Cuda {
    /// For a handler that knows more than can be told from the call's arguments afterwards.
    pub fn refuse(&mut self, error: Error, rule: Rule, other: StackId) -> Error {
        self.blame = Some((rule, other));
        error
    }

    pub(super) fn check_flags(&mut self, are_known: bool) -> Outcome {
        if are_known { Ok(()) } else { Err(self.refuse(Error::InvalidValue, Rule::UnknownFlags, 0)) }
    }

    fn bad_handle(&mut self, call: &Call) -> Blame {
        let streams = &self.streams;
        let events = &self.events;
        let destroyed =
            call.arguments.iter().find_map(|&word| streams.removed_at(word).or(events.removed_at(word)));
        let has_events = |words: &[usize]| words.iter().all(|&index| events.contains(call.word(index)));
        match destroyed {
            Some(stack) => (Rule::Destroyed, stack),
            None if call.entry.class == Class::Stream(CallKind::ElapsedTime) && has_events(&[1, 2]) => {
                (Rule::EventHasNoTime, 0)
            }
            None => (Rule::NotAHandle, 0),
        }
    }
}

pub(crate) fn blame(machine: &mut Machine, call: &Call, error: Error) -> Option<Blame> {
    let known = machine.cuda.blame.take();
    let capture = machine.cuda.captures.blame(error, call.stack);
    known.or(capture).or_else(|| match (error, call.entry.class.kind()?) {
        (Error::InvalidResourceHandle, _) => Some(machine.cuda.bad_handle(call)),
        (Error::InvalidValue, CallKind::Free | CallKind::FreeAsync) => {
            Some(bad_pointer(machine, call.word(0)))
        }
        _ => None,
    })
}

/// What is wrong with a pointer that a call will not take.
pub(super) fn bad_pointer(machine: &Machine, address: u64) -> Blame {
    let Some(region) = machine.memory.find(address) else { return (Rule::NotAnAllocation, 0) };
    let buffer = machine.buffers.range(address, 1, &machine.memory).map(|range| range.buffer);
    let allocated = buffer.map_or(0, |buffer| machine.driver.buffer(buffer).stack);
    let freed = buffer.and_then(|buffer| machine.buffers.histories[buffer as usize].freed);
    let kind = match region.space {
        Space::Pageable | Space::ReadOnly => MemoryKind::Pageable,
        Space::Pinned => MemoryKind::Pinned,
        Space::Managed => MemoryKind::Managed,
        Space::Device(_) => MemoryKind::Device,
    };
    match freed {
        _ if !region.live || freed.is_some() => (Rule::Freed, freed.unwrap_or(0)),
        _ if address != region.base && kind != MemoryKind::Pageable => (Rule::NotAnAllocation, allocated),
        _ => (Rule::WrongMemory(kind), allocated),
    }
}
