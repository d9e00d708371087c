//! Leaves merge form: gives both ends of a move one register wherever their values never clash.

use crate::graph::Flow;
use crate::liveness::Liveness;
use crate::loops;
use crate::query::{
    as_move, assignment_counts, for_each_read, for_each_register, instructions, is_costly, tested,
};
use rustc_hash::FxHashSet;
use streamlanes_ir::*;

/// Finding clashes takes time in the square of the variables that are live together. Past this many
/// steps a function keeps its moves, which is slower to run but still right.
const MAX_WORK: usize = 2_000_000;

fn register_move(instruction: &Instruction) -> Option<(Register, Register)> {
    as_move(instruction).and_then(|(to, from)| Some((to, from.register()?)))
}

/// For each register that a move mentions, the like registers that hold another value while it does.
fn clashes(function: &Function, flow: &Flow) -> Option<Vec<FxHashSet<Register>>> {
    let mut work_left = MAX_WORK;
    let mut is_moved = vec![false; function.registers.len()];
    for (to, from) in instructions(function).filter_map(register_move) {
        (is_moved[to.index()], is_moved[from.index()]) = (true, true);
    }
    let mut liveness = Liveness::new(function);
    let mut live_in = vec![Vec::new(); function.blocks.len()];
    for register in (0..is_moved.len() as u32).map(Register).filter(|register| is_moved[register.index()]) {
        let blocks = liveness.trace(register, flow);
        work_left = work_left.checked_sub(blocks.len())?;
        blocks.into_iter().for_each(|block| live_in[block].push(register));
    }
    let mut clashes = vec![FxHashSet::default(); is_moved.len()];
    for &index in &flow.order {
        let block = &function.blocks[index];
        let mut live: FxHashSet<Register> =
            flow.successors[index].iter().flat_map(|&next| &live_in[next]).copied().collect();
        live.extend(tested(&block.terminator).filter(|register| is_moved[register.index()]));
        for instruction in block.instructions.iter().rev() {
            if let Some(result) = instruction.result.filter(|result| is_moved[result.index()]) {
                live.remove(&result);
                work_left = work_left.checked_sub(live.len())?;
                let source = register_move(instruction).map(|(_, from)| from);
                for &other in live.iter().filter(|&&other| Some(other) != source) {
                    clashes[result.index()].insert(other);
                    clashes[other.index()].insert(result);
                }
            }
            for_each_read(&instruction.operation, |read| live.extend(is_moved[read.index()].then_some(read)));
        }
    }
    Some(clashes)
}

/// Where a variable's next value is computed while its old one is still needed, computes it at the
/// end of the trip. That costs no more than the move it replaces, and the executor sees a counter
/// as `i = i + 1`.
pub fn recompute_late(function: &mut Function) {
    let counts = assignment_counts(function);
    let mut definitions = vec![None; counts.len()];
    for instruction in instructions(function) {
        if let Some(result) = instruction.result.filter(|result| counts[result.index()] == 1) {
            definitions[result.index()] = Some(&instruction.operation);
        }
    }
    let mut merged_from = vec![None; counts.len()];
    for (merged, carrier) in
        instructions(function).filter_map(register_move).filter(|(_, from)| counts[from.index()] > 1)
    {
        merged_from[carrier.index()] = Some(merged);
    }
    let step = |instruction: &Instruction| {
        let (carrier, next) = register_move(instruction)?;
        let old = merged_from[carrier.index()]?;
        let step = definitions[next.index()]?;
        let mut is_fit = matches!(step, Operation::Binary(..)) && !is_costly(step);
        // Reading another variable so late would only make that one clash instead.
        let is_variable = |read: Register| matches!(definitions[read.index()], Some(Operation::Move(_)));
        let is_counter = matches!(step, Operation::Binary(_, Operand::Register(left), _) if *left == old);
        for_each_read(step, |read| is_fit &= is_counter || read == old || !is_variable(read));
        is_fit.then(|| (old, next, step.clone()))
    };
    let steps: Vec<_> = instructions(function).map(step).collect();
    if steps.iter().all(Option::is_none) {
        return;
    }
    let Some(clashes) = clashes(function, &Flow::new(function)) else { return };
    for (instruction, step) in function.blocks.iter_mut().flat_map(|block| &mut block.instructions).zip(steps)
    {
        if let Some((.., step)) = step.filter(|(old, next, _)| clashes[old.index()].contains(next)) {
            instruction.operation = step;
        }
    }
}

pub fn coalesce(function: &mut Function) {
    let flow = Flow::new(function);
    let depths = loops::depths(&flow, &loops::find(&flow));
    let Some(mut clashes) = clashes(function, &flow) else { return };
    let mut leaders: Vec<Register> = (0..clashes.len() as u32).map(Register).collect();
    let mut busiest_first = flow.order.clone();
    busiest_first.sort_by_key(|&block| std::cmp::Reverse(depths[block]));
    let moves = busiest_first
        .iter()
        .flat_map(|&block| &function.blocks[block].instructions)
        .filter_map(register_move);
    // A parameter keeps its own register, so that the executor sees that all lanes share its value.
    for (to, from) in moves.filter(|(_, from)| !function.parameters.contains(from)) {
        let mut pair = [to, from].map(|register| leader(&mut leaders, register));
        pair.sort_by_key(|register| clashes[register.index()].len());
        let [joining, kept] = pair;
        if joining != kept && !clashes[kept.index()].contains(&joining) {
            leaders[joining.index()] = kept;
            for other in std::mem::take(&mut clashes[joining.index()]) {
                clashes[other.index()].remove(&joining);
                clashes[other.index()].insert(kept);
                clashes[kept.index()].insert(other);
            }
        }
    }
    for block in &mut function.blocks {
        for_each_register(block, |register| *register = leader(&mut leaders, *register));
        block
            .instructions
            .retain(|instruction| register_move(instruction).is_none_or(|(to, from)| to != from));
    }
}

fn leader(leaders: &mut [Register], mut register: Register) -> Register {
    while leaders[register.index()] != register {
        leaders[register.index()] = leaders[leaders[register.index()].index()];
        register = leaders[register.index()];
    }
    register
}
