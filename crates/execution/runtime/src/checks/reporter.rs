//! Makes findings of what the checks have come upon.

use super::uninitialized::{Place, Use};
use crate::frames::user_locations;
use crate::recorder::Recorder;
use crate::symbolizer::Symbolizer;
use std::ops::Range;
use streamlanes_driver::Driver;
use streamlanes_ir::LocationId;
use streamlanes_model::{
    Fact, Finding, KernelRace, OperationId, SourceLocation, ThreadAccess, ThreadAction, UninitializedRead,
};
use streamlanes_vm::{self as vm, ThreadAccessKind, ThreadRace};

const WARP: u32 = 32;
/// Before Volta the lanes of a warp kept in step.
const INDEPENDENT_LANES: (u32, u32) = (7, 0);

#[derive(Clone, Copy)]
pub(crate) struct Reporter<'a> {
    pub symbolizer: Symbolizer<'a>,
    pub recorder: &'a Recorder,
    pub driver: &'a Driver,
}

impl Reporter<'_> {
    pub(super) fn unwritten_use(
        self,
        reader: Option<OperationId>,
        Use { site, addresses, route }: Use,
    ) -> Finding {
        let copies: Vec<_> = route.copies.iter().map(|&copy| self.locations(copy)).collect();
        let read = UninitializedRead {
            origin: (!copies.is_empty()).then(|| self.symbolizer.allocation_at(route.origin).0),
            copies: copies.iter().filter_map(|stack| stack.first().cloned()).collect(),
            ..self.read(reader, &addresses)
        };
        let mut locations = self.symbolizer.locations(site);
        locations.extend(read.copies.iter().rev().cloned());
        locations.extend(self.locations(route.allocation));
        self.finding(Fact::UninitializedRead(Box::new(read)), locations, reader)
    }

    pub(super) fn unwritten_shared(
        self,
        kernel: OperationId,
        location: LocationId,
        addresses: &Range<u64>,
    ) -> Finding {
        let fact = Fact::UninitializedRead(Box::new(self.read(Some(kernel), addresses)));
        self.finding(fact, self.user_locations(&[location]), Some(kernel))
    }

    /// `None` if it is no race on this GPU.
    pub(super) fn thread_race(self, kernel: OperationId, race: ThreadRace) -> Option<Finding> {
        let ThreadRace { accesses, address, callers } = race;
        let [first, second] = accesses;
        let relies_on_lockstep = (first.block, first.thread / WARP) == (second.block, second.thread / WARP)
            && accesses.iter().any(|access| matches!(access.kind, ThreadAccessKind::Volatile { .. }));
        if relies_on_lockstep && self.driver.profile().compute_capability < INDEPENDENT_LANES {
            return None;
        }
        let (allocation, offset) = self.symbolizer.allocation_at(address);
        let accesses = accesses.map(|access| self.access(access));
        let mut locations: Vec<_> =
            accesses.iter().rev().filter_map(|access| access.location.clone()).collect();
        locations.extend(self.user_locations(&[&[second.location], &callers[..]].concat()));
        let race = KernelRace { kernel, accesses, allocation, offset, relies_on_lockstep };
        Some(self.finding(Fact::KernelRace(Box::new(race)), locations, Some(kernel)))
    }

    fn access(self, vm::ThreadAccess { block, thread, kind, location }: vm::ThreadAccess) -> ThreadAccess {
        let action = match kind {
            ThreadAccessKind::Atomic { .. } => ThreadAction::Atomic,
            _ if kind.writes() => ThreadAction::Write,
            _ => ThreadAction::Read,
        };
        ThreadAccess { block, thread, action, location: self.user_locations(&[location]).into_iter().next() }
    }

    /// Of bytes that no copy has brought there.
    fn read(self, reader: Option<OperationId>, addresses: &Range<u64>) -> UninitializedRead {
        let (allocation, offset) = self.symbolizer.allocation_at(addresses.start);
        let bytes = addresses.end - addresses.start;
        UninitializedRead { reader, allocation, offset, bytes, origin: None, copies: Vec::new() }
    }

    fn finding(
        self,
        fact: Fact,
        mut locations: Vec<SourceLocation>,
        operation: Option<OperationId>,
    ) -> Finding {
        locations
            .extend(self.recorder.locations(operation.map(|id| self.driver.operation(id).stack).as_slice()));
        Finding::new(fact, SourceLocation::distinct(&locations), Vec::from_iter(operation), self.driver.now())
    }

    fn locations(self, place: Place) -> Vec<SourceLocation> {
        match place {
            Place::Call(stack) => self.recorder.locations(&[stack]),
            Place::Code(site) => self.symbolizer.locations(site),
        }
    }

    fn user_locations(self, stack: &[LocationId]) -> Vec<SourceLocation> {
        user_locations(self.symbolizer.executable.program(), stack)
    }
}
