//! Asking about a graph's nodes, changing them, and the nodes for events and memory.

use super::allocation::{Allocation, Source, allocate_buffer};
use super::copies::plan_3d_copy;
use super::device::device_number;
use super::graph_launch::GraphNode;
use super::graphs::{add, host_node, kernel_node, memset_node, read_nodes, write_list};
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::copy::Area;
use crate::machine::Machine;
use streamlanes_model::{Buffer, MemoryKind};
use streamlanes_vm::Space;

/// The `cudaMemcpyKind` that leaves the direction to the addresses.
const INFERRED: u64 = 4;

entries! {
    "cudaGraphAddEventRecordNode" Setup(1_000) => |machine, call| {
        machine.cuda.events.get(call.word(4))?;
        add(machine, call, Command::Record(call.word(4)))
    },
    "cudaGraphAddEventWaitNode" Setup(1_000) => |machine, call| {
        machine.cuda.events.get(call.word(4))?;
        add(machine, call, Command::Wait(call.word(4)))
    },
    "__sl_cudaGraphAddMemAllocNode" Setup(10_000) => |machine, call| {
        let device = device_number(machine, call.int(5))?;
        require(call.word(4) > 0, Error::InvalidValue)?;
        let address = allocate_buffer(machine, call, call.word(4), MemoryKind::Device, device)?;
        machine.cuda.allocations.entry(address).and_modify(Allocation::give_to_graph);
        machine.write_word(call.word(6), address)?;
        add(machine, call, Command::Allocate(machine.cuda.allocations[&address].buffer))
    },
    "cudaGraphAddMemFreeNode" Setup(1_000) => |machine, call| {
        let allocation = machine.cuda.allocations.get(&call.word(4)).filter(|it| it.source == Source::Graph);
        let buffer = allocation.ok_or(Error::InvalidValue)?.buffer;
        add(machine, call, Command::Free { buffer, address: None })
    },
    "__sl_cudaGraphNodeSetParams" Setup(1_000) => |machine, call| {
        let command = read_parameters(machine, call)?;
        machine.cuda.graphs.node(call.word(1))?.replace(command)
    },
    "__sl_cudaGraphExecNodeSetParams" Setup(1_000) => |machine, call| {
        let command = read_parameters(machine, call)?;
        executable_node(machine, call)?.replace(command)
    },
    "__sl_cudaGraphNodeGetParams" Lookup => write_parameters,
    "cudaGraphNodeSetEnabled" Setup(1_000) => |machine, call| {
        let node = executable_node(machine, call)?;
        require(node.command.is_kernel() || matches!(node.command, Command::Copy(_) | Command::Fill(_)), Error::InvalidValue)?;
        node.is_enabled = call.unsigned(2) != 0;
        Ok(())
    },
    "cudaGraphNodeGetEnabled" Lookup => |machine, call| {
        let is_enabled = executable_node(machine, call)?.is_enabled;
        machine.write_int(call.word(2), is_enabled.into())
    },
    "cudaGraphNodeGetDependencies" Lookup => |machine, call| {
        let (graph, index) = machine.cuda.graphs.node_place(call.word(0))?;
        let nodes = machine.cuda.graphs.graph(graph)?;
        let handles = nodes[index].after.iter().map(|&earlier| nodes[earlier].handle).collect();
        write_list(machine, call.word(1), call.word(2), handles)
    },
    "cudaGraphNodeGetDependentNodes" Lookup => |machine, call| {
        let (graph, index) = machine.cuda.graphs.node_place(call.word(0))?;
        let later = machine.cuda.graphs.graph(graph)?.iter().filter(|node| node.after.contains(&index));
        let handles = later.map(|node| node.handle).collect();
        write_list(machine, call.word(1), call.word(2), handles)
    },
    "cudaGraphNodeFindInClone" Lookup => |machine, call| {
        let found = machine.cuda.graphs.graph(call.word(2))?.iter().find(|node| node.original == Some(call.word(1)));
        let handle = found.ok_or(Error::InvalidValue)?.handle;
        machine.write_word(call.word(0), handle)
    },
    "cudaGraphRemoveDependencies" Setup(1_000) => |machine, call| {
        let graph = call.word(0);
        let from = read_nodes(machine, graph, call.word(1), call.word(3))?;
        let to = read_nodes(machine, graph, call.word(2), call.word(3))?;
        let nodes = machine.cuda.graphs.graph(graph)?;
        for (from, to) in from.into_iter().zip(to) {
            require(nodes[to].after.contains(&from), Error::InvalidValue)?;
            nodes[to].after.retain(|&earlier| earlier != from);
        }
        Ok(())
    },
    "cudaGraphDestroyNode" Setup(1_000) => destroy,
}

fn executable_node<'a>(machine: &'a mut Machine, call: &Call) -> Outcome<&'a mut GraphNode> {
    let graph = machine.cuda.graphs.executables.get(call.word(0)).map_err(|_| Error::InvalidValue)?;
    graph.node(call.word(1))
}

/// The call's third argument is a `cudaGraphNodeType`, and its fourth leads to the parameters of that type.
fn read_parameters(machine: &mut Machine, call: &mut Call) -> Outcome<Command> {
    let address = call.word(3);
    Ok(match call.int(2) {
        0 => kernel_node(machine, call, address)?,
        1 => Command::Copy(plan_3d_copy(machine, call, address)?),
        2 => memset_node(machine, call, address)?,
        3 => host_node(machine, address)?,
        4 => machine.cuda.graphs.child_node(machine.memory.read_word(address)?)?,
        6 => Command::Wait(machine.memory.read_word(address)?),
        7 => Command::Record(machine.memory.read_word(address)?),
        _ => return Err(Error::InvalidValue),
    })
}

fn write_parameters(machine: &mut Machine, call: &mut Call) -> Outcome {
    let node = machine.cuda.graphs.node(call.word(0))?;
    require(node.type_number() == call.int(1), Error::InvalidValue)?;
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    let words = match node.command.clone() {
        Command::Kernel(kernel) => {
            let launch = &kernel.launch;
            let [x, y, z] = kernel.launch.grid;
            let block = kernel.launch.block;
            let function = machine.executable.function_address(launch.kernel);
            let arguments = lend_arguments(machine, &launch.arguments)?;
            vec![
                function,
                pair(x, y),
                pair(z, block[0]),
                pair(block[1], block[2]),
                launch.dynamic_shared.into(),
                arguments,
                0,
            ]
        }
        Command::Copy(copy) => {
            let [width, height, _] = copy.extent.0;
            let side = |Area { address, pitches: [pitch, slice] }| {
                [0, 0, 0, 0, address, pitch, width, slice.checked_div(pitch).unwrap_or(height)]
            };
            [&side(copy.from)[..], &side(copy.to), &copy.extent.0, &[INFERRED]].concat()
        }
        Command::Fill(fill) => {
            let value = fill.pattern.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            let [width, height, _] = fill.extent.0;
            let size = fill.pattern.len() as u32;
            vec![fill.to.address, fill.to.pitches[0], pair(value, size), width / u64::from(size), height]
        }
        Command::HostFunction { function, data, .. } => {
            vec![machine.executable.function_address(function), data]
        }
        Command::Record(event) | Command::Wait(event) => vec![event],
        Command::Allocate(buffer) => {
            let Buffer { bytes, device, .. } = *machine.driver.buffer(buffer);
            vec![machine.buffers.histories[buffer as usize].address, bytes, device.into()]
        }
        Command::Free { buffer, .. } => vec![machine.buffers.histories[buffer as usize].address],
        _ => return Err(Error::InvalidDeviceFunction),
    };
    machine.write_bytes(call.word(2), &Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes)))
}

/// Copies a kernel's arguments to the host, and gives an array that points to each.
fn lend_arguments(machine: &mut Machine, arguments: &[Vec<u8>]) -> Outcome<u64> {
    let mut sample_for = |bytes: &[u8]| {
        let address = machine.memory.allocate(bytes.len() as u64, Space::Pageable, "a node's arguments");
        let address = address.ok_or(Error::MemoryAllocation)?;
        machine.write_bytes(address, bytes).map(|()| address)
    };
    let addresses: Vec<u64> =
        arguments.iter().map(|argument| sample_for(argument)).collect::<Outcome<_>>()?;
    sample_for(&Vec::from_iter(addresses.into_iter().flat_map(u64::to_le_bytes)))
}

fn destroy(machine: &mut Machine, call: &mut Call) -> Outcome {
    let (graph, index) = machine.cuda.graphs.node_place(call.word(0))?;
    require(!machine.cuda.captures.builds(graph), Error::InvalidValue)?;
    machine.cuda.graphs.nodes.remove(call.word(0))?;
    let nodes = machine.cuda.graphs.graph(graph)?;
    nodes.remove(index);
    for node in nodes.iter_mut() {
        node.after.retain(|&earlier| earlier != index);
        node.after.iter_mut().for_each(|earlier| *earlier -= usize::from(*earlier > index));
    }
    for handle in Vec::from_iter(nodes[index..].iter().map(|node| node.handle)) {
        machine.cuda.graphs.nodes.get(handle)?.1 -= 1;
    }
    Ok(())
}
