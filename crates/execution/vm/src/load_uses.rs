//! What becomes of the value of each load: whether the program depends on it, or only moves it.

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::UnaryOp::{ConvertSigned, ConvertUnsigned, Narrow, Reinterpret};
use streamlanes_ir::{
    Atomic, BinaryOp, Callee, Collective, Function, Instruction, Intrinsic, LocationId, Operand, Operation,
    Program,
};

/// What the accesses at one place of the program do with the bytes that they read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadUse {
    /// In arithmetic, a comparison, an address, a call or output.
    Used,
    /// The store or copy at this place writes them somewhere else, unchanged.
    CopiedAt(LocationId),
    /// A C function reads them.
    PassedToLibrary,
    /// They are moved in some other way, or only declared to be read.
    Unused,
}

pub(crate) fn load_uses(program: &Program) -> FxHashMap<LocationId, LoadUse> {
    let mut uses = FxHashMap::default();
    for function in &program.functions {
        let flow = Flow::new(function);
        for instruction in instructions(function) {
            let Some(own) = flow.use_of(instruction) else { continue };
            // The pieces of a struct's copy share a place, and its padding is never used.
            let known = uses.entry(instruction.location).or_insert(own);
            if *known != own {
                *known = LoadUse::Unused;
            }
        }
    }
    uses
}

/// The places whose every store replaces a value that has just been loaded from there and used, as `+=` does.
pub(crate) fn updates(program: &Program) -> FxHashSet<LocationId> {
    let mut updates = FxHashSet::default();
    let mut others = FxHashSet::default();
    for function in &program.functions {
        let flow = Flow::new(function);
        for block in &function.blocks {
            let mut loaded = FxHashMap::<_, Vec<_>>::default();
            for instruction in &block.instructions {
                match instruction.operation {
                    Operation::Load { address: Operand::Register(address), offset, ty, .. }
                        if flow.use_of(instruction) == Some(LoadUse::Used) =>
                    {
                        loaded.entry(address).or_default().push((offset, ty));
                    }
                    Operation::Store { address: Operand::Register(address), offset, ty, .. }
                        if loaded.get(&address).is_some_and(|places| places.contains(&(offset, ty))) =>
                    {
                        updates.insert(instruction.location);
                    }
                    Operation::Store { .. }
                    | Operation::CopyBytes { .. }
                    | Operation::FillBytes { .. }
                    | Operation::Call { .. } => _ = others.insert(instruction.location),
                    _ => {}
                }
                instruction.result.iter().for_each(|result| _ = loaded.remove(result));
            }
        }
    }
    &updates - &others
}

fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

struct Flow {
    /// For each register: whether anything depends on its value, and where it is stored as it is.
    is_used: Vec<bool>,
    stored_at: Vec<Option<LocationId>>,
    /// Whether other bits are or-ed into it.
    is_merged: Vec<bool>,
}

impl Flow {
    fn new(function: &Function) -> Self {
        let count = function.registers.len();
        let mut flow =
            Self { is_used: vec![false; count], stored_at: vec![None; count], is_merged: vec![false; count] };
        // Variadic arguments, such as those of printf, are stored in a list that is the call's last argument.
        let lists: Vec<Operand> = instructions(function)
            .filter_map(|instruction| match &instruction.operation {
                Operation::Call { callee: Callee::Extern(_) | Callee::Intrinsic(_), arguments } => {
                    arguments.last().copied()
                }
                _ => None,
            })
            .collect();
        for instruction in instructions(function) {
            if let Operation::Binary(BinaryOp::Or, a, b) = instruction.operation {
                [a, b]
                    .iter()
                    .filter_map(|operand| operand.register())
                    .for_each(|it| flow.is_merged[it.index()] = true);
            }
        }
        for block in &function.blocks {
            block.terminator.for_each_operand(|&operand| _ = flow.mark(operand));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for instruction in function.blocks.iter().rev().flat_map(|block| block.instructions.iter().rev())
            {
                has_changed |= flow.apply(instruction, &lists);
            }
        }
        flow
    }

    /// Says whether that is news.
    fn mark(&mut self, operand: Operand) -> bool {
        operand
            .register()
            .is_some_and(|register| !std::mem::replace(&mut self.is_used[register.index()], true))
    }

    fn apply(&mut self, instruction: &Instruction, lists: &[Operand]) -> bool {
        let result_is_used = instruction.result.is_some_and(|result| self.is_used[result.index()]);
        let passed_on: &[Operand] = match &instruction.operation {
            Operation::Store { address, value, .. } if !lists.contains(address) => {
                if let Some(register) = value.register() {
                    self.stored_at[register.index()] = Some(instruction.location);
                }
                return self.mark(*address);
            }
            // Setting a bit-field masks the rest of its word, and writes that back with the new bits.
            Operation::Binary(BinaryOp::And, a, b)
                if instruction.result.is_some_and(|it| self.is_merged[it.index()]) =>
            {
                &[*a, *b]
            }
            _ if result_is_used => &[],
            Operation::Move(value)
            | Operation::Unary(Narrow(_) | Reinterpret | ConvertSigned | ConvertUnsigned, value) => &[*value],
            Operation::Select { if_true, if_false, .. } => &[*if_true, *if_false],
            Operation::Binary(BinaryOp::And | BinaryOp::Or, a, b) => &[*a, *b],
            Operation::Call {
                callee: Callee::Intrinsic(Intrinsic::Collective(Collective::Shuffle)),
                arguments,
            } => &arguments[1..2],
            _ => &[],
        };
        let mut has_changed = false;
        instruction
            .operation
            .for_each_operand(|operand| has_changed |= !passed_on.contains(operand) && self.mark(*operand));
        has_changed
    }

    /// `None` if the instruction reads no memory.
    fn use_of(&self, instruction: &Instruction) -> Option<LoadUse> {
        let result = instruction.result.map(|register| register.index());
        let is_used = result.is_some_and(|result| self.is_used[result]);
        Some(match instruction.operation {
            Operation::Load { .. } if is_used => LoadUse::Used,
            Operation::Load { .. } => {
                result.and_then(|it| self.stored_at[it]).map_or(LoadUse::Unused, LoadUse::CopiedAt)
            }
            Operation::CopyBytes { .. } => LoadUse::CopiedAt(instruction.location),
            Operation::Call { callee: Callee::Extern(_), .. } => LoadUse::PassedToLibrary,
            Operation::Call { callee: Callee::Intrinsic(Intrinsic::Atomic(atomic)), .. } => {
                if atomic == Atomic::Exchange && !is_used { LoadUse::Unused } else { LoadUse::Used }
            }
            _ => return None,
        })
    }
}
