//! Moves computations that give the same on every trip to before their loop.

use crate::graph::Flow;
use crate::loops;
use crate::query::{assignment_counts, can_speculate, for_each_read, is_costly};
use streamlanes_ir::*;

/// The function must be in merge form. Loads stay, since a loop may be waiting for memory to change.
pub fn hoist_invariants(function: &mut Function, flow: &Flow) -> bool {
    let counts = assignment_counts(function);
    let mut varies = vec![false; counts.len()];
    let mut changed = false;
    for found in loops::find(flow) {
        let before = flow.parent[found.header];
        if !matches!(function.blocks[before].terminator, Terminator::Jump(_)) {
            continue;
        }
        let inside = found.blocks.iter().flat_map(|&block| &function.blocks[block].instructions);
        let results: Vec<Register> = inside.filter_map(|instruction| instruction.result).collect();
        results.iter().for_each(|result| varies[result.index()] = true);
        for &index in &found.blocks {
            let runs_every_trip = found.latches.iter().all(|&latch| flow.dominates(index, latch));
            for instruction in std::mem::take(&mut function.blocks[index].instructions) {
                let operation = &instruction.operation;
                let mut is_invariant =
                    can_speculate(operation, function) && (runs_every_trip || !is_costly(operation));
                for_each_read(operation, |register| is_invariant &= !varies[register.index()]);
                let moved = instruction.result.filter(|result| is_invariant && counts[result.index()] == 1);
                if let Some(result) = moved {
                    varies[result.index()] = false;
                    changed = true;
                }
                function.blocks[if moved.is_some() { before } else { index }].instructions.push(instruction);
            }
        }
        results.iter().for_each(|result| varies[result.index()] = false);
    }
    changed
}
