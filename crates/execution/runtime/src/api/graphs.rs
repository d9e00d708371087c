//! Building and inspecting graphs, node by node.

use super::conditional_nodes::Condition;
use super::copies::{plan_3d_copy, plan_copy, plan_fill};
use super::graph_launch::{ExecutableGraph, GraphNode, in_order};
use super::graph_memory::GraphMemory;
use super::handles::Handles;
use super::launch::{Configuration, plan_launch};
use super::streams::host_function_command;
use super::user_objects::release_objects;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::copy::{Area, Extent};
use crate::machine::{MAX_OPERATIONS, Machine};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;
use streamlanes_model::{StackId, StreamId};

entries! {
    "cudaGraphCreate" Setup(1_000) => |machine, call| machine.cuda.check_flags(call.unsigned(1) == 0).and_then(|()| create(machine, call.word(0), Vec::new()).map(drop)),
    "cudaGraphClone" Setup(10_000) => |machine, call| {
        let nodes = machine.cuda.graphs.graph(call.word(1))?.clone();
        require(!nodes.iter().any(GraphNode::is_unique), Error::NotSupported)?;
        create(machine, call.word(0), nodes).map(|clone| machine.cuda.user_objects.share(call.word(1), clone))
    },
    "cudaGraphDestroy" Setup(1_000) => |machine, call| {
        machine.cuda.graphs.graphs.remove(call.word(0)).map_err(|_| Error::InvalidValue)?;
        release_objects(machine, call, call.word(0), None);
        Ok(())
    },
    "cudaGraphAddEmptyNode" Setup(1_000) => |machine, call| add(machine, call, Command::Empty),
    "cudaGraphAddKernelNode" Setup(1_000) => |machine, call| {
        let command = kernel_node(machine, call, call.word(4))?;
        add(machine, call, command)
    },
    "cudaGraphAddMemcpyNode" Setup(1_000) => |machine, call| {
        let copy = plan_3d_copy(machine, call, call.word(4))?;
        add(machine, call, Command::Copy(copy))
    },
    "cudaGraphAddMemcpyNode1D" Setup(1_000) => |machine, call| {
        require(call.word(6) > 0, Error::InvalidValue)?;
        let areas = [Area::at(call.word(4)), Area::at(call.word(5))];
        let copy = plan_copy(machine, call, areas, Extent::line(call.word(6)), call.unsigned(7), [4, 5])?;
        add(machine, call, Command::Copy(copy))
    },
    "cudaGraphAddMemsetNode" Setup(1_000) => |machine, call| {
        let command = memset_node(machine, call, call.word(4))?;
        add(machine, call, command)
    },
    "cudaGraphAddHostNode" Setup(1_000) => |machine, call| {
        let command = host_node(machine, call.word(4))?;
        add(machine, call, command)
    },
    "cudaGraphAddChildGraphNode" Setup(1_000) => |machine, call| {
        let command = machine.cuda.graphs.child_node(call.word(4))?;
        add(machine, call, command).map(|()| machine.cuda.user_objects.share(call.word(4), call.word(1)))
    },
    "cudaGraphChildGraphNodeGetGraph" Lookup => |machine, call| {
        let Command::Graph(nodes) = machine.cuda.graphs.node(call.word(0))?.command.clone() else { return Err(Error::InvalidValue) };
        if let Some(&graph) = machine.cuda.graphs.embedded.get(&call.word(0)) {
            return machine.write_word(call.word(1), graph);
        }
        let graph = create(machine, call.word(1), nodes.to_vec())?;
        machine.cuda.graphs.embedded.insert(call.word(0), graph);
        Ok(())
    },
    "cudaGraphAddDependencies" Setup(1_000) => |machine, call| {
        let graph = call.word(0);
        let from = read_nodes(machine, graph, call.word(1), call.word(3))?;
        let to = read_nodes(machine, graph, call.word(2), call.word(3))?;
        let nodes = machine.cuda.graphs.graph(graph)?;
        from.into_iter().zip(to).try_for_each(|(from, to)| {
            require(from != to && !nodes[to].after.contains(&from), Error::InvalidValue).map(|()| nodes[to].after.push(from))
        })
    },
    "cudaGraphGetNodes" Lookup => |machine, call| {
        let handles = machine.cuda.graphs.graph(call.word(0))?.iter().map(|node| node.handle).collect();
        write_list(machine, call.word(1), call.word(2), handles)
    },
    "cudaGraphGetRootNodes" Lookup => |machine, call| {
        let roots = machine.cuda.graphs.graph(call.word(0))?.iter().filter(|node| node.after.is_empty());
        let handles = roots.map(|node| node.handle).collect();
        write_list(machine, call.word(1), call.word(2), handles)
    },
    "cudaGraphGetEdges" Lookup => |machine, call| {
        let nodes = &*machine.cuda.graphs.graph(call.word(0))?;
        let (from, to) = nodes.iter().flat_map(|node| node.after.iter().map(|&from| (nodes[from].handle, node.handle))).unzip();
        write_list(machine, call.word(1), call.word(3), from)?;
        write_list(machine, call.word(2), call.word(3), to)
    },
    "cudaGraphNodeGetType" Lookup => |machine, call| {
        let kind = machine.cuda.graphs.node(call.word(0))?.type_number();
        machine.write_int(call.word(1), kind)
    },
    "cudaGraphKernelNodeSetParams" Setup(1_000) => |machine, call| {
        let command = kernel_node(machine, call, call.word(1))?;
        machine.cuda.graphs.node(call.word(0))?.replace(command)
    },
}

pub(super) struct Graphs {
    pub graphs: Handles<Vec<GraphNode>>,
    /// Each node's graph and its index there.
    pub nodes: Handles<(u64, usize)>,
    pub executables: Handles<ExecutableGraph>,
    /// The streams that carry branches, by the stream launched into, the depth and the branch.
    pub branches: FxHashMap<(StreamId, u32, usize), StreamId>,
    /// The graphs of child nodes that a program has asked for, by node. It may go on to change them.
    pub embedded: FxHashMap<u64, u64>,
    /// For each GPU.
    pub memory: FxHashMap<u32, GraphMemory>,
    /// By their handles.
    pub conditions: FxHashMap<u64, Condition>,
}

impl Default for Graphs {
    fn default() -> Self {
        Self {
            graphs: Handles::new(4),
            nodes: Handles::new(5),
            executables: Handles::new(6),
            branches: FxHashMap::default(),
            embedded: FxHashMap::default(),
            memory: FxHashMap::default(),
            conditions: FxHashMap::default(),
        }
    }
}

impl Graphs {
    pub(super) fn graph(&mut self, handle: u64) -> Outcome<&mut Vec<GraphNode>> {
        self.graphs.get(handle).map_err(|_| Error::InvalidValue)
    }

    /// The node's graph, and its index there.
    pub(super) fn node_place(&mut self, handle: u64) -> Outcome<(u64, usize)> {
        self.nodes.get(handle).copied().map_err(|_| Error::InvalidValue)
    }

    pub(super) fn node(&mut self, handle: u64) -> Outcome<&mut GraphNode> {
        let (graph, index) = self.node_place(handle)?;
        Ok(&mut self.graph(graph)?[index])
    }

    /// Gives the node's index.
    pub(super) fn add_node(
        &mut self,
        graph: u64,
        command: Command,
        after: Vec<usize>,
        stack: StackId,
    ) -> Outcome<usize> {
        let index = self.graph(graph)?.len();
        require(index < MAX_OPERATIONS, Error::MemoryAllocation)?;
        let handle = self.nodes.add((graph, index));
        self.graph(graph)?.push(GraphNode {
            handle,
            command,
            after,
            stack,
            is_enabled: true,
            original: None,
        });
        Ok(index)
    }

    pub(super) fn child_node(&mut self, graph: u64) -> Outcome<Command> {
        require(!self.graph(graph)?.iter().any(GraphNode::is_unique), Error::NotSupported)?;
        Ok(Command::Graph(Rc::new(in_order(self.graph(graph)?)?)))
    }
}

/// Reads a `cudaMemsetParams`.
pub(super) fn memset_node(machine: &mut Machine, call: &mut Call, parameters: u64) -> Outcome<Command> {
    let [address, pitch, value_and_size, width, height] = machine.memory.read_words(parameters)?;
    let size = value_and_size >> 32;
    require(
        matches!(size, 1 | 2 | 4) && address % size == 0 && width > 0 && height > 0,
        Error::InvalidValue,
    )?;
    let pattern = value_and_size.to_le_bytes()[..size as usize].to_vec();
    let extent = Extent([width.saturating_mul(size), height, 1]);
    let fill = plan_fill(machine, call, Area { address, pitches: [pitch, 0] }, extent, pattern)?;
    Ok(Command::Fill(fill))
}

/// Reads a `cudaHostNodeParams`.
pub(super) fn host_node(machine: &mut Machine, parameters: u64) -> Outcome<Command> {
    let [function, data] = machine.memory.read_words(parameters)?;
    host_function_command(function, data, None, &machine.executable)
}

/// Reads a `cudaKernelNodeParams`.
pub(super) fn kernel_node(machine: &mut Machine, call: &mut Call, address: u64) -> Outcome<Command> {
    let [kernel, .., shared, arguments] = machine.memory.read_words::<6>(address)?;
    let shared = shared & u64::from(u32::MAX);
    plan_launch(
        machine,
        call,
        &Configuration {
            kernel,
            grid: address + 8,
            block: address + 20,
            arguments,
            shared,
            cooperative: false,
        },
    )
}

/// Gives its handle, and stores that at `to`.
fn create(machine: &mut Machine, to: u64, nodes: Vec<GraphNode>) -> Outcome<u64> {
    let graph = machine.cuda.graphs.graphs.add(Vec::new());
    for node in nodes {
        let index = machine.cuda.graphs.add_node(graph, node.command, node.after, node.stack)?;
        machine.cuda.graphs.graph(graph)?[index].original = Some(node.handle);
    }
    machine.write_word(to, graph).map(|()| graph)
}

pub(super) fn add(machine: &mut Machine, call: &Call, command: Command) -> Outcome {
    let graph = call.word(1);
    let after = read_nodes(machine, graph, call.word(2), call.word(3))?;
    require(BTreeSet::from_iter(&after).len() == after.len(), Error::InvalidValue)?;
    let index = machine.cuda.graphs.add_node(graph, command, after, call.stack)?;
    let handle = machine.cuda.graphs.graph(graph)?[index].handle;
    machine.write_word(call.word(0), handle)
}

/// The indices of an array of handles, which must all be nodes of the graph.
pub(super) fn read_nodes(machine: &mut Machine, graph: u64, array: u64, count: u64) -> Outcome<Vec<usize>> {
    let read = |index: u64| {
        let handle = machine.memory.read_word(array.wrapping_add(8 * index))?;
        let node = machine.cuda.graphs.nodes.get(handle).ok().filter(|(owner, _)| *owner == graph);
        node.map(|&mut (_, index)| index).ok_or(Error::InvalidValue)
    };
    (0..count).map(read).collect()
}

/// With no array, gives the count; with one, fills as much of it as the count says there is.
pub(super) fn write_list(machine: &mut Machine, array: u64, count: u64, mut handles: Vec<u64>) -> Outcome {
    if array != 0 {
        handles.truncate(machine.memory.read_word(count)?.min(handles.len() as u64) as usize);
        let bytes: Vec<u8> = handles.iter().flat_map(|handle| handle.to_le_bytes()).collect();
        machine.write_bytes(array, &bytes)?;
    }
    machine.write_word(count, handles.len() as u64)
}
