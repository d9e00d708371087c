//! Removes code whose result is never used, with the branches and loops that only serve it.

use crate::graph::{Flow, Nodes, postorder};
use crate::loops::{self, Loop};
use crate::query::{block_id, for_each_read, is_built_in, is_pure, lists, tested};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use streamlanes_ir::*;

/// Says whether a branch or the use of a slot went, which may let other passes find more.
pub fn sweep(function: &mut Function, program: &Program) -> bool {
    let flow = Flow::new(function);
    let backward = reversed(&flow);
    let loops = loops::find(&flow);
    let depths = loops::depths(&flow, &loops);
    let mut marker = Marker::new(function, backward.frontiers());
    // A host crashes on a bad pointer even if it ignores the value, unless a whole loop is dropped.
    let is_needed = |instruction: &Instruction, block: usize| match instruction.operation {
        Operation::Load { volatile, .. } => {
            let is_users = || !is_built_in(instruction.location, program);
            volatile || (function.side == Side::Host && depths[block] == 0 && is_users())
        }
        ref operation => !is_pure(operation),
    };
    let exit = function.blocks.len();
    for &index in &flow.order {
        for instruction in &function.blocks[index].instructions {
            if is_needed(instruction, index) {
                marker.mark_operation(index, &instruction.operation);
            }
        }
        if backward.parent[index] == exit {
            marker.mark_terminator(index);
        }
    }
    for found in &loops {
        if !marker.makes_progress(found, &flow) {
            found.exits(&flow).for_each(|block| marker.mark_terminator(block));
        }
    }
    let (registers, terminators) = marker.finish();

    let keep = |instruction: &Instruction, block| {
        instruction.result.is_some_and(|result| registers[result.index()]) || is_needed(instruction, block)
    };
    let kept: Vec<Vec<bool>> = (function.blocks.iter().enumerate())
        .map(|(index, block)| block.instructions.iter().map(|instruction| keep(instruction, index)).collect())
        .collect();
    let mut changed = false;
    for &index in &flow.order {
        let block = &mut function.blocks[index];
        if kept[index].contains(&false) {
            crate::prune::retain(&mut block.instructions, &kept[index]);
            changed |= !function.slots.is_empty();
        }
        // The runtime tells by this whether a program looks at a call's error code.
        for instruction in &mut block.instructions {
            if let Operation::Call { callee: streamlanes_ir::Callee::Extern(_), .. } = instruction.operation {
                instruction.result.take_if(|result| !registers[result.index()]);
            }
        }
        if !terminators[index] && !matches!(block.terminator, Terminator::Jump(_)) {
            block.terminator = Terminator::Jump(block_id(backward.parent[index]));
            changed = true;
        }
    }
    changed
}

/// The graph with its edges turned round, from a new node that follows every way out. A block that
/// never leads out counts as a way out, so that an endless loop stays.
fn reversed(flow: &Flow) -> Flow {
    let mut edges = flow.predecessors.clone();
    let returns = || flow.order.iter().copied().filter(|&block| flow.successors[block].is_empty());
    let mut leads_out = vec![false; edges.len()];
    for block in postorder(&edges, returns()) {
        leads_out[block] = true;
    }
    edges.push(returns().chain(flow.order.iter().copied().filter(|&block| !leads_out[block])).collect());
    Flow::from_edges(edges, leads_out.len())
}

struct Marker<'a> {
    function: &'a Function,
    /// For each block, those whose branches decide whether it runs.
    controllers: Vec<Nodes>,
    assignments: Vec<SmallVec<[(usize, &'a Operation); 1]>>,
    registers: Vec<bool>,
    terminators: Vec<bool>,
    pending_registers: Vec<Register>,
    pending_blocks: Vec<usize>,
}

impl<'a> Marker<'a> {
    fn new(function: &'a Function, controllers: Vec<Nodes>) -> Self {
        let mut assignments = lists::<SmallVec<_>>(function.registers.len());
        for (index, block) in function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                if let Some(result) = instruction.result {
                    assignments[result.index()].push((index, &instruction.operation));
                }
            }
        }
        Self {
            function,
            controllers,
            assignments,
            registers: vec![false; function.registers.len()],
            terminators: vec![false; function.blocks.len()],
            pending_registers: Vec::new(),
            pending_blocks: Vec::new(),
        }
    }

    fn mark_operation(&mut self, block: usize, operation: &Operation) {
        for_each_read(operation, |register| self.pending_registers.push(register));
        self.pending_blocks.extend(self.controllers[block].drain(..));
    }

    fn mark_terminator(&mut self, block: usize) {
        self.pending_blocks.push(block);
    }

    /// Which registers and which terminators are needed.
    fn finish(mut self) -> (Vec<bool>, Vec<bool>) {
        loop {
            if let Some(register) = self.pending_registers.pop() {
                self.registers[register.index()] = true;
                for (block, operation) in std::mem::take(&mut self.assignments[register.index()]) {
                    self.mark_operation(block, operation);
                }
            } else if let Some(block) = self.pending_blocks.pop() {
                self.terminators[block] = true;
                self.pending_registers.extend(tested(&self.function.blocks[block].terminator));
                self.pending_blocks.extend(self.controllers[block].drain(..));
            } else {
                return (self.registers, self.terminators);
            }
        }
    }

    /// Whether some way out tests a value that one trip hands to the next. Otherwise the loop waits
    /// for something outside itself, or for ever, and that must be seen.
    fn makes_progress(&self, found: &Loop, flow: &Flow) -> bool {
        let conditions =
            found.exits(flow).filter_map(|block| tested(&self.function.blocks[block].terminator));
        let mut pending: Vec<Register> = conditions.collect();
        let mut seen = FxHashSet::default();
        while let Some(register) = pending.pop() {
            let assignments = &self.assignments[register.index()];
            let inside = || assignments.iter().filter(|(block, _)| found.contains(*block));
            if (1..assignments.len()).contains(&inside().count()) {
                return true;
            }
            if seen.insert(register) {
                inside().for_each(|(_, operation)| for_each_read(operation, |read| pending.push(read)));
            }
        }
        false
    }
}
