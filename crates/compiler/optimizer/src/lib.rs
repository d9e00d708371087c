//! Makes a program cheap to interpret, and removes the code that `nvcc` would remove.
//!
//! Every pass reads and writes ordinary IR. After [`rename`] a function is in *merge form*: each
//! register is assigned once, above all its uses, except for merge registers. One of those is
//! assigned by a move at the end of each predecessor of a block, and read once, by a move at the
//! start of that block. This is SSA with its phis spelled out, so edits of the control flow stay
//! correct without repairing anything.
//!
//! Blocks are never reordered, since diverged lanes rely on their order to meet again.

mod address;
mod algebra;
mod coalesce;
mod constants;
mod contract;
mod flatten;
mod graph;
mod hoist;
mod inline;
mod layout;
mod liveness;
mod loops;
mod out_of_range;
mod promote;
mod prune;
mod query;
mod rename;
mod simplify;
mod sweep;
mod thread;
mod tidy;
mod unroll;

use inline::Inliner;
use streamlanes_ir::{Function, Program, Side};

/// Each round uncovers more: a promoted slot may have held the address of another.
const MAX_ROUNDS: usize = 12;
/// A call through a pointer can be inlined once inlining has shown its target.
const MAX_INLINE_ROUNDS: usize = 3;

/// The program must pass [`streamlanes_ir::verify`]. Functions and externs are renumbered.
pub fn optimize(program: &mut Program) {
    let mut inliner = Inliner::new(program);
    for id in prune::callees_first(program) {
        let mut function = program.functions[id.index()].clone();
        tidy::tidy(&mut function, tidy::Preheaders::Keep);
        for round in 0..MAX_INLINE_ROUNDS {
            if !inliner.inline_calls(id, &mut function, program) && round > 0 {
                break;
            }
            reduce(&mut function, program);
        }
        finish(&mut function, program);
        inliner.offer(id, &function);
        program.functions[id.index()] = function;
    }
    prune::remove_unused(program);
    for function in &mut program.functions {
        tidy::tidy(function, tidy::Preheaders::Drop);
    }
}

/// Gives an optimized program the arithmetic of real hardware, which changes some results.
pub fn match_hardware(program: &mut Program, fuses_multiply_adds: bool) {
    for index in 0..program.functions.len() {
        let function = &program.functions[index];
        if fuses_multiply_adds && function.side == Side::Device && contract::has_products(function) {
            program.functions[index] = fused(function.clone(), program);
        }
        out_of_range::follow_hardware(&mut program.functions[index]);
    }
}

fn fused(mut function: Function, program: &Program) -> Function {
    tidy::tidy(&mut function, tidy::Preheaders::Keep);
    let flow = graph::Flow::new(&function);
    rename::rename(&mut function, &flow);
    contract::contract(&mut function, &flow);
    sweep::sweep(&mut function, program);
    finish(&mut function, program);
    tidy::tidy(&mut function, tidy::Preheaders::Drop);
    function
}

fn reduce(function: &mut Function, program: &Program) {
    let mut is_straight = false;
    for _ in 0..MAX_ROUNDS {
        // Most slots are plain variables, and all else is quicker once they are gone.
        let promoted = promote::promote(function, program);
        // Another round would find little in host code with no branch. Device code gets one, as its time is counted.
        if is_straight && !promoted {
            break;
        }
        let simplified = clean(function, program);
        let reshaped = thread::thread_jumps(function)
            || flatten::flatten_branches(function)
            || unroll::unroll_loops(function);
        is_straight = function.side == Side::Host && function.blocks.len() == 1 && !reshaped;
        if !(promoted || simplified || reshaped) {
            break;
        }
    }
}

/// Leaves the function in merge form, and says whether another round may find more.
fn clean(function: &mut Function, program: &Program) -> bool {
    tidy::tidy(function, tidy::Preheaders::Keep);
    let flow = graph::Flow::new(function);
    rename::rename(function, &flow);
    simplify::simplify(function, &flow, program) | sweep::sweep(function, program)
}

fn finish(function: &mut Function, program: &Program) {
    if function.blocks.len() > 1 {
        tidy::tidy(function, tidy::Preheaders::Keep);
        let flow = graph::Flow::new(function);
        rename::rename(function, &flow);
        if hoist::hoist_invariants(function, &flow) {
            simplify::simplify(function, &flow, program);
        }
        coalesce::recompute_late(function);
        sweep::sweep(function, program);
        coalesce::coalesce(function);
        tidy::tidy(function, tidy::Preheaders::Keep);
    }
    prune::compact(function);
}
