//! Making conditional nodes, and fixing their bodies when a graph is instantiated.

use super::graph_launch::{GraphNode, MAX_DEPTH, in_order};
use super::graphs::{Graphs, add};
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::machine::Machine;
use crate::nested::{Conditional, ConditionalKind};
use std::rc::Rc;
use streamlanes_model::workload::Dependence;
use streamlanes_vm::Space;

/// The only `cudaGraphConditionalHandleFlags`.
const ASSIGN_DEFAULT: u32 = 1;
const MOST_BODIES: u32 = 1 << 16;
/// Conditional nodes came with CUDA 12.3.
const FIRST_TOOLKIT: u32 = 12030;

entries! {
    "cudaGraphConditionalHandleCreate" Setup(5_000) => create_condition,
    "__sl_cudaGraphAddNode" Setup(10_000) => add_conditional,
}

pub(super) struct Condition {
    graph: u64,
    /// What it is set to when a launch starts.
    default: Option<u32>,
    has_node: bool,
}

fn create_condition(machine: &mut Machine, call: &mut Call) -> Outcome {
    let graph = call.word(1);
    let flags = call.unsigned(3);
    machine.driver.depends_on(Dependence::Gpu);
    require(machine.driver.profile().toolkit >= FIRST_TOOLKIT, Error::NotSupported)?;
    machine.cuda.graphs.graph(graph)?;
    require(flags <= ASSIGN_DEFAULT, Error::InvalidValue)?;
    let address = machine.memory.allocate(4, Space::Device(call.device), "the condition of a node");
    let address = address.ok_or(Error::MemoryAllocation)?;
    let default = (flags == ASSIGN_DEFAULT).then_some(call.unsigned(2));
    machine.cuda.graphs.conditions.insert(address, Condition { graph, default, has_node: false });
    machine.write_word(call.word(0), address)
}

/// Reads a `cudaConditionalNodeParams`, and gives it the bodies.
fn add_conditional(machine: &mut Machine, call: &mut Call) -> Outcome {
    let [condition, kind_and_size] = machine.memory.read_words(call.word(4))?;
    let size = (kind_and_size >> 32) as u32;
    let kind = match (kind_and_size as u32, size) {
        (0, 1 | 2) => ConditionalKind::If,
        (1, 1) => ConditionalKind::While,
        (2, 1..=MOST_BODIES) => ConditionalKind::Switch,
        _ => return Err(Error::InvalidValue),
    };
    let is_free = machine.cuda.graphs.conditions.get(&condition).is_some_and(|it| !it.has_node);
    require(is_free, Error::InvalidValue)?;
    let graphs = Vec::from_iter((0..size).map(|_| machine.cuda.graphs.graphs.add(Vec::new())));
    let handles = Vec::from_iter(graphs.iter().flat_map(|handle| handle.to_le_bytes()));
    add(
        machine,
        call,
        Command::Conditional(Rc::new(Conditional { kind, condition, graphs, bodies: Vec::new() })),
    )?;
    machine.cuda.graphs.conditions.entry(condition).and_modify(|it| it.has_node = true);
    let list = machine.memory.allocate(handles.len() as u64, Space::Pageable, "a node's bodies");
    let list = list.ok_or(Error::MemoryAllocation)?;
    machine.write_bytes(list, &handles)?;
    machine.write_word(call.word(4) + 16, list)
}

impl Graphs {
    /// A graph's nodes in order, with the bodies that its conditional nodes now have. `defaults` gets the
    /// values that their conditions start with.
    pub(super) fn fixed_nodes(
        &mut self,
        graph: u64,
        depth: u32,
        defaults: &mut Vec<(u64, u32)>,
    ) -> Outcome<Vec<GraphNode>> {
        let conditions = &self.conditions;
        require(conditions.values().all(|it| it.graph != graph || it.has_node), Error::InvalidValue)?;
        let mut nodes = in_order(self.graph(graph)?)?;
        require(
            depth == 0 || depth < MAX_DEPTH && nodes.iter().all(is_allowed_in_body),
            Error::InvalidValue,
        )?;
        for node in &mut nodes {
            if let Some(&embedded) = self.embedded.get(&node.handle) {
                node.command = self.child_node(embedded)?;
            }
            let Command::Conditional(conditional) = &mut node.command else { continue };
            let Conditional { condition, graphs, bodies, .. } = Rc::make_mut(conditional);
            defaults.extend(self.conditions[condition].default.map(|value| (*condition, value)));
            for &body in graphs.iter() {
                bodies.push(Rc::new(self.fixed_nodes(body, depth + 1, defaults)?));
            }
        }
        Ok(nodes)
    }
}

fn is_allowed_in_body(node: &GraphNode) -> bool {
    !node.owns_memory()
        && !matches!(node.command, Command::HostFunction { .. } | Command::Record(_) | Command::Wait(_))
}
