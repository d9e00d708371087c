//! Sends an edge straight to where it is bound to end up. This undoes the flags that `&&`, `||` and
//! inlined predicates leave behind.

use crate::constants::evaluate;
use crate::graph::Flow;
use crate::liveness::Liveness;
use crate::query::{as_move, block_id, is_pure, target_for, tested};
use crate::tidy::loop_starts;
use streamlanes_ir::*;

/// The most instructions that a block may have and still be bypassed.
const MAX_INSTRUCTIONS: usize = 6;

pub fn thread_jumps(function: &mut Function) -> bool {
    let is_small_test = |block: &Block| {
        matches!(block.terminator, Terminator::Branch { .. } | Terminator::Switch { .. })
            && block.instructions.len() <= MAX_INSTRUCTIONS
            && block.instructions.iter().all(|instruction| is_pure(&instruction.operation))
    };
    if !function.blocks.iter().skip(1).any(is_small_test) {
        return false;
    }
    let flow = Flow::new(function);
    let liveness = Liveness::new(function);
    let starts = loop_starts(function);
    let mut changed = false;
    for &index in &flow.order {
        let block = &function.blocks[index];
        if starts[index] || !is_small_test(block) {
            continue;
        }
        // What other blocks read must still be computed on the new edge.
        let is_private = (block.instructions.iter().filter_map(|instruction| instruction.result))
            .all(|result| liveness.exposed[result.index()].is_empty());
        for &earlier in &flow.predecessors[index] {
            // Going back early would let lanes run ahead of those they are to meet here.
            let Some(target) = outcome(function, earlier, index).filter(|target| target.index() > index)
            else {
                continue;
            };
            if !is_private {
                if !matches!(function.blocks[earlier].terminator, Terminator::Jump(_)) {
                    continue;
                }
                let copies = function.blocks[index].instructions.clone();
                function.blocks[earlier].instructions.extend(copies);
            }
            function.blocks[earlier].terminator.for_each_successor_mut(|next| {
                if next.index() == index {
                    *next = target;
                }
            });
            changed = true;
        }
    }
    changed
}

/// Where block `index` goes when it is entered from `earlier`, if that is certain.
fn outcome(function: &Function, earlier: usize, index: usize) -> Option<BlockId> {
    let source = &function.blocks[earlier];
    let block = &function.blocks[index];
    // The latest entry for a register counts.
    let mut values: Vec<(Register, Option<u64>)> = Vec::new();
    let value_of = |values: &[(Register, Option<u64>)], operand| match operand {
        Operand::Constant(_, bits) => Some(bits),
        Operand::Register(register) => values.iter().rfind(|entry| entry.0 == register)?.1,
    };
    let closing_moves = source.instructions.iter().rev().map_while(as_move).count();
    let moves = &source.instructions[source.instructions.len() - closing_moves..];
    if let Terminator::Branch { condition: Operand::Register(condition), if_true, .. } = source.terminator
        && if_true != block_id(index)
        && moves.iter().all(|instruction| instruction.result != Some(condition))
    {
        values.push((condition, Some(0)));
    }
    for instruction in moves.iter().chain(&block.instructions) {
        if let Some(result) = instruction.result {
            let ty = function.registers[result.index()];
            let bits = evaluate(&instruction.operation, ty, function, |operand| value_of(&values, operand));
            values.push((result, bits));
        }
    }
    target_for(&block.terminator, value_of(&values, Operand::Register(tested(&block.terminator)?))?)
}
