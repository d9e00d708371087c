//! Launches from kernels. They run one after another when their parent's blocks are done, which is one of
//! the orders that CUDA allows. The parent's last blocks stay until the time at which all would have ended.

use crate::call::Outcome;
use crate::commands::Command;
use crate::journal::Agent;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use std::ops::Range;
use streamlanes_ir::{GlobalId, KernelParameter, Program};
use streamlanes_model::workload::{BlockRun, Counts, Latency};
use streamlanes_model::{Ending, OperationId, Time};
use streamlanes_vm::{Grid, GridStop, Launch};

/// The variable of `runtime/device_side.h` that leads to the newest `__sl_child`, and that struct's size.
const NEWEST_CHILD: &str = "__sl_newest_child";
const CHILD_BYTES: u64 = 56;
const TAIL_STREAM: u64 = 3;
const FORGOTTEN_STREAM: u64 = 4;
const LAUNCH_FUEL: u64 = 2_000;

pub(crate) struct Children {
    /// `None` if no kernel of the program launches another.
    newest: Option<GlobalId>,
    /// What each running kernel has launched so far.
    launched: FxHashMap<OperationId, Vec<Child>>,
    /// What its descendants have read and written.
    reached: FxHashMap<OperationId, [Vec<Range<u64>>; 2]>,
    family: Option<Box<Family>>,
}

struct Child {
    launch: Launch,
    stream: u64,
}

/// One operation's descendants, while they are being run.
struct Family {
    id: OperationId,
    /// The parent's last blocks.
    held: BlockRun,
    /// From the parent down to the grid whose children are being run.
    ancestors: Vec<Ancestor>,
    running: Option<Running>,
    /// How long all of them keep the whole GPU busy.
    busy: f64,
}

/// Times count from the end of the parent's own work.
struct Ancestor {
    stream: u64,
    /// Last first.
    waiting: Vec<Child>,
    own_end: Time,
    /// With its descendants so far; and the same for each stream that it has launched into.
    end: Time,
    stream_ends: FxHashMap<u64, Time>,
}

struct Running {
    grid: Grid,
    stream: u64,
    start: Time,
    /// Its own clock starts at the present, and moves when it sleeps.
    cycle: u64,
    launched: Vec<Child>,
}

impl Children {
    pub fn new(program: &Program) -> Self {
        let newest = program.globals.iter().position(|global| global.name == NEWEST_CHILD);
        let newest = newest.map(|index| GlobalId(index as u32));
        Self { newest, launched: FxHashMap::default(), reached: FxHashMap::default(), family: None }
    }

    /// Adds what the kernel's descendants touched to what it did, as ranges in order.
    pub fn add_reach(&mut self, id: OperationId, mut own: [Vec<Range<u64>>; 2]) -> [Vec<Range<u64>>; 2] {
        for (own, more) in own.iter_mut().zip(self.reached.remove(&id).into_iter().flatten()) {
            own.extend(more);
            crate::routines::join_ranges(own);
        }
        own
    }
}

impl Ancestor {
    fn new(stream: u64, mut waiting: Vec<Child>, own_end: Time) -> Self {
        waiting.sort_by_key(|child| child.stream == TAIL_STREAM);
        waiting.reverse();
        Self { stream, waiting, own_end, end: own_end, stream_ends: FxHashMap::default() }
    }

    fn ready_at(&self, stream: u64) -> Time {
        match stream {
            TAIL_STREAM => self.end,
            FORGOTTEN_STREAM => self.own_end,
            _ => self.stream_ends.get(&stream).copied().unwrap_or(self.own_end),
        }
    }
}

impl Machine {
    /// Call it after each stretch of a kernel's work.
    pub(super) fn collect_children(&mut self, id: OperationId) {
        let found = self.take_launches(id);
        if !found.is_empty() {
            self.gpu.children.launched.entry(id).or_default().extend(found);
        }
    }

    /// Takes the kernel's last blocks if it has children to wait for, and else gives them back.
    pub(super) fn hold_for_children(&mut self, id: OperationId, held: BlockRun) -> Option<BlockRun> {
        let Some(launched) = self.gpu.children.launched.remove(&id) else { return Some(held) };
        let ancestors = vec![Ancestor::new(0, launched, 0)];
        self.gpu.children.family = Some(Box::new(Family { id, held, ancestors, running: None, busy: 0.0 }));
        None
    }

    /// In the order in which they were made. One that the GPU would refuse is left out.
    fn take_launches(&mut self, id: OperationId) -> Vec<Child> {
        let (Some(newest), Some(Command::Kernel(parent))) =
            (self.gpu.children.newest, self.gpu.issued.get(&id).map(|issued| issued.command.clone()))
        else {
            return Vec::new();
        };
        let head = self.executable.global_address(newest, parent.launch.device);
        let next = |&address: &u64| self.read_word(address).ok().filter(|&address| address != 0);
        let addresses =
            Vec::from_iter(std::iter::successors(next(&head), next).take(crate::machine::MAX_OPERATIONS));
        let found = addresses
            .iter()
            .rev()
            .filter_map(|&address| self.read_child(address, &parent.launch).ok()?)
            .collect();
        if !addresses.is_empty() {
            self.write_word(head, 0).ok();
        }
        found
    }

    fn read_child(&self, address: u64, parent: &Launch) -> Outcome<Option<Child>> {
        let [_, kernel, stream, shared] = self.read_words(address)?;
        let side = |index: u64| self.read_unsigned(address + 32 + 4 * index);
        let (grid, block) = ([side(0)?, side(1)?, side(2)?], [side(3)?, side(4)?, side(5)?]);
        let profile = self.driver.profile();
        let fits = profile.admits(grid, block) && shared <= profile.shared_per_block.into();
        let Some(kernel) = self.executable.function_at(kernel).filter(|_| fits) else { return Ok(None) };
        let parameters =
            self.executable.program().functions[kernel.index()].kernel.iter().flat_map(|it| &it.parameters);
        let mut place = address + CHILD_BYTES;
        let mut arguments = Vec::new();
        for parameter in parameters {
            let size = match *parameter {
                KernelParameter::Scalar(kind) => kind.size(),
                KernelParameter::Aggregate { size, .. } => size,
            };
            let mut bytes = vec![0; size as usize];
            self.memory.read(place, &mut bytes).ok();
            place += u64::from(size).next_multiple_of(8);
            arguments.push(bytes);
        }
        let launch =
            Launch { kernel, grid, block, dynamic_shared: shared as u32, arguments, ..parent.clone() };
        Ok(Some(Child { launch, stream }))
    }

    /// Does a slice of the children that are being run, and says whether there were any.
    pub fn run_children(&mut self) -> bool {
        let Some(mut family) = self.gpu.children.family.take() else { return false };
        let goes_on = match family.running.take() {
            Some(running) => self.run_child(&mut family, running),
            None => self.start_next_child(&mut family),
        };
        self.gpu.children.family = goes_on.then_some(family);
        true
    }

    fn start_next_child(&mut self, family: &mut Family) -> bool {
        let Some(mut ancestor) = family.ancestors.pop() else { return false };
        if let Some(Child { launch, stream }) = ancestor.waiting.pop() {
            // It is taken to cost what a launch from the host does.
            let start = ancestor.ready_at(stream)
                + self.driver.profile().call_cost
                + self.driver.profile().start_latency;
            let (blocks, cycle) =
                (launch.grid.map(u64::from).iter().product(), self.driver.costs().cycle_at(self.now()));
            let mut grid = Grid::new(&self.executable, &mut self.memory, launch);
            grid.start(0..blocks, cycle);
            self.fuel.used += LAUNCH_FUEL;
            family.running = Some(Running { grid, stream, start, cycle, launched: Vec::new() });
            family.ancestors.push(ancestor);
        } else if let Some(parent) = family.ancestors.last_mut() {
            parent.stream_ends.insert(ancestor.stream, ancestor.end);
            parent.end = parent.end.max(ancestor.end);
        } else {
            let mut held = family.held.clone();
            if let Latency::Clocked { length, .. } = &mut held.latency {
                *length += self.driver.costs().overhead(ancestor.end.max(family.busy as Time));
            }
            self.driver.add_blocks(family.id, held);
            self.driver.settle_blocks(family.id);
            return false;
        }
        true
    }

    fn run_child(&mut self, family: &mut Family, mut running: Running) -> bool {
        let (id, mut budget) = (family.id, self.fuel.budget(u64::MAX));
        let stop = running.grid.run(&self.executable, &mut self.memory, running.cycle, &mut budget);
        self.fuel.charge(&budget);
        // Which buffers a child may write is not worked out, so nothing is known from here on.
        if running.grid.skipped_work() || self.unknowns.is_in_doubt(Some(id)) {
            self.unknowns.give_up_total();
            self.put_host_in_doubt();
        }
        self.note_accesses((Agent::Operation(id), None));
        running.launched.extend(self.take_launches(id));
        self.pass_on_prints(id, running.grid.take_prints(), Some(self.now()));
        running.grid.take_faults().iter().for_each(|fault| self.report_fault(fault, Some(id)));
        match stop {
            GridStop::Idle => self.child_ended(family, running),
            GridStop::OutOfFuel => family.running = Some(running),
            GridStop::Waiting { wake: Some(cycle), .. } => {
                family.running = Some(Running { cycle, ..running })
            }
            GridStop::Waiting { wake: None, .. } => {
                let reason =
                    "a kernel that was launched from a kernel waits for other work, which is not supported";
                self.end(Ending::Stopped { reason: reason.into() });
                return false;
            }
            GridStop::Fault(fault) => {
                self.kernel_faulted(id, &fault);
                return false;
            }
        }
        true
    }

    fn child_ended(&mut self, family: &mut Family, mut running: Running) {
        running.grid.release(&mut self.memory);
        let reached = self.gpu.children.reached.entry(family.id).or_default();
        reached.iter_mut().zip(running.grid.take_reach()).for_each(|(all, more)| all.extend(more));

        let (costs, finished) = (self.driver.costs(), running.grid.take_finished());
        let counts =
            finished.iter().fold(Counts::default(), |all, run| all.zip(run.counts, u64::saturating_add));
        let blocks: u64 = finished.iter().map(|run| run.blocks.end - run.blocks.start).sum();
        let last_cycle = finished.iter().map(|run| run.end).max().unwrap_or(0);
        let cost = costs.blocks(&counts, costs.time_of(last_cycle).saturating_sub(self.now()));
        let sms = u64::from(costs.profile().sms);
        let on = |sms: u64| cost.shared.into_iter().fold(cost.sm / sms.max(1) as f64, f64::max);
        family.busy += on(sms);
        let own_end = running.start + cost.earliest_end.max(on(sms.min(blocks)) as Time);
        family.ancestors.push(Ancestor::new(running.stream, running.launched, own_end));
    }
}
