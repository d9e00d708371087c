//! Drops the functions, externs, registers and slots that nothing mentions.

use crate::graph::{Nodes, postorder};
use crate::query::{for_each_register, instructions};
use streamlanes_ir::*;

/// Keeps the marked items, and gives the new index of each.
pub fn retain<T>(items: &mut Vec<T>, keep: &[bool]) -> Vec<u32> {
    let mut marks = keep.iter();
    items.retain(|_| marks.next() == Some(&true));
    keep.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + u32::from(kept)))).collect()
}

pub fn mentioned_function(operation: &Operation) -> Option<FunctionId> {
    match *operation {
        Operation::Call { callee: Callee::Function(id), .. }
        | Operation::SymbolAddress(Symbol::Function(id)) => Some(id),
        _ => None,
    }
}

/// The functions that can be reached, each after those that it mentions except along recursion.
pub fn callees_first(program: &Program) -> Vec<FunctionId> {
    let mentions = |function: &Function| {
        let ids = instructions(function).filter_map(|instruction| mentioned_function(&instruction.operation));
        ids.map(FunctionId::index).collect()
    };
    let edges: Vec<Nodes> = program.functions.iter().map(mentions).collect();
    let stored = program.globals.iter().flat_map(|global| &global.relocations).filter_map(|relocation| {
        if let Symbol::Function(id) = relocation.target { Some(id.index()) } else { None }
    });
    postorder(&edges, stored.chain([program.entry.index()]))
        .into_iter()
        .map(|index| FunctionId(index as u32))
        .collect()
}

fn operations(functions: &mut [Function]) -> impl Iterator<Item = &mut Operation> {
    let blocks = functions.iter_mut().flat_map(|function| &mut function.blocks);
    blocks.flat_map(|block| &mut block.instructions).map(|instruction| &mut instruction.operation)
}

pub fn remove_unused(program: &mut Program) {
    let mut used = vec![false; program.functions.len()];
    for id in callees_first(program) {
        used[id.index()] = true;
    }
    let functions = retain(&mut program.functions, &used);
    let mut used = vec![false; program.externs.len()];
    for operation in operations(&mut program.functions) {
        if let Operation::Call { callee: Callee::Extern(id), .. } = operation {
            used[id.index()] = true;
        }
    }
    let externs = retain(&mut program.externs, &used);
    for operation in operations(&mut program.functions) {
        match operation {
            Operation::Call { callee: Callee::Function(id), .. }
            | Operation::SymbolAddress(Symbol::Function(id)) => {
                id.0 = functions[id.index()];
            }
            Operation::Call { callee: Callee::Extern(id), .. } => id.0 = externs[id.index()],
            _ => {}
        }
    }
    for relocation in program.globals.iter_mut().flat_map(|global| &mut global.relocations) {
        if let Symbol::Function(id) = &mut relocation.target {
            id.0 = functions[id.index()];
        }
    }
    program.entry.0 = functions[program.entry.index()];
}

/// Numbers registers in the order of their first mention, and drops unused registers and slots.
pub fn compact(function: &mut Function) {
    let types = std::mem::take(&mut function.registers);
    let mut numbers = vec![None; types.len()];
    let mut renumber = |register: &mut Register| {
        *register = *numbers[register.index()].get_or_insert_with(|| {
            function.registers.push(types[register.index()]);
            Register(function.registers.len() as u32 - 1)
        });
    };
    function.parameters.iter_mut().for_each(&mut renumber);
    for block in &mut function.blocks {
        for_each_register(block, &mut renumber);
    }
    let mut used = vec![false; function.slots.len()];
    for instruction in instructions(function) {
        if let Operation::SlotAddress(slot) = instruction.operation {
            used[slot.index()] = true;
        }
    }
    let slots = retain(&mut function.slots, &used);
    for operation in operations(std::slice::from_mut(function)) {
        if let Operation::SlotAddress(slot) = operation {
            slot.0 = slots[slot.index()];
        }
    }
}
