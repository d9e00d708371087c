//! How much of a GPU's memory its graphs hold. Launches in one stream share theirs, and so do those in streams
//! that have gone idle.

use super::Cuda;
use super::allocation::Source;
use super::device::device_number;
use super::graph_launch::GraphNode;
use crate::call::{Call, Error, Outcome, ReadValues, require};
use crate::commands::Command;
use crate::machine::Machine;
use std::collections::BTreeMap;
use streamlanes_driver::Driver;
use streamlanes_model::workload::Dependence;
use streamlanes_model::{OperationId, StreamId};

/// Graphs take memory in pieces of this size.
const PIECE: u64 = 32 << 20;

entries! {
    "cudaDeviceGetGraphMemAttribute" Lookup => |machine, call| {
        machine.driver.depends_on(Dependence::Poll);
        let is_highest = is_highest(call)?;
        let memory = graph_memory(machine, call)?;
        let bytes = if is_highest { memory.highest[call.unsigned(1) as usize / 2] } else { memory.reserved };
        machine.write_word(call.word(2), bytes)
    },
    "cudaDeviceSetGraphMemAttribute" Lookup => |machine, call| {
        require(is_highest(call)? && machine.memory.read_word(call.word(2))? == 0, Error::InvalidValue)?;
        let memory = graph_memory(machine, call)?;
        memory.highest[call.unsigned(1) as usize / 2] = memory.reserved;
        Ok(())
    },
    "cudaDeviceGraphMemTrim" Setup(10_000) => |machine, call| {
        let device = device_number(machine, call.int(0))?;
        let needed = machine.cuda.needed_by_graphs(device, &machine.driver);
        graph_memory(machine, call).map(|memory| memory.reserved = needed.min(memory.reserved))
    },
}

#[derive(Default)]
pub(super) struct GraphMemory {
    reserved: u64,
    /// Of what was used, and of what was reserved.
    highest: [u64; 2],
    /// For each stream: its last launch that allocates, and the most that such launches allocate and free again.
    passing: BTreeMap<StreamId, (OperationId, u64)>,
}

/// The call's second argument is a `cudaGraphMemAttributeType`.
fn is_highest(call: &Call) -> Outcome<bool> {
    require(call.unsigned(1) < 4, Error::InvalidValue).map(|()| call.unsigned(1) % 2 == 1)
}

fn graph_memory<'a>(machine: &'a mut Machine, call: &Call) -> Outcome<&'a mut GraphMemory> {
    let device = device_number(machine, call.int(0))?;
    Ok(machine.cuda.graphs.memory.entry(device).or_default())
}

impl Cuda {
    fn needed_by_graphs(&mut self, device: u32, driver: &Driver) -> u64 {
        let kept = self
            .allocations
            .values()
            .filter(|it| it.source == Source::Graph && it.device == device && !it.doomed);
        let kept: u64 = kept.map(|allocation| driver.buffer(allocation.buffer).bytes).sum();
        let passing = &mut self.graphs.memory.entry(device).or_default().passing;
        passing.retain(|_, (launch, _)| !driver.has_ended(*launch));
        kept.next_multiple_of(PIECE) + passing.values().map(|(_, bytes)| bytes).sum::<u64>()
    }

    /// A launch of these nodes has been issued, and ends with `last`.
    pub(super) fn reserve_for_graph(
        &mut self,
        nodes: &[GraphNode],
        stream: StreamId,
        last: OperationId,
        driver: &Driver,
    ) {
        if !nodes.iter().any(GraphNode::owns_memory) {
            return;
        }
        let mut held = 0_u64;
        let mut most = 0;
        for node in nodes {
            match node.command {
                Command::Allocate(buffer) => held += driver.buffer(buffer).bytes,
                Command::Free { buffer, .. } => held = held.saturating_sub(driver.buffer(buffer).bytes),
                _ => {}
            }
            most = most.max(held);
        }
        let device = driver.stream(stream).device;
        let passing = self.graphs.memory.entry(device).or_default().passing.entry(stream).or_default();
        *passing = (last, passing.1.max((most - held).next_multiple_of(PIECE)));
        let needed = self.needed_by_graphs(device, driver);
        let memory = self.graphs.memory.entry(device).or_default();
        memory.reserved = memory.reserved.max(needed);
        memory.highest = memory.highest.map(|highest| highest.max(memory.reserved));
    }
}
