//! Turns a branch around a little arithmetic into a selection, so that lanes need not diverge.

use crate::query::{as_move, assign, assignment_counts, block_id, can_speculate, is_costly};
use crate::tidy::edge_counts;
use streamlanes_ir::*;

/// The most instructions that a flattened branch may run, selections included.
fn limit(side: Side) -> usize {
    match side {
        Side::Host => 2,
        Side::Device => 5,
    }
}

/// One side of a branch.
#[derive(Default)]
struct Arm {
    work: Vec<Instruction>,
    /// What it gives to merge registers.
    gives: Vec<(Register, Operand)>,
    join: BlockId,
}

/// The function must be in merge form.
pub fn flatten_branches(function: &mut Function) -> bool {
    if function.blocks.len() < 3 {
        return false;
    }
    let edges = edge_counts(function);
    let assignments = assignment_counts(function);
    let mut changed = false;
    for index in 0..function.blocks.len() {
        let Terminator::Branch { condition, if_true, if_false } = function.blocks[index].terminator else {
            continue;
        };
        let [yes, no] = [if_true, if_false].map(|target| {
            let own = (edges[target.index()] == 1).then(|| arm(function, target, &assignments)).flatten();
            own.unwrap_or(Arm { join: target, ..Arm::default() })
        });
        let mut carriers: Vec<Register> = yes.gives.iter().chain(&no.gives).map(|given| given.0).collect();
        carriers.sort_unstable();
        carriers.dedup();
        let block = &mut function.blocks[index];
        let cost = yes.work.len() + no.work.len() + carriers.len();
        if yes.join != no.join || yes.join <= block_id(index) || cost > limit(function.side) {
            continue;
        }
        let selections = carriers.iter().map(|&carrier| {
            // An arm that is only an edge gives what the branching block gave.
            let [if_true, if_false] = [&yes, &no].map(|arm| {
                arm.gives
                    .iter()
                    .find(|given| given.0 == carrier)
                    .map_or(Operand::Register(carrier), |given| given.1)
            });
            assign(carrier, Operation::Select { condition, if_true, if_false }, block.location)
        });
        block.instructions.extend(yes.work.iter().chain(&no.work).cloned().chain(selections));
        block.terminator = Terminator::Jump(yes.join);
        changed = true;
    }
    changed
}

fn arm(function: &Function, id: BlockId, assignments: &[u32]) -> Option<Arm> {
    let block = &function.blocks[id.index()];
    let Terminator::Jump(join) = block.terminator else { return None };
    let is_carrier = |register: Register| assignments[register.index()] > 1;
    let mut arm = Arm { join, ..Arm::default() };
    for instruction in &block.instructions {
        let operation = &instruction.operation;
        if is_carrier(instruction.result?) {
            arm.gives.push(as_move(instruction)?);
        } else if can_speculate(operation, function) && !is_costly(operation) {
            arm.work.push(instruction.clone());
        } else {
            return None;
        }
    }
    Some(arm)
}
