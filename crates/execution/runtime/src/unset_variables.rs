//! Warns of local variables that are used before anything can have set them, as `nvcc` does.
//!
//! Here they start as zero, so a sum that nobody cleared would come out right.

use crate::compile::error_at;
use rustc_hash::FxHashMap;
use streamlanes_ir::{BinaryOp, Function, Instruction, Operand, Operation, Program, Register, SlotId};
use streamlanes_model::{Diagnostic, Level};

/// A block, and an instruction in it.
type Place = (usize, usize);

/// The program must not have been optimized.
pub(crate) fn warnings(program: &Program) -> Vec<Diagnostic> {
    let is_users = |function: &&Function| {
        let location = program.locations.get(function.location.index());
        location.and_then(|it| program.files.get(it.file as usize)).is_some_and(|file| !file.built_in)
    };
    let mut warnings = Vec::new();
    for function in program.functions.iter().filter(is_users) {
        for (slot, load) in unset_loads(function) {
            let name = &function.slots[slot.index()].name;
            let warning = Diagnostic {
                level: Level::Warning,
                length: name.len() as u32,
                help: Some("give it a value: here it starts as zero, but not on a real machine".into()),
                ..error_at(program, load.location, format!("`{name}` is used before its value is set"))
            };
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// How a slot is used, as long as it is only loaded and stored as a whole.
#[derive(Clone, Default)]
struct Uses {
    /// The first load, if no store stands before it.
    load: Option<Place>,
    stores: Vec<Place>,
    escapes: bool,
}

fn unset_loads(function: &Function) -> Vec<(SlotId, &Instruction)> {
    let mut slots: FxHashMap<Register, SlotId> = FxHashMap::default();
    let mut uses = vec![Uses::default(); function.slots.len()];
    for (block, instructions) in function.blocks.iter().map(|block| &block.instructions).enumerate() {
        for (index, instruction) in instructions.iter().enumerate() {
            let slot_of = |operand: &Operand| slots.get(&operand.register()?).map(|slot| slot.index());
            match &instruction.operation {
                &Operation::SlotAddress(slot) => {
                    slots.extend(instruction.result.map(|result| (result, slot)))
                }
                Operation::Load { address, ty, .. } => {
                    let Some(slot) = slot_of(address) else { continue };
                    uses[slot].escapes |= u64::from(ty.size()) != function.slots[slot].size;
                    if uses[slot].stores.is_empty() {
                        uses[slot].load.get_or_insert((block, index));
                    }
                }
                Operation::Store { address, value, .. } => {
                    slot_of(address).into_iter().for_each(|slot| uses[slot].stores.push((block, index)));
                    slot_of(value).into_iter().for_each(|slot| uses[slot].escapes = true);
                }
                operation => operation.for_each_operand(|operand| {
                    slot_of(operand).into_iter().for_each(|slot| uses[slot].escapes = true);
                }),
            }
        }
    }
    let unset = |(slot, uses): (u32, &Uses)| {
        let (block, index) =
            uses.load.filter(|&load| !uses.escapes && is_always_first(function, load, &uses.stores))?;
        let load = &function.blocks[block].instructions[index];
        is_computed_with(function, load.result?).then_some((SlotId(slot), load))
    };
    (0..).zip(&uses).filter_map(unset).collect()
}

/// Whether the load can be reached, but from no store that does not itself come after it.
fn is_always_first(function: &Function, load: Place, stores: &[Place]) -> bool {
    // For each block: whether it is reached with no store on the way, and with one.
    let mut reached = vec![[false; 2]; function.blocks.len()];
    let mut waiting = vec![(0, false)];
    while let Some((block, is_set)) = waiting.pop() {
        if !std::mem::replace(&mut reached[block][usize::from(is_set)], true) && block != load.0 {
            let is_set = is_set || stores.iter().any(|store| store.0 == block);
            function.blocks[block].terminator.for_each_successor(|next| waiting.push((next.index(), is_set)));
        }
    }
    reached[load.0] == [true, false]
}

/// Copying a value does no harm, and setting a bit-field masks the word around it.
fn is_computed_with(function: &Function, value: Register) -> bool {
    let mut is_used = false;
    let reads = |operand: &Operand| operand.register() == Some(value);
    for block in &function.blocks {
        for Instruction { operation, result, .. } in &block.instructions {
            match operation {
                Operation::Store { address, .. } => is_used |= reads(address),
                Operation::Binary(BinaryOp::And, ..) => {}
                Operation::Unary(_, operand) if reads(operand) => {
                    is_used |=
                        result.is_some_and(|result| result > value && is_computed_with(function, result));
                }
                _ => operation.for_each_operand(|operand| is_used |= reads(operand)),
            }
        }
        block.terminator.for_each_operand(|operand| is_used |= reads(operand));
    }
    is_used
}
