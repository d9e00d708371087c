//! Small questions about instructions that several passes ask.

use streamlanes_ir::*;

pub fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

pub fn size(function: &Function) -> usize {
    function.blocks.iter().map(|block| block.instructions.len() + 1).sum()
}

/// Its result depends on its operands alone. Only a division among these can fault.
pub fn is_pure(operation: &Operation) -> bool {
    use Operation::*;
    match operation {
        Move(_) | Unary(..) | Binary(..) | Select { .. } | SlotAddress(_) | SymbolAddress(_) => true,
        Call { callee: Callee::Intrinsic(intrinsic), .. } => intrinsic.is_pure(),
        _ => false,
    }
}

/// It does no harm when it runs on a path that did not ask for it.
pub fn can_speculate(operation: &Operation, function: &Function) -> bool {
    match *operation {
        Operation::Binary(operator, _, right) if operator.is_division() => {
            function.operand_type(right).is_float() || right.constant().is_some_and(|bits| bits != 0)
        }
        _ => is_pure(operation),
    }
}

pub fn is_costly(operation: &Operation) -> bool {
    match operation {
        Operation::Binary(operator, ..) => operator.is_division(),
        Operation::Call { callee, .. } => !matches!(callee, Callee::Intrinsic(Intrinsic::Index(_))),
        _ => false,
    }
}

/// How often each register is assigned. Receiving an argument counts.
pub fn assignment_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.registers.len()];
    let results = instructions(function).filter_map(|instruction| instruction.result);
    for register in function.parameters.iter().copied().chain(results) {
        counts[register.index()] += 1;
    }
    counts
}

pub fn for_each_read(operation: &Operation, mut visit: impl FnMut(Register)) {
    operation.for_each_operand(|operand| {
        if let Operand::Register(register) = operand {
            visit(*register);
        }
    });
}

/// The register that a terminator reads.
pub fn tested(terminator: &Terminator) -> Option<Register> {
    let mut register = None;
    terminator.for_each_operand(|operand| register = operand.register());
    register
}

/// Where a branch or switch goes when what it tests has these bits.
pub fn target_for(terminator: &Terminator, bits: u64) -> Option<BlockId> {
    match *terminator {
        Terminator::Branch { if_true, if_false, .. } => Some(if bits != 0 { if_true } else { if_false }),
        Terminator::Switch { ref cases, default, .. } => {
            Some(cases.iter().find(|case| case.0 == bits).map_or(default, |case| case.1))
        }
        _ => None,
    }
}

/// The destination and source of a move.
pub fn as_move(instruction: &Instruction) -> Option<(Register, Operand)> {
    match instruction.operation {
        Operation::Move(source) => Some((instruction.result?, source)),
        _ => None,
    }
}

pub fn assign(result: Register, operation: Operation, location: LocationId) -> Instruction {
    Instruction { result: Some(result), operation, location }
}

/// Visits every mention of a register in a block, results included.
pub fn for_each_register(block: &mut Block, mut visit: impl FnMut(&mut Register)) {
    let mut visit_operand = |operand: &mut Operand| {
        if let Operand::Register(register) = operand {
            visit(register);
        }
    };
    for instruction in &mut block.instructions {
        instruction.operation.for_each_operand_mut(&mut visit_operand);
        if let Some(mut result) = instruction.result.map(Operand::Register) {
            visit_operand(&mut result);
            instruction.result = result.register();
        }
    }
    block.terminator.for_each_operand_mut(visit_operand);
}

pub fn block_id(index: usize) -> BlockId {
    BlockId(index as u32)
}

pub fn is_built_in(location: LocationId, program: &Program) -> bool {
    let file =
        program.locations.get(location.index()).and_then(|place| program.files.get(place.file as usize));
    file.is_some_and(|file| file.built_in)
}

/// So many empty lists. `vec!` would clone each from the first.
pub fn lists<T: Default>(count: usize) -> Vec<T> {
    std::iter::repeat_with(T::default).take(count).collect()
}
