//! What an estimate does not know, so that nothing is printed or reported from it.
//!
//! A kernel that skips work, or is given unknown bytes, leaves the buffers that it may write unknown.
//! Copies carry that along. Once host code has read such a byte, all that it does is in doubt.

mod later_work;

use crate::api::Callable;
use crate::commands::Command;
use crate::copy::{Copy, Extent, moved_by};
use crate::frames::user_locations;
use crate::fuel::Fuel;
use crate::gpu_work::GpuWork;
use crate::kernel_uses::{Buffers, KernelUses};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use streamlanes_ir::{ExternId, FunctionId, LocationId};
use streamlanes_model::{Ending, FirstUse, OperationId, Trace, Unknown};
use streamlanes_vm::{Executable, Launch, Memory};

/// While estimating, larger copies may move nothing; smaller ones may carry values that steer the host.
const ALWAYS_COPIED_BYTES: u64 = 64 * 1024;
/// A host that follows unknown values may never end. It gets this, and the run's budget once more; or half of
/// that, if the total is unknown already.
const SPARE_FUEL: u64 = 50_000_000;

#[derive(Default)]
pub(crate) struct Unknowns {
    /// Some work has been sampled or skipped.
    pub estimated: bool,
    summary: Unknown,
    uses: FxHashMap<FunctionId, KernelUses>,
    running: FxHashMap<OperationId, KernelData>,
    turn: Option<HostTurn>,
    /// Host code and copies each get a budget of their own, as skipping them makes so much unknown.
    host_fuel: u64,
    copy_fuel: u64,
    /// How much had been issued, and how much fuel used, when the host came into doubt.
    operations_before_doubt: usize,
    fuel_before_doubt: u64,
}

struct KernelData {
    buffers: Buffers,
    is_unknown: bool,
    /// Where it goes, and which addresses it touches, may rest on an unknown value.
    is_misguided: bool,
}

/// How things stood when the host thread that is running went on.
struct HostTurn {
    stack: Vec<LocationId>,
    operations: usize,
}

impl Unknowns {
    pub fn host_is_in_doubt(&self) -> bool {
        self.summary.first_use.is_some()
    }

    /// Whether what this running kernel does, or else the host, may rest on an unknown value.
    pub fn is_in_doubt(&self, operation: Option<OperationId>) -> bool {
        let kernel = operation.and_then(|id| self.running.get(&id));
        self.host_is_in_doubt() || kernel.is_some_and(|kernel| kernel.is_unknown)
    }

    /// Whether a running kernel may make accesses that it would not make in a full run.
    pub fn hides_accesses(&self, id: OperationId) -> bool {
        self.host_is_in_doubt() || self.running.get(&id).is_some_and(|kernel| kernel.is_misguided)
    }

    pub fn give_up_total(&mut self) {
        self.summary.total = true;
    }

    pub fn charge_host(&mut self, fuel: u64) {
        self.host_fuel += fuel;
    }

    pub fn kernel_ended(&mut self, id: OperationId) {
        self.running.remove(&id);
    }

    /// Takes out of a trace what was found from unknown values, and says what is missing.
    pub fn withhold(&self, trace: &mut Trace) {
        trace.unknown = self.summary.clone();
        if let Some(first_use) = &self.summary.first_use {
            let mut later = trace.operations.iter().skip(self.operations_before_doubt);
            trace.unknown.total |= later.any(|operation| operation.engine.is_some());
            trace.findings.retain(|finding| finding.time < first_use.time);
        }
    }

    pub fn may_skip_host_code(&self, fuel: &Fuel) -> bool {
        self.host_is_in_doubt() || self.host_fuel >= fuel.full
    }

    /// Call it before and after each stretch of a kernel's work.
    pub fn spread(
        &mut self,
        id: OperationId,
        has_skipped: bool,
        gpu: &GpuWork,
        executable: &Executable,
        memory: &mut Memory,
    ) {
        self.estimated |= has_skipped;
        if !self.estimated || self.host_is_in_doubt() {
            return;
        }
        let Some(Command::Kernel(launch)) = gpu.issued.get(&id).map(|issued| &issued.command) else {
            return;
        };
        let Unknowns { summary, uses, running, .. } = self;
        let function = launch.launch.kernel;
        let uses = uses.entry(function).or_insert_with(|| KernelUses::new(executable.program(), function));
        let kernel = running.entry(id).or_insert_with(|| {
            let buffers = uses.buffers(&launch.launch, executable, memory);
            summary.total |= buffers.steering.iter().any(|it| memory.has_unknown(it.base, it.bytes));
            KernelData { buffers, is_unknown: false, is_misguided: false }
        });
        let Buffers { reached, written, guiding, .. } = &kernel.buffers;
        kernel.is_unknown |= has_skipped || reached.iter().any(|it| memory.has_unknown(it.base, it.bytes));
        if kernel.is_unknown {
            written.iter().for_each(|buffer| memory.mark_unknown(buffer.base, buffer.bytes));
            summary.kernel_prints |= uses.prints;
            kernel.is_misguided |= guiding.iter().any(|it| memory.has_unknown(it.base, it.bytes));
        }
    }

    /// The launch is not run at all.
    pub fn leave_unknown(&mut self, launch: &Launch, executable: &Executable, memory: &mut Memory) {
        let Unknowns { summary, uses, .. } = self;
        let uses =
            uses.entry(launch.kernel).or_insert_with(|| KernelUses::new(executable.program(), launch.kernel));
        let Buffers { written, steering, .. } = uses.buffers(launch, executable, memory);
        written.iter().for_each(|buffer| memory.mark_unknown(buffer.base, buffer.bytes));
        summary.total |= steering.iter().any(|it| memory.has_unknown(it.base, it.bytes));
    }

    /// Charges fuel for the bytes that a copy really moves, or else leaves its target unknown and says so.
    pub fn skips_copy(&mut self, copy: &Copy, memory: &mut Memory, fuel: &mut Fuel) -> bool {
        let Extent([width, rows, slices]) = copy.extent;
        let moved = moved_by(copy, memory);
        let is_pointless = self.host_is_in_doubt() || memory.has_unknown(copy.from.address, width);
        let is_too_much = self.copy_fuel >= fuel.full;
        if fuel.is_estimating() && moved > ALWAYS_COPIED_BYTES && (is_pointless || is_too_much) {
            self.estimated = true;
            if !self.host_is_in_doubt() {
                memory.mark_unknown(copy.to.address, copy.to.span(copy.extent));
            }
            return true;
        }
        let spent = moved / 8 + rows.saturating_mul(slices).saturating_mul(20);
        fuel.used += spent;
        self.copy_fuel += spent;
        false
    }
}

impl Machine {
    /// `stack` gives the place from which the thread goes on.
    pub fn begin_host_turn(&mut self, stack: impl FnOnce(&Self) -> Vec<LocationId>) {
        if self.fuel.is_estimating() && !self.unknowns.host_is_in_doubt() {
            let operations = self.driver.operation_count();
            self.unknowns.turn = Some(HostTurn { stack: stack(self), operations });
            self.memory.set_host_runs(true);
        }
    }

    pub fn end_host_turn(&mut self) {
        let budget = if self.unknowns.summary.total { self.fuel.full / 2 } else { self.fuel.full };
        let allowed = budget.saturating_add(SPARE_FUEL);
        if self.notice_unknown_reads() && self.fuel.used - self.unknowns.fuel_before_doubt > allowed {
            self.unknowns.give_up_total();
            self.end(Ending::Unknown);
        }
        self.unknowns.turn = None;
        self.memory.set_host_runs(false);
    }

    /// Says whether the host is in doubt.
    pub fn notice_unknown_reads(&mut self) -> bool {
        if self.memory.host_has_read_unknown() {
            self.put_host_in_doubt();
        }
        self.unknowns.host_is_in_doubt()
    }

    /// Host code has read an unknown value, or skipped work of its own.
    pub fn put_host_in_doubt(&mut self) {
        if self.unknowns.host_is_in_doubt() {
            return;
        }
        self.unknowns.estimated = true;
        let idle = HostTurn { stack: Vec::new(), operations: self.driver.operation_count() };
        let HostTurn { stack, operations } = self.unknowns.turn.take().unwrap_or(idle);
        let program = self.executable.program();
        let after = user_locations(program, &stack).into_iter().next();
        let issues = |id: ExternId| matches!(self.callables[id.index()], Callable::Runtime(entry) if entry.class.issues_work());
        // The value may as well keep the host from issuing work, as a failed check does.
        self.unknowns.summary.total |= later_work::may_follow(program, &stack, issues);
        self.unknowns.summary.first_use = Some(FirstUse { time: self.now(), after });
        self.unknowns.operations_before_doubt = operations;
        self.unknowns.fuel_before_doubt = self.fuel.used;
        self.memory.forget_unknown();
    }

    /// The ending to report in place of this one.
    pub fn known_ending(&mut self, ending: Ending) -> Ending {
        let waits_in_doubt = self.unknowns.running.values().any(|kernel| kernel.is_unknown);
        if ending == Ending::Deadlock && waits_in_doubt {
            self.put_host_in_doubt();
        }
        if !self.notice_unknown_reads() {
            return ending;
        }
        self.unknowns.summary.total |= matches!(ending, Ending::Deadlock | Ending::Stopped { .. });
        Ending::Unknown
    }
}
