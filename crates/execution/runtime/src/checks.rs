//! The checks that compare a run's accesses: uses of unwritten allocation, and races within a kernel.

mod flags;
mod uninitialized;

use crate::copy::{Area, Copy, Extent};
use crate::kernel_uses::KernelUses;
use crate::machine::Machine;
use crate::recorder::source_location;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use streamlanes_ir::{FunctionId, LocationId, Storage};
use streamlanes_model::{
    Agent, Allocation, Fact, Finding, KernelRace, OperationId, Severity, SourceLocation, StackId,
    ThreadAccess, ThreadAction, UninitializedRead,
};
use streamlanes_vm::{
    self as vm, Allocations, Executable, Launch, LoadUse, Memory, Stretch, ThreadAccessKind, ThreadCheck,
    ThreadRace, ThreadReport,
};
use uninitialized::{Place, Uninitialized, Use};

/// Comparing threads costs 50 to 200 ns an access, so a run may check this many accesses, and one more for
/// each so much fuel. Every kernel gets some at its first launch, and no launch gets more than the most.
const FREE_ACCESSES: u64 = 400_000;
const FUEL_PER_ACCESS: u64 = 500;
const FIRST_LAUNCH_ACCESSES: u64 = 100_000;
const MOST_LAUNCH_ACCESSES: u64 = 300_000;
const MOST_DEFECTS: usize = 20;
const WARP: u32 = 32;
/// Before Volta the lanes of a warp kept in step.
const INDEPENDENT_LANES: (u32, u32) = (7, 0);

#[derive(Default)]
pub(crate) struct Checks {
    pub found: Vec<Finding>,
    /// The first launch of each kernel whose threads were compared only for a part of its work.
    pub sampled: Vec<OperationId>,
    /// `None` if memory counts as initialized from the start.
    uninitialized: Option<Uninitialized>,
    reported_origins: FxHashSet<u64>,
    accesses_checked: u64,
    /// The kernels that have been launched, with whether each may use volatile flags.
    launched: FxHashMap<FunctionId, (KernelUses, bool)>,
    sampled_kernels: FxHashSet<FunctionId>,
}

impl Checks {
    pub fn new(memory_starts_unwritten: bool) -> Self {
        Self { uninitialized: memory_starts_unwritten.then(Uninitialized::default), ..Self::default() }
    }

    /// How a launch that is starting is checked.
    pub fn plan(
        &mut self,
        launch: &Launch,
        executable: &Executable,
        memory: &Memory,
        fuel_used: u64,
    ) -> ThreadCheck {
        let (program, kernel) = (executable.program(), launch.kernel);
        let left = (FREE_ACCESSES + fuel_used / FUEL_PER_ACCESS).saturating_sub(self.accesses_checked);
        let least = if self.launched.contains_key(&kernel) { 0 } else { FIRST_LAUNCH_ACCESSES };
        let learn = || (KernelUses::new(program, kernel), flags::has_volatile_flags(program, kernel));
        let (uses, has_volatile_flags) = self.launched.entry(kernel).or_insert_with(learn);
        let allowance = left.clamp(least, MOST_LAUNCH_ACCESSES);
        // Finding them may search each buffer for pointers, which a launch that goes unchecked is spared.
        let inputs =
            if allowance > 0 { uses.buffers(launch, executable, memory).inputs() } else { Vec::new() };
        ThreadCheck { allowance, has_volatile_flags: *has_volatile_flags, inputs }
    }

    pub fn allocated(&mut self, address: u64, bytes: u64, stack: StackId) {
        if let Some(uninitialized) = &mut self.uninitialized {
            uninitialized.allocate(address..address + bytes, Place::Call(stack));
        }
    }

    /// The bytes have been given values, or freed.
    pub fn written(&mut self, address: u64, bytes: u64) {
        if let Some(uninitialized) = &mut self.uninitialized {
            uninitialized.initialize(address..address.saturating_add(bytes));
        }
    }

    pub fn filled(&mut self, area: Area, extent: Extent) {
        area.rows(extent).for_each(|row| self.written(row, extent.0[0]));
    }

    pub fn copied(&mut self, copy: &Copy, stack: StackId) {
        let Some(uninitialized) = &mut self.uninitialized else { return };
        for (to, from) in copy.to.rows(copy.extent).zip(copy.from.rows(copy.extent)) {
            uninitialized.copy(to, from..from.saturating_add(copy.extent.0[0]), Place::Call(stack));
        }
    }

    /// Keeps one defect of each kind for each first two places, and one piece of advice for each launch in the text.
    fn add(&mut self, found: Finding) {
        let is_known = |known: &Finding| {
            (known.kind(), known.severity) == (found.kind(), found.severity)
                && match found.severity {
                    Severity::Error => {
                        known.locations.iter().take(2).all(|place| found.locations.contains(place))
                    }
                    Severity::Advice => known.locations.last() == found.locations.last(),
                }
        };
        if self.found.len() < MOST_DEFECTS && !self.found.iter().any(is_known) {
            self.found.push(found);
        }
    }
}

impl Machine {
    /// Takes in what a thread or a kernel has just done.
    pub fn check_accesses(&mut self, agent: Agent, stretches: &[Stretch], allocations: Allocations) {
        let Some(checks) = &mut self.checks else { return };
        // Work that was skipped, or ended by a fault, would have written more.
        checks.uninitialized.take_if(|_| self.unknowns.estimated || self.cuda.fault.is_some());
        let Some(uninitialized) = &mut checks.uninitialized else { return };
        for (span, site) in allocations.uninitialized {
            uninitialized.allocate(span.start..span.end, Place::Code(site));
        }
        let uses =
            stretches.iter().flat_map(|stretch| uninitialized.follow(&stretch.touches, &self.executable));
        let uses: Vec<Use> = uses.filter(|it| checks.reported_origins.insert(it.route.origin)).collect();
        allocations.freed.iter().for_each(|span| uninitialized.initialize(span.start..span.end));
        uses.into_iter().for_each(|found| self.report_use(agent.operation(), found));
    }

    fn report_use(&mut self, reader: Option<OperationId>, Use { site, addresses, route }: Use) {
        let (allocation, offset) = self.allocation_at(addresses.start);
        let copies: Vec<_> = route.copies.iter().map(|&copy| self.locations_of(copy)).collect();
        let read = UninitializedRead {
            reader,
            allocation,
            offset,
            bytes: addresses.end - addresses.start,
            origin: (!copies.is_empty()).then(|| self.allocation_at(route.origin).0),
            copies: copies.iter().filter_map(|stack| stack.first().cloned()).collect(),
        };
        let mut locations = self.locations_of(Place::Code(site));
        locations.extend(read.copies.iter().rev().cloned());
        locations.extend(self.locations_of(route.allocation));
        self.add_defect(Fact::UninitializedRead(Box::new(read)), locations, reader);
    }

    pub fn check_threads(&mut self, kernel: OperationId, function: FunctionId, report: ThreadReport) {
        let Some(checks) = &mut self.checks else { return };
        checks.accesses_checked += report.checked;
        if !report.is_complete && checks.sampled_kernels.insert(function) {
            checks.sampled.push(kernel);
        }
        for read in &report.unwritten {
            let location = read.access.location;
            // A read that only comes too early is told as the race that it is.
            let races =
                report.races.iter().flat_map(|race| race.accesses).any(|access| access.location == location);
            if !races && self.executable.load_use(location) == LoadUse::Used {
                self.report_unwritten_shared(kernel, location, &read.addresses);
            }
        }
        report.races.into_iter().for_each(|race| self.report_thread_race(kernel, race));
    }

    fn report_unwritten_shared(&mut self, kernel: OperationId, location: LocationId, addresses: &Range<u64>) {
        let (allocation, offset) = self.allocation_at(addresses.start);
        let bytes = addresses.end - addresses.start;
        let read = UninitializedRead {
            reader: Some(kernel),
            allocation,
            offset,
            bytes,
            origin: None,
            copies: Vec::new(),
        };
        self.add_defect(
            Fact::UninitializedRead(Box::new(read)),
            self.user_locations(&[location]),
            Some(kernel),
        );
    }

    fn report_thread_race(
        &mut self,
        kernel: OperationId,
        ThreadRace { accesses, address, callers }: ThreadRace,
    ) {
        let [first, second] = accesses;
        let relies_on_lockstep = (first.block, first.thread / WARP) == (second.block, second.thread / WARP)
            && accesses.iter().any(|access| matches!(access.kind, ThreadAccessKind::Volatile { .. }));
        if relies_on_lockstep && self.driver.profile().compute_capability < INDEPENDENT_LANES {
            return;
        }
        let (allocation, offset) = self.allocation_at(address);
        let described = accesses.map(|vm::ThreadAccess { block, thread, kind, location }| {
            let action = match kind {
                ThreadAccessKind::Atomic { .. } => ThreadAction::Atomic,
                _ if kind.writes() => ThreadAction::Write,
                _ => ThreadAction::Read,
            };
            ThreadAccess {
                block,
                thread,
                action,
                location: self.user_locations(&[location]).into_iter().next(),
            }
        });
        let mut locations: Vec<_> =
            described.iter().rev().filter_map(|access| access.location.clone()).collect();
        locations.extend(self.user_locations(&[&[accesses[1].location], &callers[..]].concat()));
        let race = KernelRace { kernel, accesses: described, allocation, offset, relies_on_lockstep };
        self.add_defect(Fact::KernelRace(Box::new(race)), locations, Some(kernel));
    }

    fn add_defect(&mut self, fact: Fact, mut locations: Vec<SourceLocation>, operation: Option<OperationId>) {
        locations.extend(
            operation
                .into_iter()
                .flat_map(|id| self.locations_of(Place::Call(self.driver.operation(id).stack))),
        );
        let found =
            Finding::new(fact, SourceLocation::distinct(&locations), Vec::from_iter(operation), self.now());
        self.checks.iter_mut().for_each(|checks| checks.add(found.clone()));
    }

    fn locations_of(&self, place: Place) -> Vec<SourceLocation> {
        match place {
            Place::Call(stack) => self.recorder.locations(&[stack]),
            Place::Code(site) => self.user_locations(&self.stack_at(site)),
        }
    }

    fn user_locations(&self, stack: &[LocationId]) -> Vec<SourceLocation> {
        self.user_frames(stack)
            .iter()
            .map(|frame| source_location(self.executable.program(), frame))
            .collect()
    }

    /// With the address's offset in it.
    fn allocation_at(&self, address: u64) -> (Allocation, u64) {
        match self
            .executable
            .global_at(address)
            .map(|(id, offset)| (&self.executable.program().globals[id.index()], offset))
        {
            Some((global, offset)) if matches!(global.storage, Storage::Shared | Storage::DynamicShared) => {
                (Allocation::Other(format!("shared `{}`", global.name)), offset)
            }
            _ => {
                let place = self.place(address);
                (place.allocation, address - place.base)
            }
        }
    }
}
