//! Launches from kernels. They are issued when their parent's blocks are done, which is one of the orders that
//! CUDA allows.

use super::variable;
use crate::api::{kernel_at, kernel_launch};
use crate::call::{Outcome, ReadValues};
use crate::commands::{Command, KernelLaunch, function_label};
use crate::machine::{MAX_OPERATIONS, Machine};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;
use streamlanes_driver::blocks_per_sm;
use streamlanes_ir::{GlobalId, KernelParameter, Program};
use streamlanes_model::{Dependency, OperationId, Promise};

/// The variable of `runtime/device_side.h` that leads to the newest `__sl_child`, and that struct's size.
const NEWEST_CHILD: &str = "__sl_newest_child";
const CHILD_BYTES: u64 = 56;
const TAIL_STREAM: u64 = 3;
const FORGOTTEN_STREAM: u64 = 4;
/// The streams of one parent beyond this many share lanes, and so run one after another.
const MOST_LANES: usize = 128;

pub(super) struct Children {
    /// `None` if no kernel of the program launches another.
    pub newest: Option<GlobalId>,
    /// What each running kernel has launched so far.
    launched: FxHashMap<OperationId, Vec<Child>>,
}

struct Child {
    launch: KernelLaunch,
    stream: u64,
}

impl Children {
    pub fn new(program: &Program) -> Self {
        Self { newest: variable(program, NEWEST_CHILD), launched: FxHashMap::default() }
    }
}

/// Call it after each stretch of a kernel's work. Says whether that has launched anything.
pub(crate) fn collect_children(machine: &mut Machine, id: OperationId, device: u32) -> bool {
    let Some(newest) = machine.gpu.nested.children.newest else { return false };
    let head = machine.executable.global_address(newest, device);
    let next = |&address: &u64| machine.memory.read_word(address).ok().filter(|&address| address != 0);
    let addresses = Vec::from_iter(std::iter::successors(next(&head), next).take(MAX_OPERATIONS));
    let found =
        Vec::from_iter(addresses.iter().rev().filter_map(|&at| read_child(machine, at, device).ok()?));
    // An estimate cannot tell what the blocks that it skipped, or unknown values, would have launched.
    if machine.unknowns.is_in_doubt(Some(id)) && (!found.is_empty() || machine.memory.has_unknown(head, 8)) {
        machine.unknowns.give_up_total();
        machine.put_host_in_doubt();
    }
    if addresses.is_empty() {
        return false;
    }
    machine.write_word(head, 0).ok();
    let launched = machine.gpu.nested.children.launched.entry(id).or_insert_with(|| {
        machine.driver.hold_end(id);
        Vec::new()
    });
    launched.extend(found);
    true
}

/// `None` for one that the GPU would refuse.
fn read_child(machine: &Machine, address: u64, device: u32) -> Outcome<Option<Child>> {
    let [_, kernel, stream, shared] = machine.memory.read_words(address)?;
    let side = |index: u64| machine.memory.read_unsigned(address + 32 + 4 * index);
    let grid = [side(0)?, side(1)?, side(2)?];
    let block = [side(3)?, side(4)?, side(5)?];
    let (id, kernel) = kernel_at(kernel, &machine.executable)?;
    let mut place = address + CHILD_BYTES;
    let mut arguments = Vec::new();
    for parameter in &kernel.parameters {
        let size = match *parameter {
            KernelParameter::Scalar(kind) => kind.size(),
            KernelParameter::Aggregate { size, .. } => size,
        };
        let mut bytes = vec![0; size as usize];
        machine.memory.read(place, &mut bytes).ok();
        place += u64::from(size).next_multiple_of(8);
        arguments.push(bytes);
    }
    let profile = machine.driver.profile();
    if !profile.admits(grid, block) || shared > profile.shared_per_block.into() {
        return Ok(None);
    }
    let launch = kernel_launch(machine, (id, &kernel), [grid, block], shared as u32, arguments, device);
    Ok((blocks_per_sm(profile, launch.shape) > 0).then_some(Child { launch, stream }))
}

pub(super) fn issue_children(machine: &mut Machine, id: OperationId) {
    let Some(mut children) = machine.gpu.nested.children.launched.remove(&id) else { return };
    children.sort_by_key(|child| child.stream == TAIL_STREAM);
    let parent = machine
        .gpu
        .launch(id)
        .map(|parent| function_label(parent.launch.kernel, &machine.executable))
        .unwrap_or_default();
    let mut numbers = FxHashMap::default();
    // The last child in each lane, until one in the tail stream has followed them.
    let mut lasts = BTreeMap::new();
    for (index, Child { mut launch, stream }) in children.into_iter().enumerate() {
        let own = (stream == FORGOTTEN_STREAM).then_some(index);
        let next = numbers.len() % MOST_LANES;
        let number = if stream == TAIL_STREAM { 0 } else { *numbers.entry((stream, own)).or_insert(next) };
        let earlier = if stream == TAIL_STREAM { std::mem::take(&mut lasts) } else { BTreeMap::new() };
        let after = earlier.into_values().map(|on| Dependency { on, reason: Promise::StreamOrder }).collect();
        launch.label = Some(
            format!("{} (child of {parent})", function_label(launch.launch.kernel, &machine.executable))
                .into(),
        );
        let lane = machine.gpu.nested.lane(id, format!("Children of {parent}"), number, &mut machine.driver);
        let Some(child) = machine.issue_within(id, lane, after, &Command::Kernel(Rc::new(launch))) else {
            return;
        };
        lasts.insert(number, child);
    }
    machine.driver.release_end(id);
}
