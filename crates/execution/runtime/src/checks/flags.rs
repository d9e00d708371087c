//! Whether a kernel's volatile accesses may be flags that its threads wait for, and not just data.

use streamlanes_ir::{Function, FunctionId, Instruction, Operand, Operation, Program, Side};

/// Any device function may be one that the kernel calls.
pub(super) fn has_volatile_flags(program: &Program, kernel: FunctionId) -> bool {
    let callees = program.functions.iter().filter(|it| it.side == Side::Device && it.kernel.is_none());
    callees
        .chain([&program.functions[kernel.index()]])
        .any(|function| tests_volatile_value(program, function))
}

fn tests_volatile_value(program: &Program, function: &Function) -> bool {
    let instructions = || function.blocks.iter().flat_map(|block| &block.instructions);
    let is_built_in =
        |it: &&Instruction| program.files[program.locations[it.location.index()].file as usize].built_in;
    let is_volatile = |it: &Instruction| {
        matches!(
            it.operation,
            Operation::Load { volatile: true, .. } | Operation::Store { volatile: true, .. }
        )
    };
    // The libraries build their atomics and barriers on it.
    if instructions().filter(is_built_in).any(is_volatile) {
        return true;
    }
    let mut is_derived = vec![false; function.registers.len()];
    let derives =
        |is_derived: &[bool], operand: &Operand| operand.register().is_some_and(|it| is_derived[it.index()]);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for instruction in instructions() {
            let Some(result) = instruction.result.filter(|result| !is_derived[result.index()]) else {
                continue;
            };
            let mut derived = is_volatile(instruction);
            instruction.operation.for_each_operand(|operand| derived |= derives(&is_derived, operand));
            is_derived[result.index()] = derived;
            has_grown |= derived;
        }
    }
    let mut is_tested = false;
    for block in &function.blocks {
        block.terminator.for_each_operand(|operand| is_tested |= derives(&is_derived, operand));
    }
    is_tested
}
