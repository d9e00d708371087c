//! Instantiating and launching graphs. Each branch runs in a stream of its own.

use super::graphs::{Graphs, kernel_node};
use super::streams::stream_of;
use super::user_objects::release_objects;
use crate::call::{Call, Error, Outcome, require};
use crate::commands::{Command, Place};
use crate::condensed::{Replays, condense};
use crate::machine::{MAX_OPERATIONS, Machine};
use std::collections::BTreeSet;
use std::rc::Rc;
use streamlanes_driver::Driver;
use streamlanes_model::workload::{Request, Work};
use streamlanes_model::{Dependency, OperationId, Promise, StackId, Stream, StreamId, StreamKind};

/// How deep child graphs may nest.
pub(super) const MAX_DEPTH: u32 = 32;
const AUTO_FREE_ON_LAUNCH: u64 = 1;
const USE_NODE_PRIORITY: u64 = 8;
/// With the flag for launches from kernels.
const INSTANTIATE_FLAGS: u64 = AUTO_FREE_ON_LAUNCH | 4 | USE_NODE_PRIORITY;

entries! {
    "cudaGraphInstantiate" Setup(30_000) => instantiate,
    "cudaGraphLaunch" Stream(GraphLaunch) => launch,
    // Uploading only saves time on the first launch, which is not modelled.
    "cudaGraphUpload" Setup(1_000) => |machine, call| {
        let stream = stream_of(machine, call, call.word(1))?;
        machine.cuda.captures.forbid_in(stream, &machine.driver)?;
        executable(machine, call).map(drop)
    },
    "cudaGraphExecUpdate" Setup(5_000) => update,
    "cudaGraphExecKernelNodeSetParams" Setup(1_000) => |machine, call| {
        let command = kernel_node(machine, call, call.word(2))?;
        executable(machine, call)?.node(call.word(1))?.replace(command)
    },
    "cudaGraphExecGetFlags" Lookup => |machine, call| {
        let flags = executable(machine, call)?.flags & !USE_NODE_PRIORITY;
        machine.write_word(call.word(1), flags)
    },
    "cudaGraphExecDestroy" Setup(5_000) => |machine, call| {
        let graph = machine.cuda.graphs.executables.remove(call.word(0)).map_err(|_| Error::InvalidValue)?;
        release_objects(machine, call, call.word(0), graph.last_launch);
        Ok(())
    },
}

#[derive(Clone)]
pub(crate) struct GraphNode {
    pub handle: u64,
    pub command: Command,
    /// Indices of the nodes that it follows.
    pub after: Vec<usize>,
    /// The call that added or captured it.
    pub stack: StackId,
    /// One that is not only orders the others.
    pub is_enabled: bool,
    /// The node that it is a clone of.
    pub original: Option<u64>,
}

pub(super) struct ExecutableGraph {
    /// The handle of the graph that it was made from.
    graph: u64,
    nodes: Rc<Vec<GraphNode>>,
    replays: Replays,
    flags: u64,
    /// The conditions of its nodes, with the values that they start with.
    defaults: Vec<(u64, u32)>,
    last_launch: Option<OperationId>,
}

impl ExecutableGraph {
    /// To be changed.
    pub fn node(&mut self, handle: u64) -> Outcome<&mut GraphNode> {
        self.replays = Replays::default();
        Rc::make_mut(&mut self.nodes).iter_mut().find(|node| node.handle == handle).ok_or(Error::InvalidValue)
    }
}

impl GraphNode {
    /// As `cudaGraphNodeType`.
    pub(super) fn type_number(&self) -> i32 {
        match self.command {
            Command::Kernel(_) | Command::Routine(_) => 0,
            Command::Copy(_) => 1,
            Command::Fill(_) => 2,
            Command::HostFunction { .. } => 3,
            Command::Graph(_) | Command::Condensed(_) => 4,
            Command::Empty => 5,
            Command::Wait(_) => 6,
            Command::Record(_) => 7,
            Command::Allocate(_) => 10,
            Command::Free { .. } => 11,
            Command::Conditional(_) => 13,
        }
    }

    pub(super) fn owns_memory(&self) -> bool {
        matches!(self.command, Command::Allocate(_) | Command::Free { .. })
    }

    /// Whether its graph can be neither cloned nor nested, and have only one executable at a time.
    pub(super) fn is_unique(&self) -> bool {
        self.owns_memory() || matches!(self.command, Command::Conditional(_))
    }

    /// A node keeps its type.
    pub(super) fn replace(&mut self, command: Command) -> Outcome {
        let changed = Self { command, ..self.clone() };
        require(changed.type_number() == self.type_number(), Error::InvalidValue).map(|()| *self = changed)
    }
}

/// The nodes in an order in which each comes after those that it follows. A cycle is an error.
pub(super) fn in_order(nodes: &[GraphNode]) -> Outcome<Vec<GraphNode>> {
    let mut followers = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.after.iter().for_each(|&earlier| followers[earlier].push(index));
    }
    let mut unmet: Vec<usize> = nodes.iter().map(|node| node.after.len()).collect();
    let mut free: BTreeSet<usize> = (0..nodes.len()).filter(|&index| unmet[index] == 0).collect();
    let mut ordered = Vec::new();
    let mut position = vec![0; nodes.len()];
    while let Some(index) = free.pop_first() {
        position[index] = ordered.len();
        let after = nodes[index].after.iter().map(|&earlier| position[earlier]).collect();
        ordered.push(GraphNode { after, ..nodes[index].clone() });
        for &follower in &followers[index] {
            unmet[follower] -= 1;
            free.extend((unmet[follower] == 0).then_some(follower));
        }
    }
    require(ordered.len() == nodes.len(), Error::InvalidValue).map(|()| ordered)
}

impl Graphs {
    /// The first branch stays in the launch's stream, unless it is a kernel for another GPU.
    fn branch_stream(
        &mut self,
        stream: StreamId,
        depth: u32,
        branch: usize,
        command: &Command,
        driver: &mut Driver,
    ) -> StreamId {
        let own = driver.stream(stream).clone();
        let device = if let Command::Kernel(kernel) = command { kernel.launch.device } else { own.device };
        if branch == 0 && device == own.device {
            return stream;
        }
        let key = (stream, depth, branch * streamlanes_model::MAX_GPUS as usize + device as usize);
        *self.branches.entry(key).or_insert_with(|| {
            let name = format!("{}, branch {}", own.name, branch + 1);
            let branch = Stream { name, device, kind: StreamKind::Graph, ..own };
            match driver.scheduler().is_fed_from_device(stream) {
                true => driver.create_device_stream(branch),
                false => driver.create_stream(branch),
            }
        })
    }
}

pub(crate) fn enqueue_graph(
    machine: &mut Machine,
    call: &mut Call,
    place: Place,
    nodes: &[GraphNode],
) -> OperationId {
    let stream = place.stream;
    let depth = place.depth + 1;
    let launch_stack = call.stack;
    let own_priorities = place.own_priorities;
    let edge = |on| Dependency { on, reason: Promise::Graph };
    let marker = machine.plan(call, place, Work::Marker, "Graph starts".into());
    let start = machine.issue(call, marker);
    let mut operations: Vec<OperationId> = Vec::new();
    // The last node of each branch. A node goes on where one that it follows left off.
    let mut branches: Vec<usize> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        if depth > MAX_DEPTH || machine.driver.operation_count() > MAX_OPERATIONS {
            break;
        }
        let branch = branches.iter().position(|last| node.after.contains(last)).unwrap_or_else(|| {
            branches.push(index);
            branches.len() - 1
        });
        branches[branch] = index;
        let earlier = node.after.iter().map(|&earlier| operations[earlier]);
        let after = earlier.chain(node.after.is_empty().then_some(start)).map(edge).collect();
        let stream =
            machine.cuda.graphs.branch_stream(stream, depth, branch, &node.command, &mut machine.driver);
        call.stack = node.stack;
        let command = if node.is_enabled { &node.command } else { &Command::Empty };
        let operation = machine.enqueue(call, Place { stream, after, depth, own_priorities }, command);
        machine.gpu.issued.entry(operation).and_modify(|issued| issued.graph_launch = Some(launch_stack));
        operations.push(operation);
    }
    call.stack = launch_stack;
    let after = branches.iter().map(|&last| edge(operations[last])).collect();
    let marker =
        machine.plan(call, Place { stream, after, depth, own_priorities }, Work::Marker, "Graph ends".into());
    machine.issue(call, marker)
}

fn executable<'a>(machine: &'a mut Machine, call: &Call) -> Outcome<&'a mut ExecutableGraph> {
    machine.cuda.graphs.executables.get(call.word(0)).map_err(|_| Error::InvalidValue)
}

fn instantiate(machine: &mut Machine, call: &mut Call) -> Outcome {
    let graph = call.word(1);
    let flags = call.word(2);
    machine.cuda.check_flags(flags & !INSTANTIATE_FLAGS == 0)?;
    machine.cuda.captures.forbid_unless_relaxed(call)?;
    let mut defaults = Vec::new();
    let nodes = machine.cuda.graphs.fixed_nodes(graph, 0, &mut defaults)?;
    let has_executable =
        machine.cuda.graphs.executables.iter_mut().any(|executable| executable.graph == graph);
    require(!(has_executable && nodes.iter().any(GraphNode::is_unique)), Error::NotSupported)?;
    machine.request(call, Request::Instantiate { nodes: nodes.len() as u32 });
    let executable = ExecutableGraph {
        graph,
        nodes: Rc::new(nodes),
        replays: Replays::default(),
        flags,
        defaults,
        last_launch: None,
    };
    let handle = machine.cuda.graphs.executables.add(executable);
    machine.cuda.user_objects.share(graph, handle);
    machine.write_word(call.word(0), handle)
}

fn launch(machine: &mut Machine, call: &mut Call) -> Outcome {
    let stream = stream_of(machine, call, call.word(1))?;
    machine.cuda.captures.forbid_in(stream, &machine.driver)?;
    let graph = executable(machine, call)?;
    let after = Vec::from_iter(graph.last_launch.map(|on| Dependency { on, reason: Promise::Graph }));
    let nodes = graph.nodes.clone();
    let flags = graph.flags;
    let defaults = graph.defaults.clone();
    renew_memory(machine, &nodes, flags & AUTO_FREE_ON_LAUNCH != 0)?;
    if !defaults.is_empty() {
        machine.gpu.nested.defaults.insert(machine.driver.operation_count() as OperationId, defaults);
    }
    let place = Place { after, own_priorities: flags & USE_NODE_PRIORITY != 0, ..Place::end_of(stream) };
    let mut replays = std::mem::take(&mut executable(machine, call)?.replays);
    let first = machine.driver.operation_count() as OperationId;
    let condensed = condense(machine, &mut replays, &nodes);
    let id = machine.enqueue(call, place, condensed.as_ref().unwrap_or(&Command::Graph(nodes.clone())));
    if condensed.is_none() {
        replays.add_drawn(first..id + 1);
    }
    machine.cuda.reserve_for_graph(&nodes, stream, id, &machine.driver);
    let graph = executable(machine, call)?;
    graph.last_launch = Some(id);
    graph.replays = replays;
    machine.cuda.update_managed_access(&machine.gpu, &mut machine.memory, &machine.driver);
    Ok(())
}

/// A launch cannot allocate again what its last launch left allocated.
fn renew_memory(machine: &mut Machine, nodes: &[GraphNode], frees_on_launch: bool) -> Outcome {
    for node in nodes {
        let (buffer, is_free) = match node.command {
            Command::Allocate(buffer) => (buffer, false),
            Command::Free { buffer, .. } => (buffer, true),
            _ => continue,
        };
        let address = machine.buffers.histories[buffer as usize].address;
        let allocation = machine.cuda.allocations.get_mut(&address).ok_or(Error::InvalidValue)?;
        require(is_free || allocation.doomed || frees_on_launch, Error::InvalidValue)?;
        allocation.doomed = is_free;
    }
    Ok(())
}

fn update(machine: &mut Machine, call: &mut Call) -> Outcome {
    let mut defaults = Vec::new();
    let nodes = machine.cuda.graphs.fixed_nodes(call.word(1), 0, &mut defaults)?;
    let graph = executable(machine, call)?;
    let pairs = || graph.nodes.iter().zip(&nodes);
    // The values of `cudaGraphExecUpdateResult`.
    let result = if graph.nodes.len() != nodes.len() || pairs().any(|(old, new)| old.after != new.after) {
        2
    } else if pairs().any(|(old, new)| old.type_number() != new.type_number()) {
        3
    } else {
        graph.nodes = Rc::new(
            pairs()
                .map(|(old, new)| GraphNode { handle: old.handle, is_enabled: old.is_enabled, ..new.clone() })
                .collect(),
        );
        graph.defaults = defaults;
        graph.replays = Replays::default();
        machine.cuda.user_objects.share(call.word(1), call.word(0));
        0
    };
    if call.word(2) != 0 {
        machine.write_int(call.word(2), result)?;
    }
    require(result == 0, Error::GraphExecUpdateFailure)
}
