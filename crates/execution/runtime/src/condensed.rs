//! In an estimate, a graph of kernels that has been launched many times becomes one operation, which takes as
//! long as its last launches did. Its values still come from the kernels' recordings, as long as those hold.

use crate::api::GraphNode;
use crate::call::Call;
use crate::commands::{Command, KernelLaunch, Place};
use crate::gpu_work::GpuWork;
use crate::machine::Machine;
use std::ops::Range;
use std::rc::Rc;
use streamlanes_driver::{Driver, blocks_per_sm};
use streamlanes_model::workload::{self, BlockRun, Chain, Counts, Kernel, Latency, Work};
use streamlanes_model::{BufferRange, OperationId, Time};
use streamlanes_vm::Executable;

/// So many launches are drawn node by node first, and after that one in so many.
const FIRST_LAUNCHES: usize = 64;
const SAMPLING: u32 = 256;
/// A run that may be estimated is so from this many operations on, whatever fuel they took.
const MOST_OPERATIONS: usize = 150_000;
/// Two launches agree if their lengths differ by one part in this many, or less.
const ALIKE_PART: u64 = 16;

/// The launches of an executable graph since it was last changed.
#[derive(Default)]
pub(crate) struct Replays {
    /// The operations of those that were issued node by node.
    drawn: Vec<Range<OperationId>>,
    condensed: Option<Rc<Condensed>>,
    since_drawn: u32,
}

pub(crate) struct Condensed {
    kernels: Vec<Rc<KernelLaunch>>,
    length: Time,
    /// What is read, and what is written.
    accesses: [Vec<BufferRange>; 2],
}

impl Replays {
    pub fn add_drawn(&mut self, operations: Range<OperationId>) {
        self.drawn.push(operations);
        self.since_drawn = 0;
        self.condensed = None;
    }
}

/// What may stand for the next launch of these nodes.
pub(crate) fn condense(machine: &mut Machine, replays: &mut Replays, nodes: &[GraphNode]) -> Option<Command> {
    let is_long = machine.fuel.is_limited() && machine.driver.operation_count() > MOST_OPERATIONS;
    let may_estimate =
        (is_long || machine.fuel.is_estimating()) && machine.gpu.repeats_work && machine.guide.is_none();
    if !may_estimate || replays.drawn.len() < FIRST_LAUNCHES || replays.since_drawn >= SAMPLING {
        return None;
    }
    replays.condensed = replays.condensed.take().or_else(|| {
        condensed_from(&replays.drawn, nodes, &machine.gpu, &machine.executable, &machine.driver).map(Rc::new)
    });
    let condensed = replays.condensed.clone()?;
    replays.since_drawn += 1;
    machine.unknowns.estimated = true;
    Some(Command::Condensed(condensed))
}

fn condensed_from(
    drawn: &[Range<OperationId>],
    nodes: &[GraphNode],
    gpu: &GpuWork,
    executable: &Executable,
    driver: &Driver,
) -> Option<Condensed> {
    let ended = drawn.partition_point(|launch| driver.has_ended(launch.end - 1));
    let [earlier, last] = drawn[..ended].last_chunk()?;
    let length = |launch: &Range<OperationId>| {
        Some(driver.operation(launch.end - 1).ended? - driver.operation(launch.start).ended?)
    };
    let (length, other) = (length(last)?, length(earlier)?);
    if length.abs_diff(other) > length / ALIKE_PART || gpu.nested.has_children() {
        return None;
    }
    let quiet_kernel = |node: &GraphNode| match &node.command {
        Command::Kernel(it)
            if executable.is_repeatable(it.launch.kernel) && !executable.prints(it.launch.kernel) =>
        {
            Some(it.clone())
        }
        _ => None,
    };
    let work = nodes.iter().filter(|node| node.is_enabled && !matches!(node.command, Command::Empty));
    let kernels = work.map(quiet_kernel).collect::<Option<Vec<_>>>().filter(|kernels| !kernels.is_empty())?;
    let mut accesses: [Vec<BufferRange>; 2] = Default::default();
    for operation in last.clone().map(|id| driver.operation(id)) {
        accesses
            .iter_mut()
            .zip([&operation.reads, &operation.writes])
            .for_each(|(all, more)| all.extend(more));
    }
    for ranges in &mut accesses {
        ranges.sort_unstable_by_key(|range| (range.buffer, range.offset, range.bytes));
        ranges.dedup();
    }
    Some(Condensed { kernels, length, accesses })
}

/// It holds the room that a wave of its largest kernel does.
pub(crate) fn plan_condensed(
    machine: &mut Machine,
    call: &Call,
    place: Place,
    condensed: &Condensed,
) -> workload::Command {
    let largest =
        condensed.kernels.iter().max_by_key(|it| it.blocks().saturating_mul(it.shape.threads.into()));
    let largest = largest.expect("a condensed graph has a kernel");
    let wave = blocks_per_sm(machine.driver.profile(), largest.shape) * machine.driver.profile().sms;
    let blocks = largest.blocks().min(wave.into());
    let kernel = Kernel {
        grid: [blocks as u32, 1, 1],
        block: largest.launch.block,
        shape: largest.shape,
        cooperative: false,
        waits: None,
        runs: vec![BlockRun {
            blocks: 0..blocks,
            counts: Counts::default(),
            latency: Latency::Chain(Chain::default()),
        }],
    };
    let label = format!("Graph of {} kernels", condensed.kernels.len());
    let length = Some(condensed.length.saturating_sub(machine.driver.costs().start_latency(true)));
    let [reads, writes] = condensed.accesses.clone();
    workload::Command {
        length,
        reads,
        writes,
        in_graph: true,
        ..machine.plan(call, place, Work::Kernel(kernel), label)
    }
}

pub(crate) fn carry_out_condensed(machine: &mut Machine, condensed: &Condensed) {
    let address =
        |range: &BufferRange| machine.buffers.histories[range.buffer as usize].address + range.offset;
    let writes = &condensed.accesses[1];
    let is_unknown = |range: &BufferRange| machine.memory.is_all_unknown(address(range), range.bytes);
    if machine.unknowns.host_is_in_doubt() || !writes.is_empty() && writes.iter().all(is_unknown) {
        return;
    }
    let mut idle: Option<&KernelLaunch> = None;
    for (index, kernel) in condensed.kernels.iter().enumerate() {
        // What changed nothing changes nothing the next time either.
        if idle.is_some_and(|idle| {
            idle.launch.arguments == kernel.launch.arguments
                && idle.configuration().eq(kernel.configuration())
        }) {
            continue;
        }
        match machine.gpu.repeat_at_once(kernel, &mut machine.memory, &mut machine.fuel) {
            Some(has_changed) => idle = (!has_changed).then_some(kernel),
            None => {
                return condensed.kernels[index..].iter().for_each(|kernel| {
                    machine.unknowns.leave_unknown(&kernel.launch, &machine.executable, &mut machine.memory)
                });
            }
        }
    }
}
