//! Puts a function into merge form, and drops all other moves on the way.

use crate::graph::Flow;
use crate::liveness::Liveness;
use crate::query::assign;
use streamlanes_ir::*;

/// Where the values of `variable` from several predecessors meet.
#[derive(Clone, Copy)]
struct Merge {
    variable: Register,
    carrier: Register,
}

/// The function must be tidy. A register that is read before any assignment reads as zero.
pub fn rename(function: &mut Function, flow: &Flow) {
    let mut values: Vec<Operand> = function.registers.iter().map(|&ty| Operand::Constant(ty, 0)).collect();
    for &parameter in &function.parameters {
        values[parameter.index()] = Operand::Register(parameter);
    }
    let (merges, is_variable) = place_merges(function, flow);
    // What to restore on leaving the blocks that the assigning block dominates.
    let mut undo: Vec<(usize, Register, Operand)> = Vec::new();
    for index in flow.tree_order() {
        while let Some((_, register, value)) = undo.pop_if(|(block, ..)| !flow.dominates(*block, index)) {
            values[register.index()] = value;
        }
        let mut set = |values: &mut [Operand], register: Register, value| {
            undo.push((index, register, std::mem::replace(&mut values[register.index()], value)));
        };
        let location = function.blocks[index].location;
        let old = std::mem::take(&mut function.blocks[index].instructions);
        let mut new = Vec::with_capacity(old.len());
        for merge in &merges[index] {
            let merged = function.add_register(function.registers[merge.variable.index()]);
            new.push(assign(merged, Operation::Move(Operand::Register(merge.carrier)), location));
            set(&mut values, merge.variable, Operand::Register(merged));
        }
        for mut instruction in old {
            instruction.operation.for_each_operand_mut(|operand| replace(operand, &values));
            if let Some(result) = instruction.result {
                if let Operation::Move(value) = instruction.operation {
                    set(&mut values, result, value);
                    continue;
                }
                let ty = function.registers[result.index()];
                let fresh = if is_variable[result.index()] { function.add_register(ty) } else { result };
                instruction.result = Some(fresh);
                set(&mut values, result, Operand::Register(fresh));
            }
            new.push(instruction);
        }
        for merge in flow.successors[index].iter().flat_map(|&next| &merges[next]) {
            new.push(assign(merge.carrier, Operation::Move(values[merge.variable.index()]), location));
        }
        let block = &mut function.blocks[index];
        block.terminator.for_each_operand_mut(|operand| replace(operand, &values));
        block.instructions = new;
    }
}

fn replace(operand: &mut Operand, values: &[Operand]) {
    if let Operand::Register(register) = *operand {
        *operand = values[register.index()];
    }
}

/// The merges that each block needs, and which registers need new names.
fn place_merges(function: &mut Function, flow: &Flow) -> (Vec<Vec<Merge>>, Vec<bool>) {
    let mut liveness = Liveness::new(function);
    let frontiers = flow.frontiers();
    let mut merges: Vec<Vec<Merge>> = vec![Vec::new(); function.blocks.len()];
    let mut is_variable = vec![false; function.registers.len()];
    for (index, is_variable) in is_variable.iter_mut().enumerate() {
        *is_variable = match liveness.assigned[index][..] {
            [] => false,
            [only] => {
                !liveness.exposed[index].iter().all(|&block| block != only && flow.dominates(only, block))
            }
            _ => true,
        };
        if !*is_variable {
            continue;
        }
        let variable = Register(index as u32);
        liveness.trace(variable, flow);
        let mut sources = liveness.assigned[index].clone();
        sources.dedup();
        while let Some(source) = sources.pop() {
            for &join in &frontiers[source] {
                let is_new = merges[join].last().is_none_or(|merge| merge.variable != variable);
                if is_new && liveness.is_live_in(variable, join) {
                    let carrier = function.add_register(function.registers[index]);
                    merges[join].push(Merge { variable, carrier });
                    sources.push(join);
                }
            }
        }
    }
    (merges, is_variable)
}
