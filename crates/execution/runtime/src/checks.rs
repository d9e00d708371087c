//! The checks that compare a run's accesses: uses of unwritten allocation, and races within a kernel.

mod flags;
mod reporter;
mod uninitialized;

pub(crate) use reporter::Reporter;

use crate::copy::{Area, Copy, Extent};
use crate::kernel_uses::KernelUses;
use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::FunctionId;
use streamlanes_model::{Agent, Finding, OperationId, Severity, StackId};
use streamlanes_vm::{Allocations, Executable, Launch, LoadUse, Memory, Stretch, ThreadCheck, ThreadReport};
use uninitialized::{Place, Uninitialized, Use};

/// Comparing threads costs 50 to 200 ns an access, so a run may check this many accesses, and one more for
/// each so much fuel. Every kernel gets some at its first launch, and no launch gets more than the most.
const FREE_ACCESSES: u64 = 400_000;
const FUEL_PER_ACCESS: u64 = 500;
const FIRST_LAUNCH_ACCESSES: u64 = 100_000;
const MOST_LAUNCH_ACCESSES: u64 = 300_000;
const MOST_DEFECTS: usize = 20;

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
        let program = executable.program();
        let kernel = launch.kernel;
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

    /// Work that was skipped, or ended by a fault, would have written more.
    pub fn give_up_on_unwritten_memory(&mut self) {
        self.uninitialized = None;
    }

    /// Takes in what a thread or a kernel has just done.
    pub fn follow(
        &mut self,
        agent: Agent,
        stretches: &[Stretch],
        allocations: Allocations,
        reporter: Reporter,
    ) {
        let Some(uninitialized) = &mut self.uninitialized else { return };
        for (span, site) in allocations.uninitialized {
            uninitialized.allocate(span.start..span.end, Place::Code(site));
        }
        let executable = reporter.symbolizer.executable;
        let uses = stretches.iter().flat_map(|stretch| uninitialized.follow(&stretch.touches, executable));
        let uses: Vec<Use> = uses.filter(|it| self.reported_origins.insert(it.route.origin)).collect();
        allocations.freed.iter().for_each(|span| uninitialized.initialize(span.start..span.end));
        uses.into_iter().for_each(|found| self.add(reporter.unwritten_use(agent.operation(), found)));
    }

    /// Takes in what comparing the threads of a kernel has shown.
    pub fn kernel_ended(
        &mut self,
        kernel: OperationId,
        function: FunctionId,
        report: ThreadReport,
        reporter: Reporter,
    ) {
        self.accesses_checked += report.checked;
        if !report.is_complete && self.sampled_kernels.insert(function) {
            self.sampled.push(kernel);
        }
        for read in &report.unwritten {
            let location = read.access.location;
            // A read that only comes too early is told as the race that it is.
            let races =
                report.races.iter().flat_map(|race| race.accesses).any(|access| access.location == location);
            if !races && reporter.symbolizer.executable.load_use(location) == LoadUse::Used {
                self.add(reporter.unwritten_shared(kernel, location, &read.addresses));
            }
        }
        let races = report.races.into_iter().filter_map(|race| reporter.thread_race(kernel, race));
        races.for_each(|found| self.add(found));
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
