//! Leaves merge form: gives both ends of a move one register wherever their values never clash.

use crate::graph::Flow;
use crate::liveness::Liveness;
use crate::loops;
use crate::query::{as_move, assignment_counts, for_each_read, for_each_register, instructions, tested};
use rustc_hash::FxHashSet;
use streamlanes_ir::*;

fn register_move(instruction: &Instruction) -> Option<(Register, Register)> {
    as_move(instruction).and_then(|(to, from)| Some((to, from.register()?)))
}

/// For each register that a move mentions, the like registers that hold another value while it does.
fn clashes(function: &Function, flow: &Flow) -> Vec<FxHashSet<Register>> {
    let mut is_moved = vec![false; function.registers.len()];
    for (to, from) in instructions(function).filter_map(register_move) {
        (is_moved[to.index()], is_moved[from.index()]) = (true, true);
    }
    let mut liveness = Liveness::new(function);
    let mut live_in = vec![Vec::new(); function.blocks.len()];
    for register in (0..is_moved.len() as u32).map(Register).filter(|register| is_moved[register.index()]) {
        liveness.trace(register, flow).into_iter().for_each(|block| live_in[block].push(register));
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
                let source = register_move(instruction).map(|(_, from)| from);
                for &other in live.iter().filter(|&&other| Some(other) != source) {
                    clashes[result.index()].insert(other);
                    clashes[other.index()].insert(result);
                }
            }
            for_each_read(&instruction.operation, |read| live.extend(is_moved[read.index()].then_some(read)));
        }
    }
    clashes
}

/// Where `i + 1` is computed while `i` is still needed, computes it again at the end of the trip.
/// That costs no more than the move it replaces, and the executor sees a counter: `i = i + 1`.
pub fn recompute_counters(function: &mut Function) {
    let counts = assignment_counts(function);
    let mut definitions = vec![None; counts.len()];
    for instruction in instructions(function) {
        if let Some(result) = instruction.result.filter(|result| counts[result.index()] == 1) {
            definitions[result.index()] = Some(&instruction.operation);
        }
    }
    let step = |instruction: &Instruction| {
        let (carrier, next) = register_move(instruction)?;
        let step = definitions[next.index()]?;
        let &Operation::Binary(BinaryOp::Add | BinaryOp::Subtract, Operand::Register(counter), _) = step
        else {
            return None;
        };
        let is_merged = definitions[counter.index()] == Some(&Operation::Move(Operand::Register(carrier)));
        is_merged.then(|| (counter, next, step.clone()))
    };
    let steps: Vec<_> = instructions(function).map(step).collect();
    if steps.iter().all(Option::is_none) {
        return;
    }
    let clashes = clashes(function, &Flow::new(function));
    for (instruction, step) in function.blocks.iter_mut().flat_map(|block| &mut block.instructions).zip(steps)
    {
        if let Some((.., step)) = step.filter(|(counter, next, _)| clashes[counter.index()].contains(next)) {
            instruction.operation = step;
        }
    }
}

pub fn coalesce(function: &mut Function) {
    let flow = Flow::new(function);
    let depths = loops::depths(&flow, &loops::find(&flow));
    let mut clashes = clashes(function, &flow);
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
