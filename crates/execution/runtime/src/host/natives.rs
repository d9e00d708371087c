//! The C functions that a host thread calls without stopping.

use super::polling::NotReadyQueries;
use crate::api::Callable;
use streamlanes_ir::ExternId;
use streamlanes_stdlib::{CLibrary, Native, Returned};
use streamlanes_vm::{Fault, Memory, Natives};

pub(super) struct Library<'a> {
    pub library: &'a mut CLibrary,
    pub callables: &'a [Callable],
    /// Where a call leaves its answer if the thread must stop for it after all.
    pub answered: &'a mut Option<Result<Returned, Fault>>,
    pub fruitless: &'a mut NotReadyQueries,
    /// Whether calls take no time, as in ideal units.
    pub is_free: bool,
}

impl Library<'_> {
    fn native(&self, id: ExternId) -> Option<Native> {
        match self.callables[id.index()] {
            Callable::Native { native, prints: false } => Some(native),
            _ => None,
        }
    }

    fn time(&self, nanoseconds: u64) -> u64 {
        if self.is_free { 0 } else { nanoseconds }
    }
}

impl Natives for Library<'_> {
    fn call(
        &mut self,
        id: ExternId,
        arguments: &[u64],
        memory: &mut Memory,
    ) -> Option<Result<(u64, u64), Fault>> {
        if let Callable::Runtime(entry) = self.callables[id.index()] {
            return self.fruitless.answer(entry, arguments).map(Ok);
        }
        let returned = self.library.call(self.native(id)?, arguments, memory);
        if returned.as_ref().is_ok_and(|done| done.silent_fault.is_some()) {
            *self.answered = Some(returned);
            return None;
        }
        Some(returned.map(|done| (done.value, self.time(done.nanoseconds))))
    }

    fn draw(&mut self, generator: ExternId, values: &mut [u64]) -> u64 {
        let nanoseconds = self.native(generator).map_or(0, |native| self.library.draw(native, values));
        self.time(nanoseconds)
    }

    fn put_back(&mut self, generator: ExternId, count: usize) {
        self.native(generator).into_iter().for_each(|native| self.library.put_back(native, count));
    }
}
