//! Which kernels' speed can show before they end: to themselves, to other work, or on the terminal.
//!
//! Those keep in step with the rest of the simulation. The others may run ahead of it, and can be compiled.

use rustc_hash::FxHashSet;
use streamlanes_ir::{
    BinaryOp, Callee, Collective, Effect, Function, Instruction, Intrinsic, Operand, Operation, Register,
};

use crate::Executable;

/// How a function's volatile and atomic accesses bear on others.
#[derive(Clone, Copy, Default)]
struct Ordering {
    /// It reads a value that another block or the host may be changing, or waits for one in its own block.
    observes: bool,
    signals: bool,
    /// It has an atomic operation whose result it does not use.
    updates: bool,
}

/// For each function, whether it shows its pace itself.
pub(crate) fn showing_pace(executable: &Executable) -> Vec<bool> {
    let functions = &executable.program().functions;
    let orderings: Vec<_> = functions.iter().map(|function| ordering(function, executable)).collect();
    // A sum that nobody watches grow is no different from a plain store.
    let is_observed = orderings.iter().any(|ordering| ordering.observes);
    let shows = |(function, ordering): (&Function, Ordering)| {
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        ordering.observes
            || ordering.signals
            || ordering.updates && is_observed
            || instructions.into_iter().any(tells_time)
    };
    functions.iter().zip(orderings).map(shows).collect()
}

fn tells_time(instruction: &Instruction) -> bool {
    use {Collective::SyncGrid, Effect::*};
    let Operation::Call { callee, .. } = instruction.operation else { return false };
    matches!(
        callee,
        Callee::Pointer(_)
            | Callee::Intrinsic(Intrinsic::Collective(SyncGrid) | Intrinsic::Effect(Clock | Sleep | Printf))
    )
}

fn ordering(function: &Function, executable: &Executable) -> Ordering {
    let mut used = FxHashSet::default();
    let mut shared = FxHashSet::<Register>::default();
    let mut in_loop = vec![false; function.blocks.len()];
    for (at, block) in function.blocks.iter().enumerate() {
        block
            .instructions
            .iter()
            .for_each(|it| it.operation.for_each_operand(|operand| used.extend(operand.register())));
        block.terminator.for_each_operand(|operand| used.extend(operand.register()));
        block.terminator.for_each_successor(|target| {
            in_loop.get_mut(target.index()..=at).into_iter().for_each(|it| it.fill(true))
        });
    }
    let mut ordering = Ordering::default();
    for (block, in_loop) in function.blocks.iter().zip(in_loop) {
        for Instruction { result, operation, .. } in &block.instructions {
            let is_shared = |operand: &Operand| operand.register().is_some_and(|it| shared.contains(&it));
            let (address, reads, is_atomic) = match operation {
                Operation::Load { address, volatile: true, .. } => (address, true, false),
                Operation::Store { address, volatile: true, .. } => (address, false, false),
                Operation::Call { callee: Callee::Intrinsic(Intrinsic::Atomic(_)), arguments } => {
                    (&arguments[0], result.is_some_and(|it| used.contains(&it)), true)
                }
                _ => {
                    let points_to_shared = match operation {
                        Operation::SymbolAddress(symbol) => {
                            executable.is_shared(executable.symbol_address(*symbol, 0))
                        }
                        Operation::Move(a) => is_shared(a),
                        Operation::Binary(BinaryOp::Add, a, b) => is_shared(a) || is_shared(b),
                        _ => false,
                    };
                    if let Some(result) = *result {
                        _ = if points_to_shared { shared.insert(result) } else { shared.remove(&result) };
                    }
                    continue;
                }
            };
            match (is_shared(address), reads) {
                (true, _) => ordering.observes |= reads && (in_loop || function.kernel.is_none()),
                (false, true) => ordering.observes = true,
                (false, false) if is_atomic => ordering.updates = true,
                (false, false) => ordering.signals = true,
            }
        }
    }
    ordering
}
