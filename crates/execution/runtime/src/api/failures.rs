//! Working out which rule a call broke, once it has failed.

use crate::call::{Call, Class, Error, Outcome};
use crate::machine::Machine;
use streamlanes_model::{CallKind, MemoryKind, Rule, StackId};
use streamlanes_vm::Space;

/// A rule, and the other call that it speaks of. Stack 0 is none.
pub(crate) type Blame = (Rule, StackId);

impl Machine {
    /// For a handler that knows more than can be told from the call's arguments afterwards.
    pub fn refuse(&mut self, error: Error, rule: Rule, other: StackId) -> Error {
        self.cuda.blame = Some((rule, other));
        error
    }

    pub(super) fn check_flags(&mut self, are_known: bool) -> Outcome {
        if are_known { Ok(()) } else { Err(self.refuse(Error::InvalidValue, Rule::UnknownFlags, 0)) }
    }

    pub fn blame(&mut self, call: &Call, error: Error) -> Option<Blame> {
        let known = self.cuda.blame.take();
        let capture = self.cuda.captures.blame(error, call.stack);
        known.or(capture).or_else(|| match (error, call.entry.class.kind()?) {
            (Error::InvalidResourceHandle, _) => Some(self.bad_handle(call)),
            (Error::InvalidValue, CallKind::Free | CallKind::FreeAsync) => {
                Some(self.bad_pointer(call.word(0)))
            }
            _ => None,
        })
    }

    fn bad_handle(&mut self, call: &Call) -> Blame {
        let (streams, events) = (&self.cuda.streams, &self.cuda.events);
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

    /// What is wrong with a pointer that a call will not take.
    pub(super) fn bad_pointer(&self, address: u64) -> Blame {
        let Some(region) = self.memory.find(address) else { return (Rule::NotAnAllocation, 0) };
        let buffer = self.buffer_range(address, 1).map(|range| range.buffer);
        let allocated = buffer.map_or(0, |buffer| self.driver.buffer(buffer).stack);
        let freed = buffer.and_then(|buffer| self.recorder.histories[buffer as usize].freed);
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
}
